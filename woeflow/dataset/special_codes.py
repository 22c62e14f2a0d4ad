"""Numbers that stand for "no record" and the like, rather than for an amount."""

import re
from collections.abc import Collection

import numpy as np

from woeflow.dataset.columns import Floats, Ints, are_whole

_MOST_CODES = 6
_MANY_VALUES = 20
_NINES = re.compile(r"9+[0-9](\.99?)?")


def _negative_codes(distinct: Floats, counts: Ints) -> Floats:
    """A few whole numbers below a range that is never negative. A scale that just runs on below 0 has none."""
    below, above, rows = distinct[distinct < 0], distinct[distinct >= 0], counts[distinct < 0]
    if not 0 < len(below) <= _MOST_CODES or not are_whole(below) or len(above) < 3 or rows.max() < 3:
        return below[:0]
    stands_apart = below[-1] < -1 and len(below) < len(above)
    # A count is commonest at 0, and a scale's values thin out evenly on both sides of theirs.
    below_a_count = below.tolist() == [-1] and above[0] == 0 and counts[1] == counts[1:].max() > 1.5 * counts[2]
    runs_on = len(below) > 1 and below[-1] == -1 and rows.max() < 1.5 * counts[len(below) :][:3].max()
    of_a_wide_range = len(above) > _MANY_VALUES and len(below) <= 3 and rows.min() >= max(3, counts.sum() / 500)
    return below if stands_apart or below_a_count or (of_a_wide_range and not runs_on) else below[:0]


def _codes_below_scores(distinct: Floats, counts: Ints) -> Floats:
    """Such as 0, for no score, among scores of 300 to 850."""
    low, rest = distinct[distinct < 10], distinct[distinct >= 10]
    are_scores = len(rest) > 2 * _MANY_VALUES and are_whole(distinct) and 200 <= rest[0] < rest[-1] <= 1000
    return low if are_scores and 0 < len(low) <= _MOST_CODES and counts[0] >= 3 else low[:0]


def _top_codes(distinct: Floats, counts: Ints) -> Floats:
    """The highest values, where they lie far above the rest and are nines, such as 9999 and 9998, or are common."""
    for count in range(min(_MOST_CODES, len(distinct) - 3), 0, -1):
        top, rest, rows = distinct[-count:], distinct[:-count], counts[-count:]
        gap, span = top[0] - rest[-1], rest[-1] - rest[0]
        if gap <= span / 4:
            continue
        are_nines = top[0] > 90 and all(_NINES.fullmatch(f"{value:.15g}") for value in top)
        # A term of 96 months or a price of 999 is just the top of its scale.
        is_an_age_or_score = len(rest) > _MANY_VALUES and are_whole(rest) and top[-1] % 10 == 9
        is_far = gap > span or is_an_age_or_score
        if are_nines and ((is_far and rows.max() >= 3) or (gap > 3 * span and top[0] >= 999)):
            return top
        if gap > 5 * span and len(rest) > _MANY_VALUES and rows.min() >= max(10, counts.sum() / 200) and top[0] > 0:
            return top
    return distinct[:0]


def likely_codes(values: Floats, listed: Collection[float | str]) -> tuple[float, ...]:
    """Those among a column's training `values` that are not `listed` as special yet."""
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    found = {
        *_negative_codes(distinct, counts),
        *_codes_below_scores(distinct, counts),
        *_top_codes(distinct, counts),
        *-_top_codes(-distinct[::-1], counts[::-1]),
    }
    return tuple(sorted(float(code) for code in found if code not in listed))
