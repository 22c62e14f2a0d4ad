"""Delimited text, plain or packed, as batches of cells that are all still text."""

import codecs
import csv
import gzip
import io
import weakref
import zipfile
import zlib
from collections import Counter, deque
from collections.abc import Collection, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from threading import Event
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as pa_csv

from woeflow._utils.errors import WoeflowError
from woeflow._utils.messages import code
from woeflow.io.arrow_file import arrow_file
from woeflow.io.encoding import ASCII, ENCODING_HELP, detect_encoding, refuse_binary
from woeflow.io.header import column_names, find_header, most_names
from woeflow.io.known import known_columns
from woeflow.io.limits import cell_too_long, check_unpacked
from woeflow.io.odd_rows import Layout, OddRows, split_rows
from woeflow.io.quotes import stray_quote, swallows_rows
from woeflow.io.rows import Rows, is_filler, stacked_rows, without_clutter
from woeflow.io.settings import ReadSettings, Trained
from woeflow.io.units import refuse_units

_SEPARATORS = "\t;|, "
_HEAD_BYTES = 2**21
_HEAD_ROWS = 200
_BLOCK_BYTES = 2**21
_BATCH_BYTES = 2**25


class _Unpacked(io.RawIOBase):
    """An unpacking stream that stops at the limit, since a packed file can lie about its size."""

    def __init__(self, stream: Any, path: Path) -> None:
        self._stream, self._name, self._packed = stream, str(path), path.stat().st_size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count: int = self._stream.readinto(buffer)
        check_unpacked(self._name, self._packed, self._stream.tell())
        return count


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        if path.suffix.lower() == ".gz":
            with gzip.open(path) as stream:
                yield io.BufferedReader(_Unpacked(stream, path))
        elif path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as archive:
                files = [each for each in archive.infolist() if not each.is_dir() and "__MACOSX" not in each.filename]
                if len(files) != 1 or files[0].flag_bits & 1:
                    raise WoeflowError(f"{path} must hold one file, with no password. Unpack the table and use that.")
                check_unpacked(str(path), path.stat().st_size, files[0].file_size)
                with archive.open(files[0]) as member:
                    yield member
        else:
            with path.open("rb") as plain:
                yield plain
    except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, NotImplementedError):
        raise WoeflowError(f"{path} is damaged or is not a {path.suffix} file. Export it again.") from None


def _split(text: str, separator: str) -> list[list[str]]:
    """The first rows, up to any cell that is too long, which is reported when the table is read."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(islice(split_rows(text, separator), _HEAD_ROWS))
    return rows


def _usual_width(rows: list[list[str]]) -> tuple[int, float]:
    """The commonest number of cells in a row, and the share of rows that have it."""
    widths = Counter(len(row) for row in rows if not is_filler(row))
    if not widths:
        return 0, 0.0
    width = max(widths, key=lambda width: (width > 1, widths[width], width))
    return width, widths[width] / widths.total()


def _likeliest_separator(text: str, expected: Collection[str]) -> str:
    """The one that gives a header with the `expected` names, which no cell can sway; else the most even rows."""
    # Quotes in the rows below could hide the separator, and those around the names are of no account.
    lines = text[: _HEAD_BYTES // 4].replace('"', "").splitlines()[:20] or [""]

    def merit(separator: str) -> tuple[int, bool, float]:
        names = most_names([line.split(separator) for line in lines], range(len(lines)), expected)[1]
        width, share = _usual_width(_split(text, separator))
        even = width > 1 and share > 0.3
        return names if names > 1 else 0, even and separator != " ", share if even else 0

    merits = {separator: merit(separator) for separator in _SEPARATORS}
    best = max(merits, key=merits.__getitem__)
    return best if any(merits[best]) else ","


class TextFile:
    def __init__(self, path: Path, settings: ReadSettings, expected: Collection[str], trained: Trained | None) -> None:
        self.path = path
        self.dropped: Counter[str] = Counter()
        self.percent_columns: set[str] = set()
        with _opened(path) as stream:
            head = stream.read(_HEAD_BYTES)
        if not settings.encoding or not settings.encoding.startswith(("utf-16", "utf-32")):
            refuse_binary(path, head)
        with _opened(path) as stream:
            trained_on = trained.origin.encoding if trained else None
            self.encoding = settings.encoding or detect_encoding(path, head, stream, trained_on)
        self._codec = "utf-8" if self.encoding == ASCII else self.encoding  # Arrow reads only UTF-8 at full speed.
        whole = len(head) < _HEAD_BYTES
        with self._plain_faults():
            text = codecs.getincrementaldecoder(self._codec)().decode(head, whole).lstrip("\ufeff")
        self.separator = settings.separator or _likeliest_separator(text, expected)
        rows = _split(text, self.separator)
        if text and not rows:
            raise cell_too_long(f"{path}, row 1,")
        if not whole and len(rows) < _HEAD_ROWS and sum(len(cell) + 1 for row in rows for cell in row) > len(text) / 2:
            rows.pop()  # It was cut short.
            if not rows:
                raise WoeflowError(
                    f"{path} has a first line of over {_HEAD_BYTES:,} bytes, the limit. Export fewer columns."
                )
        sample = text[:10_000]
        spaced = self.separator == " " or 10 * sample.count(f"{self.separator} ") > 9 * sample.count(self.separator)
        self._check_quotes(rows, spaced)
        header = find_header(str(path), rows, expected, settings.header_row)
        usual = _usual_width(rows[header.at + 1 :])[0]
        named = max((at for at, cell in enumerate(header.cells, 1) if cell.strip()), default=0)
        width = max(named, min(usual, len(header.cells))) if header.at >= 0 else usual
        self.columns = column_names(str(path), header.cells, width, certain=header.certain)
        self._cells_per_line = max(usual, width)
        self._known = known_columns(self.columns, settings, trained)
        refuse_units(str(path), rows, header, self.columns, self._known)
        if titles := sum(not is_filler(row) for row in rows[: max(header.at, 0)]):
            self.dropped[code("line above the header")] = titles
        # Arrow gives an empty line as a row of empty cells, so where those are kept it must skip the lines.
        self._skips_empty_lines = self._known.keeps_blank_rows and width > 1
        above = sum(bool(row) or not self._skips_empty_lines for row in rows[: header.at + 1])
        self._layout = Layout(self.columns, self.separator, spaced, above, self._known.keeps_blank_rows)
        self._spaces_before_quotes = f'{self.separator} "' in text

    def _check_quotes(self, rows: list[list[str]], spaced: bool) -> None:
        """A stray quote in or above the header would make column names of borrowers' cells."""
        width = _usual_width(rows)[0]
        for number, row in enumerate(rows, 1):
            if swallows_rows(row, self.separator, max(width, len(row), 2), spaced=spaced):
                raise stray_quote(f"{self.path}, row {number:,}")

    def _check_last_quote(self, number: int, cell: str) -> None:
        """Arrow lets the end of the file close a quote, so the last cell can hold lines of any width."""
        if len(cell.strip().splitlines()) > 1:
            with _opened(self.path) as stream:
                lines = deque(io.TextIOWrapper(stream, self._codec), _HEAD_ROWS)
            if "".join(lines).rstrip().endswith(cell.strip().splitlines()[-1].replace('"', '""')):
                raise stray_quote(self._place(number))

    def _place(self, number: int) -> str:
        """Where the row is that Arrow counts as `number`."""
        if self._skips_empty_lines:
            with _opened(self.path) as stream, suppress(csv.Error):
                lines = io.TextIOWrapper(stream, self._codec, errors="replace", newline="")
                for counted, row in enumerate(csv.reader(lines, delimiter=self.separator), 1):
                    number += not row
                    if counted == number:
                        break
        return f"{self.path}, row {number:,}"

    @contextmanager
    def _plain_faults(self, odd_rows: OddRows | None = None) -> Iterator[None]:
        """The libraries' own messages quote the borrower's row, so they are not passed on."""
        try:
            yield
        except (UnicodeError, pa.ArrowInvalid, csv.Error) as error:
            if isinstance(error, UnicodeError) or "UTF8" in str(error):
                raise WoeflowError(f"{self.path} is not {self._codec} text throughout. {ENCODING_HELP}") from None
            raise cell_too_long(f"{self._place(odd_rows.rows_passed + 1 if odd_rows else 1)} or soon after,") from None

    def batches(self) -> Iterator[pa.Table]:
        return without_clutter(str(self.path), self._rows(), self._known, self._place, self.dropped)

    def _rows(self) -> Iterator[Rows]:
        odd_rows = OddRows(self._layout, self._place, self.dropped)
        # No tidy name starts with a space.
        names = [*self.columns, *(f" {at}" for at in range(len(self.columns), self._cells_per_line))]
        with closing(self._blocks(names, odd_rows)) as read, self._plain_faults(odd_rows):
            blocks: list[Rows] = []
            size, last = 0, (0, "")
            for block in read:
                blocks.append(odd_rows.mend(self._unquoted(pa.Table.from_batches([block]))))
                size += block.nbytes
                if len(blocks[-1].numbers):
                    last = int(blocks[-1].numbers[-1]), block.column(len(names) - 1)[-1].as_py()
                if size > max(_BATCH_BYTES, 100_000 * len(names)):
                    yield stacked_rows(blocks)
                    blocks, size = [], 0
            self._check_last_quote(*last)
            no_rows = pa.schema(dict.fromkeys(names, pa.string())).empty_table()
            yield stacked_rows([*blocks, odd_rows.mend(no_rows, closing=True)])

    def _blocks(self, names: list[str], odd_rows: OddRows) -> Generator[pa.RecordBatch, None, None]:
        """A thread of Arrow's that lets go of a Python object while Python is ending aborts the program.

        So a plain file is opened by Arrow itself, and this ends only once Arrow has let go of the handler.
        """
        handler, is_let_go = partial(odd_rows.note), Event()
        weakref.finalize(handler, is_let_go.set)
        is_packed = self.path.suffix.lower() in (".gz", ".zip")
        with (_opened if is_packed else arrow_file)(self.path) as stream:
            try:
                yield from pa_csv.open_csv(
                    stream,
                    pa_csv.ReadOptions(
                        encoding=self._codec,
                        column_names=names,
                        block_size=max(_BLOCK_BYTES, 2_000 * len(names)),
                        use_threads=False,  # Only then are odd rows numbered.
                    ),
                    pa_csv.ParseOptions(
                        delimiter=self.separator,
                        newlines_in_values=True,
                        ignore_empty_lines=self._skips_empty_lines,
                        invalid_row_handler=handler,
                    ),
                    pa_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
                )
            finally:
                del handler
                is_let_go.wait(timeout=1)

    def _unquoted(self, block: pa.Table) -> pa.Table:
        """Arrow keeps the quotes of a cell that starts with a space."""
        if not self._spaces_before_quotes:
            return block
        return pa.table(
            [pc.replace_substring_regex(cells, r'^ +"(.*)"$', r"\1") for cells in block.columns], block.column_names
        )
