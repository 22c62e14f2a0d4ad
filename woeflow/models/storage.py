"""The model folder: model.json, and an array file for each set of trees. Loading it runs no code."""

import hashlib
import io
import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from woeflow.core.errors import WoeflowError
from woeflow.core.files import replacing
from woeflow.models.model import Model

FORMAT = 1
_MANIFEST = "model.json"


class _Arrays(dict[str, NDArray[Any]]):
    def add(self, array: NDArray[Any]) -> str:
        name = f"trees-{len(self)}.npy"
        self[name] = array
        return name


@cache
def _adapter() -> TypeAdapter[Model]:
    return TypeAdapter(Model)


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _checksum(manifest: dict[str, Any]) -> str:
    return _sha256(json.dumps([manifest["files"], manifest["model"]]).encode())


def save_model(model: Model, folder: Path) -> str:
    """Write the folder whole or not at all, and return its checksum."""
    arrays = _Arrays()
    manifest: dict[str, Any] = {
        "format": FORMAT,
        "checksum": "",
        "files": {},
        "model": _adapter().dump_python(model, mode="json", context=arrays),
    }
    with replacing(folder, folder=True) as scratch:
        for name, array in arrays.items():
            np.save(scratch / name, array, allow_pickle=False)
            manifest["files"][name] = _sha256((scratch / name).read_bytes())
        manifest["checksum"] = checksum = _checksum(manifest)
        (scratch / _MANIFEST).write_bytes(json.dumps(manifest, ensure_ascii=False, allow_nan=False).encode() + b"\n")
    return checksum


def read_model(folder: Path) -> Model:
    if not (folder / _MANIFEST).is_file():
        raise WoeflowError(
            f"{folder} is not a model folder: it has no {_MANIFEST}. Correct the path, or run `dvc repro` or "
            "`dvc pull`."
        )
    part = _MANIFEST
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise WoeflowError(
                f"{folder} has format {manifest['format']}, and this woeflow reads up to {FORMAT}. Upgrade woeflow."
            )
        if manifest["checksum"] != _checksum(manifest):
            raise ValueError
        arrays = {}
        for part, digest in manifest["files"].items():
            content = (folder / Path(part).name).read_bytes()
            if _sha256(content) != digest:
                raise ValueError
            arrays[part] = np.load(io.BytesIO(content), allow_pickle=False)
        part = _MANIFEST
        return _adapter().validate_python(manifest["model"], context=arrays)
    except WoeflowError:
        raise
    except (ValueError, KeyError, TypeError, FileNotFoundError):
        raise WoeflowError(
            f"{folder} is damaged: {part} is missing, cut short or edited. Copy the folder again, or run `dvc "
            "checkout --force`."
        ) from None
