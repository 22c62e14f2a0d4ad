"""One sheet of a workbook, with its cells as the person who saved it saw them."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from woeflow._utils.errors import WoeflowError
from woeflow._utils.messages import code
from woeflow.dataset.columns import label_of
from woeflow.io.header import column_names, find_header
from woeflow.io.known import known_columns
from woeflow.io.rows import Rows, is_filler, without_clutter
from woeflow.io.settings import ReadSettings, Trained
from woeflow.io.sheets import cell_text, load_sheet
from woeflow.io.units import refuse_units

_HEAD_ROWS = 200
_NUMBERS = (float, int)
_UNKNOWN_SCALE = "#SCALE?"


def _array(cells: Sequence[Any], decimal: str) -> pa.Array:
    """Numbers if all cells are; else text, with the numbers spelt as the column will be read."""
    kinds = set(map(type, cells)) - {type(None)}
    if kinds <= set(_NUMBERS):
        return pa.array(cells, pa.float64())
    if kinds != {str}:
        cells = [label_of(cell).replace(".", decimal) if type(cell) in _NUMBERS else cell_text(cell) for cell in cells]
    return pa.array(cells, pa.string()).fill_null("")


def _with_percent_signs(cells: Sequence[Any], rows: list[int], decimal: str) -> list[Any]:
    shown = list(cells)
    for row in rows:
        shown[row] = f"{100 * cells[row]:.15g}%".replace(".", decimal)  # A spreadsheet keeps 15 digits.
    return shown


class Workbook:
    def __init__(self, path: Path, settings: ReadSettings, expected: Collection[str], trained: Trained | None) -> None:
        self.path = path
        self.encoding: str | None = None
        self.separator: str | None = None
        self.dropped: Counter[str] = Counter()
        self._sheet, rows, marks = load_sheet(path, settings.sheet, expected)
        head = [list(map(cell_text, row)) for row in rows[:_HEAD_ROWS]]
        header = find_header(str(path), head, expected, settings.header_row)
        self.columns = column_names(str(path), header.cells, len(rows[0]), certain=header.certain)
        self._known = known_columns(self.columns, settings, trained)
        refuse_units(str(path), head, header, self.columns, self._known)
        if titles := sum(not is_filler(row) for row in head[: max(header.at, 0)]):
            self.dropped[code("line above the header")] = titles
        self._decimal, self._first, self._shows_formats = settings.decimal, header.at + 1, marks is not None
        self._rows = rows[self._first :]
        self._percent_rows = {
            self.columns[column]: [
                row - self._first
                for row in formatted
                if self._first <= row < len(rows) and type(rows[row][column]) in _NUMBERS
            ]
            for column, formatted in (marks.percent_rows if marks else {}).items()
            if column < len(self.columns)
        }
        self.percent_columns = {
            name
            for name, formatted in self._percent_rows.items()
            for column in [self.columns.index(name)]
            if 2 * len(formatted) > sum(type(row[column]) in _NUMBERS for row in self._rows)
        }

    def batches(self) -> Iterator[pa.Table]:
        if not self._rows:
            return iter(())
        table = pa.table(list(map(self._column, self.columns, zip(*self._rows, strict=True))), self.columns)
        rows = Rows(table, np.arange(len(table)) + self._first + 1)
        return without_clutter(str(self.path), [rows], self._known, self._place, self.dropped)

    def _place(self, number: int) -> str:
        return f"{self.path}, sheet '{self._sheet}', row {number:,}"

    def _column(self, name: str, cells: Sequence[Any]) -> pa.Array:
        if not self._known.scoring:
            return _array(cells, self._decimal or ".")
        feature = self._known.features.get(name)
        if feature is None or feature.kind != "number":  # A category is named alike in a column of numbers only.
            return _array(cells, ".")
        decimal = self._decimal or feature.decimal
        if self._percent_rows.get(name):
            cells = _with_percent_signs(cells, self._percent_rows[name], decimal)
        elif not self._shows_formats and feature.percent == "whole":
            cells = self._without_fractions(name, cells)
        return _array(cells, decimal)

    def _without_fractions(self, name: str, cells: Sequence[Any]) -> list[Any]:
        """Where training held 13.5, a stored 0.135 may be shown as 13.5%. Without the format it is unreadable."""
        numbers = [abs(cell) for cell in cells if type(cell) in _NUMBERS and cell]
        if 2 * sum(number < 1 for number in numbers) > len(numbers):
            raise WoeflowError(
                f"{self.path}, column '{name}', may hold percentages, which cannot be told from fractions in "
                f"{self.path.suffix} files. Save it as .xlsx or CSV."
            )
        return [_UNKNOWN_SCALE if type(cell) in _NUMBERS and 0 < abs(cell) < 1 else cell for cell in cells]
