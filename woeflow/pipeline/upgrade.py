"""`woeflow upgrade`. It changes nothing unless it can keep all that is the user's."""

import hashlib
import json
import re
from os.path import lexists
from pathlib import Path

from packaging.version import Version

from woeflow import __version__
from woeflow._utils.errors import WoeflowError, listing
from woeflow._utils.files import remove
from woeflow.io.settings import DataSettings
from woeflow.pipeline import journal, obstacles, sample
from woeflow.pipeline.journal import Changes, read
from woeflow.pipeline.merging import Conflict, merged
from woeflow.pipeline.paths import KEPT_MODELS
from woeflow.pipeline.template import DEVELOPERS_ONLY, NOTES, Files, run, template
from woeflow.pipeline.wheel import as_pinned_by, pinned_files
from woeflow.pipeline.yaml_edit import add_missing, dump_document, load_document
from woeflow.training.settings import BLEND

_LITTER = re.compile(r"__pycache__|\.DS_Store")


def _as_first_written(folder: Path) -> Files:
    """The files as the project's woeflow wrote them."""
    wheels = sorted(folder.glob("vendor/woeflow-*.whl"))
    if len(wheels) > 1:
        raise WoeflowError(
            f"{folder / 'vendor'} has several wheels of woeflow. Keep the one that requirements.txt names."
        )
    if wheels:
        if Version(pinned := re.split("[-+]", wheels[0].name)[1]) > Version(__version__):
            raise WoeflowError(f"The project has woeflow {pinned}, newer than this {__version__}. Use a newer one.")
        return as_pinned_by(wheels[0])
    if b"vendor/woeflow-" in (read(folder / "requirements.txt") or b""):
        raise WoeflowError(f"{folder / 'vendor'} lacks the wheel that requirements.txt names. Restore it with git.")
    # 0.1.0 left no wheel. Its code is known by its hashes, which tell an untouched file from an edited one.
    release = json.loads(Path(__file__).with_name("project-0.1.0.json").read_bytes())
    files = {name: text.encode() for name, text in release["texts"].items()}
    for name, digest in release["sha256"].items():
        own = read(folder / name) or b""
        files[name] = own if hashlib.sha256(own).hexdigest().startswith(digest) else b""
    return files


def _git_files(folder: Path, *options: str) -> list[str]:
    return [
        name for name in run(folder, "git", "ls-files", "-z", *options).split("\0") if name and (folder / name).exists()
    ]


def _in_library(folder: Path) -> list[str]:
    names = [file.relative_to(folder).as_posix() for file in folder.glob("woeflow/**/*") if file.is_file()]
    return [name for name in names if not _LITTER.search(name)]


def _changes(folder: Path, old: Files, new: Files) -> Changes:
    contents, faults = {}, []
    for name in sorted(old.keys() | new.keys()):
        try:
            contents[name] = merged(name, old.get(name), read(folder / name), new.get(name))
        except Conflict as conflict:
            faults.append(f"{name} {conflict}")
    if "woeflow/__init__.py" in old:  # 0.1.0 kept each model's picture in git, and had no vendor/.
        contents |= dict.fromkeys(_git_files(folder, "reports/plots/roc_*.png"))
        faults += ["vendor/ is your own, but woeflow keeps its wheel there. Rename it."] * any(folder.glob("vendor/*"))
    in_git = _git_files(folder, "--cached", "--others", "--exclude-standard")
    others = {*in_git, *_in_library(folder)} - old.keys() - new.keys()
    faults += obstacles.in_own_files(folder, sorted(name for name in others if not _LITTER.search(name)))
    faults += obstacles.in_new_outputs(folder, old["dvc.yaml"], new["dvc.yaml"])
    if pipeline := contents.get("dvc.yaml"):
        removed = [name for name, content in contents.items() if content is None]
        faults += sorted(obstacles.in_stages(pipeline, new["dvc.yaml"], removed))
    if faults:
        raise WoeflowError(
            "\n  ".join(["The project was not upgraded, and nothing has changed:", *dict.fromkeys(faults)])
        )
    return {name: content for name, content in contents.items() if content != read(folder / name)}


def _other_models(folder: Path) -> list[Path]:
    """`evaluate` writes all of models/, so any folder there that it does not compare would be lost."""
    compared = load_document("params.yaml", (folder / "params.yaml").read_bytes()).get("models") or ()
    others = [each for each in sorted(folder.glob("models/*")) if each.name not in (*compared, BLEND, ".gitignore")]
    if taken := [each.name for each in others if (folder / KEPT_MODELS / each.name).exists()]:
        raise WoeflowError(
            f"models/{taken[0]} is not in params.yaml, and the next run would remove it. Move it elsewhere."
        )
    return others


def _plan(folder: Path) -> Changes:
    originals = template()
    old, new = _as_first_written(folder), pinned_files(originals)
    if (folder / sample.PACKED).exists():
        old, new = sample.with_stage(old), sample.with_stage(new)
    elif _git_files(folder, sample.TABLE):
        new = sample.with_stage(new) | sample.packed()
    changes = _changes(folder, old, new)
    params = load_document("params.yaml", (folder / "params.yaml").read_bytes())
    defaults = load_document("params.yaml", originals["params.yaml"])
    defaults["evaluate"]["champion"] = "best"  # As it was chosen before there was a key for it.
    # The sample's own table, columns and models are no defaults.
    for key in DataSettings.parse(defaults["data"]).model_dump(exclude_defaults=True):
        del defaults["data"][key]
    del defaults["models"]
    # dvc.yaml names some keys, and DVC stops if one is absent.
    if sum(add_missing(params, defaults, key) for key in defaults):
        changes["params.yaml"] = dump_document(params)
    if isinstance(params["report"], dict) and params["report"]["notes"] == NOTES and not lexists(folder / NOTES):
        changes[NOTES] = originals[NOTES]
    return changes


def _carry_out(folder: Path) -> str:
    """Make the changes in the journal. Each step can be taken twice, so a run that was killed is just repeated."""
    other_models = _other_models(folder)
    journal.apply(folder)
    if own := _in_library(folder):
        raise WoeflowError(f"{own[0]} is your own, but woeflow/ goes. Move it elsewhere, and run this again.")
    remove(folder / "woeflow")
    lines = [f"The project now pins woeflow {__version__}. Look over `git status`, run `make repro`, and commit."]
    for each in other_models:
        (folder / KEPT_MODELS).mkdir(exist_ok=True)
        each.rename(folder / KEPT_MODELS / each.name)
    if moved := listing(each.name for each in other_models):
        lines.append(f"models/ holds only the models of params.yaml, so {moved} moved to {KEPT_MODELS}/.")
    if (folder / sample.PACKED).exists() and _git_files(folder, sample.TABLE):
        run(folder, "git", "update-index", "--force-remove", sample.TABLE)
        lines.append(f"{sample.TABLE} stays, but leaves git, which would take any loans that are saved over it.")
    journal.close(folder)
    return "\n".join(lines)


def upgrade_project(folder: Path) -> str:
    if not all((folder / name).exists() for name in ("params.yaml", "stages", ".dvc")):
        raise WoeflowError(f"{folder.resolve()} is not a woeflow project. Run this in one, or name its folder.")
    if DEVELOPERS_ONLY in (read(folder / "Makefile") or b""):
        raise WoeflowError(f"{folder.resolve()} is a clone of woeflow itself. Upgrade it with `git pull`.")
    finished = _carry_out(folder) if journal.is_open(folder) else None
    changes = _plan(folder)
    if not changes:
        return finished or f"The project already has this woeflow, {__version__}."
    status = run(folder, "git", "--no-optional-locks", "status", "--porcelain", "--", *changes)
    if unsaved := [line[3:] for line in status.splitlines()]:
        raise WoeflowError(f"There are uncommitted changes in {listing(unsaved, 4)}. Commit them first.")
    _other_models(folder)  # Its refusal must come before anything is written.
    journal.begin(folder, changes)
    return _carry_out(folder)
