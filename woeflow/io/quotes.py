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
    # Searching all the bytes at once is far quicker than searching each cell.
    cells = [column for batch in block.to_batches() for column in batch.columns]
    content = bytes(pa.concat_arrays(cells).buffers()[2] or b"") if cells else b""
    if b"\n" not in content and b"\r" not in content:
        return iter(())
    separators, several = np.zeros(len(block), np.int64), np.zeros(len(block), bool)
    for column in block.columns:
        broken = np.asarray(pc.match_substring_regex(column, r"[\r\n]"))
        separators[broken] += pc.count_substring(column.filter(broken), separator).to_numpy()
        several |= broken
    return iter(np.flatnonzero(several & (separators >= block.num_columns - 2)).tolist())
