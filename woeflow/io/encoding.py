"""Whether a file is text at all, and in which encoding."""

import codecs
import re
from pathlib import Path
from typing import IO

from charset_normalizer import from_bytes

from woeflow._utils.errors import WoeflowError

ENCODING_HELP = "Set data.encoding (--encoding) to the file's encoding, or save it as UTF-8."
ASCII = "ascii"
SAVE_HELP = "Save the table as CSV, Excel or Parquet."
_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
# What spreadsheets and lending systems write. Among all known encodings, short files match oddities.
_USUAL = ["cp1252", "gb18030", "big5", "cp932", "cp949", "cp1251"]
_TIES = {name: place for place, name in enumerate([*_WIDE, *_USUAL])}
_MOST_MESS = 3.0
_BLOCK_BYTES = 2**18
_SAMPLE_BYTES = 2**16
_SIGNATURES = {
    rb"PAR1\x15": "a Parquet file. Give it the ending .parquet.",
    rb"PK\x03\x04": "a workbook or a zip archive. Unpack it, or give it the ending .xlsx or .zip.",
    rb"\xd0\xcf\x11\xe0": "an Office file. If it is a workbook, give it the ending .xls.",
    rb"\x1f\x8b": "packed with gzip. Unpack it, or give it the ending .gz.",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a": "packed in a way that is not read. Unpack it.",
    rb"ARROW1\0|FEA1\0": f"an Arrow or Feather file. {SAVE_HELP}",
    rb"RD[XAB]\d\n|X\n\0\0": f"an R data file. {SAVE_HELP}",
    rb"SQLite format 3\0": f"an SQLite database. {SAVE_HELP}",
    rb"\x80[\x02-\x05]": f"a Python pickle. {SAVE_HELP}",
    rb"%PDF-": f"a PDF. {SAVE_HELP}",
}


def refuse_binary(path: Path, head: bytes) -> None:
    for signature, what in _SIGNATURES.items():
        if re.match(signature, head):
            raise WoeflowError(f"{path} is not text, but {what}")
    start = head[:4096]
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
        return
    # UTF-16 has zeros too, but nearly all at every second place.
    even, odd = start[::2].count(0), start[1::2].count(0)
    controls = len(re.findall(rb"[\x02-\x08\x0e-\x19]", start))
    if abs(even - odd) < len(start) / 8 and controls + even + odd > max(len(start) / 25, 4):
        raise WoeflowError(f"{path} is a binary file, not text. {SAVE_HELP}")


def _lines_beyond_ascii(stream: IO[bytes]) -> list[bytes]:
    """The first such lines, wherever they are. The others say nothing of the encoding."""
    lines: list[bytes] = []
    size = 0
    while size < _SAMPLE_BYTES and (block := stream.read(_BLOCK_BYTES) + stream.readline(8 * _BLOCK_BYTES)):
        if not block.isascii():
            found = block.splitlines()
            if len(block) == 9 * _BLOCK_BYTES:
                found.pop()  # It was cut short, perhaps within a character.
            found = [line for line in found if not line.isascii()]
            lines += found
            size += sum(map(len, found))
    return lines


def _is_mostly_utf8(lines: list[bytes], encoding: str) -> bool:
    """Whether a few bad bytes would have all other rows misread. Two bytes of Chinese can be UTF-8 by chance."""
    least = "\x80" if encoding.startswith(("cp125", "iso8859")) else "\u0800"
    texts = [line.decode("utf-8", "replace") for line in lines[:1000]]
    return 2 * sum("\ufffd" not in text and max(text) >= least for text in texts) >= max(len(texts), 1)


def detect_encoding(path: Path, head: bytes, stream: IO[bytes], trained: str | None) -> str:
    """The encoding of `stream`, which starts with `head`.

    A later file is Unicode, or as the `trained` one was; unless that was ASCII, which says nothing.
    """
    if 8 * head[:200].count(0) > len(head[:200]) or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        lines, sample, encodings = [], head, _WIDE
    else:
        others = _USUAL if trained is None or trained == ASCII else [] if trained.startswith("utf") else [trained]
        lines = _lines_beyond_ascii(stream) if others else []
        if not lines:
            return ASCII if others else "utf-8"
        sample, encodings = b"\n".join([re.split(rb"[\r\n]", head, maxsplit=1)[0], *lines]), ["utf_8", *others]
    matches = from_bytes(sample, cp_isolation=encodings, preemptive_behaviour=False, threshold=_MOST_MESS)
    # Tables look messy in any encoding, but other text is hardly ever valid UTF-8 by accident. Ties go by the list.
    ranks = {
        name: (name != "utf_8", round(match.chaos, 2), -round(match.coherence, 2), _TIES.get(name, 0))
        for match in matches
        for name in match.could_be_from_charset
    }
    if not ranks:
        raise WoeflowError(f"{path} is not text in an encoding that was expected. {ENCODING_HELP}")
    encoding = codecs.lookup(min(ranks, key=ranks.__getitem__)).name
    if encoding != "utf-8" and _is_mostly_utf8(lines, encoding):
        raise WoeflowError(f"{path} is partly UTF-8 and partly not. Save all of it as UTF-8, or set data.encoding.")
    return encoding
