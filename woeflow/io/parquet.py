"""A Parquet file or a folder of them, in pieces that can be read on their own."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from woeflow._utils.errors import WoeflowError
from woeflow.io.header import column_names
from woeflow.io.rows import check_cells

_CELLS_PER_PIECE = 5_000_000
_FEWEST_ROWS_PER_PIECE = 10_000


@contextmanager
def _plain_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowInvalid, OSError):
        raise WoeflowError(f"{path} is damaged or is not a Parquet file. Export it again.") from None


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """All kinds of text as one type. Lists and structures can be no feature, so their content is not kept."""
    if pa.types.is_nested(column.type):
        return pa.chunked_array([pa.nulls(len(column), pa.binary())])
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    is_text = pa.types.is_large_string(kind) or pa.types.is_string_view(kind) or pa.types.is_null(kind)
    return column.cast(pa.string() if is_text else kind)


@dataclass(frozen=True)
class ParquetPiece:
    """A run of row groups, or a stretch of one that is too large to hold."""

    path: Path
    row_groups: tuple[int, ...]
    start: int
    rows: int
    stored_names: dict[str, str]

    def read(self, columns: Sequence[str] | None = None) -> pa.Table:
        names = list(self.stored_names if columns is None else columns)
        stored = [self.stored_names[name] for name in names]
        with _plain_faults(self.path), pq.ParquetFile(self.path, buffer_size=2**16, pre_buffer=False) as file:
            kept, passed = [], 0
            for batch in file.iter_batches(self.rows, list(self.row_groups), stored, use_threads=False):
                if passed + len(batch) > self.start:
                    kept.append(batch.slice(max(self.start - passed, 0)))
                passed += len(batch)
                if passed >= self.start + self.rows:
                    break
        table = pa.Table.from_batches(kept).slice(0, self.rows)
        table = pa.table([_plain(table[name]) for name in stored], names)
        check_cells(str(self.path), table)
        return table


class ParquetFiles:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.encoding: str | None = None
        self.separator: str | None = None
        self.dropped: Counter[str] = Counter()
        self.files = parquet_files(path)
        if not self.files:
            raise WoeflowError(f"{path} is a folder with no .parquet files. Name the table's file.")
        self.columns: list[str] = []
        self.pieces: list[ParquetPiece] = []
        for file in self.files:
            with _plain_faults(file), pq.ParquetFile(file) as opened:
                stored = opened.schema_arrow.names
                sizes = [opened.metadata.row_group(at).num_rows for at in range(opened.num_row_groups)]
            names = column_names(str(file), stored, len(stored))
            self.columns = self.columns or names
            if set(names) != set(self.columns):
                raise WoeflowError(f"{file} does not have the columns of {self.files[0]}. Export all files alike.")
            stored_name = dict(zip(names, stored, strict=True))
            self.pieces += _pieces(file.resolve(), sizes, {name: stored_name[name] for name in self.columns})

    def batches(self) -> Iterator[pa.Table]:
        return (piece.read() for piece in self.pieces)


def parquet_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.rglob("*") if file.suffix.lower() == ".parquet" and file.is_file())


def _pieces(file: Path, sizes: list[int], stored_names: dict[str, str]) -> Iterator[ParquetPiece]:
    most = max(_CELLS_PER_PIECE // max(len(stored_names), 1), _FEWEST_ROWS_PER_PIECE)
    first = 0
    while first < len(sizes):
        end = first + 1
        while end < len(sizes) and sum(sizes[first : end + 1]) <= most:
            end += 1
        rows = sum(sizes[first:end])
        # A stretch is reached by reading past those before it, so a row group has only a few.
        stretch = rows if rows <= 2 * most else max(most, -(-rows // 8))
        for start in range(0, rows, max(stretch, 1)):
            yield ParquetPiece(file, tuple(range(first, end)), start, min(stretch, rows - start), stored_names)
        first = end
