"""The files of the woeflow that is running."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent
_CODE = re.compile(r"woeflow/(?!_template/)(\w+/)*(\w+\.(py|html|css|js|po)|project-[\d.]+\.json)")


def own_code() -> dict[str, bytes]:
    """By their names in a wheel, and without the project template."""
    files = {file.relative_to(PACKAGE.parent).as_posix(): file for file in PACKAGE.rglob("*")}
    return {name: file.read_bytes() for name, file in files.items() if _CODE.fullmatch(name)}


def fingerprint(files: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name in sorted(files):
        digest.update(name.encode() + hashlib.sha256(files[name]).digest())
    return digest.hexdigest()[:12]
