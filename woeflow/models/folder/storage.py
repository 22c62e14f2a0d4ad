"""Reading and writing model.json, and an array file for each set of trees. Loading runs no code from the folder."""

import hashlib
import io
import json
from pathlib import Path
from typing import Any

import numpy as np

from woeflow._utils.errors import WoeflowError
from woeflow._utils.files import replacing
from woeflow.models.folder.migrations import FROM_FORMAT
from woeflow.models.folder.schema import FORMAT, ModelRecord
from woeflow.models.model import Model

MANIFEST = "model.json"
_ID_DIGITS = 12


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _checksum(files: dict[str, str], model: dict[str, Any]) -> str:
    return _sha256(json.dumps([files, model]).encode())


def _contents(model: Model) -> tuple[dict[str, Any], dict[str, bytes]]:
    """The manifest, and the files beside it."""
    arrays: dict[str, Any] = {}
    record = ModelRecord.model_validate(model, context=arrays).model_dump(mode="json")
    files = {}
    for name, array in arrays.items():
        np.save(buffer := io.BytesIO(), array, allow_pickle=False)
        files[name] = buffer.getvalue()
    digests = {name: _sha256(content) for name, content in files.items()}
    checksum = _checksum(digests, record)
    return {
        "format": FORMAT,
        "id": checksum[:_ID_DIGITS],
        "checksum": checksum,
        "files": digests,
        "model": record,
    }, files


def model_id(model: Model) -> str:
    """The same for equal models wherever they are kept, and another after any change."""
    return str(_contents(model)[0]["id"])


def _holds_only_a_model(folder: Path) -> bool:
    """By its manifest, since other libraries too call their files model.json."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        own = {MANIFEST, *manifest["files"]} if {"format", "checksum", "model"} <= set(manifest) else set()
    except (OSError, ValueError, KeyError, TypeError):
        own = set()
    return folder.is_dir() and all(each.name in own and each.is_file() for each in folder.iterdir())


def save_model(model: Model, folder: Path) -> None:
    """Write the folder whole or not at all. It may replace another model, and nothing else."""
    if folder.exists() and not _holds_only_a_model(folder):
        raise WoeflowError(f"{folder} holds something other than a model, and is not overwritten. Name a new folder.")
    if folder.resolve() == Path.cwd():
        raise WoeflowError("A model needs a folder of its own, not the current one. Name one, such as cards/mine.")
    manifest, files = _contents(model)
    files[MANIFEST] = json.dumps(manifest, ensure_ascii=False, allow_nan=False).encode() + b"\n"
    with replacing(folder.resolve(), folder=True) as scratch:
        for name, content in files.items():
            (scratch / name).write_bytes(content)


def read_model(folder: Path) -> Model:
    if not (folder / MANIFEST).is_file():
        raise WoeflowError(
            f"{folder} is not a model folder: it has no {MANIFEST}. Correct the path, or run `dvc repro` or "
            "`dvc pull`. A classifier that is named by its import path is only measured, and has no folder."
        )
    part = MANIFEST
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise WoeflowError(
                f"{folder} has format {manifest['format']}, and this woeflow reads up to {FORMAT}. Upgrade woeflow."
            )
        record, checksum = manifest["model"], _checksum(manifest["files"], manifest["model"])
        if manifest["checksum"] != checksum or manifest.get("id", checksum[:_ID_DIGITS]) != checksum[:_ID_DIGITS]:
            raise ValueError
        arrays = {}
        for part, digest in manifest["files"].items():
            content = (folder / Path(part).name).read_bytes()
            if _sha256(content) != digest:
                raise ValueError
            arrays[part] = np.load(io.BytesIO(content), allow_pickle=False)
        part = MANIFEST
        for older in range(manifest["format"], FORMAT):
            record = FROM_FORMAT[older](record)
        model: Model = ModelRecord.model_validate(record).build(arrays)
    except WoeflowError:
        raise
    except (ValueError, KeyError, TypeError, FileNotFoundError):
        raise WoeflowError(
            f"{folder} is damaged: {part} is missing, cut short or edited. Copy the folder again or, in a project, "
            "delete it and run `dvc repro`."
        ) from None
    return model
