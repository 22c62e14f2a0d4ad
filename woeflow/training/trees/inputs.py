"""How each feature enters a tree model."""

from typing import Any

import numpy as np

from woeflow.binning.bins import Bins
from woeflow.binning.category_risk import category_risk, common_categories
from woeflow.binning.woe import woe_and_iv
from woeflow.dataset.columns import Column, Floats, Ints, Labels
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


def _tree_input(bins: Bins, column: Column, outcome: Outcome, monotone: bool) -> TreeInput:
    if isinstance(column, Labels):
        common = common_categories(column)
        categories = tuple(sorted(name.lower() for name, kept in zip(column.names, common, strict=True) if kept))
        positions = TreeInput(bins, len(categories), categories).encode(column).astype(np.int32)
        risk = category_risk(positions, len(categories) + 2, outcome)
        return TreeInput(bins, _stand_in(risk, np.arange(len(risk)) < len(categories), bins), categories)
    slots = bins.locate(column)
    slot = _stand_in(woe_and_iv(bins).woe, ~bins.untrusted & (np.arange(bins.size) < bins.ordinary), bins)
    values = np.clip(column[(slots == slot) & ~np.isnan(column)], -LARGEST_INPUT, LARGEST_INPUT)
    return TreeInput(
        bins, float(np.median(values)) if len(values) else 0.0, specials_as_blank=monotone and bool(bins.specials)
    )


def tree_inputs(loans: TrainingSet, monotone: bool = False) -> tuple[TreeInput, ...]:
    return tuple(
        _tree_input(loans.bins_of(name), column, loans.outcome, monotone) for name, column in loans.columns.items()
    )


def category_risks(
    inputs: tuple[TreeInput, ...], positions: dict[int, Ints], outcome: Outcome, rows: Ints | slice
) -> dict[int, tuple[float, ...]]:
    """For each categorical input, the number that stands for each of its positions, learned from `rows`."""
    return {
        at: tuple(category_risk(own[rows], len(inputs[at].categories) + 2, outcome[rows]).tolist())
        for at, own in positions.items()
    }
