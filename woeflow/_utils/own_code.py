"""The files of the woeflow that is running."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent
_SUFFIXES = (".py", ".html", ".css", ".po", ".json")


def own_code() -> dict[str, bytes]:
    """By their names in a wheel, and without the project template."""
    files = {file.relative_to(PACKAGE.parent).as_posix(): file for file in PACKAGE.rglob("*")}
    return {name: file.read_bytes() for name, file in files.items() if is_code(name)}


def is_code(name: str) -> bool:
    return name.startswith("woeflow/") and name.endswith(_SUFFIXES) and "/_template/" not in name and "/." not in name


def fingerprint(files: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name in sorted(files):
        digest.update(name.encode() + hashlib.sha256(files[name]).digest())
    return digest.hexdigest()[:12]
