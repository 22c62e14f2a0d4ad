"""A model's ranking, calibration and approvals within groups of loans."""

from dataclasses import dataclass

import numpy as np

from woeflow.dataset.columns import Floats, Mask
from woeflow.dataset.outcome import Outcome
from woeflow.metrics.calibration import Groups
from woeflow.metrics.ranking import Ranking
from woeflow.models.scaling import probability

_FEWEST_PER_CLASS = 5
_BANDS = 5
_SHARE_TO_ROUND = 0.02


def band_edges(training: Floats) -> list[float]:
    """The closed upper edges of about five equal bands, each as round as moves few rows."""
    values = np.sort(training[np.isfinite(training)])

    def rounded(edge: float) -> float:
        tried = (float(f"{edge:.{digits}g}") for digits in range(1, 18))
        below = values.searchsorted(edge, "right")
        return next(each for each in tried if abs(values.searchsorted(each, "right") - below) <= slack)

    if not len(values):
        return []
    slack = _SHARE_TO_ROUND * len(values)
    edges = {rounded(edge) for edge in np.quantile(values, np.arange(1, _BANDS) / _BANDS, method="lower").tolist()}
    return sorted(edge for edge in edges if edge < values[-1])


@dataclass(frozen=True)
class Segment:
    outcome: Outcome
    mean_pd: float
    jeffreys_p: float
    approval_rate: float
    auc: float | None
    """None with too few goods or bads."""
    auc_error: float

    @classmethod
    def of(cls, log_odds: Floats, approved: Mask, outcome: Outcome) -> "Segment":
        whole = Groups.whole(probability(log_odds), outcome)
        can_rank = min(outcome.bad.sum(), (~outcome.bad).sum()) >= _FEWEST_PER_CLASS
        ranking = Ranking.of(log_odds, outcome) if can_rank else None
        return cls(
            outcome,
            float(whole.mean_pd[0]),
            float(whole.jeffreys()[0]),
            float(np.average(approved, weights=outcome.weights)),
            ranking.auc if ranking else None,
            ranking.auc_error if ranking else 0.0,
        )
