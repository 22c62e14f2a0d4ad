"""Keeping the features whose IV is above a threshold, and above what chance gives."""

from functools import partial
from math import log, sqrt
from zlib import crc32

import numpy as np

from woeflow.binning.fit import fit_bins
from woeflow.binning.ladder import MOST_STEPS
from woeflow.bins.binning import Binning
from woeflow.bins.bins import Bins
from woeflow.bins.settings import FeatureSettings, IvSettings, PureBins
from woeflow.bins.woe import strength, weigh
from woeflow.core.columns import Column
from woeflow.core.outcome import Outcome
from woeflow.core.parallel import share_out
from woeflow.core.samples import Sample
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
    log_binnings = len(bins.cuts) * log(2 * MOST_STEPS) + (levels * log(max(bins.ordinary, 1)) if bins.groups else 0)
    surprise = log_binnings + log(1000)
    return bool(g_statistic > bins.size + 2 * sqrt(bins.size * surprise) + 2 * surprise)


def chance_iv(
    column: Column, outcome: Outcome, settings: FeatureSettings, pure_bins: PureBins, iv: float, seed: int
) -> float | None:
    """An IV of at least `iv` that the same search finds on shuffled labels; None if no shuffle gives one."""
    rng = np.random.default_rng([seed, crc32(settings.feature.encode())])
    found: list[float] = []
    for shuffle in range(1, SHUFFLES + 1):
        found.append(
            weigh(fit_bins(column, outcome[rng.permutation(len(outcome))], settings, pure_bins), pure_bins).total_iv
        )
        if found[-1] >= iv * (1 - 1e-9):
            return found[-1]
        if (
            shuffle == _SHUFFLES_BEFORE_A_CLEAR_WIN
            and iv > np.mean(found) + _CLEAR_WIN_DEVIATIONS * np.std(found)
            and iv > 3 * max(found)
        ):
            break
    return None


def needs_shuffling(bins: Bins, settings: IvSettings) -> bool:
    return (
        settings.beat_chance
        and weigh(bins, settings.pure_bins).total_iv > settings.threshold
        and not _beyond_any_search(bins)
    )


def iv_verdict(bins: Bins, settings: IvSettings, by_chance: float | None) -> Verdict:
    iv = weigh(bins, settings.pure_bins).total_iv
    if iv <= settings.threshold:
        return Verdict(iv, False, f"IV {iv:.3f} ({strength(iv)}) is not above {settings.threshold:g}")
    if by_chance is not None:
        return Verdict(iv, False, f"IV {iv:.3f} could be chance: shuffled labels gave {by_chance:.3f}")
    return Verdict(iv, True, f"IV {iv:.3f} ({strength(iv)}) is above {settings.threshold:g}")


def _shuffle_batch(
    sample: Sample, pure_bins: PureBins, seed: int, batch: list[tuple[FeatureSettings, float]]
) -> dict[str, float | None]:
    columns = sample.columns([settings.feature for settings, _ in batch])
    return {
        each.feature: chance_iv(columns[each.feature], sample.outcome, each, pure_bins, iv, seed) for each, iv in batch
    }


def judge_by_iv(sample: Sample, binning: Binning, settings: IvSettings, seed: int) -> Verdicts:
    doubtful = [name for name, bins in binning.bins.items() if needs_shuffling(bins, settings)]
    batches = [
        [(binning.settings[name], weigh(binning.bins[name], settings.pure_bins).total_iv) for name in names]
        for names in sample.batches(doubtful)
    ]
    results = share_out(partial(_shuffle_batch, sample, settings.pure_bins, seed), batches, "Shuffling labels")
    by_chance = {name: iv for batch in results for name, iv in batch.items()}
    return {name: iv_verdict(bins, settings, by_chance.get(name)) for name, bins in binning.bins.items()}
