"""Lines of a text file with the wrong number of cells. Titles and notes are dropped; a loan never is."""

import csv
import io
from collections import Counter, deque
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from woeflow._utils.errors import WoeflowError
from woeflow._utils.messages import code
from woeflow.io.limits import MAX_CELL_BYTES, cell_too_long
from woeflow.io.rows import is_filler, is_total


def split_rows(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


class OddRows:
    def __init__(
        self, file: str, columns: list[str], separator: str, rows_above_data: int, dropped: Counter[str]
    ) -> None:
        self._file, self._columns, self._separator = file, columns, separator
        self._rows_above_data, self._dropped = rows_above_data, dropped
        self._waiting: deque[tuple[int, str]] = deque()
        self._rows_passed = 0

    def note(self, row: Any) -> str:
        """Arrow's handler for a row that does not fit."""
        self._waiting.append((row.number, row.text))
        return "skip"

    def mend(self, block: pa.Table, *, closing: bool = False) -> pa.Table:
        """The data rows of the next `block`, with the loans among its odd rows back in their places."""
        first, odd = self._rows_passed + 1, dict[int, str]()
        while self._waiting and (closing or self._waiting[0][0] < first + len(block) + len(odd)):
            number, text = self._waiting.popleft()
            odd[number] = text
        self._rows_passed += len(block) + len(odd)
        numbers = np.setdiff1d(np.arange(first, self._rows_passed + 1), list(odd), assume_unique=True)
        above = int(numbers.searchsorted(self._rows_above_data, "right"))
        loans = {
            number: cells
            for number, text in odd.items()
            if number > self._rows_above_data and (cells := self._loan(number, text, closing))
        }
        if not loans:
            return block.slice(above)
        mended = pa.table([pa.array(cells, pa.string()) for cells in zip(*loans.values(), strict=True)], self._columns)
        return pa.concat_tables([block.slice(above), mended]).take(np.argsort([*numbers[above:], *loans]))

    def _loan(self, number: int, text: str, closing: bool) -> list[str] | None:
        if len(text) > MAX_CELL_BYTES and text.count('"') % 2:
            raise cell_too_long(f"{self._file}, row {number:,},")
        cells, width = next(split_rows(text, self._separator), []), len(self._columns)
        if is_filler(cells):
            self._dropped[code("empty row")] += 1
        elif len(cells) >= width and not "".join(cells[width:]).strip():
            return cells[:width]
        elif is_total(cells):
            self._dropped[code("totals row")] += 1
        elif text.startswith("#") or (closing and len(cells) == 1 and width > 2 and " " in text.strip()):
            self._dropped[code("note")] += 1
        else:
            raise WoeflowError(
                f"{self._file}, row {number:,}, has {len(cells)} cells where the table has {width} columns. "
                f"Mend that row, or set data.separator if {self._separator!r} is not the separator."
            )
        return None
