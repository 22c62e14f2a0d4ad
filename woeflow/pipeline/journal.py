"""Changing many files so that the job can be finished after a crash: all the changes are written down first."""

import shutil
from pathlib import Path
from zipfile import ZipFile

from woeflow._utils.errors import WoeflowError
from woeflow.pipeline.merging import Conflict, merged

Changes = dict[str, bytes | None]
"""The new content of each file that changes, or None if it goes."""

_JOURNAL = ".woeflow-upgrade.zip"
_SCRATCH = ".woeflow-upgrade.partial"  # One name, so that the next run uses up what a killed one left.


def read(file: Path) -> bytes | None:
    return file.read_bytes() if file.is_file() else None


def is_open(folder: Path) -> bool:
    return (folder / _JOURNAL).exists()


def begin(folder: Path, changes: Changes) -> None:
    with ZipFile(folder / _SCRATCH, "w") as journal:
        for name, content in changes.items():
            for side, version in (("before", read(folder / name)), ("after", content)):
                if version is not None:
                    journal.writestr(f"{side}/{name}", version)
    (folder / _SCRATCH).replace(folder / _JOURNAL)


def _still_to_make(folder: Path) -> Changes:
    """With any edits that the user has made since the journal was begun."""
    with ZipFile(folder / _JOURNAL) as journal:
        versions = {name: journal.read(name) for name in journal.namelist()}
    changes = {}
    for name in sorted({each.partition("/")[2] for each in versions}):
        own = read(folder / name)
        try:
            content = merged(name, versions.get(f"before/{name}"), own, versions.get(f"after/{name}"))
        except Conflict as conflict:
            raise WoeflowError(f"An upgrade was cut short, and cannot be finished yet: {name} {conflict}") from None
        if content != own:
            changes[name] = content
    return changes


def apply(folder: Path) -> None:
    for name, content in _still_to_make(folder).items():
        file, scratch = folder / name, folder / _SCRATCH
        if content is None:
            file.unlink()
            continue
        file.parent.mkdir(parents=True, exist_ok=True)
        scratch.unlink(missing_ok=True)
        scratch.write_bytes(content)
        if file.exists():
            shutil.copymode(file, scratch)
        scratch.replace(file.resolve())


def close(folder: Path) -> None:
    (folder / _SCRATCH).unlink(missing_ok=True)
    (folder / _JOURNAL).unlink()
