"""Dates as a few periods."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from woeflow.dataset.columns import Ints

Dates = NDArray[np.datetime64]

_MOST_PERIODS = 18
_LENGTHS_IN_MONTHS = (1, 3, 12, 24, 60, 120, 12_000)


@dataclass(frozen=True)
class Periods:
    names: list[str]
    of_row: dict[str, Ints]
    """For each set of dates; rows without a date are in a last period that has no name."""


def periods_of(dates: Mapping[str, Dates]) -> Periods | None:
    """Months, quarters, years or longer: the shortest of which there are few enough."""
    months = {key: each.astype("datetime64[M]") for key, each in dates.items()}
    known = np.unique(np.concatenate([np.unique(each[~np.isnat(each)]) for each in months.values()])).astype(int)
    if not len(known):
        return None
    length = next(length for length in _LENGTHS_IN_MONTHS if len(np.unique(known // length)) <= _MOST_PERIODS)
    starts = np.unique(known // length) * length

    def name(start: int) -> str:
        year, month = 1970 + start // 12, start % 12
        return {1: f"{year}-{month + 1:02}", 3: f"{year} Q{month // 3 + 1}", 12: str(year)}.get(
            length, f"{year}–{year + length // 12 - 1}"
        )

    of_row = {
        key: np.where(np.isnat(each), len(starts), starts.searchsorted(each.astype(int), "right") - 1)
        for key, each in months.items()
    }
    return Periods([name(start) for start in starts.tolist()], of_row)
