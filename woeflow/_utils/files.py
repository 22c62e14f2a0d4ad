"""Writing results whole or not at all, with the same bytes on every run."""

import csv
import errno
import glob
import json
import os
import platform
import re
import secrets
import shutil
import stat
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

T = TypeVar("T")

FORMULA_START = r"^[=+\-@\t\r]"
PLAIN_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_NAME_LETTERS = 50
_LONGEST_RUN_SECONDS = 7 * 24 * 3600
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_own_runs: set[str] = set()


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _is_running(process: int, run: str) -> bool:
    if process == os.getpid():  # A restarted container gives out the same process numbers again.
        return run in _own_runs
    try:
        if os.name == "posix":  # On Windows any signal ends the process.
            os.kill(process, 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass
    return True


def _remove_leftovers(folder: Path, prefix: str, host: str) -> None:
    """Remove the scratch of killed runs. Whether another machine's still runs can only be told by its age."""
    for leftover in folder.glob(f"{glob.escape(prefix)}*partial"):
        if run := re.fullmatch(r"(?:(\w{8})-(\d{1,9})-(\w+)[\w-]*\.)?partial", leftover.name.removeprefix(prefix)):
            with suppress(OSError):
                ended = not run[1] or (run[1] == host and not _is_running(int(run[2]), run[3]))
                if ended or time.time() - leftover.stat().st_mtime > _LONGEST_RUN_SECONDS:
                    remove(leftover)


@contextmanager
def replacing(path: Path, *, folder: bool = False) -> Iterator[Path]:
    """Yield a scratch path of this run's own, which takes the place and mode of `path` once the block has succeeded."""
    prefix, host = f".{path.name[:_NAME_LETTERS]}.", f"{zlib.crc32(platform.node().encode()):08x}"
    run = secrets.token_hex(4)
    scratch = path.with_name(f"{prefix}{host}-{os.getpid()}-{run}.partial")
    replaced = scratch.with_name(f"{scratch.stem}-old.partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove_leftovers(path.parent, prefix, host)
    mode = stat.S_IMODE(path.stat().st_mode) if (path.is_dir() if folder else path.is_file()) else None
    _own_runs.add(run)
    try:
        # Others may read no more of the scratch than of what it replaces.
        if folder:
            scratch.mkdir(0o777 if mode is None else mode | 0o700)
        elif mode is not None:
            scratch.touch(mode | 0o600)
        yield scratch
        if mode is not None:
            with suppress(PermissionError):  # Some mounted drives have no modes.
                scratch.chmod(mode)
        if folder and path.exists():
            path.replace(replaced)
        scratch.replace(path)
    except OSError as error:
        if error.errno in _NO_ROOM or (error.filename and str(error.filename).startswith(str(scratch.with_suffix("")))):
            raise OSError(error.errno, os.strerror(error.errno or errno.EIO), str(path)) from None
        raise
    finally:
        remove(scratch)
        remove(replaced)
        _own_runs.discard(run)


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
