"""The joint card: every bin's points fitted at once, under a shape for each feature.

The model is additive in the log-odds of default, with a step function f for each feature j:

    ln(p / (1 - p)) = a + sum_j f_j(x_j)

It minimises the log loss plus the penalty of a Gaussian prior, sum_j f_j' C_j^-1 f_j / 2, in three steps.

1. Smooth. On about 20 narrow bins, whose middles have the normal scores z, a number's effect is a straight trend
   and a random walk around it: f(z_k) = t z_k + sum_{i <= k} e_i sqrt(z_i - z_{i-1}). A category, a blank or a special
   value has a level of its own. t, the e and the levels are normal around 0, with variances that
   `design.fit_learning_priors` learns from the data. They make up C_j.
2. Merge. The narrow bins are merged into the few with the highest IV for the bad rates that f_j alone implies:
   rising, falling, or with one turn.
3. Refit. The merged bins are fitted again, together, under the same prior. The parameters are now the steps from
   bin to bin, each signed by the shape and bounded at 0, so the points cannot run against it. Points set by
   hand then enter as an offset, and the rest is fitted once more.
"""

from functools import partial
from itertools import pairwise
from typing import Literal

import numpy as np
from pydantic import ConfigDict, Field

from woeflow.binning.bins import Bins
from woeflow.binning.settings import BinLimits
from woeflow.dataset.columns import Floats
from woeflow.models.additive import Additive, Term
from woeflow.training.joint.design import Priors, SlotDesign, centred, fit_learning_priors
from woeflow.training.joint.fine_bins import fine_bins, merged, normal_scores
from woeflow.training.joint.shaping import Shaped, shaped_bins
from woeflow.training.newton import level_shift
from woeflow.training.steering.by_hand import around, with_unseen
from woeflow.training.steering.plan import ONE_BIN
from woeflow.training.steering.settings import CardSettings
from woeflow.training.training_set import BEYOND_MAX_FEATURES, FamilyFit, TrainingSet, validated_additive

_TREND, _BEND, _LEVEL, _APART = range(4)
_TYPICAL_VARIANCE = np.array([0.05, 0.02, 0.1, 0.3])
_FINE_BINS = 20
_FEWEST_ROWS_PER_BIN = 30


class Options(CardSettings):
    model_config = ConfigDict(extra="forbid")

    max_bins: int = Field(10, ge=2, le=20)
    min_share: float = Field(0.01, ge=0, le=0.5)
    max_features: int = Field(50, ge=1, le=200)
    shape: Literal["auto", "monotone"] = "auto"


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


def _smooth_effects(loans: TrainingSet, fine: list[Bins]) -> tuple[Floats, list[Floats], list[Floats]]:
    """The intercept, each feature's effect by narrow bin, and the prior covariance that the data chose for it."""
    bases, kinds = zip(*map(_smooth_basis, fine), strict=True)
    labels = np.concatenate([4 * at + np.array(each) for at, each in enumerate(kinds)])
    groups, group_of_parameter = np.unique(labels, return_inverse=True)
    design = SlotDesign([bins.locate(loans.columns[bins.feature]) for bins in fine], list(bases), loans.outcome)
    parameters, variances = fit_learning_priors(design, Priors(group_of_parameter, groups % 4, _TYPICAL_VARIANCE))
    own_variances = np.split(variances, np.cumsum([len(each) for each in kinds])[:-1])
    intercept, *effects = design.values(parameters)
    return intercept, effects, [(basis * own) @ basis.T for basis, own in zip(bases, own_variances, strict=True)]


def _equal_neighbours(term: Term, loans: TrainingSet) -> list[list[int]]:
    """The ordinary slots that make up each of the card's bins: those that the bounds have made equal are one."""
    bins, values = term.bins, term.by_slot.round(8)
    is_manual = loans.binning.settings[bins.feature].is_manual
    starts = [slot for slot in range(1, bins.ordinary) if is_manual or abs(values[slot] - values[slot - 1]) > 1e-7]
    return [list(range(start, end)) for start, end in pairwise([0, *starts, bins.ordinary])] if bins.ordinary else []


def _tidy(term: Term, loans: TrainingSet) -> Term:
    """Equal neighbours become one bin, and the policy for the unseen is applied."""
    bins, average = merged(term.bins, _equal_neighbours(term, loans))
    values = average @ term.by_slot.round(8)
    if bins.feature in loans.plan.by_hand.entries:
        return with_unseen(Term(bins, tuple(values.tolist())), loans.plan.by_hand.log_odds(bins))
    if bins.unseen == "riskiest":
        values = np.where(bins.untrusted, values.max(), values)
    return Term(bins, tuple(values.tolist()))


def _fixed(unsteered: Term, loans: TrainingSet) -> Floats:
    """The log-odds set by hand, by slot. They go to the whole of the bin that the card would show without them."""
    fixed = loans.plan.by_hand.log_odds(unsteered.bins)
    for group in _equal_neighbours(unsteered, loans) if unsteered.varies else ():
        if len(given := np.unique(fixed[group][~np.isnan(fixed[group])])) == 1:
            fixed[group] = given[0]
    return fixed


def _refit(loans: TrainingSet, shaped: list[Shaped], smooth_intercept: Floats) -> Additive:
    slots = [each.bins.locate(loans.columns[each.bins.feature]) for each in shaped]
    precisions, bounded = [each.precision for each in shaped], np.concatenate([each.bounded for each in shaped])
    bases, offsets = [each.basis for each in shaped], [np.zeros(each.bins.size) for each in shaped]

    def model_at(design: SlotDesign, parameters: Floats) -> Additive:
        intercept, *values = design.values(parameters)
        parts = zip(shaped, values, offsets, strict=True)
        terms = (Term(each.bins, tuple((own + offset).tolist())) for each, own, offset in parts)
        return Additive(float(intercept[0]), tuple(terms))

    design = SlotDesign(slots, bases, loans.outcome)
    parameters = design.fit(np.concatenate([smooth_intercept, *(each.start for each in shaped)]), precisions, bounded)
    unsteered = model_at(design, parameters)
    if not loans.plan.by_hand.entries:
        return unsteered
    for at, term in enumerate(unsteered.terms):
        bases[at], offsets[at] = around(_fixed(term, loans), bases[at], term)
    design, offset = SlotDesign(slots, bases, loans.outcome), sum(map(np.take, offsets, slots), np.zeros(1))
    parameters[0] += level_shift(design.predict(parameters) + offset, loans.outcome, loans.outcome.bad_rate)
    return model_at(design, design.fit(parameters, precisions, bounded, offset))


def _fit(options: Options, loans: TrainingSet) -> FamilyFit:
    min_share = max(options.min_share, min(_FEWEST_ROWS_PER_BIN / len(loans.outcome), 0.05))
    names = loans.strongest(options.max_features)
    fine = [fine_bins(loans, name, _FINE_BINS, min_share) for name in names]
    smooth_intercept, effects, covariances = _smooth_effects(loans, fine)
    limits = BinLimits(max_bins=options.max_bins, min_share=min_share, trend=options.shape)
    shaped = [shaped_bins(loans, limits, *each) for each in zip(fine, effects, covariances, strict=True)]
    model = _refit(loans, shaped, smooth_intercept)
    # Only for the message, where a feature must be kept.
    uncut = {each.bins.feature for each in shaped if not len(each.start)} & set(loans.plan.listed)
    return FamilyFit(
        Additive(model.intercept, tuple(_tidy(term, loans) for term in model.terms)),
        options.recorded(),
        is_card=True,
        left_out={name: BEYOND_MAX_FEATURES for name in loans.columns if name not in names}
        | dict.fromkeys(uncut - loans.plan.by_hand.entries.keys(), ONE_BIN),
        shapes={each.bins.feature: each.shape for each in shaped},
    )


def fit(loans: TrainingSet, options: Options) -> FamilyFit:
    return validated_additive(loans, partial(_fit, options))
