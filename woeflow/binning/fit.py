"""Fitting bins. The pipeline, the models and `WoeEncoder` all come through here."""

from bisect import bisect_left
from dataclasses import replace
from functools import partial

import numpy as np

from woeflow.binning.categorical import are_scarce, categorical_bins
from woeflow.binning.numeric import numeric_bins
from woeflow.bins.binning import Binning
from woeflow.bins.bins import Bins
from woeflow.bins.settings import BinSettings, FeatureSettings, PureBins
from woeflow.core.columns import Column, Labels, key_of, match_column
from woeflow.core.errors import WoeflowError
from woeflow.core.outcome import Outcome
from woeflow.core.parallel import share_out
from woeflow.core.samples import Sample
from woeflow.core.schema import Schema
from woeflow.core.settings import Value

# The directions that bad rates may take, with repeats squeezed out.
_MOVES = {
    "ascending": ("+",),
    "descending": ("-",),
    "monotone": ("+", "-"),
    "peak": ("+-",),
    "valley": ("-+",),
    "auto": ("+-", "-+"),
}


def _bin_holding(bins: Bins, value: Value) -> int:
    if bins.kind == "number" and not isinstance(value, str):
        return bisect_left(bins.cuts, value)
    key = key_of(value)
    for slot, group in enumerate(bins.groups):
        if key in map(str.lower, group + (bins.rare if slot == bins.rare_bin else ())):
            return slot
    raise WoeflowError(
        f"The override for '{bins.feature}' merges into the bin of {value!r}, but no bin holds that. Name a "
        "value that one holds."
    )


def _routes(bins: Bins, settings: FeatureSettings) -> list[int]:
    routes = list(range(bins.ordinary, bins.size - 1))
    for merge in settings.specials_with:
        codes = [key_of(code) for code in bins.specials]
        if key_of(merge.code) not in codes:
            raise WoeflowError(
                f"specials_with of '{bins.feature}' names {merge.code!r}, which is not a special value. List it as one."
            )
        routes[codes.index(key_of(merge.code))] = _bin_holding(bins, merge.value)
    if settings.missing_with is not None:
        routes[-1] = _bin_holding(bins, settings.missing_with)
    return routes


def _breaks_trend(good: list[float], bad: list[float], trend: str) -> bool:
    rates = [b / (g + b) for g, b in zip(good, bad, strict=True) if g + b]
    moves = ["+" if step > 0 else "-" for step in np.diff(rates) if abs(step) > 1e-12]
    squeezed = "".join(move for at, move in enumerate(moves) if at == 0 or move != moves[at - 1])
    return trend in _MOVES and not any(squeezed in allowed for allowed in _MOVES[trend])


def fit_bins(column: Column, outcome: Outcome, settings: FeatureSettings, pure_bins: PureBins = "smooth") -> Bins:
    if isinstance(column, Labels):
        bins = categorical_bins(column, outcome, settings, pure_bins)
    else:
        bins = numeric_bins(column, outcome, settings, pure_bins)
    good, bad, routes = list(bins.good), list(bins.bad), _routes(bins, settings)
    thin, remarks, ordinary = [], list(bins.remarks), bins.ordinary
    for own, slot in enumerate(routes, ordinary):
        if slot != own:
            good[slot], bad[slot] = good[slot] + good[own], bad[slot] + bad[own]
            good[own] = bad[own] = 0.0
        elif (
            settings.method == "optimal"
            and good[own] + bad[own]
            and are_scarce(good[own] + bad[own], outcome, settings.min_count)
        ):
            thin.append(own)
    by_hand = settings.cuts is not None or (min(routes) < ordinary and (bins.kind == "number" or bins.ordered))
    if by_hand and _breaks_trend(good[:ordinary], bad[:ordinary], settings.trend):
        remarks.append(f"Its manual bins break the trend '{settings.trend}'. They are applied as written.")
    if settings.is_manual and not all(g + b for g, b in zip(good[:ordinary], bad[:ordinary], strict=True)):
        remarks.append("One of its manual bins has no training rows, and follows the policy for the unseen.")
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


def _fit_batch(sample: Sample, pure_bins: PureBins, batch: list[FeatureSettings]) -> list[Bins]:
    columns = sample.columns([settings.feature for settings in batch])
    return [fit_bins(columns[settings.feature], sample.outcome, settings, pure_bins) for settings in batch]


def bin_sample(sample: Sample, schema: Schema, settings: BinSettings, pure_bins: PureBins) -> Binning:
    """Every feature of a prepared sample, a few columns to a task."""
    by_feature = settings.by_feature({feature.name: feature.special_values for feature in schema.features})
    batches = [[by_feature[name] for name in names] for names in sample.batches(schema.feature_names)]
    fitted = share_out(partial(_fit_batch, sample, pure_bins), batches, "Binning")
    overridden = {
        str(match_column(each.feature, by_feature)): sorted(each.model_fields_set) for each in settings.overrides
    }
    return Binning({bins.feature: bins for batch in fitted for bins in batch}, by_feature, pure_bins, overridden)
