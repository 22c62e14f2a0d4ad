"""A Parquet file or a folder of them, in pieces that can be read on their own."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from woeflow._utils.errors import WoeflowError
from woeflow._utils.parallel import in_threads
from woeflow.dataset.columns import loose_name
from woeflow.io.arrow_file import arrow_file
from woeflow.io.header import column_names
from woeflow.io.limits import ALWAYS_READ_TEXT_BYTES, MAX_UNPACK_RATIO
from woeflow.io.parquet_folder import parquet_files, partition_keys
from woeflow.io.rows import check_cells
from woeflow.io.settings import Trained

_CELLS_PER_PIECE = 5_000_000
_FEWEST_ROWS_PER_PIECE = 10_000
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")
_BYTES = (pa.types.is_binary, pa.types.is_large_binary, pa.types.is_binary_view, pa.types.is_fixed_size_binary)
_TEXT = (pa.types.is_large_string, pa.types.is_string_view, pa.types.is_null)


@contextmanager
def _plain_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowInvalid, OSError):
        raise WoeflowError(
            f"{path} is damaged or is not a Parquet file. Export it again, or move it out of the table's folder."
        ) from None


def _cell_text(cell: bytes | None) -> str | None:
    try:
        return None if cell is None else cell.decode()
    except UnicodeDecodeError:
        return f"bytes {(cell or b'')[:32].hex()}"


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """All kinds of text as one type."""
    if isinstance(column.type, pa.BaseExtensionType):  # Such as UUIDs.
        return pa.chunked_array([[None if cell is None else str(cell) for cell in column.to_pylist()]], pa.string())
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    if any(test(kind) for test in _BYTES):
        try:
            return column.cast(kind).cast(pa.string())
        except pa.ArrowInvalid:  # Cell by cell, so that one which is no text leaves the others as they are.
            return pa.chunked_array([list(map(_cell_text, column.to_pylist()))], pa.string())
    return column.cast(pa.string() if any(test(kind) for test in _TEXT) else kind)


def _spelt_out_bytes(column: pa.ChunkedArray) -> int:
    """The size of dictionary-coded text once each row has its own copy."""
    if not pa.types.is_dictionary(column.type) or pa.types.is_primitive(column.type.value_type):
        return 0
    lengths = (pc.binary_length(part.dictionary.cast(pa.large_binary())).take(part.indices) for part in column.chunks)
    return sum(pc.sum(each).as_py() or 0 for each in lengths)


@dataclass(frozen=True)
class _File:
    path: Path
    stored_names: dict[str, str]
    """For each column of the table, in its order."""
    nested: frozenset[str]
    """Lists and structures can be no feature, so their content is not read."""
    keys: dict[str, str | None]
    indexes: dict[str, range]
    """Of a named index that counts in steps, pandas stores only the ends."""


@dataclass(frozen=True)
class ParquetPiece:
    """A run of row groups, or a stretch of one that is too large to hold."""

    file: _File
    row_groups: tuple[int, ...]
    rows_before: int
    """In the file's earlier row groups."""
    start: int
    rows: int

    def read(self, columns: Sequence[str] | None = None) -> pa.Table:
        file = self.file
        names = list(file.stored_names if columns is None else columns)
        stored = [file.stored_names[name] for name in names]
        cells = {name: made for name in stored if (made := self._unstored(name)) is not None}
        if in_file := [name for name in stored if name not in cells]:
            table = self._stored(in_file)
            cells |= {name: _plain(table[name]) for name in in_file}
        table = pa.table([cells[name] for name in stored], names)
        check_cells(str(file.path), table)
        return table

    def _unstored(self, name: str) -> pa.Array | None:
        if name in self.file.keys:
            return pa.repeat(pa.scalar(self.file.keys[name], pa.string()), self.rows)
        if name in self.file.indexes:
            steps = self.file.indexes[name][self.rows_before + self.start :][: self.rows]
            return pa.array(np.arange(steps.start, steps.stop, steps.step))
        return pa.nulls(self.rows, pa.binary()) if name in self.file.nested else None

    def _stored(self, names: list[str]) -> pa.Table:
        path = self.file.path
        with _plain_faults(path), arrow_file(path) as stream:
            metadata = pq.read_metadata(stream)
            coded = self._coded_text(metadata, set(names))
            with pq.ParquetFile(
                stream,
                metadata=metadata,
                read_dictionary=coded,
                buffer_size=2**16,
                pre_buffer=False,
                page_checksum_verification=True,
            ) as file:
                kept, passed = [], 0
                for batch in file.iter_batches(self.rows, list(self.row_groups), names, use_threads=False):
                    if passed + len(batch) > self.start:
                        kept.append(batch.slice(max(self.start - passed, 0)))
                    passed += len(batch)
                    if passed >= self.start + self.rows:
                        break
        table = pa.Table.from_batches(kept).slice(0, self.rows)
        self._check_size({name: _spelt_out_bytes(table[name]) for name in coded})
        return table

    def _coded_text(self, metadata: pq.FileMetaData, names: set[str]) -> list[str]:
        """The text columns to read as codes, so that their size is known before they are spelt out."""
        groups = [metadata.row_group(at) for at in self.row_groups]
        rows, sizes, coded = sum(group.num_rows for group in groups), {}, []
        for at in range(metadata.num_columns):
            column = metadata.schema.column(at)
            if column.physical_type == "BYTE_ARRAY" and column.path in names and column.converted_type != "DECIMAL":
                chunks = [group.column(at) for group in groups]
                sizes[column.path] = sum(chunk.total_uncompressed_size for chunk in chunks)
                # Coding a long run of ids would be slow. They take more than a code's four bytes a row.
                repeats = sizes[column.path] < 4 * rows or rows <= 10 * _FEWEST_ROWS_PER_PIECE
                if repeats and all(chunk.has_dictionary_page for chunk in chunks):
                    coded.append(column.path)
        self._check_size(sizes)
        return coded

    def _check_size(self, sizes: dict[str, int]) -> None:
        if sum(sizes.values()) > max(ALWAYS_READ_TEXT_BYTES, MAX_UNPACK_RATIO * self.file.path.stat().st_size):
            raise WoeflowError(
                f"{self.file.path} unpacks to over {MAX_UNPACK_RATIO} times its size, which is the limit, mostly in "
                f"column '{max(sizes, key=sizes.__getitem__)}'. Leave that column out, or list it in data.exclude."
            )


def _named_ranges(schema: pa.Schema, rows: int) -> dict[str, range]:
    indexes = [each for each in (schema.pandas_metadata or {}).get("index_columns", []) if isinstance(each, dict)]
    ranges = {str(each["name"]): range(each["start"], each["stop"], each["step"]) for each in indexes if each["name"]}
    return {name: steps for name, steps in ranges.items() if len(steps) == rows and name not in schema.names}


class ParquetFiles:
    def __init__(self, path: Path, trained: Trained | None = None) -> None:
        self.path = path
        self.encoding: str | None = None
        self.separator: str | None = None
        self.dropped: Counter[str] = Counter()
        self.percent_columns: set[str] = set()
        self.files = parquet_files(path)
        if not self.files:
            raise WoeflowError(f"{path} is a folder with no Parquet files. Name the table's file.")
        self.columns: list[str] = []
        self.pieces: list[ParquetPiece] = []
        for file in self.files:
            with _plain_faults(file), arrow_file(file) as stream, pq.ParquetFile(stream) as opened:
                schema = opened.schema_arrow
                sizes = [opened.metadata.row_group(at).num_rows for at in range(opened.num_row_groups)]
            stored = [name for name in schema.names if not _UNNAMED_INDEX.fullmatch(name)]
            keys = {key: value for key, value in partition_keys(path, file).items() if key not in stored}
            indexes = {name: steps for name, steps in _named_ranges(schema, sum(sizes)).items() if name not in keys}
            stored += [*indexes, *keys]
            names = column_names(str(file), stored, len(stored))
            self.columns = self.columns or names
            if set(names) != set(self.columns):
                raise WoeflowError(f"{file} does not have the columns of {self.files[0]}. Export all files alike.")
            stored_name = dict(zip(names, stored, strict=True))
            nested = frozenset(field.name for field in schema if pa.types.is_nested(field.type))
            in_order = {name: stored_name[name] for name in self.columns}
            self.pieces += _pieces(_File(file.resolve(), in_order, nested, keys, indexes), sizes)
        self._needed = None if trained is None else _needed(self.columns, trained)

    def batches(self) -> Iterator[pa.Table]:
        """Of a list of applicants, only the columns that the model knows."""
        return in_threads(lambda piece: piece.read(self._needed), self.pieces)


def _needed(columns: list[str], trained: Trained) -> list[str]:
    origin = trained.origin
    names = [*(feature.name for feature in trained.features), origin.id, origin.target.name, origin.weight]
    wanted = {loose_name(name) for name in names if name}
    return [name for name in columns if loose_name(name) in wanted]


def _pieces(file: _File, sizes: list[int]) -> Iterator[ParquetPiece]:
    most = max(_CELLS_PER_PIECE // max(len(file.stored_names), 1), _FEWEST_ROWS_PER_PIECE)
    first = 0
    while first < len(sizes):
        end = first + 1
        while end < len(sizes) and sum(sizes[first : end + 1]) <= most:
            end += 1
        rows = sum(sizes[first:end])
        # A stretch is reached by reading past those before it, so a row group has only a few.
        stretch = rows if rows <= 2 * most else max(most, -(-rows // 8))
        for start in range(0, rows, max(stretch, 1)):
            yield ParquetPiece(file, tuple(range(first, end)), sum(sizes[:first]), start, min(stretch, rows - start))
        first = end
