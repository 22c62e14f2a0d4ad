"""Keeping the features whose IV is above a threshold, and above what chance gives."""

from collections.abc import Mapping
from functools import partial
from math import log, sqrt
from zlib import crc32

import numpy as np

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
from woeflow.selection.verdict import Verdict, Verdicts

SHUFFLES = 99
_SHUFFLES_BEFORE_A_CLEAR_WIN = 19
_CLEAR_WIN_DEVIATIONS = 8


def _beyond_any_search(bins: Bins) -> bool:
    """Whether the table is too uneven for chance even had every possible binning been tried (a union bound)."""
    table = np.array([bins.good, bins.bad]) * np.array(bins.scales)[:, None]
    expected = table.sum(axis=1, keepdims=True) * table.sum(axis=0) / table.sum()
    g_statistic = 2 * (table[table > 0] * np.log(table[table > 0] / expected[table > 0])).sum()
    levels = sum(map(len, bins.groups)) + 1
    log_binnings = len(bins.cuts) * log(2 * MOST_PREBINS) + (levels * log(max(bins.ordinary, 1)) if bins.groups else 0)
    surprise = log_binnings + log(1000)
    return bool(g_statistic > bins.size + 2 * sqrt(bins.size * surprise) + 2 * surprise)


def _chance_iv(
    binning: Binning, seed: int, iv: Mapping[str, float], name: str, column: Column, outcome: Outcome
) -> float | None:
    """An IV as high as the feature's that the same search finds on shuffled labels; None if no shuffle gives one."""
    rng, found = np.random.default_rng([seed, crc32(name.encode())]), list[float]()
    for shuffle in range(1, SHUFFLES + 1):
        bins = fit_bins(column, outcome[rng.permutation(len(outcome))], binning.settings[name], binning.pure_bins)
        found.append(woe_and_iv(bins, binning.pure_bins).total_iv)
        if found[-1] >= iv[name] * (1 - 1e-9):
            return found[-1]
        clear_win = max(np.mean(found) + _CLEAR_WIN_DEVIATIONS * np.std(found), 3 * max(found))
        if shuffle == _SHUFFLES_BEFORE_A_CLEAR_WIN and iv[name] > clear_win:
            break
    return None


def _verdict(iv: float, limit: float, by_chance: float | None) -> Verdict:
    if by_chance is not None:
        return Verdict(
            iv, False, say("IV {iv:.3f} could be chance: shuffled labels gave {chance:.3f}", iv=iv, chance=by_chance)
        )
    values = {"iv": iv, "strength": strength(iv), "limit": limit}
    if iv <= limit:
        return Verdict(iv, False, say("IV {iv:.3f} ({strength}) is not above {limit:g}", **values))
    return Verdict(iv, True, say("IV {iv:.3f} ({strength}) is above {limit:g}", **values))


def judge_by_iv(sample: Sample, binning: Binning, settings: IvSettings, seed: int) -> Verdicts:
    iv = {name: woe_and_iv(bins, binning.pure_bins).total_iv for name, bins in binning.bins.items()}
    doubtful = [
        name
        for name, bins in binning.bins.items()
        if settings.beat_chance and iv[name] > settings.threshold and not _beyond_any_search(bins)
    ]
    by_chance = sample.map_columns(partial(_chance_iv, binning.of(doubtful), seed, iv), doubtful, "Shuffling labels")
    return {name: _verdict(iv[name], settings.threshold, by_chance.get(name)) for name in iv}
