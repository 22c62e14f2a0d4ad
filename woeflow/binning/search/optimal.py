"""The cuts with the highest IV under a trend and size limits."""

from math import log
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from woeflow.binning.search.kernels import best_partition, grow_tree
from woeflow.binning.search.prebins import Prebins
from woeflow.binning.settings import BinLimits, PureBins, Trend
from woeflow.dataset.columns import Ints

EXACT_PREBINS = 64
_TREE_LEAVES = 20
_QUANTILES = 16
_SHAPES = {
    "ascending": (1, False),
    "descending": (-1, False),
    "peak": (1, True),
    "valley": (-1, True),
    "none": (0, False),
}
# A shape this close to the leader at the first candidates could still overtake it when refined.
_CONTENDER_SHARE = 0.8


class Solution(NamedTuple):
    iv: float
    positions: list[int]
    shape: str


def chi2_limit(p_value: float | None) -> float:
    """The chi-square, on one degree of freedom, whose two-sided p-value is `p_value`."""
    return 0.0 if p_value is None else NormalDist().inv_cdf(p_value / 2) ** 2


def turn_limit(min_share: float, prebin_count: int) -> float:
    """The gain in chi-square that a peak or valley gets from pure noise less than 1 time in 20.

    Found by simulation: more pre-bins and smaller bins give the search more places to find noise in.
    """
    return min(0.5 + 3.4 * log(prebin_count), 2 + 6 * log(1 / max(min_share, 0.001)))


def tree_positions(prebins: Prebins, limits: BinLimits, most_leaves: int) -> list[int]:
    leaves = np.zeros((most_leaves, 3), np.int64)
    min_bads = limits.min_bads / prebins.outcome.scales[1] * (1 - 1e-9)
    count = grow_tree(
        prebins.good, prebins.bad, prebins.rows_in(limits.min_share), min_bads, leaves, np.zeros(most_leaves)
    )
    return sorted(leaves[1:count, 0].tolist())


class Search:
    def __init__(
        self, prebins: Prebins, limits: BinLimits, pure_bins: PureBins, seen: Prebins | None = None, leeway: float = 0.0
    ) -> None:
        """Where `prebins` hold a model's bad rates, no cut may run against those `seen`, beyond a chi-square."""
        outcome, seen_bad = prebins.outcome, (prebins.bad[:0] if seen is None else seen.bad)
        self._prebins, self._limits = prebins, limits
        self._min_rows = prebins.rows_in(limits.min_share)
        rules = (
            outcome.goods,
            outcome.bads,
            *outcome.scales,
            self._min_rows,
            limits.min_bads * (1 - 1e-9),
            chi2_limit(limits.max_p_value),
            float(pure_bins == "smooth"),
        )
        self._exact = prebins.count <= EXACT_PREBINS
        inner = range(1, prebins.count) if self._exact else self._first_candidates()
        self._first = np.array([0, *inner, prebins.count])
        self._problem = (prebins.good, prebins.bad, seen_bad, leeway, rules)
        # Refining tries five places for each cut.
        size = min(max(len(self._first), 5 * limits.max_bins), prebins.count + 1)
        states = (size, size, 2, min(limits.max_bins, size))
        self._chosen = np.empty(size, np.int64)
        self._workspace = (np.empty(states), np.empty(states, np.int32), np.empty((size, size, 7)), self._chosen)

    def _first_candidates(self) -> list[int]:
        prebins, limits = self._prebins, self._limits
        rows = prebins.good + prebins.bad
        total, parts = float(rows[-1]), max(_QUANTILES, 2 * limits.max_bins)
        marks = [total * part / parts * (1 - 1e-9) for part in range(1, parts)]
        *quantiles, low, high = rows.searchsorted([*marks, self._min_rows, total - self._min_rows]).tolist()
        found = {*quantiles, low, high - 1, *tree_positions(prebins, limits, max(_TREE_LEAVES, 2 * limits.max_bins))}
        return sorted(position for position in found if 0 < position < prebins.count)

    def _solve(self, at: Ints, shape: str) -> Solution:
        iv, cuts = best_partition(at, self._problem, *_SHAPES[shape], self._workspace)
        return Solution(iv, self._chosen[:cuts].tolist()[::-1], shape)

    def _refine(self, solution: Solution) -> Solution:
        """Solve again among the neighbours of the chosen cuts, ever closer, down to single pre-bins."""
        count = self._prebins.count
        reach = 0 if self._exact else count // 40 + 1
        while reach and solution.positions:
            nearby = {0, count}
            for position in solution.positions:
                nearby.update(range(position - 2 * reach, position + 2 * reach + 1, reach))
            at = sorted(nearby)
            solution = self._solve(np.array(at[at.index(0) : at.index(count) + 1]), solution.shape)
            reach = (reach + 2) // 4 if reach > 1 else 0
        return solution

    def _best_of(self, *shapes: str, to_beat: float = 0) -> Solution:
        first = sorted((self._solve(self._first, shape) for shape in shapes), key=lambda found: -round(found.iv, 11))
        bar = _CONTENDER_SHARE * max(first[0].iv, to_beat)
        refined = [self._refine(found) if found.iv >= bar else found for found in first]
        return max(refined, key=lambda found: round(found.iv, 11))

    def best(self, trend: Trend) -> Solution:
        if trend in _SHAPES:
            return self._best_of(trend)
        straight = self._best_of("ascending", "descending")
        if trend == "monotone":
            return straight
        outcome = self._prebins.outcome
        goods, bads = outcome.goods * outcome.scales[0], outcome.bads * outcome.scales[1]
        chi2 = turn_limit(self._limits.min_share, self._prebins.count)
        needed = straight.iv + chi2 * (1 / goods + 1 / bads)
        turning = self._best_of("peak", "valley", to_beat=needed)
        return turning if turning.iv > needed else straight
