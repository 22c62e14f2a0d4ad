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

from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Literal

import numpy as np
from pydantic import ConfigDict, Field

from woeflow.binning.bins import Bins
from woeflow.binning.search.optimal import Search, Solution
from woeflow.binning.search.prebins import Prebins
from woeflow.binning.settings import BinLimits, Trend
from woeflow.binning.woe import woe_and_iv
from woeflow.dataset.columns import Floats, Mask
from woeflow.models.additive import Additive, Term
from woeflow.models.scaling import logit, probability
from woeflow.training.joint.design import Priors, SlotDesign, centred, fit_learning_priors
from woeflow.training.joint.fine_bins import fine_bins, merged, normal_scores
from woeflow.training.newton import level_shift
from woeflow.training.steering.by_hand import around, with_unseen
from woeflow.training.steering.plan import ONE_BIN
from woeflow.training.steering.settings import CardSettings
from woeflow.training.training_set import BEYOND_MAX_FEATURES, FamilyFit, TrainingSet, validated_card

_TREND, _BEND, _LEVEL, _APART = range(4)
_TYPICAL_VARIANCE = np.array([0.05, 0.02, 0.1, 0.3])
_OWN_LIMITS = ("trend", "max_bins", "min_share", "min_bads", "max_p_value")
_FINE_BINS = 20
_TURN_CHI2 = 3.0  # Low, because it applies to an effect that the prior has already cleared of noise.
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


@dataclass(frozen=True)
class _Shaped:
    bins: Bins
    shape: str
    basis: Floats
    precision: Floats
    bounded: Mask
    start: Floats
    """The parameters that come closest to the smooth effect."""


def _agreeing(found: Solution, fitted: Prebins, observed: Prebins) -> Solution:
    """The cuts, less those across which the effect and the observed bad rate go opposite ways.

    Its IV is charged for a turn, which must earn its place.
    """
    positions = list(found.positions)
    while True:
        (good, bad), seen = np.array(fitted.between(positions)), np.array(observed.between(positions))
        steps = np.diff(bad / (good + bad))
        against = np.flatnonzero(steps * np.diff(seen[1] / seen.sum(axis=0)).round(12) <= 0)
        if not len(against):
            break
        del positions[against[np.abs(steps[against]).argmin()]]
    outcome = fitted.outcome
    good, bad = good / outcome.goods, bad / outcome.bads
    turns = steps.min(initial=0) < 0 < steps.max(initial=0)
    charge = _TURN_CHI2 * (1 / (outcome.goods * outcome.scales[0]) + 1 / (outcome.bads * outcome.scales[1])) * turns
    shape = found.shape if turns else "ascending" if steps.sum() > 0 else "descending"
    return Solution(float((bad - good) @ np.log(bad / good)) - charge, positions, shape)


def _grouping(
    loans: TrainingSet, bins: Bins, effect: Floats, limits: BinLimits, trend: Trend
) -> tuple[list[list[int]], str]:
    """The optimal binning of the bad rates that the effect alone implies."""
    order, unordered = list(range(bins.ordinary)), bins.kind == "category" and not bins.ordered
    if unordered:
        order, trend = np.argsort(effect[order].round(9), kind="stable").tolist(), "ascending"
    order = [slot for slot in order if bins.counts[slot]]
    rate = probability(logit(np.array(loans.outcome.bad_rate)) + effect[order].round(9))
    prebins = Prebins.from_counts(bins.counts[order] * (1 - rate), bins.counts[order] * rate, loans.outcome)
    if prebins.count < 2:
        return [list(range(bins.ordinary))], "flat"
    observed = Prebins.from_counts(np.take(bins.good, order), np.take(bins.bad, order), loans.outcome)
    search = Search(prebins, limits, "smooth")
    if trend in ("auto", "monotone"):
        shapes: list[Trend] = ["ascending", "descending"]
        if trend == "auto":
            shapes += ["peak", "valley"]
        best = max(
            (_agreeing(search.best(shape), prebins, observed) for shape in shapes), key=lambda each: round(each.iv, 9)
        )
    else:
        best = search.best(trend)
        best = _agreeing(best, prebins, observed) if unordered else best
    starts = [order[position] for position in best.positions]
    if not unordered:
        return [list(range(start, end)) for start, end in pairwise([0, *starts, bins.ordinary])], best.shape
    return [order[start:end] for start, end in pairwise([0, *best.positions, len(order)])], "grouped"


def _needs_cuts(loans: TrainingSet, bins: Bins) -> bool:
    """Whether the feature must stay on the card, and has no blanks or codes to earn its points."""
    has_bins_apart = not bins.untrusted[bins.ordinary :].all() and bins.feature not in loans.plan.joiners
    return bins.feature in loans.plan.kept and not has_bins_apart


def _shaped(
    loans: TrainingSet, options: Options, min_share: float, fine: Bins, effect: Floats, covariance: Floats
) -> _Shaped:
    settings = loans.binning.settings[fine.feature]
    if settings.is_manual:
        groups, shape = [[slot] for slot in range(fine.ordinary)], "manual"
    else:
        own = {
            key: getattr(settings, key) for key in loans.binning.overridden.get(fine.feature, ()) if key in _OWN_LIMITS
        }
        limits = BinLimits.parse({"max_bins": options.max_bins, "min_share": min_share, "trend": options.shape} | own)
        groups, shape = _grouping(loans, fine, effect, limits, limits.trend)
        if len(groups) == 1 and _needs_cuts(loans, fine):  # Its own bad rates then cut it.
            effect = woe_and_iv(fine).woe
            groups, shape = _grouping(
                loans, fine, effect, limits, "monotone" if limits.trend == "auto" else limits.trend
            )
    bins, average = merged(fine, groups)
    trusted = np.flatnonzero(~bins.untrusted)
    ordinary = trusted[trusted < bins.ordinary]
    guide = (
        np.divide(bins.bad, bins.counts, out=np.zeros(bins.size), where=bins.counts > 0)
        if settings.is_manual
        else average @ effect
    )
    if settings.is_manual and bins.kind == "category":
        ordinary = ordinary[np.argsort(guide[ordinary], kind="stable")]
    # A parameter is the step between neighbouring bins, signed so that the shape makes it positive, or a bin apart.
    slots, chain = np.eye(bins.size), [*ordinary, *trusted[trusted >= bins.ordinary]]
    signs = [1 if guide[after] >= guide[before] else -1 for before, after in pairwise(ordinary)]
    steps = [
        sign * (slots[after] - slots[before]) for sign, (before, after) in zip(signs, pairwise(ordinary), strict=True)
    ]
    differences = np.array(steps + [slots[slot] - slots[chain[0]] for slot in chain[max(len(ordinary), 1) :]]).reshape(
        -1, bins.size
    )
    prior = differences @ average @ covariance @ average.T @ differences.T
    basis = centred(np.linalg.pinv(differences), bins) if len(differences) else np.zeros((bins.size, 0))
    precision, bounded = np.linalg.inv(prior + 1e-6 * np.eye(len(prior))), np.arange(len(prior)) < len(steps)
    start = differences @ average @ effect
    return _Shaped(bins, shape, basis, precision, bounded, np.where(bounded, np.maximum(start, 0), start))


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


def _refit(loans: TrainingSet, shaped: list[_Shaped], smooth_intercept: Floats) -> Additive:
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
    shaped = [_shaped(loans, options, min_share, *each) for each in zip(fine, effects, covariances, strict=True)]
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
    return validated_card(loans, partial(_fit, options))
