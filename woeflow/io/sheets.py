"""Choosing the sheet of a workbook that holds the table, and loading it."""

import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from woeflow._utils.errors import WoeflowError, listing
from woeflow.dataset.columns import label_of, loose_name
from woeflow.io.header import Below, full_rows, most_names
from woeflow.io.limits import MAX_WORKBOOK_BYTES, check_sheet, check_unpacked
from woeflow.io.sheet_marks import ExcelMarks, Marks, open_document_marks

_ROWS_TO_CHOOSE_BY = 60


class Sheet(NamedTuple):
    name: str
    rows: list[list[Any]]
    marks: Marks | None
    """None where the format does not let them be read."""


def cell_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    return "" if cell is None else cell.value if isinstance(cell, CellError) else label_of(cell)


def _check_size(path: Path, archive: zipfile.ZipFile) -> None:
    unpacked = sum(member.file_size for member in archive.infolist())
    check_unpacked(str(path), path.stat().st_size, unpacked)
    if unpacked > MAX_WORKBOOK_BYTES:
        raise WoeflowError(f"{path} unpacks to over {MAX_WORKBOOK_BYTES >> 30} GiB, the limit. Save it as CSV.")


def _candidates(path: Path, name: str | None) -> Iterator[tuple[CalamineSheet, Marks | None]]:
    """The named sheet, or else the visible ones."""
    suffix = path.suffix.lower()
    with ExitStack() as opened:
        excel, document = None, None
        if suffix != ".xls":
            archive = opened.enter_context(zipfile.ZipFile(path))
            _check_size(path, archive)
            excel = ExcelMarks(archive) if suffix in (".xlsx", ".xlsm") else None
            document = open_document_marks(archive, str(path)) if suffix == ".ods" else None
        book = opened.enter_context(CalamineWorkbook.from_path(path))
        if name is not None and name not in book.sheet_names:
            raise WoeflowError(f"{path} has no sheet '{name}'. Set data.sheet to one of: {listing(book.sheet_names)}.")
        visible = [
            each.name
            for each in book.sheets_metadata
            if each.visible == SheetVisibleEnum.Visible and each.typ == SheetTypeEnum.WorkSheet
        ]
        for each in visible if name is None else [name]:
            where = f"{path}, sheet '{each}',"
            marks = excel.of(each, where) if excel else None if document is None else document.get(each, Marks())
            sheet = book.get_sheet_by_name(each, load_merged_cells=False)
            if sheet.end:
                check_sheet(where, sheet.end[0] + 1, sheet.end[1] + 1, sheet.height * sheet.width)
                yield sheet, marks


def _fit(sheet: CalamineSheet, expected: Collection[str]) -> tuple[int, bool]:
    """The `expected` names in one row, and whether they head a table, which in a list of fields they do not."""
    rows = [list(map(cell_text, row)) for row in sheet.to_python(nrows=_ROWS_TO_CHOOSE_BY)]
    if not (full := full_rows(rows)):
        return -1, False
    at, names = most_names(rows, full, expected)
    if not names:
        return 0, sheet.height > 1 and sheet.width > 1
    wanted = set(map(loose_name, expected))
    over_numbers = any(loose_name(rows[at][column]) in wanted for column in Below(rows[at], rows[at + 1 :]).numeric)
    return names, at < len(rows) - 1 and (at == full[0] or over_numbers)


def load_sheet(path: Path, name: str | None, expected: Collection[str]) -> Sheet:
    """The named sheet, or else the one visible sheet that best fits the `expected` names."""
    best, best_fit, equals = None, (-1, False), list[str]()
    try:
        for sheet, marks in _candidates(path, name):
            if (fit := _fit(sheet, expected)) > best_fit or best is None:
                best, best_fit, equals = (sheet, marks), fit, [sheet.name]
            elif fit == best_fit:
                equals.append(sheet.name)
    except (CalamineError, zipfile.BadZipFile, zlib.error, ParseError, KeyError):
        raise WoeflowError(
            f"{path} is damaged, has a password or is not a workbook. Save it again, or as CSV."
        ) from None
    if best is None:
        raise WoeflowError(f"{path} is empty, but for any hidden sheets. Export the table again, or set data.sheet.")
    if len(equals) > 1 and (best_fit[0] or not expected):
        raise WoeflowError(
            f"{path} has several sheets that could be the table: {listing(f'{each!r}' for each in equals)}. "
            "Set data.sheet (--sheet) to the one that is."
        )
    sheet, marks = best
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    if marks and marks.faults:
        height = max(len(rows), *(row + 1 for row, _ in marks.faults))
        width = max(len(rows[0]), *(column + 1 for _, column in marks.faults))
        rows = [row + [None] * (width - len(row)) for row in [*rows, *[[]] * (height - len(rows))]]
        for (row, column), text in marks.faults.items():
            rows[row][column] = text
    return Sheet(sheet.name, rows, marks)
