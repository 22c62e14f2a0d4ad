"""Telling a quoted cell of several lines from a stray quote that has swallowed the rows below it."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from woeflow._utils.errors import WoeflowError

_LINE_END = re.compile(r"[\r\n]+")


def stray_quote(place: str) -> WoeflowError:
    return WoeflowError(
        f"{place}, opens a quote that takes in the rows below it. Delete or close the quote; if the cell "
        "truly has several lines, save the table as Excel or Parquet."
    )


def swallows_rows(cells: Sequence[str], separator: str, width: int, *, spaced: bool) -> bool:
    """Whether two lines of one record each have the cells of a whole row.

    Prose has a space after its commas, which tells it from rows unless the file is `spaced` too.
    """
    inside = "".join(cell for cell in cells if _LINE_END.search(cell))
    if not inside:
        return False
    as_in_prose = len(re.findall(re.escape(separator) + r" \S", inside))
    if not spaced and 2 * as_in_prose > inside.count(separator):
        return False
    lines = _LINE_END.split(separator.join(cells))
    return sum(bool(line) and line.count(separator) >= width - 1 for line in lines) > 1


def rows_of_several_lines(block: pa.Table, separator: str) -> Iterator[int]:
    """The rows whose cells of several lines hold enough separators for another row."""
    separators = np.zeros(len(block), np.int64)
    several = np.zeros(len(block), bool)
    for column in block.columns:
        # Searching a column's bytes at once is far quicker than searching each cell.
        content = b"".join([chunk.buffers()[2] or b"" for chunk in column.chunks])
        if b"\n" in content or b"\r" in content:
            broken = np.asarray(pc.match_substring_regex(column, r"[\r\n]"))
            separators[broken] += pc.count_substring(column.filter(broken), separator).to_numpy()
            several |= broken
    return iter(np.flatnonzero(several & (separators >= block.num_columns - 2)).tolist())
