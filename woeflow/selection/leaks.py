"""Columns that give the outcome away, and so cannot have been known when the loan was decided."""

from collections.abc import Mapping, Sequence

import numpy as np

from woeflow._utils.messages import Message, say
from woeflow.binning.bins import Bins
from woeflow.binning.woe import woe_and_iv
from woeflow.dataset.columns import Column, Floats, Labels
from woeflow.dataset.outcome import Outcome
from woeflow.dataset.sample import Sample
from woeflow.metrics.ranking import Ranking
from woeflow.selection.settings import LEAK_AUC

LEAST_IV_OF_A_LEAK = 0.2
"""Of one that bins can show, and so that a card could use."""

_STEPS = 20
_FEWEST_ROWS_PER_VALUE = 10
_FEWEST_BADS = 50
_LEAK_RATIO = 50
"""Values of half the bads, and so many times rarer among goods, have an IV of over 2.2 by themselves."""
_FEWEST_BADS_EXPECTED = 75


def _auc(good: Floats, bad: Floats, risk: Floats) -> float:
    return Ranking.of(np.tile(risk, 2), Outcome(np.repeat([False, True], len(good)), np.append(good, bad))).auc


def solo_auc(bins: Bins) -> float:
    """The training AUC of the feature's bins alone."""
    return _auc(np.array(bins.good), np.array(bins.bad), woe_and_iv(bins).woe)


def _by_value(column: Column, outcome: Outcome) -> tuple[Floats, Floats]:
    """The rows, good and bad, of each category, or of each run of numbers in order. Blanks come last."""
    if isinstance(column, Labels):
        return column[~outcome.bad].counts().astype(np.float64), column[outcome.bad].counts().astype(np.float64)
    goods, bads = np.sort(column[~outcome.bad]), np.sort(column[outcome.bad])
    # Each class's own steps and extremes, so that a run of bads alone shows however rare the bads are.
    shares = np.linspace(0, 1, _STEPS // 2 + 1)
    filled = [values[: values.searchsorted(np.nan)] for values in (goods, bads)]
    edges = np.unique(
        np.concatenate([values[(shares * (len(values) - 1)).astype(int)] for values in filled if len(values)] or [[0]])
    )
    edges = np.union1d(edges, np.nextafter(edges, -np.inf))
    good, bad = (
        np.diff([0, *own.searchsorted(edges, "right"), len(own), len(values)]).astype(np.float64)
        for own, values in zip(filled, (goods, bads), strict=True)
    )
    return good, bad


def _only_one_class(good: Floats, bad: Floats) -> Message | None:
    """A small bin that is nearly all bad can be real. One that holds a fifth of the bads and hardly a good is not."""
    goods, bads, is_large = good.sum(), bad.sum(), good + bad >= min(_FEWEST_ROWS_PER_VALUE, bad.sum() / _STEPS)
    just_bad, just_good = is_large & (good <= 0.02 * bad), is_large & (bad == 0)
    caught, wronged = bad[just_bad].sum(), good[just_bad].sum()
    is_beyond_doubt = (
        caught >= _FEWEST_BADS and wronged <= 0.01 * caught and (wronged + 1) / goods < caught / bads / 100
    )
    is_leak = (is_beyond_doubt and caught >= bads / 5) or (not wronged and caught >= bads / 2)
    if not is_leak:  # A few goods were in collections too, and then paid.
        mostly_bad = is_large & (bad / bads >= _LEAK_RATIO / 5 * good / goods)
        caught, wronged = bad[mostly_bad].sum(), good[mostly_bad].sum()
        is_leak = caught >= max(_FEWEST_BADS, bads / 2) and caught / bads >= _LEAK_RATIO * (wronged + 1) / goods
    if is_leak:
        return say("likely leak: {share:.0%} of the bads have values that hardly any good has", share=caught / bads)
    # Among many small groups, some have no bad by chance.
    share = good[just_good & (good / goods * bads >= _FEWEST_ROWS_PER_VALUE)].sum() / goods
    if share >= 0.5 and share * bads >= _FEWEST_BADS_EXPECTED:
        return say("likely leak: {share:.0%} of the goods have values that no bad has", share=share)
    return None


def _too_strong(auc: float, limit: float) -> Message | None:
    text = say(
        "likely leak: alone it has AUC {auc:.2f}, too good to be true unless it is known when the loan is decided",
        auc=auc,
    )
    return text if auc >= limit else None


def why_a_leak(column: Column, outcome: Outcome, bins: Bins | None = None, limit: float = LEAK_AUC) -> Message | None:
    """Without `bins`, the AUC is that of coarse steps, and of the categories that have enough rows."""
    good, bad = _by_value(column, outcome)
    if bins is None:
        rate = np.where(
            good + bad >= 2 * _FEWEST_ROWS_PER_VALUE, bad / np.maximum(good + bad, 1), bad.sum() / len(outcome)
        )
    return _too_strong(_auc(good, bad, rate) if bins is None else solo_auc(bins), limit) or _only_one_class(good, bad)


def likely_leaks(
    sample: Sample, names: Sequence[str], bins: Mapping[str, Bins], limit: float = LEAK_AUC
) -> dict[str, Message]:
    """Each with the reason."""
    found = (
        (name, why_a_leak(column, sample.outcome, bins.get(name), limit)) for name, column in sample.each_column(names)
    )
    return {name: why for name, why in found if why}
