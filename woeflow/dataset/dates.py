"""Dates as people write them."""

import re
import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from woeflow._utils.errors import WoeflowError
from woeflow.dataset.cells import Cells, as_text
from woeflow.dataset.columns import Labels

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"[ T,]+\d{1,2}:\d{2}.*$"
_PACKED = r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])?"
_YEAR_LAST = r"(\d{1,2})([-/.]) ?(\d{1,2})[-/.] ?(\d{4}|\d\d)"
_DATE = re.compile(
    rf"({_PACKED}|(19|20)\d\d[-/.年]\d\d?[-/.月]\d\d?日?|(19|20)\d\d[-/年](0?[1-9]|1[0-2])月?|{_YEAR_LAST}|\d\d?/(19|20)\d\d"
    rf"|(\d\d?(st|nd|rd|th|\.)?[- /]?)?{_MONTH}[- /]?(\d\d?(st|nd|rd|th)?,? )?(\d{{4}}|\d\d))({_TIME})?",
    re.IGNORECASE,
)
_EXCEL_EPOCH = np.datetime64("1899-12-30")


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


def _day_comes_first(column: str, texts: list[str]) -> bool:
    parts = [match for text in texts if (match := re.fullmatch(_YEAR_LAST, text))]
    day_first = any(int(match[1]) > 12 or match[2] == "." for match in parts)
    month_first = any(int(match[3]) > 12 for match in parts)
    if any(int(match[1]) != int(match[3]) for match in parts) and day_first == month_first:
        raise WoeflowError(
            f"Column '{column}' has dates such as 01/02/2024, where the day or the month could come first. "
            "Set data.date_format, for example to '%d/%m/%Y' or '%m/%d/%Y'."
        )
    return day_first


def _standard(text: str) -> str:
    """Spellings that the general parser misreads or refuses, as year-month-day."""
    if re.fullmatch(_PACKED, text):
        return f"{text[:4]}-{text[4:6]}-{text[6:] or '01'}"
    if re.fullmatch(r"[1-6]\d{4}(\.\d+)?", text):
        return str(_EXCEL_EPOCH + int(float(text)))
    if re.fullmatch(r"\d{9,10}|\d{12,13}", text):
        return str(np.datetime64(int(text), "s" if len(text) <= 10 else "ms").astype("datetime64[D]"))
    if re.fullmatch(rf"{_MONTH}[- ]\d\d", text, re.IGNORECASE):
        return f"1 {text.replace('-', ' ')}"
    return re.sub("[年月]", "-", text).rstrip("-日")


def read_dates(column: str, cells: Cells, date_format: str | None) -> NDArray[np.datetime64]:
    """Cells as days, NaT where blank. The time of day is dropped."""
    text = as_text(cells)
    given_time = date_format is not None and ("%H" in date_format or "%I" in date_format)
    labels = Labels.from_arrow(text if given_time else pc.replace_substring_regex(text, _TIME, ""))
    texts = pd.Series(labels.names, dtype=object)
    with warnings.catch_warnings(action="ignore"):
        if date_format and not pa.types.is_temporal(cells.type):
            try:
                parsed = pd.to_datetime(texts, format=date_format, errors="coerce", utc=True)
            except ValueError as error:
                raise WoeflowError(
                    f"data.date_format is not a date format: {error}. Write one like '%d/%m/%Y'."
                ) from None
        else:
            year_last = texts.str.fullmatch(_YEAR_LAST).astype(bool) & _day_comes_first(column, labels.names)
            texts = texts.map(_standard)
            parsed = pd.to_datetime(texts.mask(year_last), format="mixed", errors="coerce", utc=True)
            if year_last.any():  # Apart, because `dayfirst` also turns year-month-day around.
                parsed[year_last] = pd.to_datetime(
                    texts[year_last], format="mixed", dayfirst=True, errors="coerce", utc=True
                )
    days = parsed.dt.tz_localize(None).to_numpy().astype("datetime64[D]")
    if np.isnat(days).any():
        row = int(np.argmax(labels.spread(np.isnat(days), False, bool))) + 1
        raise WoeflowError(
            f"Column '{column}' holds something that is not a date in data row {row:,}. "
            "Correct it, or set data.date_format, for example to '%d/%m/%Y'."
        )
    return labels.spread(days, "NaT", "datetime64[D]")
