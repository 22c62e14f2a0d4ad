"""Telling a table's rows from the empty lines, repeated headers and totals around them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from woeflow._utils.messages import code
from woeflow.dataset.columns import Mask
from woeflow.io.limits import MAX_CELL_BYTES, cell_too_long

_TOTAL = re.compile(
    r"((grand |sub)?totals?|sum|summe|gesamt(summe)?|totale?|totaal|total général"
    r"|итого|всего|合计|总计|合計|總計|小计)[:：]?",
    re.IGNORECASE,
)
_FILLER = r"^[\s\x1a]*$|^[-=_]{3,}$"


def is_filler(cells: Sequence[str]) -> bool:
    return all(re.search(_FILLER, cell) for cell in cells)


def is_total(cells: Sequence[str]) -> bool:
    """Whether the row's first word, before any figure, says that it is a total."""
    first = next((cell.strip() for cell in cells if cell.strip()), "")
    return bool(_TOTAL.fullmatch(first))


def check_cells(file: str, table: pa.Table) -> None:
    for name, column in zip(table.column_names, table.columns, strict=True):
        if pa.types.is_string(column.type) and (pc.max(pc.binary_length(column)).as_py() or 0) > MAX_CELL_BYTES:
            raise cell_too_long(f"{file}, column '{name}',")


def _rows_where_all(table: pa.Table, tests: Iterable[object]) -> Mask:
    """The rows whose cells all pass; `tests` is lazy, and most tables stop at the first column."""
    passing = np.ones(len(table), bool)
    for test in tests:
        passing &= np.asarray(test)
        if not passing.any():
            break
    return passing


def _is_empty(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_string(column.type):
        return pc.fill_null(pc.match_substring_regex(column, _FILLER), True)
    return pc.is_null(column)


def _repeats_header(column: pa.ChunkedArray, name: str) -> object:
    if not pa.types.is_string(column.type):
        return False
    return pc.fill_null(pc.is_in(pc.utf8_trim_whitespace(column), pa.array([name, ""])), True)


def without_clutter(file: str, tables: Iterable[pa.Table], dropped: Counter[str]) -> Iterator[pa.Table]:
    """The tables less empty rows, repeated headers and a closing totals row, which `dropped` counts."""
    held: pa.Table | None = None
    for table in tables:
        check_cells(file, table)
        empty = _rows_where_all(table, map(_is_empty, table.columns))
        headers = _rows_where_all(table, map(_repeats_header, table.columns, table.column_names)) & ~empty
        dropped.update({code("empty row"): int(empty.sum()), code("repeated header"): int(headers.sum())})
        if (empty | headers).any():
            table = table.filter(~(empty | headers))
        if len(table):
            if held is not None:
                yield held
            held = table
    if held is not None:
        while len(held) > 1 and (reason := _closing_line(held)):
            dropped[reason] += 1
            held = held.slice(0, len(held) - 1)
        yield held


def _closing_line(table: pa.Table) -> str | None:
    """What the last row is, if it is no loan. Its word must be in that row alone, and so be no category."""
    filled = [(column, cell) for column in table.columns if (cell := column[-1].as_py()) not in (None, "")]
    column, word = next((each for each in filled if isinstance(each[1], str) and not each[1][:1].isdigit()), (None, ""))
    if not word or pc.sum(pc.equal(column, word)).as_py() > 1:
        return None
    if is_total([word]):
        return code("totals row")
    is_sentence = word.count(" ") > 2 or ":" in word or "：" in word
    return code("note") if len(filled) == 1 and table.num_columns > 2 and is_sentence else None
