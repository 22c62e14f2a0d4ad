"""Whether a column's link to the outcome could be chance.

Its own bins cannot tell, since their cuts were chosen to show a link. So the test takes bands that no outcome shaped.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc

from woeflow.dataset.columns import Column, Floats, Ints, Labels
from woeflow.dataset.outcome import Outcome

_MOST_BANDS = 10
_RARER_CLASS_PER_BAND = 20
_LEAST_EXPECTED = 3
_ROWS_FOR_EDGES = 10_000


def g_statistic(good: Floats, bad: Floats) -> float:
    table = np.array([good, bad])
    expected = table.sum(axis=1, keepdims=True) * table.sum(axis=0) / table.sum()
    return float(2 * (table[table > 0] * np.log(table[table > 0] / expected[table > 0])).sum())


def _bands(column: Floats, specials: Sequence[float], count: int) -> tuple[Ints, int]:
    """Each row's band, and how many of them are in order. Each special value follows, and then the blanks."""
    ordinary = column[~np.isnan(column) & ~np.isin(column, specials)]
    some = np.sort(ordinary[:: 1 + len(ordinary) // _ROWS_FOR_EDGES])
    edges = np.unique(some[(np.arange(1, count) * len(some) - 1) // count]) if len(some) else some
    edges = np.where(edges == some[-1:], np.nextafter(edges, -np.inf), edges)  # A common top value stands alone.
    bands = np.where(np.isnan(column), len(edges) + 1 + len(specials), edges.searchsorted(column))
    for band, code in enumerate(specials, len(edges) + 1):
        bands[column == code] = band
    return bands, len(edges) + 1


def _uneven_p(good: Floats, bad: Floats) -> float:
    """By the G-test. Groups too small for it are pooled."""
    rows = good + bad
    small = rows * min(good.sum(), bad.sum()) / rows.sum() < _LEAST_EXPECTED
    good, bad = (np.append(each[~small], each[small].sum()) for each in (good, bad))
    freedom = np.count_nonzero(good + bad) - 1
    return float(chdtrc(freedom, max(g_statistic(good, bad), 0))) if freedom else 1.0


def _trend_p(good: Floats, bad: Floats) -> float:
    """By Cochran and Armitage's test, on the bands' ranks."""
    rows = good + bad
    if np.count_nonzero(rows) < 3 or not good.any() or not bad.any():
        return _uneven_p(good, bad) if good.any() and bad.any() else 1.0
    ranks, rate = np.cumsum(rows) - (rows + rows.sum()) / 2, bad.sum() / rows.sum()
    return float(chdtrc(1, (ranks @ bad) ** 2 / (rate * (1 - rate) * (rows @ ranks**2))))


def chance_p(column: Column, outcome: Outcome, specials: Sequence[float] = ()) -> float:
    """For a number, Simes's p-value for a trend or for any unevenness."""

    def effective(groups: Ints, size: int) -> list[Floats]:
        return [each * scale for each, scale in zip(outcome.tally(groups, size), outcome.scales, strict=True)]

    if isinstance(column, Labels):
        return _uneven_p(*effective(column.codes + 1, len(column.names) + 1))
    rarer_class = min(outcome.goods * outcome.scales[0], outcome.bads * outcome.scales[1])
    bands, ordered = _bands(column, specials, int(np.clip(rarer_class / _RARER_CLASS_PER_BAND, 4, _MOST_BANDS)))
    good, bad = effective(bands, ordered + len(specials) + 1)
    lower, higher = sorted((_uneven_p(good, bad), _trend_p(good[:ordered], bad[:ordered])))
    return min(2 * lower, higher)
