"""`woeflow upgrade`. It changes nothing unless it can keep all that is the user's."""

import hashlib
import json
import re
from pathlib import Path

from packaging.version import Version

from woeflow import __version__
from woeflow._utils.errors import WoeflowError, listing
from woeflow._utils.files import remove
from woeflow.pipeline import obstacles
from woeflow.pipeline.merging import Conflict, merged
from woeflow.pipeline.template import DEVELOPERS_ONLY, Files, run, template, write_files
from woeflow.pipeline.wheel import as_pinned_by, pinned_files
from woeflow.pipeline.yaml_edit import add_missing, dump_document, load_document
from woeflow.training.settings import BLEND

_KEPT_MODELS = "saved_models"
_LITTER = re.compile(r"__pycache__|\.DS_Store")


def _read(file: Path) -> bytes | None:
    return file.read_bytes() if file.is_file() else None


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
    if b"vendor/woeflow-" in (_read(folder / "requirements.txt") or b""):
        raise WoeflowError(f"{folder / 'vendor'} lacks the wheel that requirements.txt names. Restore it with git.")
    # 0.1.0 left no wheel. Its code is known by its hashes, which tell an untouched file from an edited one.
    release = json.loads(Path(__file__).with_name("project-0.1.0.json").read_bytes())
    files = {name: text.encode() for name, text in release["texts"].items()}
    for name, digest in release["sha256"].items():
        own = _read(folder / name) or b""
        files[name] = own if hashlib.sha256(own).hexdigest().startswith(digest) else b""
    return files


def _git_files(folder: Path, *options: str) -> list[str]:
    return [
        name for name in run(folder, "git", "ls-files", "-z", *options).split("\0") if name and (folder / name).exists()
    ]


def _changes(folder: Path, old: Files, new: Files) -> dict[str, bytes | None]:
    """The new content of each file that changes, or None if it goes."""
    contents, faults = {}, []
    for name in sorted(old.keys() | new.keys()):
        try:
            contents[name] = merged(name, old.get(name), _read(folder / name), new.get(name))
        except Conflict as conflict:
            faults.append(f"{name} {conflict}")
    if "woeflow/__init__.py" in old:  # 0.1.0 kept each model's picture in git, and had no vendor/.
        contents |= dict.fromkeys(_git_files(folder, "reports/plots/roc_*.png"))
        faults += ["vendor/ is your own, but woeflow keeps its wheel there. Rename it."] * any(folder.glob("vendor/*"))
    in_library = [file.relative_to(folder).as_posix() for file in folder.glob("woeflow/**/*") if file.is_file()]
    others = {*_git_files(folder, "--cached", "--others", "--exclude-standard"), *in_library} - old.keys() - new.keys()
    faults += obstacles.in_own_files(folder, sorted(name for name in others if not _LITTER.search(name)))
    faults += obstacles.in_new_outputs(folder, old["dvc.yaml"], new["dvc.yaml"])
    if pipeline := contents.get("dvc.yaml"):
        removed = [name for name, content in contents.items() if content is None]
        faults += sorted(obstacles.in_stages(pipeline, new["dvc.yaml"], removed))
    if faults:
        raise WoeflowError(
            "\n  ".join(["The project was not upgraded, and nothing has changed:", *dict.fromkeys(faults)])
        )
    return {name: content for name, content in contents.items() if content != _read(folder / name)}


def _move_other_models(folder: Path, compared: list[str]) -> list[str]:
    """`evaluate` writes all of models/, so any other folder there would be lost."""
    others = [each for each in sorted(folder.glob("models/*")) if each.name not in (*compared, ".gitignore")]
    if taken := [each.name for each in others if (folder / _KEPT_MODELS / each.name).exists()]:
        raise WoeflowError(
            f"models/{taken[0]} is not in params.yaml, and the next run would remove it. Move it elsewhere."
        )
    for each in others:
        (folder / _KEPT_MODELS).mkdir(exist_ok=True)
        each.rename(folder / _KEPT_MODELS / each.name)
    return [each.name for each in others]


def upgrade_project(folder: Path) -> str:
    if not all((folder / name).exists() for name in ("params.yaml", "stages", ".dvc")):
        raise WoeflowError(f"{folder.resolve()} is not a woeflow project. Run this in one, or name its folder.")
    if DEVELOPERS_ONLY in (_read(folder / "Makefile") or b""):
        raise WoeflowError(f"{folder.resolve()} is a clone of woeflow itself. Upgrade it with `git pull`.")
    originals = template()
    changes = _changes(folder, _as_first_written(folder), pinned_files(originals))
    params = load_document("params.yaml", (folder / "params.yaml").read_bytes())
    defaults = load_document("params.yaml", originals["params.yaml"])
    # dvc.yaml names some keys, and DVC stops if one is absent. The template's table and models are no defaults.
    if sum(add_missing(params, defaults, key) for key in defaults if key not in ("data", "models")):
        changes["params.yaml"] = dump_document(params)
    if not changes:
        return f"The project already has this woeflow, {__version__}."
    if unsaved := [line[3:] for line in run(folder, "git", "status", "--porcelain", "--", *changes).splitlines()]:
        raise WoeflowError(f"There are uncommitted changes in {listing(unsaved, 4)}. Commit them first.")

    moved = _move_other_models(folder, [*(params.get("models") or ()), BLEND])
    write_files(folder, {name: content for name, content in changes.items() if content is not None})
    gone = [folder / name for name, content in changes.items() if content is None]
    for path in (*gone, folder / "woeflow"):
        remove(path)
    lines = [f"The project now pins woeflow {__version__}. Look over `git status`, run `make repro`, and commit."]
    if moved:
        lines.append(f"models/ holds only the models of params.yaml, so {listing(moved)} moved to {_KEPT_MODELS}/.")
    return "\n".join(lines)
