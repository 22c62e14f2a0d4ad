"""Telling a table's rows from the empty lines, repeated headers and totals around them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from woeflow._utils.messages import code
from woeflow.dataset.columns import Ints, Mask
from woeflow.io.known import Known
from woeflow.io.labelled_rows import NOTE, TOTAL, LabelledRows
from woeflow.io.limits import MAX_CELL_BYTES, cell_too_long

_RULE = r"^[-=_]{3,}$"
_FILLER = rf"^[\s\x1a]*$|{_RULE}"
_START = r'^[\s\x{feff}"]*'
_FEWEST_CLOSING_ROWS = 1_000


class Rows(NamedTuple):
    table: pa.Table
    numbers: Ints
    """Each row's number in the file."""


def stacked_rows(parts: Sequence[Rows]) -> Rows:
    return Rows(pa.concat_tables([part.table for part in parts]), np.concatenate([part.numbers for part in parts]))


def is_filler(cells: Sequence[str]) -> bool:
    return all(re.search(_FILLER, cell) for cell in cells)


def check_cells(file: str, table: pa.Table) -> None:
    for name, column in zip(table.column_names, table.columns, strict=True):
        if pa.types.is_string(column.type) and (pc.max(pc.binary_length(column)).as_py() or 0) > MAX_CELL_BYTES:
            raise cell_too_long(f"{file}, column '{name}',")


def _matches(cells: pa.ChunkedArray, pattern: str, *, if_null: bool) -> Mask:
    if not pa.types.is_string(cells.type):
        return np.asarray(cells.is_null()) & if_null
    return np.asarray(pc.fill_null(pc.match_substring_regex(cells, pattern, ignore_case=True), if_null))


def _heading(name: str) -> str:
    """A pattern for a cell that repeats a column's name."""
    return r"[\s_]*".join(map(re.escape, re.split(r"[\s_]+", name))) + r'[\s"]*$'


def _empty_and_labelled(table: pa.Table) -> tuple[Ints, Ints]:
    """The rows with no filled cell, and those whose first may be a label. Most are settled by the first column."""
    empty, labelled, names = np.arange(len(table)), [np.arange(0)], table.column_names
    for at, column in enumerate(table.columns):
        if not len(empty):
            break
        cells = column if len(empty) == len(column) else column.take(empty)
        odd = empty[_matches(cells, f"{_START}({TOTAL}|{NOTE}|{_heading(names[at])})|{_FILLER}", if_null=True)]
        cells, after = column.take(odd), min(at + 1, len(names) - 1)
        blank = _matches(cells, _FILLER, if_null=True)
        # A flag can hold its column's name in many rows, but a repeated header goes on in the next column.
        goes_on = _matches(table[after].take(odd), f"{_START}($|{_heading(names[after])})", if_null=True)
        labelled.append(odd[~blank & (goes_on | _matches(cells, f"{_START}({TOTAL}|{NOTE})", if_null=False))])
        empty = odd[blank]
    return empty, np.sort(np.concatenate(labelled))


def _loans(rows: Rows, known: Known, place: Callable[[int], str], dropped: Counter[str], *, last: bool) -> pa.Table:
    table = rows.table
    empty, labelled = _empty_and_labelled(table)
    filled = np.ones(len(table), bool)
    filled[empty] = False
    kept = filled.copy()
    if known.keeps_blank_rows and len(empty):
        ruled = np.all([_matches(cells, _RULE, if_null=False) for cells in table.take(empty).columns], axis=0)
        kept[empty[~ruled]] = True
    dropped[code("empty row")] += int((~kept).sum())

    judge = LabelledRows(table, known, lambda at: place(int(rows.numbers[at])))
    end = len(table)
    while last and end:
        end -= 1
        if filled[end]:
            if not (reason := judge.reason_to_drop(end, closing=True)):
                break
            dropped[reason] += 1
            kept[end] = False
    for at in labelled[labelled < end].tolist():
        if reason := judge.reason_to_drop(at, closing=False):
            dropped[reason] += 1
            kept[at] = False
    return table if kept.all() else table.filter(kept)


def without_clutter(
    file: str, parts: Iterable[Rows], known: Known, place: Callable[[int], str], dropped: Counter[str]
) -> Iterator[pa.Table]:
    """The tables less the rows that are no loans, which `dropped` counts. `place` words a row's number."""
    held: Rows | None = None
    for part in parts:
        check_cells(file, part.table)
        if held is not None and len(part.table) < _FEWEST_CLOSING_ROWS:  # A total is judged by the rows above it.
            part = stacked_rows([held, part])
        elif held is not None and len(table := _loans(held, known, place, dropped, last=False)):
            yield table
        held = part
    if held is not None and len(table := _loans(held, known, place, dropped, last=True)):
        yield table
