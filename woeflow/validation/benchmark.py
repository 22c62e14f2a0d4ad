"""Comparing a model with a score that is in use today, which may be a number or a grade, and run either way."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from math import nan

import numpy as np

from woeflow.dataset.columns import Column, Floats, Labels, Mask
from woeflow.dataset.outcome import Outcome
from woeflow.metrics.ranking import Ranking, delong_error, two_sided_p

Scale = Callable[[str], float]
"""The place of a grade, from its name in lower case; NaN for a name that is not on the scale."""

_LETTER_GRADE = re.compile(r"(?:\w+[ _:]+)?([a-z])(\1*|a*)(\d{0,3})([+\-−]?)")
_NUMBER = re.compile(r"\d+(\.\d+)?")
_LEAST_ON_SCALE = 0.9
_ROWS_OF_PRIOR = 10
_AUC_WORTH_REORDERING = 0.01


def _by_letter(name: str) -> float:
    """A to G, A1 to G5, and the agencies' AAA, AA+ and Baa1."""
    if not (found := _LETTER_GRADE.fullmatch(name)):
        return nan
    letter, repeats, notch, sign = found.groups()
    return 1e6 * ord(letter) - 1e4 * len(repeats) + 3 * int(notch or 0) + {"+": 0, "": 1}.get(sign, 2)


def _by_number(name: str) -> float:
    """R1 to R12, `2 - fair` and `600-649`."""
    return float(found[0]) if (found := _NUMBER.search(name)) else nan


def _places(grades: Labels, scale: Scale) -> Floats:
    return grades.spread((scale(name.lower()) for name in grades.names), nan, np.float64)


def _by_bad_rate(grades: Labels, outcome: Outcome) -> Scale:
    """Drawn towards the average, so that a grade of a few loans does not land at an end by luck."""
    weights = outcome.effective_weights
    rows, bads = grades.counts(weights), grades.counts(weights * outcome.bad)
    rates = (bads + _ROWS_OF_PRIOR * outcome.bad_rate) / (rows + _ROWS_OF_PRIOR)
    known = {name.lower(): float(rates[at]) for at, name in enumerate(grades.names) if rows[at]}
    return lambda name: known.get(name, nan)


def _ranking(risk: Floats, outcome: Outcome) -> Ranking | None:
    """Of the rows that have a risk, if they hold goods and bads."""
    known = ~np.isnan(risk)
    own = outcome[known]
    return Ranking.of(risk[known], own) if own.bad.any() and not own.bad.all() else None


def _written_scale(grades: Labels, outcome: Outcome) -> Scale | None:
    """The order that the names spell out, unless the loans belie it, as they would for H, L and M."""
    rates = _places(grades, _by_bad_rate(grades, outcome))
    for scale in (_by_letter, _by_number):
        places = _places(grades, scale)
        if (~np.isnan(places)).sum() < _LEAST_ON_SCALE * (grades.codes >= 0).sum():
            continue
        written, observed = _ranking(places, outcome), _ranking(np.where(np.isnan(places), nan, rates), outcome)
        if written and observed:
            gain = observed.auc - max(written.auc, 1 - written.auc)
            if gain <= max(_AUC_WORTH_REORDERING, 2 * observed.auc_error):
                return scale
    return None


@dataclass(frozen=True)
class Reading:
    """How a benchmark's values become a risk."""

    scale: Scale | None
    """None for numbers."""
    higher_is_riskier: bool = True
    is_by_bad_rate: bool = False
    is_assumed: bool = False
    """Whether the training rows could not tell the direction."""

    @classmethod
    def learn(cls, training: Column, outcome: Outcome) -> "Reading":
        scale = None
        if isinstance(training, Labels) and not (scale := _written_scale(training, outcome)):
            return cls(_by_bad_rate(training, outcome), is_by_bad_rate=True)
        rising = _ranking(cls(scale).risk(training), outcome)
        return cls(scale, rising is None or rising.auc >= 0.5, is_assumed=rising is None)

    def risk(self, column: Column) -> Floats:
        """NaN for a row without a score."""
        places = _places(column, self.scale or _by_number) if isinstance(column, Labels) else column
        return places if self.higher_is_riskier else -places


@dataclass(frozen=True)
class Loans:
    """Weighted. A loan that ties with others at the benchmark's cutoff counts in part."""

    rows: float
    """Whatever their weights."""
    weight: float
    bads: float

    @classmethod
    def of(cls, part: Floats, outcome: Outcome) -> "Loans":
        """With so much of each row."""
        weights = part * outcome.weights
        return cls(float(part.sum()), float(weights.sum()), float(weights[outcome.bad].sum()))

    def __add__(self, other: "Loans") -> "Loans":
        return Loans(self.rows + other.rows, self.weight + other.weight, self.bads + other.bads)

    @property
    def bad_rate(self) -> float:
        return self.bads / self.weight if self.weight else nan


@dataclass(frozen=True)
class Swaps:
    """Who approves whom, when the benchmark approves as many as the model."""

    both: Loans
    model_only: Loans
    benchmark_only: Loans
    neither: Loans


@dataclass(frozen=True)
class Match:
    """A benchmark against a model, on the rows of one sample that have both."""

    rows: int
    auc: float
    model_auc: float
    p_value: float
    swaps: Swaps


@dataclass(frozen=True)
class Benchmark:
    name: str
    reading: Reading
    matches: dict[str, Match | None]
    """By sample."""


def swap_sets(benchmark: Ranking, approved: Mask) -> Swaps:
    """The grade that the benchmark's cutoff falls in is approved in part: what drawing lots would give on average."""
    outcome, at_step = benchmark.outcome, benchmark.good + benchmark.bad
    to_decline = outcome.weights[~approved].sum() - (np.cumsum(at_step) - at_step)
    declined = np.clip(to_decline / np.maximum(at_step, 1e-300), 0, 1)[benchmark.step_of_row]
    parts = ((1 - declined) * approved, declined * approved, (1 - declined) * ~approved, declined * ~approved)
    return Swaps(*(Loans.of(part, outcome) for part in parts))


def match(risk: Floats, log_odds: Floats, approved: Mask, outcome: Outcome) -> Match | None:
    """None unless goods and bads both have the benchmark."""
    if (benchmark := _ranking(risk, outcome)) is None:
        return None
    known = ~np.isnan(risk)
    model = Ranking.of(log_odds[known], benchmark.outcome)
    gap, error = model.auc - benchmark.auc, delong_error(model.placements() - benchmark.placements(), model.outcome)
    p_value = two_sided_p(gap / max(error, 1e-12))
    return Match(int(known.sum()), benchmark.auc, model.auc, p_value, swap_sets(benchmark, approved[known]))
