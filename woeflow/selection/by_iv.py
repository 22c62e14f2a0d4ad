"""Keeping the features whose IV is above a threshold, and above what chance gives."""

from functools import partial
from math import log, sqrt
from typing import NamedTuple
from zlib import crc32

import numpy as np
from scipy.special import chdtrc

from woeflow._utils.messages import say
from woeflow.binning.bins import Bins
from woeflow.binning.search.fit import fit_bins
from woeflow.binning.search.prebins import MOST_PREBINS
from woeflow.binning.settings import IvSettings
from woeflow.binning.table import Binning
from woeflow.binning.woe import strength, woe_and_iv
from woeflow.dataset.columns import Column
from woeflow.dataset.outcome import Outcome
from woeflow.dataset.sample import Sample
from woeflow.metrics.discoveries import ANY_BY_CHANCE, discoveries
from woeflow.selection.verdict import Verdict, Verdicts

SHUFFLES = 99
_SHUFFLES_BEFORE_A_CLEAR_WIN = 19
_CLEAR_WIN_DEVIATIONS = 8
_LEAST_SCALE = 1.25  # A search among shapes has a longer tail than a few shuffles may show.


class _Chance(NamedTuple):
    p_value: float
    shuffled_iv: float | None = None
    """An IV as high as the feature's that shuffled labels gave, if any did."""


def _g_statistic(bins: Bins) -> float:
    table = np.array([bins.good, bins.bad]) * np.array(bins.scales)[:, None]
    expected = table.sum(axis=1, keepdims=True) * table.sum(axis=0) / table.sum()
    return float(2 * (table[table > 0] * np.log(table[table > 0] / expected[table > 0])).sum())


def _beyond_any_search(bins: Bins, p_value: float) -> bool:
    """Whether the table is too uneven for chance even had every possible binning been tried (a union bound)."""
    levels = sum(map(len, bins.groups)) + 1
    log_binnings = len(bins.cuts) * log(2 * MOST_PREBINS) + (levels * log(max(bins.ordinary, 1)) if bins.groups else 0)
    surprise = log_binnings - log(p_value)
    return _g_statistic(bins) > bins.size + 2 * sqrt(bins.size * surprise) + 2 * surprise


def _tail_p(g_statistic: float, shuffled: list[float]) -> float:
    """For a feature that beat every shuffle. Their count gives the p-value of the best of them; beyond that it falls
    as does the tail of a scaled chi-square with their mean and variance.
    """
    mean = max(float(np.mean(shuffled)), 1.0)
    scale = max(float(np.var(shuffled)) / (2 * mean), _LEAST_SCALE)
    own, best = chdtrc(mean / scale, np.maximum([g_statistic, max(shuffled)], 0) / scale)
    return (float(own / best) if own < best else 1.0) / (len(shuffled) + 1)


def _chance(binning: Binning, seed: int, sure_p: float, name: str, column: Column, outcome: Outcome) -> _Chance:
    """What the same search finds on shuffled labels."""
    rng, ivs, g_statistics = np.random.default_rng([seed, crc32(name.encode())]), list[float](), list[float]()
    iv, g_statistic = woe_and_iv(binning.bins[name], binning.pure_bins).total_iv, _g_statistic(binning.bins[name])
    for shuffle in range(1, SHUFFLES + 1):
        bins = fit_bins(column, outcome[rng.permutation(len(outcome))], binning.settings[name], binning.pure_bins)
        ivs.append(woe_and_iv(bins, binning.pure_bins).total_iv)
        g_statistics.append(_g_statistic(bins))
        if ivs[-1] >= iv * (1 - 1e-9):
            return _Chance(1.0, ivs[-1])
        if (
            shuffle == _SHUFFLES_BEFORE_A_CLEAR_WIN
            and iv > max(np.mean(ivs) + _CLEAR_WIN_DEVIATIONS * np.std(ivs), 3 * max(ivs))
            and _tail_p(g_statistic, g_statistics) < sure_p
        ):
            break
    return _Chance(_tail_p(g_statistic, g_statistics))


def _verdict(iv: float, limit: float, shuffled_iv: float | None, is_real: bool, features: int) -> Verdict:
    values = {"iv": iv, "strength": strength(iv), "limit": limit}
    if iv <= limit:
        return Verdict(iv, False, say("IV {iv:.3f} ({strength}) is not above {limit:g}", **values))
    if shuffled_iv is not None:
        return Verdict(
            iv, False, say("IV {iv:.3f} could be chance: shuffled labels gave {chance:.3f}", iv=iv, chance=shuffled_iv)
        )
    if not is_real:
        return Verdict(iv, False, say("IV {iv:.3f} could be chance among {count:,} features", iv=iv, count=features))
    return Verdict(iv, True, say("IV {iv:.3f} ({strength}) is above {limit:g}", **values))


def judge_by_iv(sample: Sample, binning: Binning, settings: IvSettings, seed: int) -> Verdicts:
    iv = {name: woe_and_iv(bins, binning.pure_bins).total_iv for name, bins in binning.bins.items()}
    sure_p = ANY_BY_CHANCE / max(len(iv), 10)  # A discovery, whatever the other features show.
    chances = {name: _Chance(0.0 if iv[name] > settings.threshold else 1.0) for name in iv}
    doubtful = [
        name
        for name, bins in binning.bins.items()
        if settings.beat_chance and iv[name] > settings.threshold and not _beyond_any_search(bins, sure_p)
    ]
    chances |= sample.map_columns(partial(_chance, binning.of(doubtful), seed, sure_p), doubtful, "Shuffling labels")
    are_real = discoveries(np.array([each.p_value for each in chances.values()]))
    return {
        name: _verdict(iv[name], settings.threshold, chance.shuffled_iv, is_real, len(iv))
        for (name, chance), is_real in zip(chances.items(), are_real, strict=True)
    }
