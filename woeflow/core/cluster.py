"""The Dask cluster that the environment names. Nothing imports Dask unless one is named."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def address() -> str | None:
    return os.environ.get("DASK_SCHEDULER_ADDRESS") or None


def run(task: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    raise NotImplementedError
