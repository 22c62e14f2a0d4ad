"""Pre-bins: the narrow, ordered groups of a column's rows, between which a cut may go."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil, isclose

import numpy as np

from woeflow.binning.search.round_cuts import roundest_cut
from woeflow.dataset.columns import Floats, Ints, Mask, special_number
from woeflow.dataset.outcome import Outcome

MOST_PREBINS = 2048
_LARGEST_WITH_NOISE = 1e300
_NOISE = 1e-12
"""Values this close, for their size, are one value: 0.6 + 0.7 is 1.2999999999999998, and 0.5 + 0.8 is 1.3."""


@dataclass(frozen=True)
class Prebins:
    """Position p lies after the first p pre-bins. `good[p]` and `bad[p]` are cumulative: the weight before it."""

    good: Floats
    bad: Floats
    outcome: Outcome
    """Of all rows, the blank and special ones too."""

    @classmethod
    def from_counts(cls, good: Floats, bad: Floats, outcome: Outcome) -> "Prebins":
        return cls(np.append(0.0, np.cumsum(good)), np.append(0.0, np.cumsum(bad)), outcome)

    @property
    def count(self) -> int:
        return len(self.good) - 1

    def rows_in(self, share: float) -> float:
        """The weight that makes up `share` of all rows, less a rounding error."""
        return share * (self.outcome.goods + self.outcome.bads) * (1 - 1e-9)

    def between(self, positions: list[int]) -> tuple[list[float], list[float]]:
        """The goods and the bads in the bins that cuts at `positions` make."""
        edges = [0, *positions, self.count]
        good, bad = self.good[edges], self.bad[edges]
        return (good[1:] - good[:-1]).tolist(), (bad[1:] - bad[:-1]).tolist()


class SortedColumn:
    """The ordinary values of a numeric column in order, with the weight of each special value and of blanks."""

    def __init__(self, column: Floats, outcome: Outcome, specials: tuple[float | str, ...]) -> None:
        self._column, self._outcome, self._specials = column, outcome, list(map(special_number, specials))
        self.values, rows = self._set_apart(np.sort(column))
        if outcome.weight is None:
            bad_values = column.take(outcome.bad_rows)
            bad_values.sort()
            self._bad_values, bads = self._set_apart(bad_values)
            self.extras = [(float(count - bad), float(bad)) for count, bad in zip(rows, bads, strict=True)]
        else:
            apart = [column == code for code in self._specials] + [np.isnan(column)]
            self.extras = [(outcome[rows].goods, outcome[rows].bads) for rows in apart]
            self._ordinary = ~np.any(apart, axis=0)

    def _set_apart(self, ordered: Floats) -> tuple[Floats, list[int]]:
        filled = int(ordered.searchsorted(np.nan))
        values, counts = ordered[:filled], []
        for code in self._specials:
            start, end = values.searchsorted(code), values.searchsorted(code, "right")
            counts.append(int(end - start))
            values = np.concatenate([values[:start], values[end:]]) if end > start else values
        return values, [*counts, len(ordered) - filled]

    @cached_property
    def _least_size(self) -> float:
        """What should be 0 has the noise of the terms that cancelled, so the column's usual size stands in."""
        tail = len(self.values) // 20
        return min(max(abs(float(self.values[tail])), abs(float(self.values[-1 - tail]))), 1.0)

    def _noise(self, values: Floats) -> Floats:
        """How far a number can be from each, and differ only by rounding. It is finite even for infinity."""
        return np.minimum(np.maximum(np.abs(values), self._least_size), _LARGEST_WITH_NOISE) * _NOISE

    def _are_inside_ties(self, ends: Ints) -> Mask:
        """Whether the value after each is the same as the one before it, or as good as the same."""
        if not len(ends):
            return np.zeros(0, bool)
        before = self.values[ends - 1]
        return (self.values.take(ends, mode="clip") <= before + self._noise(before)) & (ends < len(self.values))

    def rows_up_to(self, cuts: Floats) -> Ints:
        """With those that only noise puts above each cut."""
        return self.values.searchsorted(cuts + self._noise(cuts), "right")

    def prebin_ends(self, min_rows: int = 0, most: int | None = MOST_PREBINS) -> Ints:
        """The rows up to the end of each pre-bin: one value, or about 1/`most` of the rows if there are more."""
        values = self.values
        changes = np.ones(len(values), bool)
        np.not_equal(values[1:], values[:-1], out=changes[:-1])
        if most is None or np.count_nonzero(changes) <= most:
            ends = np.flatnonzero(changes) + 1
            return ends[~self._are_inside_ties(ends)]
        stride = -(-len(values) // most)
        # The smallest outer bins allowed are often the best, so their edges are always among the ends.
        outer = [rank for rank in (min_rows, len(values) - min_rows) if 0 < rank < len(values)]
        ends = np.concatenate([np.arange(stride, len(values), stride), [*outer, len(values)]])
        inside_ties = self._are_inside_ties(ends)
        if inside_ties.any():  # Both sides of a tied run, so that a common value can stand alone.
            tied = np.unique(values[ends[inside_ties] - 1])
            noise = self._noise(tied)
            sides = np.concatenate([values.searchsorted(tied - noise), values.searchsorted(tied + noise, "right")])
            ends = np.append(ends[~inside_ties], sides[~self._are_inside_ties(sides)])
        ends.sort()
        return np.asarray(ends[np.diff(ends, prepend=0) > 0])

    def prebins(self, ends: Ints) -> Prebins:
        tops = self.values[ends[ends > 0] - 1]
        if self._outcome.weight is None:
            good, bad = np.zeros((2, len(ends) + 1))
            bad[len(bad) - len(tops) :] = self._bad_values.searchsorted(tops, "right")
            np.subtract(ends, bad[1:], out=good[1:])
            return Prebins(good, bad, self._outcome)
        steps = tops.searchsorted(self._column[self._ordinary]) + (len(ends) - len(tops))
        return Prebins.from_counts(*self._outcome[self._ordinary].tally(steps, len(ends)), self._outcome)

    def cut_after(self, rows: int, fewer: int = 0, more: int = 0) -> float:
        """The roundest number that parts the first `rows` values, or up to so many fewer or more, from the rest."""
        low, near, high = (float(self.values[at]) for at in (rows - 1 - fewer, rows - 1, rows + more))
        cut = roundest_cut(low, high, near)
        if fewer or more:  # Among several values, the roundest number may be one that noise has spread to both sides.
            above = min(int(self.values.searchsorted(cut, "right")), rows + more)
            if isclose(self.values[above - 1], self.values[above], rel_tol=_NOISE, abs_tol=_NOISE * self._least_size):
                return self.cut_after(rows)
        return cut


def rows_for_share(share: float, rows: int) -> int:
    return ceil(share * rows * (1 - 1e-9))
