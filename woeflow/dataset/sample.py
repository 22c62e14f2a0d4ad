"""Typed loans with their outcomes: what binning, selection and training take, from memory or from disk."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from woeflow._utils.parallel import in_threads, on_all_cores
from woeflow.dataset.cells import AnyCells
from woeflow.dataset.columns import Column, Columns, Floats, Ints
from woeflow.dataset.folds import fold_draws
from woeflow.dataset.outcome import Outcome

R = TypeVar("R")
ColumnTask = Callable[[str, Column, Outcome], R]
RowTask = Callable[[Columns], Floats]

_ROWS_PER_TASK = 16_384
# Below this, threads spend longer passing the interpreter's lock than they save.
_FEWEST_ROWS_FOR_THREADS = 2_000


class Sample(ABC):
    """`rows` are ascending positions, or None for all."""

    @cached_property
    @abstractmethod
    def outcome(self) -> Outcome: ...

    @abstractmethod
    def draws(self) -> Floats:
        """For each row, the number in [0, 1) that decides its fold."""

    @abstractmethod
    def each_column(self, names: Sequence[str], rows: Ints | None = None) -> Iterator[tuple[str, Column]]:
        """One after another, so that a large table is never held whole."""

    @abstractmethod
    def map_columns(self, task: ColumnTask[R], names: Sequence[str], doing: str) -> dict[str, R]:
        """The task's result for each column, in parallel."""

    @abstractmethod
    def map_rows(self, task: RowTask, names: Sequence[str], doing: str) -> Floats:
        """The task's value for each row, in parallel."""

    def dates(self) -> NDArray[np.datetime64] | None:
        return None

    def cells(self, names: Sequence[str], rows: Ints | None = None) -> Mapping[str, AnyCells]:
        """As they are stored, which for a column that is no feature is as they were read."""
        return self.columns(names, rows)

    def cells_by_part(self, names: Sequence[str]) -> Iterator[Mapping[str, AnyCells]]:
        yield self.cells(names)

    def borrowers(self) -> Ints | None:
        """A number that the rows of one borrower share; None if no borrower has two."""
        return None

    def columns(self, names: Sequence[str], rows: Ints | None = None) -> dict[str, Column]:
        return dict(self.each_column(names, rows))

    def at_most(self, limit: int, seed: int) -> tuple[Ints | None, Outcome, Floats]:
        """Up to `limit` rows, with their outcome weighted back to the whole, and their draws."""
        rows, outcome = self.outcome.at_most(limit, seed)
        return rows, outcome, self.draws() if rows is None else self.draws()[rows]


def in_stretches(task: RowTask, columns: Columns, threads: int | None = None) -> Floats:
    def run(start: int) -> Floats:
        return task({name: column[start : start + _ROWS_PER_TASK] for name, column in columns.items()})

    starts = range(0, len(next(iter(columns.values()))), _ROWS_PER_TASK)
    return np.concatenate(list(in_threads(run, starts, threads)))


@dataclass(frozen=True)
class MemorySample(Sample):
    column: Callable[[str], Column]
    known_outcome: Outcome
    seed: int
    known_borrowers: Ints | None = None

    @cached_property
    def outcome(self) -> Outcome:
        return self.known_outcome

    def draws(self) -> Floats:
        return fold_draws(self.outcome.bad, self.known_borrowers, self.seed)

    def borrowers(self) -> Ints | None:
        return self.known_borrowers

    def each_column(self, names: Sequence[str], rows: Ints | None = None) -> Iterator[tuple[str, Column]]:
        return ((name, self.column(name) if rows is None else self.column(name)[rows]) for name in names)

    def map_columns(self, task: ColumnTask[R], names: Sequence[str], doing: str) -> dict[str, R]:
        threads = 1 if len(self.outcome) < _FEWEST_ROWS_FOR_THREADS else None
        results = on_all_cores(lambda name: task(name, self.column(name), self.outcome), names, threads)
        return dict(zip(names, results, strict=True))

    def map_rows(self, task: RowTask, names: Sequence[str], doing: str) -> Floats:
        return in_stretches(task, self.columns(names))
