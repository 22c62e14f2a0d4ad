"""Taking a file through a model a batch at a time, here or on the cluster."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import TypeVar

import pyarrow as pa

from woeflow._utils import cluster
from woeflow._utils.console import progress
from woeflow._utils.errors import WoeflowError
from woeflow._utils.parallel import in_threads, share_out
from woeflow.dataset.schema import Feature
from woeflow.dataset.typed import Typed, inputs_among, type_table
from woeflow.io.applicants import Applicants, renamed
from woeflow.io.parquet import ParquetFiles, ParquetPiece

R = TypeVar("R")
Task = Callable[[pa.Table, Typed], R]

_CELLS_PER_TASK = 1_000_000


def _stretches(table: pa.Table) -> list[pa.Table]:
    step = max(1000, _CELLS_PER_TASK // table.num_columns)
    return [table.slice(start, step) for start in range(0, len(table), step)]


def _run(task: Task[R], features: Sequence[Feature], table: pa.Table) -> R:
    return task(table, type_table({name: table[name] for name in inputs_among(features)}, features))


def _run_piece(task: Task[R], features: Sequence[Feature], own_names: dict[str, str], piece: ParquetPiece) -> list[R]:
    return [
        _run(task, features, table) for table in _stretches(renamed(own_names, piece.read(list(own_names.values()))))
    ]


def over_batches(task: Task[R], applicants: Applicants, doing: str) -> Iterator[R]:
    """The task's result for each stretch of rows, in order. Only a few stretches are held at a time."""
    batches = filter(len, applicants.batches())
    first = next(batches, None)
    if first is None:
        raise WoeflowError(f"{applicants.source.path} has a header but no rows. Export the table again.")
    features = applicants.features
    if cluster.address() and isinstance(applicants.source, ParquetFiles):
        return chain.from_iterable(
            share_out(partial(_run_piece, task, features, applicants.own_names), applicants.source.pieces, doing)
        )
    stretches = chain.from_iterable(map(_stretches, chain([first], batches)))
    return progress(in_threads(partial(_run, task, features), stretches), doing)
