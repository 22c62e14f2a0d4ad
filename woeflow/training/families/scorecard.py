"""The joint card: every bin's points fitted at once, under a shape for each feature.

The model is additive in the log-odds of default, with a step function f for each feature j:

    ln(p / (1 - p)) = a + sum_j f_j(x_j)

It minimises the log loss plus the penalty of a Gaussian prior, sum_j f_j' C_j^-1 f_j / 2, in three steps.

1. Smooth. On about 20 narrow bins, whose middles have the normal scores z, a number's effect is a straight trend
   and a random walk around it: f(z_k) = t z_k + sum_{i <= k} e_i sqrt(z_i - z_{i-1}). A category, a blank or a special
   value has a level of its own. t, the e and the levels are normal around 0, with variances that
   `design.fit_learning_priors` learns from the data. They make up C_j. The features that add least then go.
2. Merge. The narrow bins are merged into the few with the highest IV for the bad rates that f_j alone implies:
   rising, falling, or with one turn, and never against the observed bad rates.
3. Refit. The merged bins are fitted again, together, under the same prior. The parameters are now the steps from
   bin to bin, each signed by the shape and bounded at 0, so the points cannot run against it. Points set by
   hand then enter as an offset, and the rest is fitted once more.
"""

from functools import partial
from itertools import pairwise
from typing import Literal

import numpy as np
from pydantic import ConfigDict, Field

from woeflow.binning.settings import BinLimits
from woeflow.dataset.columns import Floats
from woeflow.models.additive import Additive, Term
from woeflow.training.joint.design import SlotDesign
from woeflow.training.joint.fine_bins import fine_bins, least_share, merged
from woeflow.training.joint.shaping import Shaped, shaped_bins
from woeflow.training.joint.smooth import Smooth
from woeflow.training.newton import level_shift
from woeflow.training.short import ADDS_LITTLE, slight_features
from woeflow.training.steering.by_hand import around, with_unseen
from woeflow.training.steering.plan import ONE_BIN
from woeflow.training.steering.settings import CardSettings
from woeflow.training.training_set import BEYOND_MAX_FEATURES, FamilyFit, TrainingSet, validated_additive

_MOST_CANDIDATES = 40


class Options(CardSettings):
    model_config = ConfigDict(extra="forbid")

    max_bins: int = Field(10, ge=2, le=20)
    min_share: float = Field(0.01, ge=0, le=0.5)
    max_features: int = Field(15, ge=1, le=200)
    shape: Literal["auto", "monotone"] = "auto"
    follow_bad_rates: Literal["strictly", "within_chance"] = "strictly"


def _equal_neighbours(term: Term, loans: TrainingSet) -> list[list[int]]:
    """The ordinary slots that make up each of the card's bins: those that the bounds have made equal are one."""
    bins, values = term.bins, term.by_slot.round(8)
    is_manual = loans.binning.settings[bins.feature].is_manual
    starts = [slot for slot in range(1, bins.ordinary) if is_manual or abs(values[slot] - values[slot - 1]) > 1e-7]
    groups = [list(range(start, end)) for start, end in pairwise([0, *starts, bins.ordinary])] if bins.ordinary else []
    if bins.kind == "category" or is_manual:
        return groups
    # At a peak or valley, the bad rate of bins made one can pass their neighbour's. They then stay apart.
    steps = np.diff([values[group[0]] for group in groups])
    rises = np.diff([np.take(bins.bad, group).sum() / bins.counts[group].sum() for group in groups])
    turns = (at + 1 for at in range(len(steps) - 1) if steps[at] * steps[at + 1] < 0)
    apart = {at for at in turns if (steps * rises)[at - 1 : at + 1].min() < 0}
    return [
        part for at, group in enumerate(groups) for part in ([[slot] for slot in group] if at in apart else [group])
    ]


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


def _refit(loans: TrainingSet, shaped: list[Shaped], smooth_intercept: float) -> Additive:
    slots = [each.bins.locate(loans.columns[each.bins.feature]) for each in shaped]
    precisions, bounded = [each.precision for each in shaped], np.concatenate([each.bounded for each in shaped])
    bases, offsets = [each.basis for each in shaped], [np.zeros(each.bins.size) for each in shaped]

    def model_at(design: SlotDesign, parameters: Floats) -> Additive:
        intercept, *values = design.values(parameters)
        parts = zip(shaped, values, offsets, strict=True)
        terms = (Term(each.bins, tuple((own + offset).tolist())) for each, own, offset in parts)
        return Additive(float(intercept[0]), tuple(terms))

    design = SlotDesign(slots, bases, loans.outcome)
    parameters = design.fit(np.concatenate([[smooth_intercept], *(each.start for each in shaped)]), precisions, bounded)
    unsteered = model_at(design, parameters)
    if not loans.plan.by_hand.entries:
        return unsteered
    for at, term in enumerate(unsteered.terms):
        bases[at], offsets[at] = around(_fixed(term, loans), bases[at], term)
    design, offset = SlotDesign(slots, bases, loans.outcome), sum(map(np.take, offsets, slots), np.zeros(1))
    parameters[0] += level_shift(design.predict(parameters) + offset, loans.outcome, loans.outcome.bad_rate)
    return model_at(design, design.fit(parameters, precisions, bounded, offset))


def fit_once(options: Options, loans: TrainingSet) -> FamilyFit:
    min_share, kept = least_share(len(loans.outcome), options.min_share), loans.plan.kept
    names = loans.strongest(max(_MOST_CANDIDATES, options.max_features))
    fine = [fine_bins(loans, name, min_share) for name in names]
    smooth = Smooth.fit(fine, [bins.locate(loans.columns[bins.feature]) for bins in fine], loans.outcome)
    intercept, effects, crowded_out = smooth.shortened(options.max_features, kept)
    limits = BinLimits(max_bins=options.max_bins, min_share=min_share, trend=options.shape)
    shaped = [shaped_bins(loans, limits, effect, strictly=options.follow_bad_rates == "strictly") for effect in effects]
    model = _refit(loans, shaped, intercept)
    while slight := slight_features(model.terms, kept):
        shaped = [each for each in shaped if each.bins.feature not in slight]
        model = _refit(loans, shaped, intercept)
    reasons = {name: ADDS_LITTLE if name in names else BEYOND_MAX_FEATURES for name in loans.columns}
    reasons |= dict.fromkeys(crowded_out, BEYOND_MAX_FEATURES)
    # Only for the message, where a feature must be kept.
    uncut = {each.bins.feature for each in shaped if not len(each.start)} & set(loans.plan.listed)
    return FamilyFit(
        Additive(model.intercept, tuple(_tidy(term, loans) for term in model.terms)),
        options.recorded(),
        is_card=True,
        left_out={name: why for name, why in reasons.items() if name not in model.bins}
        | dict.fromkeys(uncut - loans.plan.by_hand.entries.keys(), ONE_BIN),
        shapes={each.bins.feature: each.shape for each in shaped},
    )


def fit(loans: TrainingSet, options: Options) -> FamilyFit:
    return validated_additive(loans, partial(fit_once, options))
