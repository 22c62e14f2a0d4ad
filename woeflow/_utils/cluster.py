"""The Dask cluster that the environment names. Nothing imports Dask unless one is named.

Workers must see the project's folder at the same path, and have the same woeflow installed.
"""

import atexit
import logging
import os
import pickle
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import mkstemp
from typing import Any, TypeVar

from woeflow._utils.errors import WoeflowError
from woeflow._utils.parcels import pack, running_code

T = TypeVar("T")
R = TypeVar("R")

ADDRESS_VARIABLE = "DASK_SCHEDULER_ADDRESS"
_SECONDS_TO_CONNECT = 5
_SECONDS_WITHOUT_WORKERS = 20
_OTHER_CODE = (
    "The Dask workers have no woeflow, or another than this one. On each of their machines, run `pip install "
    "-r requirements.txt` in the project, and start the worker again."
)
CARRY_ON = (
    "Bring the cluster back, or unset DASK_SCHEDULER_ADDRESS, and run the command again: finished stages are kept."
)


def address() -> str | None:
    return os.environ.get(ADDRESS_VARIABLE) or None


def _check_workers(client: Any) -> None:
    def workers_code() -> tuple[str, str] | None:  # Nested, so that it is sent whole and needs no woeflow to unpack.
        try:
            from woeflow._utils.own_code import fingerprint, own_code
            from woeflow._utils.parcels import running_code
        except ImportError:
            return None
        return running_code(), fingerprint(own_code())

    if set(client.run(workers_code).values()) != {workers_code()}:
        raise WoeflowError(_OTHER_CODE)


@cache
def _witness() -> Path | None:
    """A file that only this project has. On another machine, the same path may lead to another project."""
    try:
        handle, name = mkstemp(prefix="woeflow-", dir=Path(".dvc/tmp").absolute())
    except OSError:  # This is no project, or it is read-only.
        return None
    os.close(handle)
    atexit.register(Path(name).unlink, missing_ok=True)
    return Path(name)


@cache
def connect() -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise WoeflowError(
            f"{ADDRESS_VARIABLE} is set, but Dask is not installed. Install woeflow's `dask` extra, or unset it."
        ) from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", "Sending large graph")
    try:
        client = Client(address(), timeout=_SECONDS_TO_CONNECT)
    except (OSError, ValueError):
        raise WoeflowError(
            f"No Dask scheduler answers at {address()}. Start it, correct {ADDRESS_VARIABLE}, or unset that to "
            "run here."
        ) from None
    atexit.register(client.close, timeout=2)
    with plain_faults():
        _wait(client, lambda: bool(client.nthreads()))
        _check_workers(client)
    return client


@contextmanager
def plain_faults() -> Iterator[None]:
    from concurrent.futures import CancelledError

    from distributed import KilledWorker
    from distributed.comm import CommClosedError

    try:
        yield
    except KilledWorker:
        raise WoeflowError(
            f"A task killed every Dask worker that tried it, most likely for lack of memory. Give them more. {CARRY_ON}"
        ) from None
    except (CancelledError, CommClosedError, TimeoutError):
        raise WoeflowError(f"The Dask scheduler at {address()} was lost. {CARRY_ON}") from None


def _wait(client: Any, is_done: Callable[[], bool]) -> None:
    """Dask would wait for ever for a worker to join."""
    checked = alive = time.monotonic()
    while not is_done():
        time.sleep(0.005)
        if time.monotonic() - checked > 1:
            if client.status != "running":
                raise TimeoutError
            checked = time.monotonic()
            alive = checked if client.nthreads() else alive
            if checked - alive > _SECONDS_WITHOUT_WORKERS:
                raise WoeflowError(f"The Dask scheduler at {address()} has no workers. {CARRY_ON}")


def run(task: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """Dask gives a dead worker's tasks to another; they only read, or write a file anew, so that is safe."""
    client = connect()

    def call(code: str, packed_task: bytes, packed_item: bytes) -> bytes | str | None:
        try:  # With each task, since a worker may join at any time.
            from woeflow._utils import parcels
        except ImportError:
            return None
        return parcels.carry_out(packed_task, packed_item) if parcels.running_code() == code else None

    def result(future: Any) -> Any:
        _wait(client, future.done)
        answer = future.result()
        if not isinstance(answer, bytes):
            raise WoeflowError(answer or _OTHER_CODE)
        return pickle.loads(answer)

    with plain_faults():
        packed = client.submit(bytes, pack((_witness(), task)), pure=False)
        most_running = 2 * max(sum(client.nthreads().values()), 1)
        running: deque[Any] = deque()
        for item in items:
            running.append(client.submit(call, running_code(), packed, pack(item), pure=False))
            if len(running) > most_running:
                yield result(running.popleft())
        while running:
            yield result(running.popleft())
