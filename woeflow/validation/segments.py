"""A model's ranking, calibration and approvals within groups of loans."""

from dataclasses import dataclass

import numpy as np

from woeflow.dataset.columns import Floats, Mask
from woeflow.dataset.outcome import Outcome
from woeflow.metrics.calibration import Groups
from woeflow.metrics.ranking import Ranking, upper_p
from woeflow.models.scaling import probability
from woeflow.validation.lights import Light, Limits, Status, lit, unless_chance, worst

_FEWEST_PER_CLASS = 5
_NEAR_NO_RANKING = 0.55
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


def expected_auc(log_odds: Floats, outcome: Outcome) -> float:
    """The AUC that these loans would show if each went bad at just its PD. The closer their PDs, the lower it is."""
    chance = probability(log_odds)
    as_bad_and_as_good = Outcome(
        np.repeat([True, False], len(chance)), np.append(chance, 1 - chance) * np.tile(outcome.weights, 2)
    )
    return Ranking.of(np.tile(log_odds, 2), as_bad_and_as_good).auc


@dataclass(frozen=True)
class Segment:
    outcome: Outcome
    mean_pd: float
    jeffreys_p: float
    approval_rate: float
    auc: float | None
    """None with too few goods or bads."""
    auc_error: float
    expected_auc: float | None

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
            expected_auc(log_odds, outcome) if ranking else None,
        )


def ranking_light(segment: Segment, whole: Segment, segments: int, limits: Limits) -> Light | None:
    """Lit where the AUC is well below what the spread of the segment's scores explains, or is near no ranking at all.

    All the `segments` of a column share one allowance for chance.
    """
    auc = segment.auc
    if auc is None or segment.expected_auc is None or whole.auc is None or whole.expected_auc is None:
        return None

    def beyond_chance(light: Light, against: float) -> Status:
        p_value = segments * upper_p((against - auc) / max(segment.auc_error, 1e-12))
        return unless_chance(light, limits.light("p_value", p_value) == "green")

    # What the model has lost on the whole sample is no fault of one segment, and has its own finding.
    share_kept = min((whole.auc - 0.5) / max(whole.expected_auc - 0.5, 1e-12), 1)
    due = 0.5 + (segment.expected_auc - 0.5) * share_kept
    unexplained = beyond_chance(limits.light("auc_gap", due - auc), due)
    return lit(worst(unexplained, beyond_chance("amber" if auc < _NEAR_NO_RANKING else "green", whole.auc)))
