"""Running independent tasks on all cores, or on a Dask cluster, with results in order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from woeflow._utils import cluster
from woeflow._utils.console import progress

T = TypeVar("T")
R = TypeVar("R")


def core_count() -> int:
    """The cores that this process may use; OMP_NUM_THREADS lowers it."""
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return min(available, int(limit)) if limit.isdigit() and int(limit) else available


def in_threads(task: Callable[[T], R], items: Iterable[T], threads: int | None = None) -> Iterator[R]:
    """Lazily map `task` over `items`, holding only a few results at a time."""
    threads = threads or core_count()
    if threads == 1:
        yield from map(task, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[R]] = deque()
        for item in items:
            running.append(pool.submit(task, item))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def on_all_cores(task: Callable[[T], R], items: Sequence[T], threads: int | None = None) -> list[R]:
    """Map `task` over many short items: each thread takes the next one, with no hand-over."""
    threads = min(threads or core_count(), len(items))
    if threads <= 1:
        return [task(item) for item in items]
    pending = iter(range(len(items)))
    results: dict[int, R] = {}

    def work() -> None:
        for position in pending:
            results[position] = task(items[position])

    with ThreadPoolExecutor(threads - 1) as pool:
        helpers = [pool.submit(work) for _ in range(threads - 1)]
        work()
        for helper in helpers:
            helper.result()
    return [results[position] for position in range(len(items))]


def share_out(task: Callable[[T], R], items: Sequence[T], doing: str) -> Iterator[R]:
    """Map a picklable `task` over parts of a table: on the cluster if there is one, else here."""
    results = cluster.run(task, items) if cluster.address() else in_threads(task, items)
    return progress(results, doing, len(items))
