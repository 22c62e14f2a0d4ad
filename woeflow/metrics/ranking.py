"""How well a score ranks bads above goods. Every AUC, KS and curve comes from here."""

from dataclasses import dataclass
from functools import cached_property
from math import erfc, hypot, sqrt

import numpy as np

from woeflow.dataset.columns import Floats, Ints
from woeflow.dataset.outcome import Outcome


def upper_p(z: float) -> float:
    """The chance that a standard normal exceeds `z`."""
    return erfc(z / sqrt(2)) / 2


def two_sided_p(z: float) -> float:
    return 2 * upper_p(abs(z))


@dataclass(frozen=True)
class Ranking:
    """The distinct scores from riskiest to safest, with the goods and bads at each."""

    scores: Floats
    good: Floats
    bad: Floats
    step_of_row: Ints
    outcome: Outcome

    @classmethod
    def of(cls, risk: Floats, outcome: Outcome) -> "Ranking":
        scores, steps = np.unique(-risk, return_inverse=True)
        return cls(-scores, *outcome.tally(steps, len(scores)), steps, outcome)

    @cached_property
    def goods_caught(self) -> Floats:
        """The share of goods declined by a cutoff at each score."""
        return np.cumsum(self.good) / self.outcome.goods

    @cached_property
    def bads_caught(self) -> Floats:
        return np.cumsum(self.bad) / self.outcome.bads

    @cached_property
    def _bads_above(self) -> Floats:
        return self.bads_caught - self.bad / (2 * self.outcome.bads)

    @cached_property
    def auc(self) -> float:
        return float((self.good * self._bads_above).sum() / self.outcome.goods)

    @property
    def ks(self) -> float:
        return float(np.abs(self.bads_caught - self.goods_caught).max())

    def best_ks_cutoff(self) -> float:
        """Halfway between the last score that the best KS declines and the first that it approves."""
        step = int(np.round(self.bads_caught - self.goods_caught, 12).argmax())
        return float(self.scores[step : step + 2].mean())

    def roc(self, false_positive_rates: Floats) -> Floats:
        return np.interp(false_positive_rates, np.append(0, self.goods_caught), np.append(0, self.bads_caught))

    def at_decline_rates(self, rates: Floats) -> tuple[Floats, Floats]:
        """The shares of goods and of bads among the riskiest `rates` of all rows."""
        declined = np.append(0, np.cumsum(self.good + self.bad)) / (self.outcome.goods + self.outcome.bads)
        return np.interp(rates, declined, np.append(0, self.goods_caught)), np.interp(
            rates, declined, np.append(0, self.bads_caught)
        )

    def placements(self) -> Floats:
        """DeLong's components: for each row, the share of the other class that it is ranked rightly against."""
        goods_below = 1 - self.goods_caught + self.good / (2 * self.outcome.goods)
        return np.where(self.outcome.bad, goods_below[self.step_of_row], self._bads_above[self.step_of_row])

    @property
    def auc_error(self) -> float:
        return delong_error(self.placements(), self.outcome)


def auc_fall_z(then: Ranking, now: Ranking) -> float:
    """In standard errors. Both AUCs are estimates from samples of their own, so both errors count."""
    return (then.auc - now.auc) / max(hypot(then.auc_error, now.auc_error), 1e-12)


def delong_error(placements: Floats, outcome: Outcome) -> float:
    """The standard error of an AUC; given the difference of two models' placements, that of their difference."""
    variance = 0.0
    for rows in (outcome.bad, ~outcome.bad):
        values, share = placements[rows], outcome.weights[rows] / outcome.weights[rows].sum()
        spread = np.square(share * (values - (share * values).sum())).sum()
        variance += spread * len(values) / max(len(values) - 1, 1)
    return sqrt(variance)
