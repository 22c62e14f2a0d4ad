"""Columns of dates. Training decides once how a column spells them; after that each cell is read on its own."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from math import isnan

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from woeflow._utils.errors import WoeflowError
from woeflow.dataset.cells import BLANK_WORDS, AnyCells, TypedColumn, read_labels
from woeflow.dataset.columns import Labels
from woeflow.dataset.date_spellings import (
    DAY_FIRST,
    FIRST_SHORT_YEAR,
    ISO,
    MONTH_FIRST,
    SERIALS,
    TIME,
    USUAL_LAYOUTS,
    in_layout,
    is_plain,
    read_date,
    rival_layouts,
    tidied,
)
from woeflow.dataset.schema import Range

BLANK_DATES = (*BLANK_WORDS, "nat")
_SAMPLE = 200
_MOST_YEARS_AHEAD = 20
_MOST_YEARS_WITH_A_GAP = 95
_GUESSED_LAYOUTS = [*USUAL_LAYOUTS, "%Y", "excel", "unix", "unix_ms"]
"""SAS's counts look like Excel's, so only data.date_format can name them."""


def _spellings(cells: AnyCells, *, keep_time: bool = False) -> Labels:
    """The cells by their distinct texts. Without the time of day, a million rows have only thousands."""
    cells = pa.array(cells) if isinstance(cells, np.ndarray) else cells
    if not isinstance(cells, Labels):
        if pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
            cells = cells.cast(pa.date32(), safe=False)
        encoded = (cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells).dictionary_encode()
        distinct = encoded.dictionary
        if pa.types.is_date(distinct.type):
            distinct = distinct.cast(pa.string())
        elif distinct.type in (pa.string(), pa.large_string()) and not keep_time:
            distinct = pc.replace_substring_regex(distinct, rf"(\S){TIME}", r"\1")
        days = read_labels(distinct)
        return Labels(np.append(days.codes, -1).take(encoded.indices.cast(pa.int32()).fill_null(-1)), days.names)
    return read_labels(cells)


def _is_blank(text: str) -> bool:
    return not text or text.lower() in BLANK_DATES


def _layout_of_format(date_format: str) -> str:
    """Checked, and without a time of day at its end, which any cell may have."""
    if date_format.lower() in SERIALS:
        return date_format.lower()
    layout = re.sub(r"[ T,:]+%[HI]:%M.*", "", date_format.replace("%-", "%"))
    try:
        has_year = datetime.strptime(datetime(2017, 11, 26, tzinfo=UTC).strftime(layout), layout).year == 2017
    except (ValueError, re.error):
        has_year = False
    if not has_year:
        raise WoeflowError(
            f"data.date_format is not a date format: '{date_format}'. Write one like '%d/%m/%Y', or excel or sas."
        )
    return layout


def _day_or_month_first(name: str, texts: Sequence[str], layout: str) -> str:
    """Of a layout and its mirror image, the one that every cell allows."""
    mirror = layout.translate(str.maketrans("dm", "md"))
    pairs = [(in_layout(text, layout), in_layout(text, mirror)) for text in texts]
    shaped = [(own, other) for own, other in pairs if own is not None and other is not None]
    only_own = any(isnan(other) and not isnan(own) for own, other in shaped)
    only_mirror = any(isnan(own) and not isnan(other) for own, other in shaped)
    if only_own == only_mirror and any(own != other and not (isnan(own) and isnan(other)) for own, other in shaped):
        raise WoeflowError(
            f"Column '{name}' has dates such as 01/02/2024, where the day or the month could come first. "
            "Set data.date_format, for example to '%d/%m/%Y' or '%m/%d/%Y'."
        )
    return mirror if only_mirror else layout


def date_layout(name: str, cells: AnyCells, date_format: str | None) -> str:
    """How most of a column's dates are spelt. `date_format` decides if it fits, since columns may differ."""
    given = _layout_of_format(date_format) if date_format else None
    texts = [text for text in _spellings(cells, keep_time=not is_plain(given or ISO)).names if not _is_blank(text)]
    sample = texts[:: len(texts) // _SAMPLE + 1]
    if given and 2 * sum(in_layout(text, given) is not None for text in sample) >= len(sample) > 0:
        return given
    sample = [tidied(text) for text in sample]

    def dates_read(layout: str) -> int:
        return sum(1900_00_00 < (in_layout(text, layout) or 0) < 2200_00_00 for text in sample)

    rivals = rival_layouts(given or ISO)
    layout = max((each for each in _GUESSED_LAYOUTS if each not in rivals), key=dates_read)
    if layout in (*DAY_FIRST, *MONTH_FIRST) and "." not in layout and not rivals:  # With dots, the day comes first.
        return _day_or_month_first(name, [tidied(text) for text in texts], layout)
    return layout


def believable_dates(name: str, cells: AnyCells, layout: str) -> Range | None:
    """A year of two digits may have been given the wrong century, as a birth in 1945 is read as 2045.

    It then lies far beyond the others. That is refused in training, and flagged in scoring.
    """
    days = np.asarray(type_dates(cells, layout).values) if "%y" in layout else np.zeros(0)
    years = np.unique(days[~np.isnan(days)] // 10_000)
    if not len(years):
        return None
    in_window = years - FIRST_SHORT_YEAR
    at_each_end = np.isin(in_window, range(5)).sum(), np.isin(in_window, range(95, 100)).sum()
    runs_through = min(at_each_end) >= 2 and len(years) <= _MOST_YEARS_WITH_A_GAP
    lie_apart = years[1:][np.diff(years) > _MOST_YEARS_AHEAD]
    if runs_through or lie_apart.max(initial=0) >= FIRST_SHORT_YEAR + 75:
        raise WoeflowError(
            f"Column '{name}' has years of two digits on both sides of 50, so their century is unclear. Write them "
            "with four digits."
        )
    return None, float((years[-1] + _MOST_YEARS_AHEAD) * 10_000 + 1231)


def type_dates(cells: AnyCells, layout: str) -> TypedColumn:
    """Cells as the numbers yyyymmdd. The time of day is dropped."""
    spellings = _spellings(cells, keep_time=not is_plain(layout))
    days = [np.nan if _is_blank(text) else read_date(text, layout) for text in spellings.names]
    unreadable = (isnan(day) and not _is_blank(text) for text, day in zip(spellings.names, days, strict=True))
    return TypedColumn(spellings.spread(days, np.nan, np.float64), spellings.spread(unreadable, False, bool))
