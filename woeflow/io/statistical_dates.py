"""SAS, SPSS and Stata store a date as a number. Only its display format says so, and what the number counts."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from woeflow.dataset.columns import Floats

_DAY = 86_400
_LAST_YEAR = 9999


class Clock(NamedTuple):
    epoch: str
    unit: str
    """As numpy names it."""
    step: float = 1
    """The units in one of the file's."""
    has_time: bool = False
    skipped_days: tuple[str, ...] = ()


# SAS has no leap day in these years. That shows in 31DEC9999, the usual end of what has not ended.
_SAS_DAYS = Clock("1960-01-01", "D", skipped_days=("4000-02-29", "8000-02-29"))


# The first that fits a format's name is taken.
_CLOCKS = {
    "SAS": {
        r"DATETIME|DATEAMPM|DT(DATE|MONYY|WEEKV|WKDATX|YEAR|YYQC)|([BE]|IS)8601(D[NTXZ]|LX)|MDYAMPM|NLDATM[A-Z]*"
        r"|EURDFDT": _SAS_DAYS._replace(unit="s", has_time=True),
        r"DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|YEAR|MONTH|MONNAME|QTRR?|DAY|DOWNAME"
        r"|WEEK(DAY|DAT[EX]|[UVW])|WORDDAT[EX]|JULIAN|([BE]|IS)8601DA|NLDATE[A-Z]*|EURDF[A-Z]+|MINGUO|NENGO": _SAS_DAYS,
    },
    "SPSS": {
        r"DATETIME|YMDHMS": Clock("1582-10-14", "s", has_time=True),
        r"[AEJS]?DATE|QYR|MOYR|WKYR": Clock("1582-10-14", "s"),
    },
    "Stata": {
        r"%-?tc.*": Clock("1960-01-01", "ms", has_time=True),
        r"%-?t?d.*": Clock("1960-01-01", "D"),
        r"%-?tw.*": Clock("1960", "W"),
        r"%-?tm.*": Clock("1960-01", "M"),
        r"%-?tq.*": Clock("1960-01", "M", 3),
        r"%-?th.*": Clock("1960-01", "M", 6),
    },
}
_SECONDS = {"ms": 0.001, "s": 1, "D": _DAY, "W": 7 * _DAY, "M": 31 * _DAY}


def clock_of(program: str, display_format: str | None) -> Clock | None:
    for pattern, clock in _CLOCKS[program].items():
        if re.fullmatch(rf"({pattern})[\d.]*", display_format or "", re.IGNORECASE):
            return clock
    return None


def as_dates(numbers: Floats, clock: Clock) -> pa.Array:
    """Null where blank, or beyond any calendar."""
    known = np.abs(numbers) < _LAST_YEAR * 366 * _DAY / _SECONDS[clock.unit] / clock.step
    counts = np.floor(np.where(known, numbers, 0) * clock.step).astype(np.int64)
    if clock.unit == "W":  # Stata's year has 52 weeks, and starts with the first.
        moments = (np.datetime64(clock.epoch) + counts // 52).astype("datetime64[D]") + 7 * (counts % 52)
    else:
        moments = np.datetime64(clock.epoch) + counts.astype(f"timedelta64[{clock.unit}]")
    for day in clock.skipped_days:
        moments[moments >= np.datetime64(day)] += np.timedelta64(1, "D")
    known &= (moments >= np.datetime64("0001-01-01")) & (moments < np.datetime64(f"{_LAST_YEAR + 1}-01-01"))
    return pa.array(moments.astype("datetime64[s]" if clock.has_time else "datetime64[D]"), mask=~known)
