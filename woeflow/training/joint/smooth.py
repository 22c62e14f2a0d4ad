"""Every feature's smooth effect on narrow bins, and doing without the features that add least."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve

from woeflow.binning.bins import Bins
from woeflow.dataset.columns import Floats, Ints
from woeflow.dataset.outcome import Outcome
from woeflow.training.joint.design import Priors, SlotDesign, centred, fit_learning_priors
from woeflow.training.joint.fine_bins import normal_scores
from woeflow.training.newton import held_at_zero

_TREND, _BEND, _LEVEL, _APART = range(4)
_TYPICAL_VARIANCE = np.array([0.05, 0.02, 0.1, 0.3])
_LEAST_WALD = 0.5


def _smooth_basis(bins: Bins) -> tuple[Floats, list[int]]:
    """Columns of slot values, and the kind of each: a straight trend, a random walk around it, or a level apart."""
    slots, ordinary = np.eye(bins.size), bins.ordinary
    trusted = np.flatnonzero(~bins.untrusted)
    apart = [slots[slot] for slot in trusted if slot >= ordinary]
    if bins.kind == "category" and not bins.ordered:
        columns, kinds = list(slots[:ordinary]), [_LEVEL] * ordinary
    elif not bins.counts[:ordinary].any():
        columns, kinds = [], []
    else:
        share = bins.counts[:ordinary] / bins.counts[:ordinary].sum()
        place = normal_scores(np.cumsum(share) - share / 2)
        steps = [(np.arange(ordinary) >= at) * np.sqrt(gap) for at, gap in enumerate(np.diff(place), 1)]
        columns = [np.pad(column - share @ column, (0, bins.size - ordinary)) for column in (place, *steps)]
        kinds = [_TREND] + [_BEND] * len(steps)
    return centred(np.column_stack(columns + apart), bins), kinds + [_APART] * len(apart)


class Effect(NamedTuple):
    bins: Bins
    by_slot: Floats
    prior: Floats
    """The covariance between slots that the data chose for it."""


@dataclass(frozen=True)
class Smooth:
    fine: Sequence[Bins]
    bases: Sequence[Floats]
    design: SlotDesign
    parameters: Floats
    """The intercept, and then those of each basis."""
    variances: Floats
    root: Floats
    """Of the parameters' posterior precision."""

    @classmethod
    def fit(cls, fine: Sequence[Bins], slots: list[Ints], outcome: Outcome) -> "Smooth":
        bases, kinds = zip(*map(_smooth_basis, fine), strict=True)
        labels = np.concatenate([4 * at + np.array(each, int) for at, each in enumerate(kinds)])
        groups, group_of_parameter = np.unique(labels, return_inverse=True)
        design = SlotDesign(slots, list(bases), outcome)
        priors = Priors(group_of_parameter, groups % 4, _TYPICAL_VARIANCE)
        return cls(fine, bases, design, *fit_learning_priors(design, priors))

    @property
    def log_odds(self) -> Floats:
        return self.design.predict(self.parameters)

    def shortened(self, most: int, kept: Collection[str]) -> tuple[float, list[Effect], list[str]]:
        """The intercept and effects of at most `most` features, and the names of those that went for lack of room.

        The feature with the lowest Wald statistic b' S^-1 b goes, again and again, while there are too many or it is
        slight.
        """
        parameters, covariance = self.parameters, cho_solve((self.root, False), np.eye(len(self.root)))
        ends = np.cumsum([1, *(basis.shape[1] for basis in self.bases)])
        spans, crowded_out = {at: slice(*ends[at : at + 2]) for at in range(len(self.fine))}, []

        def wald(at: int) -> float:
            own, spread = parameters[spans[at]], covariance[spans[at], spans[at]]
            return round(float(own @ np.linalg.solve(spread, own)), 6)

        while len(spans) > 1 and (adds := {at: wald(at) for at in spans if self.fine[at].feature not in kept}):
            least = min(adds, key=adds.__getitem__)
            if adds[least] >= _LEAST_WALD:
                if len(spans) <= most:
                    break
                crowded_out.append(self.fine[least].feature)
            parameters, covariance = held_at_zero(parameters, covariance, spans.pop(least))
        effects = []
        for at, span in spans.items():
            basis, variances = self.bases[at], self.variances[span.start - 1 : span.stop - 1]
            effects.append(Effect(self.fine[at], basis @ parameters[span], (basis * variances) @ basis.T))
        return float(parameters[0]), effects, crowded_out
