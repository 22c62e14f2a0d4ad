"""The cuts with the highest IV under a trend and size limits."""

from math import log
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from woeflow.binning.search.kernels import best_partition, grow_tree
from woeflow.binning.search.prebins import Prebins
from woeflow.binning.settings import BinLimits, PureBins, Trend
from woeflow.dataset.columns import Floats, Ints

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
        self._leeway = leeway
        outcome, self._seen_bad = prebins.outcome, (prebins.bad[:0] if seen is None else seen.bad)
        self._prebins, self._limits = prebins, limits
        self._min_rows = prebins.rows_in(limits.min_share)
        self._rules = (
            outcome.goods,
            outcome.bads,
            *outcome.scales,
            self._min_rows,
            limits.min_bads * (1 - 1e-9),
            chi2_limit(limits.max_p_value),
            float(pure_bins == "smooth"),
        )
        self._exact = prebins.count <= EXACT_PREBINS
        self._first = set(range(prebins.count)) if self._exact else self._first_candidates()

    def _first_candidates(self) -> set[int]:
        prebins, limits = self._prebins, self._limits
        rows = prebins.good + prebins.bad
        total, parts = float(rows[-1]), max(_QUANTILES, 2 * limits.max_bins)
        marks = [total * part / parts * (1 - 1e-9) for part in range(1, parts)]
        *quantiles, low, high = rows.searchsorted([*marks, self._min_rows, total - self._min_rows]).tolist()
        return {*quantiles, low, high - 1, *tree_positions(prebins, limits, max(_TREE_LEAVES, 2 * limits.max_bins))}

    def _solve(self, candidates: set[int], shape: str) -> Solution:
        count = self._prebins.count
        at = np.array([0, *sorted(position for position in candidates if 0 < position < count), count])
        states = (len(at), len(at), 2, min(self._limits.max_bins, len(at)))
        chosen = np.empty(len(at), np.int64)
        workspace: tuple[Floats, Ints, Floats] = (
            np.empty(states),
            np.empty(states, np.int32),
            np.empty((len(at), len(at), 7)),
        )
        direction, may_turn = _SHAPES[shape]
        iv, cuts = best_partition(
            at,
            self._prebins.good,
            self._prebins.bad,
            self._seen_bad,
            self._leeway,
            self._rules,
            direction,
            may_turn,
            *workspace,
            chosen,
        )
        return Solution(iv, chosen[:cuts][::-1].tolist(), shape)

    def _refine(self, solution: Solution) -> Solution:
        """Solve again among the neighbours of the chosen cuts, ever closer, down to single pre-bins."""
        reach = 0 if self._exact else self._prebins.count // 40 + 1
        while reach and solution.positions:
            nearby = {position + reach * shift for position in solution.positions for shift in (-2, -1, 0, 1, 2)}
            solution = self._solve(nearby, solution.shape)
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
