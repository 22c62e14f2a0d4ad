"""Telling a column of dates from others, and reading the one that dates the loans."""

import re

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from woeflow._utils.errors import WoeflowError
from woeflow.dataset.calendar import as_datetimes
from woeflow.dataset.cells import Cells, as_text
from woeflow.dataset.date_cells import date_layout, type_dates
from woeflow.dataset.date_spellings import TIME

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_PACKED = r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])?"
_YEAR_LAST = r"(\d{1,2})([-/.]) ?(\d{1,2})[-/.] ?(\d{4}|\d\d)"
_DATE = re.compile(
    rf"({_PACKED}|(19|20)\d\d[-/.年]\d\d?[-/.月]\d\d?日?|(19|20)\d\d[-/年](0?[1-9]|1[0-2])月?|{_YEAR_LAST}|\d\d?/(19|20)\d\d"
    rf"|(\d\d?(st|nd|rd|th|\.)?[- /]?)?{_MONTH}[- /]?(\d\d?(st|nd|rd|th)?,? )?(\d{{4}}|\d\d))({TIME})?",
    re.IGNORECASE,
)


def look_like_dates(cells: Cells) -> bool:
    if pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type) or pa.types.is_time(cells.type):
        return True
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):  # A quick look spares most amounts.
        first = cells[:200].to_numpy(zero_copy_only=False)
        if np.count_nonzero(first < 190_001) > 20:
            return False
    sample = as_text(cells.drop_null()[:2000]).drop_null()[:200].to_pylist()
    matching = [text for text in sample if _DATE.fullmatch(text.removesuffix(".0"))]
    return len(matching) > 0.9 * len(sample) > 0


def read_dates(column: str, cells: Cells, date_format: str | None) -> NDArray[np.datetime64]:
    """Cells as days, NaT where blank. The time of day is dropped."""
    days, unreadable = map(np.asarray, type_dates(cells, date_layout(column, cells, date_format)))
    if unreadable.any() and not date_format:  # A sheet may hold some of its dates as Excel's counts of days.
        days = np.where(unreadable, np.asarray(type_dates(cells, "excel").values), days)
        unreadable &= np.isnan(days)
    if unreadable.any():
        raise WoeflowError(
            f"Column '{column}' holds something that is not a date in data row {int(unreadable.argmax()) + 1:,}. "
            "Correct it, or set data.date_format, for example to '%d/%m/%Y'."
        )
    return as_datetimes(days)
