"""Counting days and months between dates that are held as the numbers yyyymmdd, with NaN for a blank."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from woeflow.dataset.columns import Floats, Ints


@cache
def _month_starts() -> Ints:
    """Days from 1970 to the start of each month since January of the year 0."""
    return (np.arange(10_000 * 12 + 1) - 1970 * 12).astype("datetime64[M]").astype("datetime64[D]").astype(np.int32)


def _month_and_day(dates: Floats) -> tuple[Ints, Ints]:
    """The months since January of the year 0, and the day of the month. A blank gets some valid date."""
    packed = np.fmax(dates, 101).astype(np.int32)
    year, yyyymm = packed // 10_000, packed // 100
    return 12 * year + (yyyymm - 100 * year - 1), packed - 100 * yyyymm


def _days(dates: Floats) -> Ints:
    month, day = _month_and_day(dates)
    return _month_starts().take(month) + day - 1


def as_datetimes(dates: Floats) -> NDArray[np.datetime64]:
    return np.where(np.isnan(dates), np.datetime64("NaT", "D"), _days(dates).astype("datetime64[D]"))


def days_between(later: Floats, earlier: Floats) -> Floats:
    return np.where(np.isnan(later + earlier), np.nan, _days(later) - _days(earlier))


def months_between(later: Floats, earlier: Floats) -> Floats:
    """Whole months completed; negative if `later` is the earlier. From 31 January, one is complete on 28 February."""
    last_month, last_day = _month_and_day(np.maximum(later, earlier))
    first_month, first_day = _month_and_day(np.minimum(later, earlier))
    month_length = _month_starts().take(last_month + 1) - _month_starts().take(last_month)
    return np.sign(later - earlier) * (last_month - first_month - (last_day < np.minimum(first_day, month_length)))
