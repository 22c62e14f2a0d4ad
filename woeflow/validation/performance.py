"""Testing a model on the rows of a batch that have an outcome."""

from dataclasses import dataclass
from math import hypot, inf, sqrt

import numpy as np

from woeflow.dataset.columns import Floats
from woeflow.dataset.outcome import Outcome
from woeflow.metrics.calibration import Groups
from woeflow.metrics.ranking import Ranking, upper_p
from woeflow.models.model import Model
from woeflow.models.scaling import probability
from woeflow.validation.lights import FALSE_ALARMS, Light, Limits, Status, step

_FEWEST_PER_CLASS = 10
_RATIO_OF_RATES = (1.1, 1.25)


@dataclass(frozen=True)
class Grade:
    band: str
    rows: int
    bads: int
    weighted_rows: float
    weighted_bads: float
    mean_pd: float
    """Weighted, as are the bad rate and the test."""
    bad_rate: float
    jeffreys_p: float


@dataclass(frozen=True, kw_only=True)
class Performance:
    rows: int
    is_weighted: bool
    auc: float | None
    development_auc: float
    auc_p: float | None
    auc_status: Status
    overall: Grade
    bands: list[Grade]
    calibration_status: Status


def _grades(names: list[str], band: np.ndarray, chance: Floats, outcome: Outcome) -> list[Grade]:
    groups, (goods, bads) = Groups.of(band, len(names), chance, outcome), Outcome(outcome.bad).tally(band, len(names))
    weighted = np.array([groups.weight, groups.bad, groups.mean_pd, groups.bad_rate, groups.jeffreys()]).T.tolist()
    return [Grade(names[at], int(goods[at] + bads[at]), int(bads[at]), *weighted[at]) for at in np.unique(band)]


def _status(light: Light, p_value: float) -> Status:
    """Chance takes even a large batch past the amber limit, so only the red one shows that the rows are too few."""
    return light if p_value < FALSE_ALARMS else "grey" if light == "red" else "green"


def _calibration(model: Model, overall: Grade, bands: np.ndarray, outcome: Outcome) -> Status:
    """Two-sided: PDs that are too high turn good applicants away, or show that outcomes are missing."""
    baseline, expected, rate = model.baseline, overall.mean_pd, overall.bad_rate
    if model.training.inferred_rows and baseline.band_bad_rates and rate < expected:
        # Reject inference puts the PDs above what accepted loans show, on purpose.
        rates = baseline.bad_rates_at(model.training.population_shift)
        expected = float(np.clip(np.average(rates[bands], weights=outcome.weights), max(rate, 1e-12), expected))
    then, now = baseline.effective_rows, outcome.effective_rows
    pooled = (expected * then + rate * now) / (then + now)
    of_both_samples = upper_p(abs(rate - expected) / sqrt(pooled * (1 - pooled) * (1 / then + 1 / now)))
    of_few_bads = min(overall.jeffreys_p, 1 - overall.jeffreys_p)
    ratio = max(rate / expected, expected / rate) if rate else inf
    return _status(step(ratio, _RATIO_OF_RATES), 2 * max(of_both_samples, of_few_bads))


def performance_of(model: Model, names: list[str], log_odds: Floats, outcome: Outcome, limits: Limits) -> Performance:
    """An alarm needs a change that is both large, and beyond the noise of this batch and of the development sample."""
    baseline, chance, bands = model.baseline, probability(log_odds), model.baseline.band_of(log_odds)
    auc = auc_p = None
    auc_status: Status = "grey"
    if min(outcome.bad.sum(), (~outcome.bad).sum()) >= _FEWEST_PER_CLASS:
        ranking = Ranking.of(log_odds, outcome)
        auc, error = ranking.auc, max(hypot(ranking.auc_error, baseline.auc_error), 1e-12)
        auc_p = upper_p((baseline.auc - auc) / error)
        auc_status = _status(limits.light("auc_gap", baseline.auc - auc), auc_p)
    (overall,) = _grades(["all"], np.zeros_like(bands), chance, outcome)
    return Performance(
        rows=len(outcome),
        is_weighted=bool((outcome.weights != 1).any()),
        auc=auc,
        development_auc=baseline.auc,
        auc_p=auc_p,
        auc_status=auc_status,
        overall=overall,
        bands=_grades(names, bands, chance, outcome),
        calibration_status=_calibration(model, overall, bands, outcome),
    )
