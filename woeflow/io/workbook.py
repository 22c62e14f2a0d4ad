"""One sheet of an Excel workbook."""

import zipfile
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook

from woeflow._utils.errors import WoeflowError, listing
from woeflow.dataset.columns import label_of, loose_name
from woeflow.io.header import column_names, find_header
from woeflow.io.limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, check_unpacked
from woeflow.io.rows import without_clutter
from woeflow.io.settings import ReadSettings

_HEAD_ROWS = 200


def _check_size(path: Path) -> None:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        check_unpacked(str(path), path.stat().st_size, unpacked)
        if unpacked > MAX_WORKBOOK_BYTES:
            raise WoeflowError(f"{path} unpacks to over {MAX_WORKBOOK_BYTES >> 30} GiB, the limit. Save it as CSV.")


def _sheet_rows(path: Path, name: str | None, expected: Collection[str]) -> list[list[Any]]:
    """The rows of the named sheet, or else of the first sheet with the most `expected` names."""
    wanted = {loose_name(each) for each in expected}
    best, most = None, -1
    with CalamineWorkbook.from_path(path) as book:
        if name is not None and name not in book.sheet_names:
            raise WoeflowError(f"{path} has no sheet '{name}'. Set data.sheet to one of: {listing(book.sheet_names)}.")
        for sheet in map(book.get_sheet_by_name, book.sheet_names if name is None else [name]):
            if sheet.height * sheet.width > MAX_SHEET_CELLS:
                raise WoeflowError(f"{path} has over {MAX_SHEET_CELLS:,} cells in a sheet, the limit. Save it as CSV.")
            found = len(wanted & {loose_name(cell) for row in sheet.to_python(nrows=30) for cell in row})
            if sheet.height and found > most:
                best, most = sheet, found
            if most == len(wanted):
                break
    return best.to_python(skip_empty_area=False) if best else []


def _array(cells: Sequence[Any]) -> pa.Array:
    numbers = [None if cell == "" else cell for cell in cells]
    if set(map(type, numbers)) <= {float, int, type(None)}:
        return pa.array(numbers, pa.float64())
    return pa.array([cell if isinstance(cell, str) else label_of(cell) for cell in cells], pa.string())


class Workbook:
    def __init__(self, path: Path, settings: ReadSettings, expected: Collection[str]) -> None:
        self.path = path
        self.encoding: str | None = None
        self.separator: str | None = None
        self.dropped: Counter[str] = Counter()
        try:
            _check_size(path)
            rows = _sheet_rows(path, settings.sheet, expected)
        except (CalamineError, zipfile.BadZipFile):
            raise WoeflowError(
                f"{path} is damaged, has a password or is not a workbook. Save it again, or as CSV."
            ) from None
        head = [list(map(label_of, row)) for row in rows[:_HEAD_ROWS]]
        header = find_header(str(path), head, expected, settings.header_row)
        self.columns = column_names(str(path), head[header] if header >= 0 else [], len(rows[0]) if rows else 0)
        self._rows = rows[header + 1 :]

    def batches(self) -> Iterator[pa.Table]:
        tables = [pa.table(list(map(_array, zip(*self._rows, strict=True))), self.columns)] if self._rows else []
        return without_clutter(str(self.path), tables, self.dropped)
