"""The prepared samples: folders of Parquet parts, read a few columns or one part at a time."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from woeflow._utils.parallel import share_out
from woeflow.dataset.cells import Cells
from woeflow.dataset.columns import Column, Floats, Ints, Labels
from woeflow.dataset.outcome import Outcome
from woeflow.dataset.sample import ColumnTask, R, RowTask, Sample, in_stretches
from woeflow.io.arrow_file import arrow_file
from woeflow.io.source import joined

BAD = "__bad"
WEIGHT = "__weight"
DATE = "__date"
BORROWER = "__borrower"
DRAW = "__draw"
"""A number in [0, 1), even within each class and shared by the rows of one id: folds are cut from it."""

SCORED_SAMPLES = ("train", "test", "oot")
_CELLS_PER_BATCH = 8_000_000


def write_part(table: pa.Table, path: Path, ratios: Collection[str] = ()) -> None:
    """`ratios` are columns with so many digits that packing them would only take time."""
    packing = {name: "none" if name in ratios else "snappy" for name in table.column_names}
    text = [field.name for field in table.schema if pa.types.is_string(field.type)]
    with arrow_file(path, "w") as file:
        pq.write_table(
            table, file, compression=packing, use_dictionary=text, write_statistics=False, store_schema=False
        )


def _column(array: pa.ChunkedArray) -> Column:
    if pa.types.is_floating(array.type):
        return np.asarray(array.to_numpy(), np.float64)
    return Labels.from_arrow(array).distinct()


def _read(part: Path, names: Sequence[str]) -> pa.Table:
    with arrow_file(part) as stream, pq.ParquetFile(stream) as file:
        # A dotted name also matches longer names as a path, so select again.
        return file.read(list(names), use_threads=False).select(list(names))


def _map_part(task: RowTask, names: Sequence[str], threads: int | None, part: Path) -> Floats:
    return in_stretches(task, dict(zip(names, map(_column, _read(part, names).columns), strict=True)), threads)


def _map_batch(task: ColumnTask[R], sample: Sample, names: Sequence[str]) -> dict[str, R]:
    return {name: task(name, column, sample.outcome) for name, column in sample.each_column(names)}


@dataclass(frozen=True)
class ParquetSample(Sample):
    folder: Path

    def __getstate__(self) -> dict[str, Any]:
        """Workers get the path alone, and read what they need."""
        return {"folder": self.folder.resolve()}

    @cached_property
    def parts(self) -> list[Path]:
        return sorted(self.folder.resolve().glob("*.parquet"))

    @cached_property
    def _part_sizes(self) -> list[int]:
        return [pq.read_metadata(arrow_file(part)).num_rows for part in self.parts]

    @cached_property
    def _names(self) -> list[str]:
        return list(pq.read_schema(arrow_file(self.parts[0])).names) if self.parts else []

    def __len__(self) -> int:
        return sum(self._part_sizes)

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def _tables(self, names: Sequence[str], rows: Ints | None) -> list[pa.Table]:
        tables, start = [], 0
        for part in self.parts:
            table = _read(part, names)
            end = start + len(table)
            tables.append(table if rows is None else table.take(rows[slice(*rows.searchsorted([start, end]))] - start))
            start = end
        return tables

    def _table(self, names: Sequence[str], rows: Ints | None = None) -> pa.Table:
        return pa.concat_tables(self._tables(names, rows))

    def each_column(self, names: Sequence[str], rows: Ints | None = None) -> Iterator[tuple[str, Column]]:
        size = max(1, _CELLS_PER_BATCH // max(len(self) if rows is None else len(rows), 1))
        for start in range(0, len(names), size):
            batch = names[start : start + size]
            yield from zip(batch, map(_column, self._table(batch, rows).columns), strict=True)

    def map_columns(self, task: ColumnTask[R], names: Sequence[str], doing: str) -> dict[str, R]:
        # Batches small enough to read at once, and at least two to share out.
        size = max(1, min(_CELLS_PER_BATCH // max(len(self), 1), (len(names) + 1) // 2))
        batches = [names[start : start + size] for start in range(0, len(names), size)]
        results = share_out(partial(_map_batch, task, self), batches, doing)
        return {name: result for batch in results for name, result in batch.items()}

    def map_rows(self, task: RowTask, names: Sequence[str], doing: str) -> Floats:
        threads = 1 if len(self.parts) > 8 else None  # Many parts fill the cores by themselves.
        return np.concatenate(list(share_out(partial(_map_part, task, names, threads), self.parts, doing)))

    def cells(self, names: Sequence[str], rows: Ints | None = None) -> dict[str, Cells]:
        parts = self._tables(names, rows)
        return {name: joined([part[name] for part in parts]).combine_chunks() for name in names}

    def cells_by_part(self, names: Sequence[str]) -> Iterator[dict[str, Cells]]:
        return (dict(zip(names, _read(part, names).columns, strict=True)) for part in self.parts)

    def _array(self, name: str) -> NDArray[Any]:
        return np.asarray(self._table([name])[name].to_numpy())

    @cached_property
    def outcome(self) -> Outcome:
        return Outcome(self._array(BAD), self._array(WEIGHT) if WEIGHT in self else None)

    def draws(self) -> Floats:
        return self._array(DRAW)

    def borrowers(self) -> Ints | None:
        return self._array(BORROWER) if BORROWER in self else None

    def dates(self) -> NDArray[np.datetime64] | None:
        return self._array(DATE).astype("datetime64[D]") if DATE in self else None


def scored_samples(root: Path) -> dict[str, ParquetSample]:
    """Those of train, test and oot that have rows, in that order."""
    samples = {name: ParquetSample(root / name) for name in SCORED_SAMPLES}
    return {name: sample for name, sample in samples.items() if sample.parts}
