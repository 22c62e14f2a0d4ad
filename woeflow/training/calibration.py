"""From held-out predictions to PDs, a cutoff and a baseline."""

import numpy as np

from woeflow.dataset.columns import Floats
from woeflow.dataset.outcome import Outcome
from woeflow.metrics.ranking import Ranking
from woeflow.models.baseline import Baseline
from woeflow.models.scaling import logit, probability
from woeflow.training.newton import dense_logistic

_SCORE_BANDS = 10
_FLATTEST_SLOPE = 0.05


def level_shift(log_odds: Floats, outcome: Outcome, bad_rate: float) -> float:
    """What to add to the log-odds for the mean PD to be `bad_rate`."""
    shift = 0.0
    for _ in range(100):
        chance = probability(log_odds + shift)
        gap = bad_rate - np.average(chance, weights=outcome.weights)
        shift += float(np.clip(gap / np.average(chance * (1 - chance) + 1e-12, weights=outcome.weights), -1, 1))
        if abs(gap) < 1e-12:
            break
    return round(shift, 8)


def population_shift(sample_rate: float, population_rate: float | None) -> float:
    """The prior correction: a sample drawn with another share of bads is off by the ratio of the odds."""
    return 0.0 if population_rate is None else float(np.diff(logit(np.array([sample_rate, population_rate])))[0])


def platt(raw: Floats, outcome: Outcome) -> tuple[float, float]:
    """The slope and shift that make `raw` the log-odds of default. The order of applicants is kept."""
    level = level_shift(raw, outcome, outcome.bad_rate)
    (slope,), _ = dense_logistic((raw + level)[:, None], outcome, np.ones(1), np.array([[0.25]]))
    slope = max(float(slope), _FLATTEST_SLOPE)
    return slope, level_shift(slope * raw, outcome, outcome.bad_rate)


def ks_cutoff(ranking: Ranking) -> float:
    """The PD at which goods and bads are parted best."""
    return float(f"{probability(np.array(ranking.best_ks_cutoff())):.8g}")


def baseline_of(ranking: Ranking, validation: Ranking) -> Baseline:
    """Score bands of about equal size over the ranked rows, and the AUC to hold later batches to."""
    scores, rows = ranking.scores[::-1], np.cumsum((ranking.good + ranking.bad)[::-1])
    last_steps = np.unique(rows.searchsorted(rows[-1] * np.arange(1, _SCORE_BANDS) / _SCORE_BANDS * (1 - 1e-9)))
    last_steps = last_steps[last_steps < len(scores) - 1]
    edges = (scores[last_steps] + scores[last_steps + 1]) / 2
    shares = np.diff([0, *rows[last_steps], rows[-1]]) / rows[-1]
    figures = (round(value, 8) for value in (ranking.outcome.effective_rows, validation.auc, validation.auc_error))
    return Baseline(tuple(edges.round(9).tolist()), tuple(shares.round(9).tolist()), *figures)
