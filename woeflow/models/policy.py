"""What turns a PD into a decision: the cutoff, the band around it, and the lender's rules."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil, floor
from typing import Literal, Self

import numpy as np

from woeflow.dataset.formulas.tree import Formula
from woeflow.models.scaling import Scaling, logit, probability


@dataclass(frozen=True)
class Rule:
    when: Formula
    decision: Literal["decline", "refer"]
    reason: str


@dataclass(frozen=True)
class Policy:
    refer_within: float = 0
    """Points either side of the cutoff score."""
    rules: tuple[Rule, ...] = ()
    """Those that decline come first."""


@dataclass(frozen=True)
class Threshold:
    """A cutoff, as a PD and as a score."""

    pd: float
    """Applicants are declined from this PD up."""
    scaling: Scaling
    is_card: bool
    refer_within: float = 0

    @property
    def steps_per_point(self) -> int:
        """A card's scores are whole, and others are shown with two decimals."""
        return 1 if self.is_card else 100

    def _pd_at(self, steps: float) -> float:
        return float(probability(self.scaling.log_odds(np.array(steps / self.steps_per_point))))

    @cached_property
    def _lowest_approved(self) -> int:
        near = round(float(self.scaling.score(logit(np.array(self.pd)))) * self.steps_per_point)
        return next((steps for steps in range(near - 2, near + 2) if self._pd_at(steps) < self.pd), near + 2)

    @property
    def score(self) -> float:
        """The lowest that the cutoff approves."""
        return self._lowest_approved / self.steps_per_point

    def at_score(self, score: float) -> Self:
        """Halfway down to the next score, so that whoever is shown this score is approved."""
        return replace(self, pd=self._pd_at(ceil(round(score * self.steps_per_point, 6)) - 0.5))

    @property
    def steps_above_cutoff(self) -> int:
        """Where approvals start, beyond the refer band."""
        return floor(round(self.refer_within * self.steps_per_point, 6)) + 1 if self.refer_within else 0

    @cached_property
    def limits(self) -> tuple[float, float]:
        """The PD below which applicants are approved, and the PD from which they are declined."""
        if not self.refer_within:
            return self.pd, self.pd
        reach = self.steps_above_cutoff - 0.5
        return self._pd_at(self._lowest_approved + reach), self._pd_at(self._lowest_approved - reach)
