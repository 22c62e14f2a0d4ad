"""Points that are set by hand, and fitting the rest of a feature around them.

Adding the same to all of a feature's points, and taking it off the base, changes no score. So points by hand mean
something only if the feature's other bins are held in place: they keep the average that they have without them.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from math import isnan
from typing import Self

import numpy as np

from woeflow._utils.errors import SettingError, did_you_mean
from woeflow._utils.settings import Value
from woeflow.binning.bins import Bins
from woeflow.dataset.columns import Columns, Floats, Mask, find_column, key_of, label_of
from woeflow.models.additive import Term
from woeflow.models.scaling import Scaling
from woeflow.training.steering.settings import HandPoints

_MOST_LOG_ODDS = 50


def slot_of(bins: Bins, value: Value | None) -> int | None:
    """None where training had nothing like the value."""
    if value is None:
        return bins.routes[-1]
    if bins.kind == "category":
        slot = bins.vocabulary.get(label_of(value), -1)
        return None if slot < 0 else slot
    if key_of(value) in (codes := list(map(key_of, bins.specials))):
        return bins.routes[codes.index(key_of(value))]
    with suppress(ValueError):
        if not isnan(number := float(value)):
            return int(bins.locate(np.array([number]))[0])
    return None


def _shown(value: Value | None) -> str:
    return "null" if value is None else repr(value)


@dataclass(frozen=True)
class ByHand:
    key: str = ""
    """Of the setting, for messages."""
    entries: Mapping[str, list[HandPoints]] = field(default_factory=dict)
    """By feature."""
    factor: float = 1.0
    """Points for each unit of log-odds."""

    @classmethod
    def of(cls, key: str, given: Sequence[HandPoints], bins: Mapping[str, Bins], scaling: Scaling) -> Self:
        entries: dict[str, list[HandPoints]] = {}
        for each in given:
            name = find_column(each.feature, bins, key, "a feature")
            if slot_of(bins[name], each.value) is None:
                known = [*(category for group in bins[name].groups for category in group), *bins[name].rare]
                kind = "a number, a special value" if bins[name].kind == "number" else "one of its categories"
                raise SettingError(
                    f"{key} names the value {each.value!r} of '{name}', which no bin holds."
                    f"{did_you_mean(label_of(each.value), known)} Write {kind}, or null for blanks."
                )
            if abs(each.points) > _MOST_LOG_ODDS * scaling.factor:
                raise SettingError(
                    f"{key} gives '{name}' {each.points:,} points, which is beyond any odds. Give fewer; to decline "
                    "outright, use policy.rules."
                )
            entries.setdefault(name, []).append(each)
        return cls(key, entries, scaling.factor)

    def _placed(self, bins: Bins) -> list[tuple[int, HandPoints]]:
        """A fold may lack a category, whose points then count for nothing there."""
        slots = ((slot_of(bins, each.value), each) for each in self.entries.get(bins.feature, ()))
        return [(slot, each) for slot, each in slots if slot is not None]

    def points(self, bins: Bins) -> dict[int, int]:
        """By slot. Where a fold's bins join values that the card's keep apart, the last entry counts."""
        return {slot: each.points for slot, each in self._placed(bins)}

    def check(self, bins: Bins) -> None:
        first: dict[int, HandPoints] = {}
        for slot, each in self._placed(bins):
            if (other := first.setdefault(slot, each)).points != each.points:
                raise SettingError(
                    f"{self.key} gives one bin of '{bins.feature}' both {other.points} points (for "
                    f"{_shown(other.value)}) and {each.points} (for {_shown(each.value)}). Keep one entry, or part "
                    "the values with `cuts` or `groups` in bin.overrides."
                )

    def log_odds(self, bins: Bins) -> Floats:
        """By slot, and NaN where the points are left to the fit."""
        values = np.full(bins.size, np.nan)
        for slot, points in self.points(bins).items():
            values[slot] = -points / self.factor
        return values

    def parts_of(self, terms: Iterable[Term], columns: Columns) -> tuple[Floats | float, Floats | float]:
        """Of each row's log-odds on a card: what is set by hand, and that with the other bins' held averages.

        Both are around their mean, since each fold's bins give the points to other rows, which its intercept undoes.
        """
        by_hand: Floats | float = 0.0
        given: Floats | float = 0.0
        for term in terms:
            if term.bins.feature in self.entries:
                bins, fixed = term.bins, self.log_odds(term.bins)
                parts = np.column_stack([np.nan_to_num(fixed), _offsets(fixed, term)])
                by_row = (parts - np.average(parts, axis=0, weights=bins.counts))[bins.locate(columns[bins.feature])]
                by_hand, given = by_hand + by_row[:, 0], given + by_row[:, 1]
        return by_hand, given


def _average(values: Floats, bins: Bins, among: Mask) -> Floats:
    weight = np.where(among, bins.counts, 0)
    return np.asarray(weight @ values / (weight.sum() or 1))


def _free(fixed: Floats, bins: Bins) -> Mask:
    return np.asarray(np.isnan(fixed) & ~bins.untrusted)


def _offsets(fixed: Floats, term: Term) -> Floats:
    free = _free(fixed, term.bins)
    return np.where(free, _average(term.by_slot, term.bins, free), np.nan_to_num(fixed))


def around(fixed: Floats, basis: Floats, unsteered: Term) -> tuple[Floats, Floats]:
    """The basis for what is left to fit of a feature, and the offset of each slot, given its `fixed` log-odds."""
    free = _free(fixed, unsteered.bins)
    return np.where(free[:, None], basis - _average(basis, unsteered.bins, free), 0), _offsets(fixed, unsteered)


def with_unseen(term: Term, fixed: Floats) -> Term:
    """With the `fixed` log-odds, and the policy for the unseen applied to the values as they then are."""
    bins, values = term.bins, np.where(np.isnan(fixed), term.by_slot, fixed)
    known = ~bins.untrusted
    unseen = values[known | ~np.isnan(fixed)].max() if bins.unseen == "riskiest" else _average(values, bins, known)
    return Term(bins, tuple(np.where(bins.untrusted & np.isnan(fixed), unseen, values).tolist()))
