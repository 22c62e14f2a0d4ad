"""Fitting bins. The pipeline, the models and `WoeEncoder` all come through here."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from woeflow._utils.errors import WoeflowError
from woeflow._utils.messages import say
from woeflow._utils.settings import Value
from woeflow.binning.bins import Bins
from woeflow.binning.search.categorical import are_scarce, categorical_bins
from woeflow.binning.search.numeric import numeric_bins
from woeflow.binning.settings import RISKIEST, BinLimits, BinSettings, FeatureSettings, PureBins
from woeflow.binning.table import Binning
from woeflow.binning.woe import woe_and_iv
from woeflow.dataset.columns import Column, Labels, key_of
from woeflow.dataset.never_true import refuse_own_codes
from woeflow.dataset.outcome import Outcome
from woeflow.dataset.sample import Sample
from woeflow.dataset.schema import Feature

# The directions that bad rates may take, with repeats squeezed out.
_MOVES = {
    "ascending": ("+",),
    "descending": ("-",),
    "monotone": ("+", "-"),
    "peak": ("+-",),
    "valley": ("-+",),
    "auto": ("+-", "-+"),
}


def _slot_holding(bins: Bins, value: Value) -> int:
    if key_of(value) in (codes := [key_of(code) for code in bins.specials]):
        return bins.ordinary + codes.index(key_of(value))
    if bins.kind == "number" and not isinstance(value, str):
        return bisect_left(bins.cuts, value)
    key = key_of(value)
    for slot, group in enumerate(bins.groups):
        if key in map(str.lower, group + (bins.rare if slot == bins.rare_bin else ())):
            return slot
    if key == RISKIEST and bins.ordinary:
        return int(np.where(bins.counts > 0, woe_and_iv(bins).woe, -np.inf)[: bins.ordinary].argmax())
    raise WoeflowError(
        f"The override for '{bins.feature}' merges into the bin of {value!r}, but no bin holds that. Name a "
        f"value that one holds, or {RISKIEST}."
    )


def _routes(bins: Bins, settings: FeatureSettings) -> list[int]:
    for merge in settings.specials_with:
        if key_of(merge.code) not in map(key_of, bins.specials):
            raise WoeflowError(
                f"specials_with of '{bins.feature}' names {merge.code!r}, which is not a special value. List it as one."
            )
    routes = list(range(bins.ordinary, bins.unseen_slot))
    for special, value in settings.merges():
        routes[-1 if special is None else _slot_holding(bins, special) - bins.ordinary] = _slot_holding(bins, value)
    return routes


def _breaks_trend(good: list[float], bad: list[float], trend: str) -> bool:
    rates = [b / (g + b) for g, b in zip(good, bad, strict=True) if g + b]
    moves = ["+" if step > 0 else "-" for step in np.diff(rates) if abs(step) > 1e-12]
    squeezed = "".join(move for at, move in enumerate(moves) if at == 0 or move != moves[at - 1])
    return trend in _MOVES and not any(squeezed in allowed for allowed in _MOVES[trend])


def fit_bins(column: Column, outcome: Outcome, settings: FeatureSettings, pure_bins: PureBins = "smooth") -> Bins:
    if isinstance(column, Labels):
        settings = settings.as_spelt_in(column)
        bins = categorical_bins(column, outcome, settings, pure_bins)
    else:
        bins = numeric_bins(column, outcome, settings, pure_bins)
    good, bad, routes = list(bins.good), list(bins.bad), _routes(replace(bins, scales=outcome.scales), settings)
    remarks, ordinary = list(bins.remarks), bins.ordinary
    for own, slot in enumerate(routes, ordinary):
        if slot != own:
            good[slot], bad[slot] = good[slot] + good[own], bad[slot] + bad[own]
            good[own] = bad[own] = 0.0
    apart = range(ordinary, bins.unseen_slot) if settings.method == "optimal" else ()
    thin = [
        slot for slot in apart if (rows := good[slot] + bad[slot]) and are_scarce(rows, outcome, settings.min_count)
    ]
    by_hand = settings.cuts is not None or (min(routes) < ordinary and (bins.kind == "number" or bins.ordered))
    if by_hand and _breaks_trend(good[:ordinary], bad[:ordinary], settings.trend):
        remarks.append(
            say("Its manual bins break the trend '{trend}'. They are applied as written.", trend=settings.trend)
        )
    if settings.is_manual and not all(g + b for g, b in zip(good[:ordinary], bad[:ordinary], strict=True)):
        remarks.append(say("One of its manual bins has no training rows, and follows the policy for the unseen."))
    return replace(
        bins,
        good=tuple(good),
        bad=tuple(bad),
        routes=tuple(routes),
        thin=tuple(thin),
        unseen=settings.unseen,
        scales=outcome.scales,
        remarks=tuple(remarks),
    )


def refit_bins(column: Column, outcome: Outcome, settings: FeatureSettings, pure_bins: PureBins) -> Bins:
    """With settings that have been tried on all rows, for some of them: the category to merge into may be absent."""
    try:
        return fit_bins(column, outcome, settings, pure_bins)
    except WoeflowError:
        unmerged = settings.model_copy(update={"missing_with": None, "specials_with": ()})
        return fit_bins(column, outcome, unmerged, pure_bins)


def _fit_column(
    settings: Mapping[str, FeatureSettings], pure_bins: PureBins, name: str, column: Column, outcome: Outcome
) -> Bins:
    return fit_bins(column, outcome, settings[name], pure_bins)


def bin_sample(
    sample: Sample,
    features: Sequence[Feature],
    settings: BinSettings,
    pure_bins: PureBins,
    earlier: Binning | None = None,
) -> Binning:
    """The bins of an `earlier` binning of the same rows are kept where a feature's settings are the same."""
    by_feature = settings.by_feature(features)
    refuse_own_codes(features, (), {name: each.special_values for name, each in by_feature.items()})
    bins = earlier.fitted_with(by_feature) if earlier else {}
    others = [name for name in by_feature if name not in bins]
    bins |= sample.map_columns(partial(_fit_column, by_feature, pure_bins), others, "Binning")
    return Binning(
        bins={name: bins[name] for name in by_feature},
        settings=by_feature,
        pure_bins=pure_bins,
        overridden={name: sorted(keys) for name, keys in settings.overridden(features).items()},
        shared=BinLimits(**settings.model_dump(exclude={"overrides"})),
    )


def without_manual_bins(binning: Binning, sample: Sample) -> Binning:
    """The bins that there would be if no override shaped them. What an override says of blanks and codes stays."""
    automatic = binning.shared.model_dump(exclude={"min_count", "unseen"}) | {"cuts": None, "groups": None, "order": ()}
    settings = {name: binning.settings[name].model_copy(update=automatic) for name in binning.overridden}
    bins = {
        name: refit_bins(column, sample.outcome, settings[name], binning.pure_bins)
        for name, column in sample.each_column(list(settings))
    }
    return replace(binning, bins=binning.bins | bins, settings=binning.settings | settings, overridden={})
