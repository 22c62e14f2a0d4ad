"""Telling a totals row or a note from a loan. A row that could be either is refused, never dropped."""

import re
from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from woeflow._utils.errors import WoeflowError
from woeflow._utils.messages import code
from woeflow.dataset.cells import BLANKS, as_text, read_numbers
from woeflow.dataset.columns import Floats, label_of, loose_name
from woeflow.io.known import Known

# Both Python and Arrow run these two, on the first filled cell of a row.
TOTAL = (
    r"((grand |sub[- ]?)?totals?|sum|average|avg|mean|count|summe|gesamt(summe|ergebnis)?|totale|totaal"
    r"|итого|всего|合计|总计|合計|總計|小计|平均值?)([:：\s(（]|$)"
)
NOTE = (
    r"#+\s+[^\d\s]+(\s|$)|#+[^\d\s]+\s|\*+\s*[^\d\s*]|\(?\d+ (rows?|records?)\b|end of (report|file|data)|page \d+ of"
    r"|(sources?|notes?|rows|records|quelle|hinweis|注|备注|说明|(数据)?来源)\s*[:：]"
    r"|(report )?(exported|generated|printed|prepared|created|extracted)( (on|by|at|from)\b|:)|confidential\b"
)
_FIGURE = re.compile(r"\W*([A-Z]{3} ?)?\d[\d\W]*([A-Z]{3}|[eE][+-]?\d+)?")
_FORMULA_ERROR = re.compile(r"#[A-Z/0]+[!?]")
_CODE = re.compile(r"\S*\d\S*")
_ROWS_TO_COMPARE = 200
_FIGURES_TO_ADD = 5
_FEWEST_ROWS_TO_ADD = 4


def says_total(cell: str) -> bool:
    return bool(re.match(TOTAL, cell.strip(), re.IGNORECASE))


def says_note(cell: str) -> bool:
    return bool(re.match(NOTE, cell.strip(), re.IGNORECASE))


def is_sentence(cell: str) -> bool:
    return len(re.findall(r"[^\W\d]+(?:\s|$|[.,:])", cell)) > 2 or bool(re.search(r"[^\W\d](: |：)|。", cell))


def is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell.strip()))


def has_words(cells: Iterable[str]) -> bool:
    """Whether any cell is more than a figure, a blank or a sum that failed."""
    return any(not (cell.strip() in BLANKS or is_figure(cell) or _FORMULA_ERROR.fullmatch(cell)) for cell in cells)


def _may_be_a_name(label: str) -> bool:
    """Such as `Total Care Ltd` or `Maria del Carmen`."""
    words = label.split()
    return 2 < len(words) <= 5 and all(word.isalpha() for word in words) and words[0].istitle() and words[-1].istitle()


class LabelledRows:
    """Judges those rows of a table whose first cell may be a label. `place` says where a row is in the file."""

    def __init__(self, table: pa.Table, known: Known, place: Callable[[int], str]) -> None:
        self._table, self._known, self._place = table, known, place
        self._columns = dict(zip(table.column_names, table.columns, strict=True))
        self._numbers: dict[str, Floats] = {}

    def reason_to_drop(self, at: int, *, closing: bool) -> str | None:
        """What the row is, if it is no loan. A `closing` row has no loan below it."""
        values = {name: column[at].as_py() for name, column in self._columns.items()}
        texts = {name: label_of(value) for name, value in values.items() if value is not None}
        cells = {name: text for name, text in texts.items() if text not in BLANKS}
        if not cells:
            return None
        names_repeated = sum(loose_name(text.strip('\ufeff"')) == loose_name(name) for name, text in cells.items())
        if names_repeated == len(cells) and 2 * len(cells) > len(values):
            return code("repeated header")
        if (
            closing
            and len(cells) < len(values)
            and not says_total(next(iter(cells.values())))
            and self._sums_up(at, cells)
        ):
            return code("totals row")
        column = next(iter(cells))
        label = cells.pop(column)
        if says_total(label):
            return code("totals row") if self._is_total(at, column, cells, closing) else None
        if says_note(label) or (closing and not cells and is_sentence(label)):
            return code("note") if self._is_note(at, column, label, cells) else None
        return None

    def _is_total(self, at: int, column: str, rest: dict[str, str], closing: bool) -> bool:
        known, worded = self._known, has_words(rest.values())
        if known.scoring and not rest and _may_be_a_name(self._columns[column][at].as_py()):
            raise self._doubt(at, "a totals row")
        if known.outcome and not self._recurs(known.outcome, rest.get(known.outcome)):
            return not worded or self._is_margin(column, at)
        sums = [self._is_sum(name, at) for name, cell in rest.items() if is_figure(cell)] if closing else []
        adds_up = 2 * sum(sums) > len(sums)
        complete = {column, *rest} >= set(known.features or self._columns)
        if known.id in rest:
            if worded or not adds_up:
                return False
        elif worded:
            if not adds_up and (complete or not self._is_margin(column, at)):
                return False
        elif complete and not any(sums) and not any(self._is_outsized(name, at) for name in rest):
            if not self._is_margin(column, at):
                return False
        elif self._is_margin(column, at) or (adds_up and sum(sums) > 1):
            return True
        raise self._doubt(at, "a totals row")

    def _sums_up(self, at: int, cells: dict[str, str]) -> bool:
        """Whether a row with no label, or with one that is not known, holds the sums of the rows above."""
        known = self._known
        words = [name for name, cell in cells.items() if has_words([cell])]
        figures = [name for name, cell in cells.items() if name != known.id and is_figure(cell)][:_FIGURES_TO_ADD]
        if at < _FEWEST_ROWS_TO_ADD or len(words) > 1 or any(_CODE.fullmatch(cells[name]) for name in words):
            return False
        if 2 * sum(self._is_sum(name, at) for name in figures) <= len(figures):
            return False
        if known.outcome:
            return not self._recurs(known.outcome, cells.get(known.outcome))
        if known.id and known.id not in cells and len(figures) > 1:
            return True
        raise self._doubt(at, "a totals row")

    def _is_note(self, at: int, column: str, label: str, rest: dict[str, str]) -> bool:
        known = self._known
        if len(rest) > 1 or known.id in rest or known.outcome in (column, *rest):
            return False
        if known.outcome or (self._is_margin(column, at) and (says_note(label) or not _may_be_a_name(label))):
            return True
        if says_note(label) and not rest and column not in known.features:
            return True
        if not known.scoring or column != self._table.column_names[0] or self._recurs(column, label):
            return False
        raise self._doubt(at, "a note")

    def _doubt(self, at: int, what: str) -> WoeflowError:
        return WoeflowError(
            f"{self._place(at)}, could be {what} or a borrower's row. Delete it if it is {what}; "
            "else fill in its other cells, or give it an id."
        )

    def _is_margin(self, name: str, at: int) -> bool:
        """Whether a label here cannot be a borrower's value: the column is no feature, and holds ids or numbers."""
        if name in self._known.features:
            return False
        column = self._columns[name]
        near = column[max(at - _ROWS_TO_COMPARE, 0) : at] if at else column[1:_ROWS_TO_COMPARE]
        cells = [cell for cell in as_text(near).drop_null().to_pylist() if not says_total(cell) and not says_note(cell)]
        return 2 * sum(bool(_CODE.fullmatch(cell)) for cell in cells) >= max(len(cells), 1)

    def _recurs(self, name: str, cell: str | None) -> bool:
        return cell is not None and (pc.sum(pc.equal(as_text(self._columns[name]), cell)).as_py() or 0) > 1

    def _read(self, name: str, cells: pa.ChunkedArray) -> Floats:
        feature = self._known.features.get(name)
        return read_numbers(cells, feature.decimal if feature else ".").values

    def _figures(self, name: str, at: int) -> tuple[float, Floats]:
        """A row's figure, and those above it."""
        if name not in self._numbers:
            self._numbers[name] = self._read(name, self._columns[name])
        above = self._numbers[name][:at]
        return self._numbers[name][at], above[np.isfinite(above)]

    def _is_sum(self, name: str, at: int) -> bool:
        near = self._read(name, self._columns[name][max(at - _ROWS_TO_COMPARE, 0) : at + 1])
        if (near[:-1] >= near[-1]).any() and not (near < 0).any():  # Most rows are settled without reading them all.
            return False
        figure, above = self._figures(name, at)
        return bool(np.count_nonzero(above) > 1 and np.isclose(figure, above.sum(), rtol=1e-4))

    def _is_outsized(self, name: str, at: int) -> bool:
        figure, above = self._figures(name, at)
        return len(above) > 2 and bool(abs(figure) > 0.9 * np.abs(above).sum() > np.abs(above).max())
