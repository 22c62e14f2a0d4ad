"""Numbers that stand for "no record" and the like, rather than for an amount."""

import re
from collections.abc import Collection

import numpy as np

from woeflow.dataset.columns import Floats, Ints

_MOST_CODES = 6
_MANY_VALUES = 20
_NINES = re.compile(r"9+[0-9](\.99?)?")


def _negative_codes(distinct: Floats, counts: Ints) -> Floats:
    """A few whole numbers below a range that is never negative. A scale that just runs on below 0 has none."""
    below, above = distinct[distinct < 0], distinct[distinct >= 0]
    if not 0 < len(below) <= _MOST_CODES or (below % 1).any() or len(above) < 3:
        return below[:0]
    stands_apart = below[-1] < -1 and (len(below) < len(above) and counts[: len(below)].sum() >= 3)
    of_a_wide_range = (
        len(above) > _MANY_VALUES and len(below) <= 3 and counts[: len(below)].min() >= max(3, counts.sum() / 500)
    )
    is_common = counts[: len(below)].max() >= 3
    return below if is_common and (stands_apart or of_a_wide_range) else below[:0]


def _top_codes(distinct: Floats, counts: Ints) -> Floats:
    """The highest values, where they lie far above the rest and are nines, such as 9999 and 9998, or are common."""
    for count in range(min(_MOST_CODES, len(distinct) - 3), 0, -1):
        top, rest, rows = distinct[-count:], distinct[:-count], counts[-count:]
        gap, span = top[0] - rest[-1], rest[-1] - rest[0]
        are_nines = top[0] > 90 and all(_NINES.fullmatch(f"{value:.15g}") for value in top)
        if are_nines and ((gap > span / 4 and rows.max() >= 3) or (gap > 3 * span and top[0] >= 999)):
            return top
        if gap > 5 * span and len(rest) > _MANY_VALUES and rows.min() >= max(10, counts.sum() / 200) and top[0] > 0:
            return top
    return distinct[:0]


def likely_codes(values: Floats, listed: Collection[float | str]) -> tuple[float, ...]:
    """Those among a column's training `values` that are not `listed` as special yet."""
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    found = {
        *_negative_codes(distinct, counts),
        *_top_codes(distinct, counts),
        *-_top_codes(-distinct[::-1], counts[::-1]),
    }
    return tuple(sorted(float(code) for code in found if code not in listed))
