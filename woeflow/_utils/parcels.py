"""Sending work to a Dask worker that other projects may use too.

A worker finds code by its name and files by their paths. So a parcel says which code and files it means, and a worker
that finds others there refuses it.
"""

import hashlib
import io
import pickle
import sys
import sysconfig
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import FunctionType
from typing import Any

from woeflow._utils.own_code import fingerprint, own_code

_first_seen: dict[str, str | None] = {}


@cache
def running_code() -> str:
    """As it was at the first call: a process keeps the modules that it has imported, whatever is installed later."""
    return fingerprint(own_code())


def _source_digest(module: str) -> str | None:
    """Of the file that the name leads to. This imports its packages, but not the module."""
    try:
        found = find_spec(module)
    except ImportError:  # Its package is absent.
        return None
    if found is None or not found.has_location or found.origin is None:
        return None
    return hashlib.sha256(found.origin.encode(errors="replace") + Path(found.origin).read_bytes()).hexdigest()


@cache
def _is_users_own(module: str) -> bool:
    file = getattr(sys.modules.get(module), "__file__", None)
    if file is None or module == "__main__" or module.partition(".")[0] == "woeflow":
        return False
    is_installed = {"site-packages", "dist-packages"} & set(Path(file).parts)
    return not is_installed and not Path(file).is_relative_to(sysconfig.get_path("stdlib"))


@dataclass
class Parcel:
    content: bytes = b""
    modules: dict[str, str | None] = field(default_factory=dict)
    """The digests of the user's own modules, such as a classifier's, with each package before its modules."""
    sizes: dict[str, int] = field(default_factory=dict)
    """Of the files that it names."""

    def fault(self) -> str | None:
        """Why this process must not open it."""
        for module, digest in self.modules.items():
            found = _source_digest(module)
            if found != digest or _first_seen.setdefault(module, found) != digest:
                return (
                    f"A Dask worker has no module {module}, or another than this project's. Start the workers again "
                    "with this project's folder as their PYTHONPATH, and give other projects workers of their own."
                )
        for file, size in self.sizes.items():
            if not Path(file).is_file() or Path(file).stat().st_size != size:
                return (
                    f"A Dask worker sees no {file}, or another file than you do. Put the project and the table on "
                    "storage that the workers share, at the same path."
                )
        return None


class _Packer(pickle.Pickler):
    def __init__(self, stream: io.BytesIO, parcel: Parcel) -> None:
        super().__init__(stream)
        self.parcel = parcel

    def reducer_override(self, item: Any) -> Any:
        if isinstance(item, Path):
            path = item.absolute()  # A worker's current folder may be another project's.
            if path.is_file():
                self.parcel.sizes[str(path)] = path.stat().st_size
            return Path, (str(path),)
        if isinstance(item, type | FunctionType) and _is_users_own(item.__module__):
            parts = item.__module__.split(".")
            for module in (".".join(parts[: end + 1]) for end in range(len(parts))):
                self.parcel.modules[module] = _source_digest(module)
        return NotImplemented


def pack(item: Any) -> bytes:
    """As bytes, so that the scheduler needs no woeflow."""
    parcel, stream = Parcel(), io.BytesIO()
    _Packer(stream, parcel).dump(item)
    parcel.content = stream.getvalue()
    return pickle.dumps(parcel)


def carry_out(packed_task: bytes, packed_item: bytes) -> bytes | str:
    """On a worker: the task's pickled result, or the reason for refusing it."""
    parcels = [pickle.loads(packed_task), pickle.loads(packed_item)]
    if fault := next(filter(None, (each.fault() for each in parcels)), None):
        return str(fault)
    (_, task), item = (pickle.loads(each.content) for each in parcels)
    return pickle.dumps(task(item))
