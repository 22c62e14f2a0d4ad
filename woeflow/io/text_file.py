"""Delimited text, plain or packed, as batches of cells that are all still text."""

import codecs
import csv
import gzip
import io
import zipfile
import zlib
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as pa_csv
from charset_normalizer import from_bytes

from woeflow._utils.errors import WoeflowError
from woeflow.io.header import column_names, find_header
from woeflow.io.limits import cell_too_long, check_unpacked
from woeflow.io.odd_rows import OddRows, split_rows
from woeflow.io.rows import is_filler, without_clutter
from woeflow.io.settings import ReadSettings

UNICODE = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
# What spreadsheets and lending systems write. Among all known encodings, short files match oddities.
_USUAL_ENCODINGS = [*UNICODE, "cp1252", "gb18030", "big5", "cp932", "cp949", "cp1251"]
_SEPARATORS = "\t;|, "
_HEAD_BYTES = 2**21
_HEAD_ROWS = 200
_MOST_MESS = 3.0
_BLOCK_BYTES = 2**21
_BATCH_BYTES = 2**25
_ENCODING_HELP = "Set data.encoding (--encoding) to the file's encoding, or save it as UTF-8."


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
    return list(islice(split_rows(text, separator), _HEAD_ROWS))


def _usual_width(rows: list[list[str]]) -> tuple[int, float]:
    """The commonest number of cells in a row, and the share of rows that have it."""
    widths = Counter(len(row) for row in rows if not is_filler(row))
    if not widths:
        return 0, 0.0
    width = max(widths, key=lambda width: (width > 1, widths[width], width))
    return width, widths[width] / widths.total()


def _likeliest_separator(text: str) -> str:
    def merit(separator: str) -> tuple[bool, float]:
        width, share = _usual_width(_split(text, separator))
        return width > 1 and share > 0.3 and separator != " ", share if width > 1 and share > 0.3 else 0

    best = max(_SEPARATORS, key=merit)
    return best if merit(best)[1] else ","


class TextFile:
    def __init__(
        self, path: Path, settings: ReadSettings, expected: Collection[str], encodings: list[str] | None
    ) -> None:
        self.path = path
        self.dropped: Counter[str] = Counter()
        with _opened(path) as stream:
            head = stream.read(_HEAD_BYTES)
        whole = len(head) < _HEAD_BYTES
        self.encoding = settings.encoding or self._detect(head, whole, encodings or _USUAL_ENCODINGS)
        with self._plain_faults():
            text = codecs.getincrementaldecoder(self.encoding)().decode(head, whole).lstrip("\ufeff")
            self.separator = settings.separator or _likeliest_separator(text)
            rows = _split(text, self.separator)
        if not whole and len(rows) < _HEAD_ROWS:
            rows.pop()  # It was cut short.
            if not rows:
                raise WoeflowError(
                    f"{path} has a first line of over {_HEAD_BYTES:,} bytes, the limit. Export fewer columns."
                )
        header = find_header(str(path), rows, expected, settings.header_row)
        names = rows[header] if header >= 0 else []
        while names and not names[-1].strip():
            names.pop()
        width = max(_usual_width(rows[header + 1 :])[0], len(names))
        self.columns = column_names(str(path), names, width)
        self._rows_above_data = header + 1
        self._spaces_before_quotes = f'{self.separator} "' in text

    def _detect(self, head: bytes, whole: bool, encodings: list[str]) -> str:
        # A cut at a line's end splits no character; in UTF-16 the even cut already made does not either.
        sample = head if whole or b"\0" in head[:100] else head.rpartition(b"\n")[0] or head
        matches = from_bytes(sample, cp_isolation=encodings, preemptive_behaviour=False, threshold=_MOST_MESS)
        found = [name for match in matches for name in match.could_be_from_charset]
        if not found:
            raise WoeflowError(f"{self.path} is not text in an encoding that was expected. {_ENCODING_HELP}")
        # Tables look messy in any encoding, but other text is hardly ever valid UTF-8 by accident.
        return codecs.lookup("utf_8" if "utf_8" in found else found[0]).name

    @contextmanager
    def _plain_faults(self) -> Iterator[None]:
        """The libraries' own messages quote the borrower's row, so they are not passed on."""
        try:
            yield
        except (UnicodeError, pa.ArrowInvalid, csv.Error) as error:
            if isinstance(error, UnicodeError) or "UTF8" in str(error):
                raise WoeflowError(f"{self.path} is not {self.encoding} text throughout. {_ENCODING_HELP}") from None
            raise cell_too_long(str(self.path)) from None

    def batches(self) -> Iterator[pa.Table]:
        return without_clutter(str(self.path), self._tables(), self.dropped)

    def _tables(self) -> Iterator[pa.Table]:
        odd_rows = OddRows(str(self.path), self.columns, self.separator, self._rows_above_data, self.dropped)
        with _opened(self.path) as stream, self._plain_faults():
            reader = pa_csv.open_csv(
                stream,
                pa_csv.ReadOptions(
                    encoding=self.encoding,
                    column_names=self.columns,
                    block_size=max(_BLOCK_BYTES, 2_000 * len(self.columns)),
                    use_threads=False,  # Only then are odd rows numbered.
                ),
                pa_csv.ParseOptions(
                    delimiter=self.separator,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=odd_rows.note,
                ),
                pa_csv.ConvertOptions(column_types=dict.fromkeys(self.columns, pa.string())),
            )
            blocks: list[pa.Table] = []
            size = 0
            for block in reader:
                blocks.append(odd_rows.mend(self._unquoted(pa.Table.from_batches([block]))))
                size += block.nbytes
                if size > max(_BATCH_BYTES, 100_000 * len(self.columns)):
                    yield pa.concat_tables(blocks)
                    blocks, size = [], 0
            yield pa.concat_tables([*blocks, odd_rows.mend(reader.schema.empty_table(), closing=True)])

    def _unquoted(self, block: pa.Table) -> pa.Table:
        """Arrow keeps the quotes of a cell that starts with a space."""
        if not self._spaces_before_quotes:
            return block
        return pa.table(
            [pc.replace_substring_regex(cells, r'^ +"(.*)"$', r"\1") for cells in block.columns], self.columns
        )
