"""`woeflow upgrade`. It changes nothing unless it can keep all that is the user's."""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from packaging.version import Version

from woeflow import __version__
from woeflow._utils.errors import WoeflowError, listing
from woeflow._utils.files import remove
from woeflow._utils.own_code import PACKAGE
from woeflow.pipeline.merging import Conflict, merged
from woeflow.pipeline.template import DEVELOPERS_ONLY, Files, run, template, write_files
from woeflow.pipeline.wheel import as_pinned_by, pinned_files
from woeflow.pipeline.yaml_edit import add_missing, dump_document, load_document
from woeflow.training.settings import BLEND

_KEPT_MODELS = "saved_models"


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
            raise WoeflowError(
                f"{folder} has woeflow {pinned}, newer than this {__version__}. Upgrade with a newer one."
            )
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


def _paths(stage: Any, *keys: str) -> Iterator[PurePosixPath]:
    for key in keys:
        for entry in stage.get("do", stage).get(key) or ():
            yield PurePosixPath(next(iter(entry)) if isinstance(entry, dict) else entry)


def _faults_of_stages(own: bytes, new: bytes, removed: set[str]) -> Iterator[str]:
    """The user's stages that would no longer run."""
    stages, ours = (load_document("dvc.yaml", each).get("stages", {}) for each in (own, new))
    taken = [path for stage in ours.values() for path in _paths(stage, "outs", "metrics")]
    for name, stage in stages.items():
        for path in _paths(stage, "deps"):
            if path.parts[:1] == ("woeflow",) or str(path) in removed:
                yield f"Stage {name} of dvc.yaml depends on {path}, which goes. For woeflow's code, depend on vendor."
        for path in () if name in ours else _paths(stage, "outs", "metrics", "plots"):
            if owner := next((each for each in taken if path.is_relative_to(each)), None):
                yield f"Stage {name} of dvc.yaml writes {path}, but woeflow writes all of {owner}. Write it elsewhere."


def _faults_of_modules(folder: Path, own_files: list[str]) -> Iterator[str]:
    """The user's files that are in the way, or that import what is gone."""
    for name in own_files:
        if name.startswith(("woeflow/", "models/")):
            yield f"{name} is your own, but {name.partition('/')[0]}/ is replaced whole. Move it elsewhere."
        elif name.endswith(".py"):
            code = (_read(folder / name) or b"").decode(errors="replace")
            for module in re.findall(r"(?m)^\s*(?:from|import) +woeflow\.([\w.]+)", code):
                path = PACKAGE.joinpath(*module.split("."))
                if not (path.is_dir() or path.with_suffix(".py").exists()):
                    yield f"{name} imports woeflow.{module}, which is gone. Import from `woeflow` itself."
            if re.search(r"(?m)^from stages import .*\b(run|do_without)\b", code):
                yield f"{name} imports from `stages` what is gone. `run` is now in woeflow.pipeline.stage."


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
            faults.append(
                f"{name} {conflict}. Undo your edits, or move the file away; add them again after the upgrade."
            )
    in_library = [file.relative_to(folder).as_posix() for file in folder.glob("woeflow/**/*") if file.is_file()]
    present = {*_git_files(folder, "--cached", "--others", "--exclude-standard"), *in_library}
    own_files = sorted(
        name for name in present - old.keys() - new.keys() if not re.search(r"__pycache__|\.DS_Store", name)
    )
    faults += _faults_of_modules(folder, own_files)
    if pipeline := contents.get("dvc.yaml"):
        faults += _faults_of_stages(pipeline, new["dvc.yaml"], old.keys() - new.keys())
    if faults:
        raise WoeflowError(
            "\n  ".join([f"{folder} was not upgraded, and nothing has changed:", *dict.fromkeys(faults)])
        )
    return {name: content for name, content in contents.items() if content != _read(folder / name)}


def _move_other_models(folder: Path, compared: list[str]) -> list[str]:
    """`evaluate` writes all of models/, so any other folder there would be lost."""
    others = [each for each in sorted(folder.glob("models/[!.]*")) if each.name not in compared]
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
        raise WoeflowError(f"{folder} is not a woeflow project. Run this in one, or name its folder.")
    if DEVELOPERS_ONLY in (_read(folder / "Makefile") or b""):
        raise WoeflowError(f"{folder} is a clone of woeflow itself. Upgrade it with `git pull`.")
    originals = template()
    changes = _changes(folder, _as_first_written(folder), pinned_files(originals))
    params, defaults = (
        load_document("params.yaml", each) for each in ((folder / "params.yaml").read_bytes(), originals["params.yaml"])
    )
    # dvc.yaml names some keys, and DVC stops if one is absent. The template's table and models are no defaults.
    if sum(add_missing(params, defaults, key) for key in defaults if key not in ("data", "models")):
        changes["params.yaml"] = dump_document(params)
    if not changes:
        return f"{folder} already has this woeflow, {__version__}."
    if unsaved := [line[3:] for line in run(folder, "git", "status", "--porcelain", "--", *changes).splitlines()]:
        raise WoeflowError(
            f"{folder} has uncommitted changes in {listing(unsaved, 4)}, which the upgrade changes. Commit them first."
        )

    moved = _move_other_models(folder, [*(params.get("models") or ()), BLEND])
    write_files(folder, {name: content for name, content in changes.items() if content is not None})
    gone = [folder / name for name, content in changes.items() if content is None]
    for path in (*gone, folder / "woeflow", *folder.glob("reports/plots/roc_*.png")):
        remove(path)
    lines = [
        f"{folder} now pins woeflow {__version__}. Look over `git status`, run `make repro` or `dvc repro`, and commit."
    ]
    if moved:
        lines.append(f"models/ holds only the models of params.yaml, so {listing(moved)} moved to {_KEPT_MODELS}/.")
    return "\n".join(lines)
