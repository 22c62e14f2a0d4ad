"""Our card: every bin's points fitted jointly, under a shape for each feature.

1. Fit a smooth effect for each feature on narrow bins.
2. Merge the narrow bins into the few that keep most of that effect, under the feature's shape.
3. Fit the merged bins again, jointly, with the shapes as bounds.
"""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Literal

import numpy as np
from pydantic import ConfigDict, Field

from woeflow.binning.ladder import Ladder
from woeflow.binning.optimal import Search, Solution
from woeflow.bins.bins import Bins
from woeflow.bins.settings import Limits, Trend
from woeflow.core.columns import Flags, Floats
from woeflow.models.additive import Additive, Term
from woeflow.models.scaling import logit, probability
from woeflow.training.fine_bins import fine_bins, merged, normal_scores
from woeflow.training.job import Fitted, Job, validated
from woeflow.training.joint_fit import Design, Priors, centred, fit_learning_priors
from woeflow.training.newton import first_step, forward_selection
from woeflow.training.settings import ModelSettings

_TREND, _BEND, _LEVEL, _APART = range(4)
_TYPICAL_VARIANCE = np.array([0.05, 0.02, 0.1, 0.3])
_OWN_LIMITS = ("trend", "max_bins", "min_share", "min_bads", "max_p_value")
_FINE_BINS = 20
_TURN_CHI2 = 3.0  # Low, because it applies to an effect that the prior has already cleared of noise.
_FEWEST_ROWS_PER_BIN = 30


class Options(ModelSettings):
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


def _smooth_effects(job: Job, fine: list[Bins]) -> tuple[list[Floats], list[Floats]]:
    """Each feature's effect by narrow bin, and the prior covariance that the data chose for it."""
    bases, kinds = zip(*map(_smooth_basis, fine), strict=True)
    labels = np.concatenate([4 * at + np.array(each) for at, each in enumerate(kinds)])
    groups, group_of_parameter = np.unique(labels, return_inverse=True)
    design = Design([bins.locate(job.columns[bins.feature]) for bins in fine], list(bases), job.outcome)
    parameters, variances = fit_learning_priors(design, Priors(group_of_parameter, groups % 4, _TYPICAL_VARIANCE))
    own_variances = np.split(variances, np.cumsum([len(each) for each in kinds])[:-1])
    return design.values(parameters)[1:], [
        (basis * variance) @ basis.T for basis, variance in zip(bases, own_variances, strict=True)
    ]


@dataclass(frozen=True)
class _Shaped:
    bins: Bins
    shape: str
    basis: Floats
    precision: Floats
    bounded: Flags


def _agreeing(found: Solution, fitted: Ladder, observed: Ladder) -> Solution:
    """The cuts, less those across which the effect and the observed bad rate go opposite ways.

    Its IV is charged for a turn, which must earn its place.
    """
    positions = list(found.positions)
    while True:
        (good, bad), seen = np.array(fitted.between(positions)), np.array(observed.between(positions))
        steps = np.diff(bad / (good + bad))
        against = np.flatnonzero(steps * np.diff(seen[1] / seen.sum(axis=0)) <= 0)
        if not len(against):
            break
        del positions[against[np.abs(steps[against]).argmin()]]
    outcome = fitted.outcome
    good, bad = good / outcome.goods, bad / outcome.bads
    turns = steps.min(initial=0) < 0 < steps.max(initial=0)
    charge = _TURN_CHI2 * (1 / (outcome.goods * outcome.scales[0]) + 1 / (outcome.bads * outcome.scales[1])) * turns
    shape = found.shape if turns else "ascending" if steps.sum() > 0 else "descending"
    return Solution(float((bad - good) @ np.log(bad / good)) - charge, positions, shape)


def _grouping(job: Job, bins: Bins, effect: Floats, limits: Limits, trend: Trend) -> tuple[list[list[int]], str]:
    """The optimal binning of the bad rates that the effect alone implies."""
    order, unordered = list(range(bins.ordinary)), bins.kind == "category" and not bins.ordered
    if unordered:
        order, trend = np.argsort(effect[order].round(9), kind="stable").tolist(), "ascending"
    order = [slot for slot in order if bins.counts[slot]]
    rate = probability(logit(np.array(job.outcome.bad_rate)) + effect[order].round(9))
    ladder = Ladder.from_steps(bins.counts[order] * (1 - rate), bins.counts[order] * rate, job.outcome)
    if ladder.steps < 2:
        return [list(range(bins.ordinary))], "flat"
    observed = Ladder.from_steps(np.take(bins.good, order), np.take(bins.bad, order), job.outcome)
    search = Search(ladder, limits, "smooth")
    if trend in ("auto", "monotone"):
        shapes: list[Trend] = ["ascending", "descending"]
        if trend == "auto":
            shapes += ["peak", "valley"]
        best = max(
            (_agreeing(search.best(shape), ladder, observed) for shape in shapes), key=lambda each: round(each.iv, 9)
        )
    else:
        best = search.best(trend)
        best = _agreeing(best, ladder, observed) if unordered else best
    starts = [order[position] for position in best.positions]
    if not unordered:
        return [list(range(start, end)) for start, end in pairwise([0, *starts, bins.ordinary])], best.shape
    return [order[start:end] for start, end in pairwise([0, *best.positions, len(order)])], "grouped"


def _shaped(job: Job, options: Options, min_share: float, fine: Bins, effect: Floats, covariance: Floats) -> _Shaped:
    settings = job.binning.settings[fine.feature]
    if settings.is_manual:
        groups, shape = [[slot] for slot in range(fine.ordinary)], "manual"
    else:
        own = {
            key: getattr(settings, key) for key in job.binning.overridden.get(fine.feature, ()) if key in _OWN_LIMITS
        }
        limits = Limits.parse({"max_bins": options.max_bins, "min_share": min_share, "trend": options.shape} | own)
        groups, shape = _grouping(job, fine, effect, limits, limits.trend)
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
    return _Shaped(
        bins, shape, basis, np.linalg.inv(prior + 1e-6 * np.eye(len(prior))), np.arange(len(prior)) < len(steps)
    )


def _strongest(job: Job, most: int) -> list[str]:
    """A card must stay readable: of too many features, it takes those that add most to the others."""
    names = list(job.columns)
    if len(names) <= most:
        return names
    curvature, pull = first_step(job.matrix_of(job.woe_terms()), job.outcome)
    return [names[at] for at in forward_selection(curvature, pull, most, 0)] or names[:most]


def _tidy(term: Term, job: Job) -> Term:
    """Neighbours that the bounds have made equal become one bin, and the policy for the unseen is applied."""
    bins, values = term.bins, term.by_slot.round(8)
    if not job.binning.settings[bins.feature].is_manual:
        starts = [slot for slot in range(1, bins.ordinary) if abs(values[slot] - values[slot - 1]) > 1e-7]
        bins, average = merged(
            bins,
            [list(range(start, end)) for start, end in pairwise([0, *starts, bins.ordinary])] if bins.ordinary else [],
        )
        values = average @ values
    if bins.unseen == "riskiest":
        values = np.where(bins.untrusted, values.max(), values)
    return Term(bins, tuple(values.tolist()))


def _fit(options: Options, job: Job) -> Fitted:
    min_share = max(options.min_share, min(_FEWEST_ROWS_PER_BIN / len(job.outcome), 0.05))
    names = _strongest(job, options.max_features)
    fine = [fine_bins(job, name, _FINE_BINS, min_share) for name in names]
    shaped = [_shaped(job, options, min_share, *each) for each in zip(fine, *_smooth_effects(job, fine), strict=True)]
    design = Design(
        [each.bins.locate(job.columns[each.bins.feature]) for each in shaped],
        [each.basis for each in shaped],
        job.outcome,
    )
    intercept, *values = design.values(
        design.fit([each.precision for each in shaped], np.concatenate([each.bounded for each in shaped]))
    )
    terms = tuple(
        _tidy(Term(each.bins, tuple(by_slot.tolist())), job) for each, by_slot in zip(shaped, values, strict=True)
    )
    return Fitted(
        Additive(float(intercept[0]), terms),
        options.model_dump(exclude={"family", "cutoff"}),
        is_card=True,
        left_out={name: "beyond max_features" for name in job.columns if name not in names},
        shapes={each.bins.feature: each.shape for each in shaped},
    )


def fit(job: Job, options: Options) -> Fitted:
    return validated(job, partial(_fit, options))
