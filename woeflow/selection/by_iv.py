"""Keeping the features whose IV is above a threshold, and whose link to the outcome is beyond chance."""

from collections.abc import Mapping
from functools import partial
from math import log, sqrt

import numpy as np

from woeflow._utils.messages import say
from woeflow.binning.bins import Bins
from woeflow.binning.search.prebins import MOST_PREBINS
from woeflow.binning.settings import IvSettings
from woeflow.binning.table import Binning
from woeflow.binning.woe import strength, woe_and_iv
from woeflow.dataset.columns import Column
from woeflow.dataset.outcome import Outcome
from woeflow.dataset.sample import Sample
from woeflow.metrics.discoveries import ANY_BY_CHANCE, discoveries
from woeflow.selection.chance import chance_p, g_statistic
from woeflow.selection.verdict import Verdict, Verdicts


def _beyond_any_search(bins: Bins, p_value: float) -> bool:
    """Whether the table is too uneven for chance even had every possible binning been tried (a union bound)."""
    levels = sum(map(len, bins.groups)) + 1
    log_binnings = len(bins.cuts) * log(2 * MOST_PREBINS) + (levels * log(max(bins.ordinary, 1)) if bins.groups else 0)
    surprise = log_binnings - log(p_value)
    found = g_statistic(np.multiply(bins.good, bins.scales[0]), np.multiply(bins.bad, bins.scales[1]))
    return found > bins.size + 2 * sqrt(bins.size * surprise) + 2 * surprise


def _chance(specials: Mapping[str, tuple[float, ...]], name: str, column: Column, outcome: Outcome) -> float:
    return chance_p(column, outcome, specials[name])


def _verdict(iv: float, limit: float, p_value: float, is_real: bool, features: int) -> Verdict:
    values = {"iv": iv, "strength": strength(iv), "limit": limit}
    if iv <= limit:
        return Verdict(iv, False, say("IV {iv:.3f} ({strength}) is not above {limit:g}", **values))
    if not is_real:
        text = say(
            "IV {iv:.3f} could be chance: p is {p:.2g}, among {count:,} features", iv=iv, p=p_value, count=features
        )
        return Verdict(iv, False, text)
    return Verdict(iv, True, say("IV {iv:.3f} ({strength}) is above {limit:g}", **values))


def judge_by_iv(sample: Sample, binning: Binning, settings: IvSettings) -> Verdicts:
    iv = {name: woe_and_iv(bins, binning.pure_bins).total_iv for name, bins in binning.bins.items()}
    sure_p = ANY_BY_CHANCE / max(len(iv), 10)  # A discovery, whatever the other features show.
    p_values = {name: 0.0 if iv[name] > settings.threshold else 1.0 for name in iv}
    doubtful = {
        name: bins.special_numbers
        for name, bins in binning.bins.items()
        if settings.beat_chance and iv[name] > settings.threshold and not _beyond_any_search(bins, sure_p)
    }
    p_values |= sample.map_columns(partial(_chance, doubtful), list(doubtful), "Testing against chance")
    are_real = discoveries(np.array(list(p_values.values())), sample.outcome.effective_rows)
    return {
        name: _verdict(iv[name], settings.threshold, p_value, is_real, len(iv))
        for (name, p_value), is_real in zip(p_values.items(), are_real, strict=True)
    }
