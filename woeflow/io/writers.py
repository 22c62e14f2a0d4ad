"""Writing scored rows as CSV, Excel or Parquet."""

from collections.abc import Callable, Iterator
from io import BytesIO
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as pa_csv
import pyarrow.parquet as pq

from woeflow._utils.errors import WoeflowError
from woeflow._utils.files import FORMULA_START, PLAIN_NUMBER, inert
from woeflow._utils.parallel import in_threads
from woeflow.io.arrow_file import arrow_file

_CSV_BATCH_ROWS = 8192
_EXCEL_ROWS = 1_048_576
_EXCEL_DIGITS = 15

Writer = Callable[[pa.Table, Iterator[pa.Table], Path], None]
"""Takes the first table, which gives the columns, and the rest."""


def _inert_table(table: pa.Table) -> pa.Table:
    def inert_cells(cells: pa.ChunkedArray) -> pa.ChunkedArray:
        if pa.types.is_dictionary(cells.type):
            encoded = cells.combine_chunks()
            return inert_cells(encoded.dictionary).take(encoded.indices)
        if not pa.types.is_string(cells.type):
            return cells
        live = pc.and_not(pc.match_substring_regex(cells, FORMULA_START), pc.match_substring_regex(cells, PLAIN_NUMBER))
        return pc.if_else(live, pc.binary_join_element_wise("'", cells, ""), cells)

    return pa.table(list(map(inert_cells, table.columns)), list(map(inert, table.column_names)))


def _csv_text(table: pa.Table, *, header: bool = False) -> pa.Buffer:
    text = pa.BufferOutputStream()
    pa_csv.write_csv(_inert_table(table), text, pa_csv.WriteOptions(include_header=header, batch_size=_CSV_BATCH_ROWS))
    return text.getvalue()


def _write_csv(first: pa.Table, rest: Iterator[pa.Table], path: Path) -> None:
    with arrow_file(path, "w") as file:
        file.write(_csv_text(first, header=True))
        # Other threads spell the rows out, since this one also reads the input, which it cannot share.
        for text in in_threads(_csv_text, rest):
            file.write(text)


def _write_parquet(first: pa.Table, rest: Iterator[pa.Table], path: Path) -> None:
    with arrow_file(path, "w") as file, pq.ParquetWriter(file, first.schema, store_schema=False) as writer:
        for table in chain([first], rest):
            writer.write_table(table.cast(first.schema))


def _excel_cells(column: pa.ChunkedArray) -> list[Any]:
    """Excel keeps 15 digits of a number, so longer whole numbers, which are ids, go in as text."""
    if pa.types.is_integer(column.type):
        ends = pc.min_max(column).as_py().values()
        if any(abs(end or 0) >= 10**_EXCEL_DIGITS for end in ends):
            column = column.cast(pa.string())
    cells: list[Any] = column.to_pylist()
    return cells


def _write_text_cell(sheet: Any, row: int, column: int, text: str, *style: Any) -> int:
    if text:
        sheet.write_string(row, column, text, *style)
    return 0  # Any other status would end the row.


def _fill_sheet(book: Any, first: pa.Table, rest: Iterator[pa.Table]) -> None:
    sheet, written = book.add_worksheet("scores"), 1
    sheet.add_write_handler(str, _write_text_cell)
    sheet.set_column(0, first.num_columns - 1, 18)
    sheet.freeze_panes(1, 0)
    sheet.write_row(0, 0, first.column_names, book.add_format({"bold": True}))
    for table in chain([first], rest):
        if written + len(table) > _EXCEL_ROWS:
            raise WoeflowError(
                f"An Excel sheet holds {_EXCEL_ROWS - 1:,} rows, and there are more. Write a .csv or .parquet file."
            )
        for cells in zip(*map(_excel_cells, table.columns), strict=True):
            sheet.write_row(written, 0, cells)
            written += 1


class _Packed(BytesIO):
    def close(self) -> None:
        """After a fault XlsxWriter leaves its archive open, which writes here when it is collected."""


def _write_excel(first: pa.Table, rest: Iterator[pa.Table], path: Path) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    options = {
        "constant_memory": True,
        "strings_to_formulas": False,
        "strings_to_urls": False,
        "nan_inf_to_errors": True,
    }
    packed = _Packed()
    # The rows wait beside the output, so that only its disk can be full, and none stay behind in another folder.
    with TemporaryDirectory(".partial", f"{path.stem}-", path.parent) as waiting:
        try:
            with Workbook(packed, options | {"tmpdir": waiting}) as book:
                _fill_sheet(book, first, rest)
        except FileCreateError as error:
            raise error.args[0] from None
    path.write_bytes(packed.getbuffer())


def writer_for(path: Path) -> Writer:
    writers = {".csv": _write_csv, ".xlsx": _write_excel, ".parquet": _write_parquet}
    if path.suffix.lower() not in writers:
        raise WoeflowError(f"{path} has no known ending. Name the output .csv, .xlsx or .parquet.")
    return writers[path.suffix.lower()]
