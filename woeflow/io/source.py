"""The one way into a user's table, for training, scoring and monitoring."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import pyarrow as pa

from woeflow._utils.console import progress
from woeflow._utils.errors import WoeflowError
from woeflow.dataset.cells import Cells, as_text
from woeflow.io.arrow_file import arrow_file
from woeflow.io.encoding import SAVE_HELP
from woeflow.io.parquet import ParquetFiles
from woeflow.io.settings import ReadSettings, Trained
from woeflow.io.statistical_file import FORMATS, StatisticalFile
from woeflow.io.text_file import TextFile

_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_NOT_READ = {
    *(".arff", ".json", ".jsonl", ".ndjson", ".xml", ".html", ".pdf", ".doc", ".docx", ".numbers"),
    *(".sas7bcat", ".rda", ".rdata", ".rds", ".fst", ".mat"),
    *(".feather", ".arrow", ".ipc", ".orc", ".avro", ".pkl", ".pickle", ".joblib", ".npy", ".npz", ".h5", ".hdf5"),
    *(".sqlite", ".sqlite3", ".db", ".duckdb", ".mdb", ".accdb", ".dbf"),
}


class Source(Protocol):
    path: Path
    columns: list[str]
    dropped: Counter[str]
    """Lines that were no rows of the table, by reason; complete once the batches have been read."""
    percent_columns: set[str]
    """The columns of a workbook whose numbers are shown as percentages, so that 0.135 stands for 13.5%."""

    @property
    def encoding(self) -> str | None: ...

    @property
    def separator(self) -> str | None: ...

    def batches(self) -> Iterator[pa.Table]: ...


class Piece(Protocol):
    """Some rows that any thread or worker can read."""

    def read(self, columns: Sequence[str] | None = None) -> pa.Table: ...


def open_table(
    path: Path, settings: ReadSettings, expected: Collection[str] = (), trained: Trained | None = None
) -> Source:
    """Open a table. The `expected` column names help to find its header and its sheet."""
    if not path.exists():
        raise WoeflowError(f"{path} does not exist. Correct the path; if DVC tracks the file, run `dvc pull`.")
    suffix = path.suffix.lower()
    if path.is_dir() or suffix in (".parquet", ".pq"):
        return ParquetFiles(path, trained)
    if suffix in _WORKBOOKS:
        from woeflow.io.workbook import Workbook  # Only now, so that other files are opened sooner.

        return Workbook(path, settings, expected, trained)
    if suffix in FORMATS:
        return StatisticalFile(path, settings, trained)
    if suffix in _NOT_READ:
        raise WoeflowError(f"{path}: {suffix} files are not read. {SAVE_HELP}")
    return TextFile(path, settings, expected, trained)


def joined(arrays: list[Cells]) -> pa.ChunkedArray:
    """One column from its pieces, whose types can differ from file to file."""
    if len({array.type for array in arrays}) > 1:
        arrays = [as_text(array) for array in arrays]
    return pa.chunked_array([chunk for array in arrays for chunk in array.chunks], arrays[0].type)


@dataclass(frozen=True)
class _SpooledPiece:
    path: Path

    def read(self, columns: Sequence[str] | None = None) -> pa.Table:
        table = pa.ipc.open_file(pa.memory_map(os.fsencode(self.path))).read_all()
        return table if columns is None else table.select(list(columns))


def pieces_of(source: Source, scratch: Path) -> Sequence[Piece]:
    """The table in pieces. Text can only be parsed in order, so it is parsed once into `scratch`."""
    if isinstance(source, ParquetFiles):
        return source.pieces
    pieces = []
    for number, table in enumerate(progress(source.batches(), f"Reading {source.path.name}")):
        pieces.append(_SpooledPiece(scratch.resolve() / f"{number}.arrow"))
        with arrow_file(pieces[-1].path, "w") as file, pa.ipc.new_file(file, table.schema) as writer:
            writer.write_table(table.combine_chunks())
    return pieces
