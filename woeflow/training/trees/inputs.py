"""How each feature enters a tree model."""

from dataclasses import replace
from typing import Any

import numpy as np

from woeflow._utils.settings import Value
from woeflow.binning.bins import Bins
from woeflow.binning.category_risk import category_risk, common_categories
from woeflow.binning.woe import woe_and_iv
from woeflow.dataset.columns import Column, Floats, Ints, Labels, key_of, label_of
from woeflow.dataset.outcome import Outcome
from woeflow.models.trees import LARGEST_INPUT, TreeInput
from woeflow.training.steering.riskiest import route_of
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


def _typical(bins: Bins, column: Column, slot: int) -> float | str:
    """Of the ordinary values in a slot: the median, or the commonest category."""
    in_slot = bins.locate(column) == slot
    if isinstance(column, Labels):
        codes, rows = set(map(key_of, bins.specials)), column[in_slot].counts()
        rows_of = {name: count for name, count in zip(column.names, rows, strict=False) if key_of(name) not in codes}
        return max(sorted(rows_of), key=rows_of.__getitem__)
    ordinary = in_slot & ~np.isnan(column) & ~np.isin(column, bins.special_numbers)
    values = np.clip(column[ordinary], -LARGEST_INPUT, LARGEST_INPUT)
    return float(np.median(values)) if len(values) else 0.0


def _merges(loans: TrainingSet, bins: Bins) -> list[tuple[Value | None, Value]]:
    """Each merged code, or None for blanks, with the value that the trees take it for."""
    name = bins.feature
    column, settings = loans.columns[name], loans.binning.settings[name]
    return [
        (
            special,
            _typical(bins, column, route_of(bins, special)) if loans.binning.means_riskiest(name, value) else value,
        )
        for special, value in (settings.as_spelt_in(column) if isinstance(column, Labels) else settings).merges()
    ]


def _tree_input(loans: TrainingSet, name: str, monotone: bool) -> TreeInput:
    bins, column, outcome = loans.bins_of(name), loans.columns[name], loans.outcome
    merges = _merges(loans, bins)
    if isinstance(column, Labels):
        common = common_categories(column)
        categories = tuple(sorted(name.lower() for name, kept in zip(column.names, common, strict=True) if kept))
        named = tuple((None if special is None else label_of(special), label_of(value)) for special, value in merges)
        draft = TreeInput(bins, len(categories), categories, merges=named)
        positions = draft.encode(column).astype(np.int32)
        risk = category_risk(positions, len(categories) + 2, outcome)
        return replace(draft, stand_in=_stand_in(risk, np.arange(len(risk)) < len(categories), bins))
    slot = _stand_in(woe_and_iv(bins).woe, ~bins.untrusted & (np.arange(bins.size) < bins.ordinary), bins)
    stand_in = float(_typical(bins, column, slot))
    return TreeInput(bins, stand_in, specials_as_blank=monotone and bool(bins.specials), merges=tuple(merges))


def tree_inputs(loans: TrainingSet, monotone: bool = False) -> tuple[TreeInput, ...]:
    return tuple(_tree_input(loans, name, monotone) for name in loans.columns)


def scoring_inputs(loans: TrainingSet, fitted: tuple[TreeInput, ...], monotone: bool = False) -> tuple[TreeInput, ...]:
    """From the inputs before joining. Trees that saw blanks as a risky value would learn that just that one is safe."""
    return tuple(
        replace(_tree_input(loans, name, monotone), stand_in=each.stand_in) if name in loans.plan.joiners else each
        for name, each in zip(loans.columns, fitted, strict=True)
    )


def category_risks(
    inputs: tuple[TreeInput, ...], positions: dict[int, Ints], outcome: Outcome, rows: Ints | slice
) -> dict[int, tuple[float, ...]]:
    """For each categorical input, the number that stands for each of its positions, learned from `rows`."""
    return {
        at: tuple(category_risk(own[rows], len(inputs[at].categories) + 2, outcome[rows]).tolist())
        for at, own in positions.items()
    }
