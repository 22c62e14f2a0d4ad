"""Lines of a text file with the wrong number of cells. Titles and notes are dropped; a loan never is."""

import csv
import io
from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from woeflow._utils.errors import WoeflowError
from woeflow._utils.messages import code
from woeflow.io.labelled_rows import has_words, is_figure, is_sentence, says_note, says_total
from woeflow.io.limits import MAX_CELL_BYTES, cell_too_long
from woeflow.io.quotes import rows_of_several_lines, stray_quote, swallows_rows
from woeflow.io.rows import Rows, is_filler


def split_rows(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


@dataclass(frozen=True)
class Layout:
    columns: list[str]
    separator: str
    spaced: bool
    """Whether a space follows each separator."""
    rows_above_data: int
    keeps_blank_rows: bool


class OddRows:
    def __init__(self, layout: Layout, place: Callable[[int], str], dropped: Counter[str]) -> None:
        self._layout, self._place, self._dropped = layout, place, dropped
        self._waiting: deque[tuple[int, str]] = deque()
        self.rows_passed = 0

    def note(self, row: Any) -> str:
        """Arrow's handler for a row that does not fit."""
        self._waiting.append((row.number, row.text))
        return "skip"

    def mend(self, block: pa.Table, *, closing: bool = False) -> Rows:
        """The data rows of the next `block`, with the loans among its odd rows back in their places."""
        layout, first, odd = self._layout, self.rows_passed + 1, dict[int, str]()
        while self._waiting and (closing or self._waiting[0][0] < first + len(block) + len(odd)):
            number, text = self._waiting.popleft()
            odd[number] = text
        self.rows_passed += len(block) + len(odd)
        numbers = np.arange(first, self.rows_passed + 1)
        numbers = np.delete(numbers, np.fromiter(odd, np.int64) - first)
        above = int(numbers.searchsorted(layout.rows_above_data, "right"))
        block, numbers = block.slice(above), numbers[above:]
        for at in rows_of_several_lines(block, layout.separator):
            self._check_quotes(int(numbers[at]), [column[at].as_py() for column in block.columns])
        for beyond in range(len(layout.columns), block.num_columns):  # Left by a separator at the end of each line.
            if (at := pc.index(pc.not_equal(pc.utf8_trim_whitespace(block[beyond]), ""), True).as_py()) >= 0:
                raise self._misfit(int(numbers[at]), block.num_columns)
        if block.num_columns > len(layout.columns):
            block = block.select(layout.columns)
        loans = {
            number: cells
            for number, text in odd.items()
            if number > layout.rows_above_data and (cells := self._loan(number, text, closing))
        }
        if not loans:
            return Rows(block, numbers)
        mended = pa.table([pa.array(cells, pa.string()) for cells in zip(*loans.values(), strict=True)], layout.columns)
        numbers = np.concatenate([numbers, list(loans)])
        return Rows(pa.concat_tables([block, mended]).take(np.argsort(numbers)), np.sort(numbers))

    def _check_quotes(self, number: int, cells: list[str]) -> None:
        if swallows_rows(cells, self._layout.separator, len(self._layout.columns), spaced=self._layout.spaced):
            raise stray_quote(self._place(number))

    def _misfit(self, number: int, cells: int) -> WoeflowError:
        return WoeflowError(
            f"{self._place(number)}, has {cells} cells where the table has {len(self._layout.columns)} columns. "
            f"Mend that row, or set data.separator if {self._layout.separator!r} is not the separator."
        )

    def _loan(self, number: int, text: str, closing: bool) -> list[str] | None:
        """The cells of a row that may be a loan, at the table's width."""
        if len(text) > MAX_CELL_BYTES and text.count('"') % 2:
            raise cell_too_long(f"{self._place(number)},")
        cells, width = next(split_rows(text, self._layout.separator), []), len(self._layout.columns)
        if '"' in text:
            self._check_quotes(number, cells)
        fitted = cells[:width] + [""] * (width - len(cells))
        if is_filler(cells):
            if self._layout.keeps_blank_rows and len(cells) > 1 and text.strip():
                return fitted
            self._dropped[code("empty row")] += 1
            return None
        if len(cells) >= width and not "".join(cells[width:]).strip():
            return fitted
        label, *rest = (cell for cell in cells if cell.strip())
        if says_note(label) and not any(map(is_figure, rest)) and (2 * len(cells) <= width or label[0] == "#"):
            self._dropped[code("note")] += 1
            return None
        # These are judged later, against the rows above them.
        if says_total(label) and len(cells) < width and not has_words(rest):
            return fitted
        if closing and is_sentence(label) and 2 * len(cells) <= width and not any(map(is_figure, rest)):
            return [text.strip(), *[""] * (width - 1)]
        raise self._misfit(number, len(cells))
