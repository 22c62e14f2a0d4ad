"""How far beyond training's values a number may lie, and still be believed."""

from math import floor, log10

import numpy as np

from woeflow.dataset.columns import Floats, are_whole
from woeflow.dataset.schema import Range

_ROWS_FOR_TAILS = 2_000
_FARTHEST = 1e100
_MOST_STRAYS, _FEWEST_FOR_STRAYS = 3, 1_000


def _lowest_believable(lowest: float, percentile: float, median: float, span: float) -> float:
    """Half the span lower, and lower still the longer the tail. What was never negative may not be."""
    limit = lowest - span / 2 - 3 * (percentile - lowest)
    if lowest >= 0:  # An amount that never came near 0 may fall to a third.
        limit = max(limit, lowest / 3 if lowest > median / 20 else 0)
    if not limit or not span:
        return limit
    places = 1 - floor(log10(min(abs(limit), span)))  # Rounded outwards, so that it shows no borrower's value.
    return round(floor(limit * 10.0**places) / 10.0**places, places) if abs(places) < 100 else limit


def _without_strays(values: Floats) -> Floats:
    """Training's own few slips, a hundred times beyond all else, must not make others like them believable."""
    if len(values) < _FEWEST_FOR_STRAYS:
        return values
    sizes = np.abs(values)
    top = np.sort(np.partition(sizes, -_MOST_STRAYS - 1)[-_MOST_STRAYS - 1 :])
    leaps = np.flatnonzero((top[1:] > 100 * top[:-1]) & (top[:-1] > 0))
    return values[sizes <= top[leaps[0]]] if len(leaps) else values


def usual_range(values: Floats) -> Range | None:
    """From a feature's training values, less its blanks and special values."""
    if not len(values):
        return None
    has_infinite = (values.min() < -_FARTHEST, values.max() > _FARTHEST)
    if any(has_infinite):
        inner = usual_range(values[np.abs(values) <= _FARTHEST]) or (None, None)
        return None if has_infinite[0] else inner[0], None if has_infinite[1] else inner[1]
    values = _without_strays(values)
    lowest, highest = float(values.min()), float(values.max())
    if (lowest, highest) == (0, 1) and are_whole(values):
        return 0.0, 1.0
    ordered = np.sort(values[:: 1 + len(values) // _ROWS_FOR_TAILS])
    low, median, high = (float(ordered[round(share * (len(ordered) - 1))]) for share in (0.01, 0.5, 0.99))
    span = highest - lowest
    return _lowest_believable(lowest, low, median, span), 0.0 - _lowest_believable(-highest, -high, -median, span)
