"""Merging a feature's narrow bins into the card's, and the bounded steps between those."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from woeflow.binning.bins import Bins
from woeflow.binning.search.optimal import Search, Solution
from woeflow.binning.search.prebins import Prebins
from woeflow.binning.settings import BinLimits, Trend
from woeflow.binning.woe import woe_and_iv
from woeflow.dataset.columns import Floats, Mask
from woeflow.models.scaling import logit, probability
from woeflow.training.joint.design import centred
from woeflow.training.joint.fine_bins import merged
from woeflow.training.joint.smooth import Effect
from woeflow.training.training_set import TrainingSet

_OWN_LIMITS = ("trend", "max_bins", "min_share", "min_bads", "max_p_value")
_BY_CHANCE_CHI2 = 2.5  # Just short of a one-sided p-value of 0.05.
_TURN_CHI2 = 3.0  # Low, because it applies to an effect that the prior has already cleared of noise.


@dataclass(frozen=True)
class Shaped:
    bins: Bins
    shape: str
    basis: Floats
    precision: Floats
    bounded: Mask
    start: Floats
    """The parameters that come closest to the smooth effect."""


def _charged(found: Solution, fitted: Prebins) -> Solution:
    """With its IV charged for a turn, which must earn its place."""
    good, bad = np.array(fitted.between(found.positions))
    steps = np.diff(bad / (good + bad))
    outcome = fitted.outcome
    good, bad = good / outcome.goods, bad / outcome.bads
    turns = steps.min(initial=0) < 0 < steps.max(initial=0)
    charge = _TURN_CHI2 * (1 / (outcome.goods * outcome.scales[0]) + 1 / (outcome.bads * outcome.scales[1])) * turns
    shape = found.shape if turns else "ascending" if steps.sum() > 0 else "descending"
    return Solution(float((bad - good) @ np.log(bad / good)) - charge, found.positions, shape)


def _grouping(
    loans: TrainingSet, bins: Bins, effect: Floats, limits: BinLimits, trend: Trend, strictly: bool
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
    rates = np.take(bins.bad, order) / bins.counts[order]
    as_a_whole = np.cov(effect[order], rates, aweights=bins.counts[order], ddof=0)[0, 1] > 0
    leeway = _BY_CHANCE_CHI2 if as_a_whole and not strictly else 0.0
    if trend in ("auto", "monotone"):
        shapes: list[Trend] = ["ascending", "descending"]
        if trend == "auto":
            shapes += ["peak", "valley"]
        search = Search(prebins, limits, "smooth", observed, leeway)
        best = max((_charged(search.best(shape), prebins) for shape in shapes), key=lambda each: round(each.iv, 9))
    else:
        best = Search(prebins, limits, "smooth", observed if unordered else None, leeway).best(trend)
    starts = [order[position] for position in best.positions]
    if not unordered:
        return [list(range(start, end)) for start, end in pairwise([0, *starts, bins.ordinary])], best.shape
    return [order[start:end] for start, end in pairwise([0, *best.positions, len(order)])], "grouped"


def _needs_cuts(loans: TrainingSet, bins: Bins) -> bool:
    """Whether the feature must stay on the card, and has no blanks or codes to earn its points."""
    has_bins_apart = not bins.untrusted[bins.ordinary :].all() and bins.feature not in loans.plan.joiners
    return bins.feature in loans.plan.kept and not has_bins_apart


def shaped_bins(loans: TrainingSet, shared: BinLimits, smooth: Effect, *, strictly: bool) -> Shaped:
    """`shared` has the card's limits, over which the feature's override goes.

    Points follow the observed bad rates from bin to bin: `strictly`, or else but for what could be chance.
    """
    fine, effect, covariance = smooth
    settings = loans.binning.settings[fine.feature]
    if settings.is_manual:
        groups, shape = [[slot] for slot in range(fine.ordinary)], "manual"
    else:
        own = {
            key: getattr(settings, key) for key in loans.binning.overridden.get(fine.feature, ()) if key in _OWN_LIMITS
        }
        limits = shared.model_copy(update=own)
        groups, shape = _grouping(loans, fine, effect, limits, limits.trend, strictly)
        if len(groups) == 1 and _needs_cuts(loans, fine):  # Its own bad rates then cut it.
            effect = woe_and_iv(fine).woe
            groups, shape = _grouping(
                loans, fine, effect, limits, "monotone" if limits.trend == "auto" else limits.trend, True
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
    return Shaped(bins, shape, basis, precision, bounded, np.where(bounded, np.maximum(start, 0), start))
