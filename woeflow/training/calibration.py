"""From held-out predictions to PDs, a cutoff and a baseline."""

import numpy as np

from woeflow.dataset.columns import Floats
from woeflow.dataset.outcome import Outcome
from woeflow.metrics.ranking import Ranking
from woeflow.models.baseline import Baseline
from woeflow.models.blend import Blend
from woeflow.models.predictor import Predictor
from woeflow.models.scaling import logit, probability
from woeflow.models.trees import Trees
from woeflow.training.newton import Offset, dense_logistic, level_shift

_SCORE_BANDS = 10
_WIDER_BY_HEART = 1.05  # Up to this ratio of spreads, the PSI between them is under 0.005.
_FLATTEST_SLOPE = 0.05


def population_shift(sample_rate: float, population_rate: float | None) -> float:
    """The prior correction: a sample drawn with another share of bads is off by the ratio of the odds."""
    return 0.0 if population_rate is None else float(np.diff(logit(np.array([sample_rate, population_rate])))[0])


def platt_slope(raw: Floats, outcome: Outcome, offset: Offset = 0.0) -> float:
    """What `raw` is multiplied by to be, with the offset and a shift, the log-odds of default. Its order is kept."""
    level = level_shift(raw + offset, outcome, outcome.bad_rate)
    (slope,), _ = dense_logistic((raw + level)[:, None], outcome, np.ones(1), np.array([[0.25]]), offset)
    return max(float(slope), _FLATTEST_SLOPE)


def ks_cutoff(ranking: Ranking) -> float:
    """The PD at which goods and bads are parted best."""
    return float(f"{probability(np.array(ranking.best_ks_cutoff())):.8g}")


def _has_ensemble(predictor: Predictor) -> bool:
    if isinstance(predictor, Blend):
        return any(map(_has_ensemble, predictor.members.values()))
    return isinstance(predictor, Trees) and len(predictor.members) > 1


def _spread(ranking: Ranking) -> float:
    return float(np.sqrt(np.cov(ranking.scores, aweights=ranking.good + ranking.bad, ddof=0)))


def baseline_of(predictor: Predictor, fitted: Ranking, validation: Ranking) -> Baseline:
    """Score bands of about equal size, and the AUC to hold later batches to.

    The bands are of the model's own scores for the training rows. The folds' scores lie a little beside those, which
    puts many rows in the wrong band where scores are few. They serve only for an ensemble that has learned its rows
    by heart, and so spreads them more widely than it will spread new ones.
    """
    by_heart = _has_ensemble(predictor) and _spread(fitted) > _WIDER_BY_HEART * _spread(validation)
    ranking = validation if by_heart else fitted
    scores, bads = ranking.scores[::-1], np.cumsum(ranking.bad[::-1])
    rows = np.cumsum((ranking.good + ranking.bad)[::-1])
    last_steps = np.unique(rows.searchsorted(rows[-1] * np.arange(1, _SCORE_BANDS) / _SCORE_BANDS * (1 - 1e-9)))
    last_steps = last_steps[rows[last_steps] < rows[-1]]
    edges = (scores[last_steps] + scores[last_steps + 1]) / 2
    band_rows, band_bads = (np.diff([0, *each[last_steps], each[-1]]) for each in (rows, bads))
    return Baseline(
        band_edges=tuple(edges.round(9).tolist()),
        band_shares=tuple((band_rows / rows[-1]).round(9).tolist()),
        effective_rows=round(ranking.outcome.effective_rows, 8),
        auc=round(validation.auc, 8),
        auc_error=round(validation.auc_error, 8),
        band_bad_rates=tuple((band_bads / band_rows).round(9).tolist()),
    )
