"""Whether PDs match the defaults that happened."""

from dataclasses import dataclass
from math import log

import numpy as np
from scipy.special import betainc, chdtrc, chdtri

from woeflow.dataset.columns import Floats, Ints, sums_by
from woeflow.dataset.outcome import Outcome


@dataclass(frozen=True)
class Groups:
    """Loans in groups, such as grades: their weight, bads, expected bads and effective number."""

    weight: Floats
    bad: Floats
    expected: Floats
    rows: Floats

    @classmethod
    def of(cls, group: Ints, size: int, chance: Floats, outcome: Outcome) -> "Groups":
        good, bad = outcome.tally(group, size)
        squares = sums_by(group, outcome.weights**2, size)
        return cls(good + bad, bad, sums_by(group, outcome.weights * chance, size), _ratio((good + bad) ** 2, squares))

    @classmethod
    def whole(cls, chance: Floats, outcome: Outcome) -> "Groups":
        return cls.of(np.zeros(len(chance), np.intp), 1, chance, outcome)

    @property
    def bad_rate(self) -> Floats:
        return _ratio(self.bad, self.weight)

    @property
    def mean_pd(self) -> Floats:
        return _ratio(self.expected, self.weight)

    def jeffreys(self) -> Floats:
        """A small p-value means that the PD is too low."""
        defaults = self.bad_rate * self.rows
        return np.asarray(betainc(defaults + 0.5, self.rows - defaults + 0.5, self.mean_pd))

    def hosmer_lemeshow(self) -> tuple[float, float]:
        """The statistic and its p-value. The PDs were not fitted on these loans, so no degree of freedom is lost."""
        used = self.weight > 0
        terms = self.rows * (self.bad_rate - self.mean_pd) ** 2 / np.maximum(self.mean_pd * (1 - self.mean_pd), 1e-300)
        statistic = float(terms[used].sum())
        return statistic, float(chdtrc(used.sum(), statistic))


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.divide(top, bottom, out=np.full(len(top), np.nan), where=bottom > 0)


def equal_groups(values: Floats, outcome: Outcome, groups: int) -> tuple[Ints, Floats]:
    """Each row's group of about equal weight, lowest values first, and the groups' closed upper edges but the last."""
    edges = np.unique(np.quantile(values, np.arange(1, groups) / groups, method="inverted_cdf", weights=outcome.weight))
    edges = edges[edges < values.max()]
    return edges.searchsorted(values), edges


def brier(chance: Floats, outcome: Outcome) -> float:
    return float(np.average((chance - outcome.bad) ** 2, weights=outcome.weights))


def concentration(weights: Floats) -> tuple[float, float]:
    """The ECB's coefficient of variation and Herfindahl index over the grades."""
    grades = len(weights)
    variation = float(np.sqrt(grades * np.square(weights / weights.sum() - 1 / grades).sum()))
    return variation, 1 + log((variation**2 + 1) / grades) / log(grades)


def psi_by_chance(bins: int, expected_rows: float, actual_rows: float, p_value: float = 0.05) -> float:
    """The PSI that two samples of these sizes from one population exceed with probability `p_value`."""
    return float(chdtri(max(bins - 1, 1), p_value)) * (1 / expected_rows + 1 / actual_rows)
