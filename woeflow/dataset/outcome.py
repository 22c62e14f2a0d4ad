"""Which rows went bad, and what each row weighs."""

from dataclasses import dataclass
from functools import cached_property
from math import exp
from typing import Any

import numpy as np

from woeflow.dataset.columns import Floats, Ints, Mask, sums_by


def effective_scale(weights: Floats) -> float:
    """The factor that makes weights sum to Kish's effective number of rows."""
    return float(weights.sum() / np.square(weights).sum()) if weights.any() else 1.0


def even_draws(bad: Mask, ids: Ints | None, seed: int) -> Floats:
    """A random number in [0, 1) for each row, spread evenly within each class; rows of one id share it."""
    group = np.arange(len(bad)) if ids is None else np.unique(ids, return_inverse=True)[1]
    size = np.bincount(group)
    group_is_bad = np.bincount(group, bad) > 0
    rng = np.random.default_rng(seed)
    draws = np.empty(len(size))
    for members in (np.flatnonzero(group_is_bad), np.flatnonzero(~group_is_bad)):
        order = rng.permutation(members)
        draws[order] = (np.cumsum(size[order]) - size[order] / 2) / max(size[order].sum(), 1)
    return np.asarray(draws[group])


@dataclass(frozen=True)
class Outcome:
    bad: Mask
    weight: Floats | None = None

    def __len__(self) -> int:
        return len(self.bad)

    def __getitem__(self, rows: Any) -> "Outcome":
        return Outcome(self.bad[rows], None if self.weight is None else self.weight[rows])

    @cached_property
    def weights(self) -> Floats:
        return np.ones(len(self)) if self.weight is None else self.weight

    @cached_property
    def effective_weights(self) -> Floats:
        """Weights for fitting and testing, which no rescaling of the given ones can change."""
        if self.weight is None:
            return self.weights
        return (self.weight * effective_scale(self.weight)).astype(np.float32).astype(np.float64)

    @cached_property
    def effective_rows(self) -> float:
        return float(self.effective_weights.sum())

    @cached_property
    def bad_rows(self) -> Ints:
        return np.flatnonzero(self.bad)

    @cached_property
    def bads(self) -> float:
        return float(len(self.bad_rows) if self.weight is None else self.weight[self.bad].sum())

    @cached_property
    def goods(self) -> float:
        return len(self) - self.bads if self.weight is None else float(self.weight[~self.bad].sum())

    @property
    def bad_rate(self) -> float:
        return self.bads / (self.bads + self.goods)

    @cached_property
    def scales(self) -> tuple[float, float]:
        """Effective rows per unit of weight, for goods and for bads.

        Each class has its own, so that weighting up sampled goods does not shrink the evidence of the bads.
        """
        if self.weight is None:
            return 1.0, 1.0
        return effective_scale(self.weight[~self.bad]), effective_scale(self.weight[self.bad])

    def shifted(self, log_odds: float) -> "Outcome":
        """With the bads weighted so that the log-odds of default are so much higher."""
        return Outcome(self.bad, self.weights * np.where(self.bad, exp(log_odds), 1)) if log_odds else self

    def tally(self, groups: Ints, size: int) -> tuple[Floats, Floats]:
        """The weight of the goods and of the bads in each of `size` groups."""
        if self.weight is None:
            bad = np.bincount(groups.take(self.bad_rows), minlength=size).astype(np.float64)
            return np.bincount(groups, minlength=size) - bad, bad
        both = sums_by(groups.astype(np.intp) * 2 + self.bad, self.weight, 2 * size)
        return both[0::2], both[1::2]

    def at_most(self, limit: int, seed: int) -> tuple[Ints | None, "Outcome"]:
        """Up to `limit` rows (None for all) and their outcome, weighted back to the whole.

        The rarer class carries most of the information, so it may fill half of the limit.
        """
        if len(self) <= limit:
            return None, self
        rng = np.random.default_rng(seed)
        rarer, commoner = sorted((self.bad_rows, np.flatnonzero(~self.bad)), key=len)
        rarer_kept = min(len(rarer), limit // 2)
        factor = np.zeros(len(self))
        for rows, kept in ((rarer, rarer_kept), (commoner, limit - rarer_kept)):
            factor[rng.choice(rows, kept, replace=False)] = len(rows) / kept
        chosen = np.flatnonzero(factor)
        return chosen, Outcome(self.bad[chosen], (self.weights * factor)[chosen])
