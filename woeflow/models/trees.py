"""Tree models: the average of one set of trees for each validation fold."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from woeflow.binning.bins import Bins
from woeflow.dataset.categories import Vocabulary
from woeflow.dataset.columns import Column, Columns, Floats, Ints, Labels, key_of, special_number
from woeflow.models.nodes import Matrix, Nodes
from woeflow.models.predictor import Effects
from woeflow.models.scaling import logit

LARGEST_INPUT = 1e30
SMALLEST_LEAF_RATE = 1e-4


@dataclass(frozen=True)
class TreeInput:
    """How a raw column becomes a number for the trees."""

    bins: Bins
    stand_in: float
    """What replaces a value under the policy for the unseen: a number, or the position of a category."""
    categories: tuple[str, ...] = ()
    """The keys of the common categories. The next two positions are for the rare ones, and for blanks."""
    specials_as_blank: bool = False
    merges: tuple[tuple[float | str | None, float | str], ...] = ()
    """Each special value, or None for blanks, that an override merges, with the value that it is taken for."""

    @cached_property
    def _position(self) -> Vocabulary[int]:
        rare = len(self.categories)
        positions = dict.fromkeys(self.bins.vocabulary.by_key, rare) | {
            key: at for at, key in enumerate(self.categories)
        }
        positions[""] = rare + 1
        merged = {
            "" if special is None else key_of(special): positions.get(key_of(value), rare)
            for special, value in self.merges
        }
        return Vocabulary(positions | merged)

    def encode(self, column: Column) -> Floats | Ints:
        """Numbers as they are, and categories by position."""
        rare = len(self.categories)
        if isinstance(column, Labels):
            *by_name, blank = (self._position.get(name, rare) for name in (*column.names, ""))
            values = column.spread(by_name, blank, np.int32)
        else:
            values = np.clip(column, -LARGEST_INPUT, LARGEST_INPUT)
            for special, value in self.merges:
                values[np.isnan(column) if special is None else column == special_number(special)] = special_number(
                    value
                )
            if self.specials_as_blank:
                values[np.isin(values, self.bins.special_numbers)] = np.nan
        values[self.bins.untrusted.take(self.bins.locate(column))] = self.stand_in
        return values


@dataclass(frozen=True)
class Member:
    nodes: Nodes
    category_risk: dict[int, tuple[float, ...]]
    """For each categorical column, the number that this member's trees know each position by."""


def input_matrix(inputs: tuple[TreeInput, ...], columns: Columns) -> tuple[Matrix, dict[int, Ints]]:
    """The numeric inputs, and apart from them the positions of the categories."""
    matrix = np.empty((len(inputs), len(next(iter(columns.values())))), np.float32)
    positions: dict[int, Ints] = {}
    for at, each in enumerate(inputs):
        matrix[at] = values = each.encode(columns[each.bins.feature])
        if each.bins.kind == "category":
            positions[at] = values.astype(np.int32)
    return np.ascontiguousarray(matrix.T), positions


def put_category_risk(matrix: Matrix, positions: dict[int, Ints], category_risk: dict[int, tuple[float, ...]]) -> None:
    for at, risk in category_risk.items():
        matrix[:, at] = np.take(risk, positions[at])


@dataclass(frozen=True)
class Trees:
    inputs: tuple[TreeInput, ...]
    members: tuple[Member, ...]
    gives: Literal["log_odds", "probability"]
    average_credit: tuple[float, ...] = ()
    slope: float = 1.0
    shift: float = 0.0

    def __post_init__(self) -> None:
        if not all(member.nodes.is_sound(len(self.inputs)) for member in self.members):
            raise ValueError("a tree points outside itself")

    @property
    def bins(self) -> dict[str, Bins]:
        return {each.bins.feature: each.bins for each in self.inputs}

    def log_odds(self, columns: Columns, effects: Effects | None = None) -> Floats:
        matrix, positions = input_matrix(self.inputs, columns)
        credit = None if effects is None else np.zeros(matrix.shape)
        raw = np.zeros(len(matrix))
        for member in self.members:
            put_category_risk(matrix, positions, member.category_risk)
            raw += member.nodes.predict(matrix, credit)
        raw /= len(self.members)
        if effects is not None and credit is not None:
            credit /= len(self.members)
            if self.gives == "probability":  # Shared out in proportion, onto the scale of log-odds.
                moved = credit.sum(axis=1)
                gained = logit(raw, SMALLEST_LEAF_RATE) - logit(raw - moved, SMALLEST_LEAF_RATE)
                credit *= np.divide(gained, moved, out=np.full(len(raw), 4.0), where=np.abs(moved) > 1e-9)[:, None]
            effects.update(zip(self.bins, (self.slope * (credit - (self.average_credit or 0))).T, strict=True))
        return self.log_odds_of(raw)

    def log_odds_of(self, raw: Floats) -> Floats:
        """From the members' mean, calibrated."""
        return self.slope * (raw if self.gives == "log_odds" else logit(raw, SMALLEST_LEAF_RATE)) + self.shift

    def calibrated(self, slope: float, shift: float) -> Self:
        return replace(self, slope=slope, shift=shift)
