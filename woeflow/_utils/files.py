"""Writing results whole or not at all, with the same bytes on every run."""

import csv
import json
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

T = TypeVar("T")

FORMULA_START = r"^[=+\-@\t\r]"
PLAIN_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path, *, folder: bool = False) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block has succeeded."""
    scratch = path.with_name(f".{path.name}.partial")
    remove(scratch)
    (scratch if folder else scratch.parent).mkdir(parents=True, exist_ok=True)
    try:
        yield scratch
        if folder:
            remove(path)
        scratch.replace(path)
    finally:
        remove(scratch)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False) + "\n")


def save(path: Path, content: T, kind: Any = None) -> None:
    """Write dataclasses as JSON, for `load` to read."""
    write_text(path, TypeAdapter(kind or type(content)).dump_json(content).decode() + "\n")


def load(path: Path, kind: type[T]) -> T:
    return TypeAdapter(kind).validate_json(path.read_bytes())


def inert(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    return f"'{text}" if re.match(FORMULA_START, text) and not re.match(PLAIN_NUMBER, text) else text


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return "" if value != value else f"{value + 0.0:.10g}"
    return "" if value is None else inert(str(value))


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows([_cell(row[column]) for column in columns] for row in rows)
