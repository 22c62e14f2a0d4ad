"""Whether a project's model is still the one that its settings, data and code call for."""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from woeflow._utils.errors import listing
from woeflow.models.folder.storage import MANIFEST
from woeflow.pipeline import paths
from woeflow.pipeline.digests import QUICK_BYTES, digest_of, file_digest, files_at
from woeflow.pipeline.lock import Lock, Recorded, Stage
from woeflow.pipeline.params import Yaml12Loader

_ABSENT = object()
_RUN = "Run `dvc repro`"


class _QuickLoader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Reads as the stages do, but with libyaml: in Python, dvc.lock alone would take 0.1 s."""

    yaml_implicit_resolvers = Yaml12Loader.yaml_implicit_resolvers
    yaml_constructors = Yaml12Loader.yaml_constructors


def _load(file: Path) -> Any:
    return yaml.load(file.read_bytes(), _QuickLoader)


def _value(params: Any, key: str) -> Any:
    for part in key.split("."):
        params = params.get(part, _ABSENT) if isinstance(params, dict) else _ABSENT
    return params


def _differences(key: str, then: Any, now: Any) -> Iterator[str]:
    if isinstance(then, dict) and isinstance(now, dict):
        for inner in then | now:
            yield from _differences(f"{key}.{inner}", then.get(inner, _ABSENT), now.get(inner, _ABSENT))
    elif then != now and repr(then) != repr(now):  # NaN equals nothing.
        yield key


def _changed_settings(stages: list[Stage], params: Any) -> list[str]:
    recorded = [(key, value) for stage in stages for key, value in stage.params.items() if key != "report"]
    return list(dict.fromkeys(name for key, then in recorded for name in _differences(key, then, _value(params, key))))


def _has_changed(project: Path, then: Recorded, trusted_until: int = 0) -> bool:
    """A large input that nothing has written to since `trusted_until` is not read."""
    path = project / then.path
    files = files_at(project, path)
    found = [each.stat() for each in files]
    size = sum(each.st_size for each in found)
    if then.size not in (None, size):
        return True
    if size > QUICK_BYTES and all(each.st_mtime_ns <= trusted_until for each in found):
        return False
    return digest_of(project, path, files) != then.md5


def _changed_inputs(project: Path, stages: list[Stage], params: Any, model: Path) -> list[str]:
    """The data, scripts and pinned libraries. What is absent has not changed: a machine that only scores lacks it."""
    written = [out for stage in stages for out in stage.outs]
    table = PurePosixPath(str(_value(params, "data.path")))
    uses_declined = _value(params, "train.reject_inference") not in ("none", _ABSENT)
    # After a run that stopped short, the stages have recorded different states of one path.
    inputs = dict.fromkeys(
        dep
        for stage in stages
        for dep in stage.deps
        if dep.path == table or not any(out.overlaps(dep.path) for out in written)
        if uses_declined or str(dep.path) != paths.DECLINED_FILES.as_posix()
    )
    trained = (model / MANIFEST).stat().st_mtime_ns
    changed = (dep for dep in inputs if _is_here(project, dep) and _has_changed(project, dep, trained))
    return list(dict.fromkeys(str(dep.path) for dep in changed))


def _is_here(project: Path, dep: Recorded) -> bool:
    """A folder is not, while it has a .dvc file for something that has not been pulled."""
    path = project / dep.path
    return path.exists() and all(pointer.with_suffix("").exists() for pointer in path.glob("*.dvc"))


def _not_run_again(lock: Lock, stages: list[Stage]) -> str | None:
    """The first stage whose inputs were written anew by a run that did not reach it."""
    written = [out for stage in stages for out in stage.outs]
    for stage in reversed(stages):
        for dep in stage.deps:
            if (outputs := [out for out in written if out.overlaps(dep.path)]) and lock.has_moved_on(dep, outputs):
                return stage.name
    return None


def _is_recorded_model(lock: Lock, output: Recorded, model: Path) -> bool:
    """The manifest has the checksums of the model's other files, so it alone needs reading."""
    files = lock.files_in(output)
    if files is None:
        return not _has_changed(lock.project, output)
    return files.get(PurePosixPath(paths.MODELS.name, model.name, MANIFEST)) == file_digest(model / MANIFEST)


def _fault(lock: Lock, params: Any, stage_names: set[str], model: Path, as_champion: bool) -> str | None:
    project, last = lock.project, lock.stages.get("evaluate")
    if last is None:
        return f"dvc.lock records no finished run. {_RUN}"
    compared = last.params.get("models", {})

    def is_current(stage: str) -> bool:
        name, _, key = stage.partition("@")
        return name in stage_names and (name != "train_models" or key in compared)

    stages = lock.upstream(last, is_current)
    changes = [f"{key} in params.yaml" for key in _changed_settings(stages, params)]
    changes += _changed_inputs(project, stages, params, model)
    if changes:
        return f"{listing(changes, 4)} changed after the last finished run. {_RUN}, or undo the change"
    if stage := _not_run_again(lock, stages):
        # The report is last, so it still has the settings of the last run that finished.
        keys = _changed_settings([lock.stages["report"]], params) if "report" in lock.stages else []
        cause = f"{listing(keys, 4)} in params.yaml" if keys else "the data, a setting or the code"
        return f"{cause} changed, and the run stopped before {stage}. {_RUN}"

    folder = PurePosixPath(paths.MODELS.name, model.name)
    output = next((out for stage in stages for out in stage.outs if out.overlaps(folder)), None)
    if output is None or model.name not in (*compared, "blend"):
        return f"params.yaml has no model of that name. Add it to `models`, and {_RUN.lower()}"
    if not _is_recorded_model(lock, output, model):
        return (
            f"it is not the one that dvc.lock records, as after `git checkout`. Run `dvc checkout {output.path}`, or "
            f"`dvc pull {output.path}` if a teammate trained it"
        )
    champion = [out for out in last.outs if out.path == PurePosixPath(paths.CHAMPION.as_posix())]
    if as_champion and any(_has_changed(project, out) for out in champion):
        return f"{paths.CHAMPION.as_posix()} is not the one that dvc.lock records. {_RUN}"
    return None


def _project_of(model: Path) -> Path | None:
    """The folder that has both dvc.lock and this model in its models/, through any link."""
    for folder in (model.absolute(), model.resolve()):
        project = folder.parent.parent
        if folder.parent.name == paths.MODELS.name and all(
            (project / each).exists() for each in ("dvc.lock", "stages")
        ):
            return project
    return None


def _other_outputs(lock: Lock, needed: Iterable[Path]) -> str | None:
    """A large one is not read: its size must do."""
    outputs = {out.path: out for stage in lock.stages.values() for out in stage.outs}
    wanted = (out for path in needed for out in outputs.values() if out.overlaps(PurePosixPath(path.as_posix())))
    if other := [out.path for out in wanted if _has_changed(lock.project, out, time.time_ns())]:
        return f"{listing(other, 4)} is not as dvc.lock records, as after `git checkout`. {_RUN}"
    return None


def why_stale(model: Path, as_champion: bool = False, inputs: Iterable[Path] = ()) -> str | None:
    """What has changed, and the remedy. None if nothing has, or if the folder is no DVC project's.

    `inputs` are other outputs of the stages, which the caller reads too.
    """
    project = _project_of(model)
    if project is None:
        return None
    documents = []
    for name in ("dvc.lock", "params.yaml", "dvc.yaml"):
        try:
            documents.append(_load(project / name))
        except (OSError, ValueError, yaml.YAMLError):
            return f"{name} is missing, or not valid YAML. Correct it, and {_RUN.lower()}"
    recorded, params, pipeline = documents
    try:
        lock, stage_names = Lock(project, recorded), set(pipeline["stages"])
    except (KeyError, TypeError, AttributeError):
        return f"dvc.lock or dvc.yaml lists no stages that can be read. Correct it, and {_RUN.lower()}"
    return _fault(lock, params, stage_names, model, as_champion) or _other_outputs(lock, inputs)
