"""Reading one date from its text. A layout is a format such as `%d/%m/%Y`, or the name of a count of days."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cache, lru_cache
from math import floor, nan
from typing import NamedTuple

from woeflow._utils.files import PLAIN_NUMBER

ISO = "%Y-%m-%d"
TIME = r"[ Tt,:]+[0-9]{1,2}:[0-9]{2}.*$"
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
FIRST_YEAR = 1000
FIRST_SHORT_YEAR = 1950
"""A year of two digits is one of the hundred from this one on."""


class Serial(NamedTuple):
    """Dates as a count since `epoch`. A count below `low`, or from `high` up, is no date."""

    epoch: date
    per_day: int
    low: float
    high: float


SERIALS = {
    "excel": Serial(date(1899, 12, 30), 1, 1e3, 1e5),
    "sas": Serial(date(1960, 1, 1), 1, -3e4, 1e5),
    "unix": Serial(date(1970, 1, 1), 86_400, 1e8, 1e10),
    "unix_ms": Serial(date(1970, 1, 1), 86_400_000, 1e11, 1e13),
}

_YEARS = ("%Y", "%y")
DAY_FIRST = [f"%d{mark}%m{mark}{year}" for year in _YEARS for mark in "/-."]
MONTH_FIRST = [f"%m{mark}%d{mark}{year}" for year in _YEARS for mark in "/-"]
USUAL_LAYOUTS = [
    *(ISO, "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%Y年%m月%d日", "%Y年%m月%d"),
    *("%Y-%m", "%Y/%m", "%Y%m", "%Y年%m月", "%Y年%m", "%m/%Y", "%m-%Y"),
    *(
        layout
        for month in ("%b", "%B")
        for year in _YEARS
        for layout in (
            *(mark.join(parts) for mark in ("-", " ", "/", "") for parts in (("%d", month, year), (month, year))),
            *(f"{month} %d, {year}", f"{month} %d {year}", f"{month}-%d-{year}", f"{month}/%d/{year}"),
        )
    ),
    *("%Y-%b-%d", "%Y-%b", "%Y %b %d"),
    *DAY_FIRST,
    *MONTH_FIRST,
]

_DIGITS = {"%Y": 4, "%y": 2, "%m": 2, "%d": 2}
MONTH_NAMES = {"%b": [month[:3] for month in MONTHS], "%B": list(MONTHS)}
_TIDYING = [
    (re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +"), ""),
    (re.compile(r"(?<=\d)(st|nd|rd|th)\b|(?<=[a-z])\.|(?<=\bsep)t\b|(?<=\d)\.(?= [a-z])|(?<=\d)t\d{4,6}z?$"), ""),
    (re.compile(r"(?<=\d[-/.]) (?=\d)|(?<= ) +|(?<=[a-z]),"), ""),
    (re.compile(r"^(\d{4})[- ]?q([1-4])$"), lambda found: f"{found[1]}-{3 * int(found[2]) - 2}"),
]


def pieces_of(layout: str) -> list[str]:
    """Its directives, such as `%d`, and each character between them."""
    return re.findall("%.|.", layout)


@cache
def is_plain(layout: str) -> bool:
    """Whether it holds just a year, and perhaps a month and a day. Any other is left to `strptime`."""
    directives = [piece for piece in pieces_of(layout) if piece.startswith("%")]
    return bool(directives) and all(each in _DIGITS or each in MONTH_NAMES for each in directives)


@cache
def packed_width(layout: str) -> int:
    """The length of a layout that is all digits, which a column of numbers can hold. Otherwise 0."""
    pieces = pieces_of(layout)
    return sum(_DIGITS[piece] for piece in pieces) if all(piece in _DIGITS for piece in pieces) else 0


def widths_of(layout: str) -> list[tuple[str, list[int]]]:
    """Each piece with the lengths that it can have. A day or month needs its zero only if digits touch it."""
    pieces, found = pieces_of(layout), []
    for at, piece in enumerate(pieces):
        touched = sum(each in _DIGITS for each in pieces[max(at - 1, 0) : at + 2]) > 1
        if piece in MONTH_NAMES:
            found.append((piece, sorted(set(map(len, MONTH_NAMES[piece])))))
        else:
            found.append((piece, [2, 1] if piece in ("%d", "%m") and not touched else [_DIGITS.get(piece, 1)]))
    return found


@cache
def _pattern(layout: str) -> re.Pattern[str]:
    def part(piece: str, widths: list[int]) -> str:
        if piece in _DIGITS:
            return f"(?P<{piece[1]}>[0-9]{{{min(widths)},{max(widths)}}})"
        return f"(?P<b>{'|'.join(MONTH_NAMES[piece])})" if piece in MONTH_NAMES else re.escape(piece.lower())

    return re.compile("".join(part(*each) for each in widths_of(layout)))


def _packed(day: date) -> float:
    return float(day.year * 10_000 + day.month * 100 + day.day) if day.year >= FIRST_YEAR else nan


def in_layout(text: str, layout: str) -> float | None:
    """None if the text has another shape; NaN if it has this shape but is no date, as 31/02/2020 is none."""
    if layout in SERIALS:
        epoch, per_day, low, high = SERIALS[layout]
        is_count = re.fullmatch(PLAIN_NUMBER, text, re.ASCII) and low <= float(text) < high
        return _packed(epoch + timedelta(floor(float(text) / per_day))) if is_count else None
    if not is_plain(layout):
        with suppress(ValueError):
            return _packed(datetime.strptime(text, layout))
        return None
    if (width := packed_width(layout)) and re.fullmatch(PLAIN_NUMBER, text, re.ASCII) and float(text).is_integer():
        text = f"{float(text):0{width}.0f}"  # As a number, it may have lost a zero or gained decimals.
    if not (found := _pattern(layout).fullmatch(text.lower())):
        return None
    parts = found.groupdict()
    year = int(parts["Y"]) if "Y" in parts else FIRST_SHORT_YEAR + (int(parts["y"]) - FIRST_SHORT_YEAR) % 100
    month = MONTH_NAMES["%b"].index(parts["b"][:3]) + 1 if "b" in parts else int(parts.get("m", 1))
    with suppress(ValueError):
        return _packed(date(year, month, int(parts.get("d", 1))))
    return nan


def tidied(text: str) -> str:
    """Without the time, the weekday, and trimmings such as those of `1st Sept. 2020`."""
    text = re.sub(TIME, "", text).lower()
    for pattern, replacement in _TIDYING:
        text = pattern.sub(replacement, text)  # type: ignore[call-overload]
    return text


def rival_layouts(layout: str) -> list[str]:
    """Those that put day and month the other way round."""
    if layout.startswith("%d") and "%m" in layout:
        return MONTH_FIRST
    return DAY_FIRST if layout.startswith("%m") and "%d" in layout else []


@lru_cache(2**16)
def read_date(text: str, layout: str) -> float:
    """As yyyymmdd, or NaN. The layout decides, then ISO, and then any usual spelling if just one date comes of it."""
    bare = re.sub(TIME, "", text)
    for own in (in_layout(bare if is_plain(layout) else text, layout), in_layout(bare, ISO)):
        if own is not None:
            return own
    text, rivals = tidied(text), rival_layouts(layout)
    if text.isdecimal() and (len(text) not in (6, 8) or packed_width(layout)):
        return nan
    readings = {in_layout(text, other) for other in USUAL_LAYOUTS if other not in rivals}
    likely = [day for day in readings if day is not None and 1900_00_00 < day < 2100_00_00]
    return likely[0] if len(likely) == 1 else nan
