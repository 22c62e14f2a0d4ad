"""Writing scored rows as CSV, Excel or Parquet."""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as pa_csv
import pyarrow.parquet as pq

from woeflow._utils.errors import WoeflowError
from woeflow._utils.files import FORMULA_START, PLAIN_NUMBER, inert

_EXCEL_ROWS = 1_048_576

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


def _write_csv(first: pa.Table, rest: Iterator[pa.Table], path: Path) -> None:
    with pa_csv.CSVWriter(str(path), _inert_table(first.slice(0, 1)).schema) as writer:
        for table in chain([first], rest):
            writer.write_table(_inert_table(table))


def _write_parquet(first: pa.Table, rest: Iterator[pa.Table], path: Path) -> None:
    with pq.ParquetWriter(path, first.schema, store_schema=False) as writer:
        for table in chain([first], rest):
            writer.write_table(table.cast(first.schema))


def _write_excel(first: pa.Table, rest: Iterator[pa.Table], path: Path) -> None:
    from xlsxwriter import Workbook

    options = {
        "constant_memory": True,
        "strings_to_formulas": False,
        "strings_to_urls": False,
        "nan_inf_to_errors": True,
    }
    with path.open("wb") as file, Workbook(file, options) as book:
        sheet, written = book.add_worksheet("scores"), 1
        sheet.add_write_handler(
            str, lambda sheet, row, column, text, *style: sheet.write_string(row, column, text, *style) if text else 0
        )
        sheet.set_column(0, first.num_columns - 1, 18)
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, first.column_names, book.add_format({"bold": True}))
        for table in chain([first], rest):
            if written + len(table) > _EXCEL_ROWS:
                raise WoeflowError(
                    f"An Excel sheet holds {_EXCEL_ROWS - 1:,} rows, and there are more. Write a .csv or .parquet file."
                )
            for cells in zip(*(column.to_pylist() for column in table.columns), strict=True):
                sheet.write_row(written, 0, cells)
                written += 1


def writer_for(path: Path) -> Writer:
    writers = {".csv": _write_csv, ".xlsx": _write_excel, ".parquet": _write_parquet}
    if path.suffix.lower() not in writers:
        raise WoeflowError(f"{path} has no known ending. Name the output .csv, .xlsx or .parquet.")
    return writers[path.suffix.lower()]
