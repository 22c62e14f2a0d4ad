"""What calamine does not tell of a sheet, read from its XML: its size, its percentages and its unworked formulas."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO
from xml.etree.ElementTree import fromstring, iterparse
from zipfile import ZipFile

from woeflow.io.limits import check_sheet

NO_VALUE = "#UNCALCULATED!"
_BLOCK_BYTES = 2**20
_BUILT_IN_PERCENT = {"9": "0%", "10": "0.00%"}
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_FIRST_CELL = re.compile(rb"<(\w+:)?c[\s>][^>]{0,4}")
_DIMENSION = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</c>)')
# A formula whose result is the empty text has the type `str` and an empty value.
_UNWORKED = re.compile(rb"(?:</f>|<f\b[^>]*/>)\s*(<v\s*/>|<v></v>)?\s*</c>")
_REFERENCE = re.compile(rb'<c r="([A-Z]+)(\d+)"([^>]*)')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"


@dataclass
class Marks:
    """Rows and columns count from 0."""

    percent_rows: dict[int, list[int]] = field(default_factory=dict)
    """By column."""
    faults: dict[tuple[int, int], str] = field(default_factory=dict)
    """The text for cells that would pass for blank, by row and column."""


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def _letters(number: int) -> str:
    return (_letters(number // 26 - 1) if number >= 26 else "") + chr(65 + number % 26)


def _related(archive: ZipFile, part: str) -> dict[str, tuple[str, str]]:
    """The kind and the member's name of each part that `part` points to, by its id."""
    folder, name = posixpath.split(part)
    members = {member.lower().replace("\\", "/"): member for member in archive.namelist()}
    links = fromstring(archive.read(members[posixpath.join(folder, "_rels", f"{name}.rels").lower()]))
    related = {}
    for link in links:
        target = posixpath.normpath(posixpath.join("/", folder, link.attrib["Target"])).lstrip("/")
        related[link.attrib["Id"]] = posixpath.basename(link.attrib["Type"]), members.get(target.lower(), target)
    return related


def _percent_styles(styles: bytes) -> list[int]:
    root = fromstring(styles)
    custom = {each.get("numFmtId"): each.get("formatCode", "") for each in root.iterfind("{*}numFmts/{*}numFmt")}
    formats = [(_BUILT_IN_PERCENT | custom).get(each.get("numFmtId"), "") for each in root.iterfind("{*}cellXfs/{*}xf")]
    return [style for style, shown in enumerate(formats) if "%" in _LITERAL.sub("", shown)]


def _respelt(stream: IO[bytes]) -> Iterator[bytes]:
    """The cells as Excel spells them, for writers that use prefixes, another order or no references."""
    row = 0
    for _, element in iterparse(stream):
        if element.tag.rpartition("}")[2] == "row":
            row, column, cells = int(element.get("r", row + 1)), -1, []
            for cell in element.iterfind("{*}c"):
                letters = cell.get("r", "").rstrip("0123456789")
                column = _column_number(letters.encode()) if letters else column + 1
                formula = "" if cell.find("{*}f") is None else "<f/>"
                value = "<v>1</v>" if cell.findtext("{*}v") or cell.find("{*}is") is not None else formula and "<v/>"
                kind = f's="{cell.get("s", 0)}" t="{cell.get("t", "n")}"'
                cells.append(f'<c r="{_letters(column)}{row}" {kind}>{formula}{value}</c>')
            element.clear()
            yield "".join(cells).encode()


def _blocks(archive: ZipFile, member: str) -> Iterator[bytes]:
    """A sheet's XML, cut between cells. Searching it is many times quicker than parsing it."""
    with archive.open(member) as stream:
        block = stream.read(_BLOCK_BYTES)
        first = _FIRST_CELL.search(block)
        if not first or not first[0].startswith(b'<c r="'):
            stream.seek(0)
            yield from _respelt(stream)
            return
        while more := stream.read(_BLOCK_BYTES):
            cut = max(block.rfind(b"<c "), 0) or len(block)
            yield block[:cut]
            block = block[cut:] + more
        yield block


def _check_extent(archive: ZipFile, member: str, where: str) -> None:
    rows = columns = filled = 0
    for block in _blocks(archive, member):
        if cells := _FILLED.findall(block):
            rows = max(rows, *(int(row) for row in {row for _, row in cells}))
            columns = max(columns, *(_column_number(letters) + 1 for letters in {letters for letters, _ in cells}))
            filled += len(cells)
    check_sheet(where, rows, columns, filled)


class ExcelMarks:
    """Of an .xlsx or .xlsm workbook."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        book = next(member for kind, member in _related(archive, "").values() if kind == "officeDocument")
        parts = _related(archive, book)
        self._members = {
            sheet.attrib["name"]: parts[next(link for key, link in sheet.items() if key.endswith("}id"))][1]
            for sheet in fromstring(archive.read(book)).iterfind("{*}sheets/{*}sheet")
        }
        styles = [member for kind, member in parts.values() if kind == "styles" and member in archive.namelist()]
        percent = "|".join(map(str, _percent_styles(archive.read(styles[0])))) if styles else ""
        self._percent = re.compile(rf'<c r="([A-Z]+)(\d+)"(?: t="n")? s="(?:{percent})"'.encode()) if percent else None

    def of(self, sheet: str, where: str) -> Marks:
        """A sheet's marks. One that is too large to load is refused."""
        member, marks = self._members[sheet], Marks()
        percent_rows: dict[bytes, list[bytes]] = {}
        stated, last_cell = None, None
        for block in _blocks(self._archive, member):
            stated = stated or _DIMENSION.search(block, 0, 5_000)
            last_cell = _REFERENCE.match(block, max(block.rfind(b"<c "), 0)) or last_cell
            for letters, row in self._percent.findall(block) if self._percent else ():
                percent_rows.setdefault(letters, []).append(row)
            for end in _UNWORKED.finditer(block) if b"f" in block and (b"</f>" in block or b"<f" in block) else ():
                cell = _REFERENCE.match(block, max(block.rfind(b"<c ", 0, end.start()), 0))
                if cell and not (end[1] and b't="str"' in cell[3]):
                    marks.faults[int(cell[2]) - 1, _column_number(cell[1])] = NO_VALUE
        marks.percent_rows = {
            _column_number(letters): [int(row) - 1 for row in rows] for letters, rows in percent_rows.items()
        }
        # Counting the cells is slow, so a large sheet's stated size is believed if its bytes and last row bear it out.
        size = self._archive.getinfo(member).file_size
        if not (
            stated
            and last_cell
            and int(last_cell[2]) <= int(stated[2])
            and max(_BLOCK_BYTES, (_column_number(stated[1]) + 1) * int(stated[2])) < size
        ):
            _check_extent(self._archive, member, where)
        return marks


def _may_have_marks(archive: ZipFile) -> bool:
    if archive.getinfo("content.xml").file_size < _BLOCK_BYTES:
        return True
    with archive.open("content.xml") as stream:
        block = b""
        while more := stream.read(_BLOCK_BYTES):
            block = block[-50:] + more
            if b'"percentage"' in block or b":formula=" in block:
                return True
    return False


def open_document_marks(archive: ZipFile, file: str) -> dict[str, Marks]:
    """The marks of each sheet of an .ods workbook. One that is too large to load is refused."""
    if not _may_have_marks(archive):
        return {}
    sheets, marks, row, filled, height, width = {}, Marks(), 0, 0, 0, 0
    with archive.open("content.xml") as stream:
        for _, element in iterparse(stream):
            if element.tag == f"{_TABLE}table":
                sheets[element.get(f"{_TABLE}name", "")] = marks
                check_sheet(f"{file}, sheet '{element.get(f'{_TABLE}name')}',", height, width, filled)
                marks, row, filled, height, width = Marks(), 0, 0, 0, 0
            elif element.tag == f"{_TABLE}table-row":
                rows, column = range(row, row + int(element.get(f"{_TABLE}number-rows-repeated", 1))), 0
                for cell in element:
                    columns = range(column, column + int(cell.get(f"{_TABLE}number-columns-repeated", 1)))
                    kind, column = cell.get(f"{_CALC}value-type") or cell.get(f"{_OFFICE}value-type"), columns.stop
                    if kind or cell.get(f"{_TABLE}formula"):
                        filled, height, width = filled + len(rows) * len(columns), rows.stop, max(width, column)
                        check_sheet(file, len(rows), len(columns), filled)
                        if kind == "percentage":
                            for each in columns:
                                marks.percent_rows.setdefault(each, []).extend(rows)
                        elif kind in ("error", None):
                            text = (kind and "".join(cell.itertext()).strip()) or NO_VALUE
                            marks.faults |= {(at, each): text for at in rows for each in columns}
                row = rows.stop
                element.clear()
    return sheets
