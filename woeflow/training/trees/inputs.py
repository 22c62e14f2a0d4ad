"""How each feature enters a tree model."""

from dataclasses import replace
from typing import Any

import numpy as np

from woeflow.binning.bins import Bins
from woeflow.binning.category_risk import category_risk, common_categories
from woeflow.binning.settings import FeatureSettings
from woeflow.binning.woe import woe_and_iv
from woeflow.dataset.columns import Column, Floats, Ints, Labels, label_of
from woeflow.dataset.outcome import Outcome
from woeflow.models.trees import LARGEST_INPUT, TreeInput
from woeflow.training.training_set import TrainingSet


def direction(bins: Bins) -> int:
    """1 if risk rises with the input, -1 if it falls, else 0. A category enters as its risk."""
    if bins.kind == "category":
        return 1
    steps = np.diff(woe_and_iv(bins).woe[: bins.ordinary])
    return int((steps >= 0).all()) - int((steps <= 0).all())


def _stand_in(risk: Floats, usable: Any, bins: Bins) -> int:
    """The riskiest position, or the one nearest to the average that is no safer than it."""
    candidates = np.flatnonzero(usable)
    risky = candidates[risk[candidates] >= 0]
    if bins.unseen == "riskiest" or not len(risky):
        return int(candidates[risk[candidates].argmax()]) if len(candidates) else 0
    return int(risky[risk[risky].argmin()])


def _tree_input(bins: Bins, settings: FeatureSettings, column: Column, outcome: Outcome, monotone: bool) -> TreeInput:
    if isinstance(column, Labels):
        common = common_categories(column)
        categories = tuple(sorted(name.lower() for name, kept in zip(column.names, common, strict=True) if kept))
        merges = settings.as_spelt_in(column).merges()
        named = tuple((None if special is None else label_of(special), label_of(value)) for special, value in merges)
        draft = TreeInput(bins, len(categories), categories, merges=named)
        positions = draft.encode(column).astype(np.int32)
        risk = category_risk(positions, len(categories) + 2, outcome)
        return replace(draft, stand_in=_stand_in(risk, np.arange(len(risk)) < len(categories), bins))
    slots = bins.locate(column)
    slot = _stand_in(woe_and_iv(bins).woe, ~bins.untrusted & (np.arange(bins.size) < bins.ordinary), bins)
    ordinary = (slots == slot) & ~np.isnan(column) & ~np.isin(column, bins.special_numbers)
    values = np.clip(column[ordinary], -LARGEST_INPUT, LARGEST_INPUT)
    stand_in = float(np.median(values)) if len(values) else 0.0
    return TreeInput(
        bins, stand_in, specials_as_blank=monotone and bool(bins.specials), merges=tuple(settings.merges())
    )


def tree_inputs(loans: TrainingSet, monotone: bool = False) -> tuple[TreeInput, ...]:
    return tuple(
        _tree_input(loans.bins_of(name), loans.binning.settings[name], column, loans.outcome, monotone)
        for name, column in loans.columns.items()
    )


def category_risks(
    inputs: tuple[TreeInput, ...], positions: dict[int, Ints], outcome: Outcome, rows: Ints | slice
) -> dict[int, tuple[float, ...]]:
    """For each categorical input, the number that stands for each of its positions, learned from `rows`."""
    return {
        at: tuple(category_risk(own[rows], len(inputs[at].categories) + 2, outcome[rows]).tolist())
        for at, own in positions.items()
    }
