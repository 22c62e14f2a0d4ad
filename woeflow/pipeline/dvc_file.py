"""The paths that the stages of a dvc.yaml read and write."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from posixpath import join, normpath

from woeflow.pipeline.yaml_edit import load_document


def _paths(pipeline: bytes, *keys: str) -> Iterator[tuple[str, PurePosixPath]]:
    for name, listed in (load_document("dvc.yaml", pipeline).get("stages") or {}).items():
        stage = listed.get("do", listed)
        for entry in (entry for key in keys for entry in stage.get(key) or ()):
            path = next(iter(entry)) if isinstance(entry, dict) else entry
            yield name, PurePosixPath(normpath(join(stage.get("wdir", ""), path)))


def inputs_of(pipeline: bytes) -> list[tuple[str, PurePosixPath]]:
    """Each with its stage's name."""
    return list(_paths(pipeline, "deps"))


def outputs_of(pipeline: bytes) -> list[tuple[str, PurePosixPath]]:
    """Each with its stage's name. A folder that has an output for each model counts whole."""
    outputs = _paths(pipeline, "outs", "metrics", "plots")
    return [(name, path.parent if name == "train_models" and "${key}" in path.name else path) for name, path in outputs]
