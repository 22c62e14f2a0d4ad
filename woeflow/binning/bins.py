"""One feature's fitted bins. The table, the transform, the saved model, SQL and PMML all read this."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from woeflow._utils.messages import Message, Text, joined, say
from woeflow.binning.settings import Unseen
from woeflow.dataset.categories import Vocabulary
from woeflow.dataset.columns import Column, Floats, Ints, Labels, Mask, key_of, number_text, special_number
from woeflow.dataset.schema import Kind

MISSING = say("Missing")
UNSEEN = say("Unseen")
_ROWS_IN_CACHE = 65_536
_MOST_CUTS_TO_COMPARE = 32


def interval_labels(cuts: Sequence[float]) -> list[str]:
    """With the edges that are really applied."""
    edges = ["-inf", *map(number_text, cuts), "inf"]
    return [f"({low}, {high}{')' if high == 'inf' else ']'}" for low, high in pairwise(edges)]


@dataclass(frozen=True)
class Bins:
    """Every value falls in a slot: the ordinary bins, then one per special value, then missing, then unseen."""

    feature: str
    kind: Kind
    good: tuple[float, ...]
    """The weight of the training goods in each slot."""
    bad: tuple[float, ...]
    cuts: tuple[float, ...] = ()
    """The closed right edge of each ordinary bin but the last."""
    groups: tuple[tuple[str, ...], ...] = ()
    rare: tuple[str, ...] = ()
    """Categories that were pooled, and that no table lists by name."""
    rare_bin: int = 0
    are_unlisted: bool = False
    """Whether the pool holds what manual groups leave over, however common."""
    new_are_rare: bool = False
    """Whether a category that training never had joins the pool of the rare ones."""
    ordered: bool = False
    specials: tuple[float | str, ...] = ()
    routes: tuple[int, ...] = ()
    """The slot of each special value and, last, of blanks: their own, unless they were merged into a bin."""
    thin: tuple[int, ...] = ()
    """Slots with too few training rows to trust. They follow the policy for the unseen."""
    unseen: Unseen = "average"
    scales: tuple[float, float] = (1.0, 1.0)
    """Effective rows per unit of weight, for goods and for bads."""
    remarks: tuple[Message, ...] = ()

    @property
    def ordinary(self) -> int:
        """The number of ordinary bins."""
        return len(self.cuts) + 1 if self.kind == "number" else len(self.groups)

    @property
    def missing_slot(self) -> int:
        return self.ordinary + len(self.specials)

    @property
    def unseen_slot(self) -> int:
        return self.missing_slot + 1

    @property
    def size(self) -> int:
        return self.unseen_slot + 1

    @cached_property
    def counts(self) -> Floats:
        return np.add(self.good, self.bad)

    @cached_property
    def untrusted(self) -> Mask:
        """For each slot, whether it follows the policy for the unseen."""
        untrusted = self.counts == 0
        untrusted[list(self.thin)] = True
        return np.asarray(untrusted)

    @cached_property
    def shown(self) -> list[int]:
        """The slots that a table lists: the ordinary ones, and the others that had rows."""
        return [slot for slot in range(self.size) if slot < self.ordinary or self.good[slot] + self.bad[slot] > 0]

    @cached_property
    def vocabulary(self) -> Vocabulary[int]:
        """The slot of each category, special value and, under the empty name, blank."""
        slots = {name.lower(): slot for slot, group in enumerate(self.groups) for name in group}
        slots.update(dict.fromkeys((name.lower() for name in self.rare), self.rare_bin))
        return Vocabulary(slots | dict(zip([*map(key_of, self.specials), ""], self.routes, strict=True)))

    @cached_property
    def _ordinary_categories(self) -> Vocabulary[int]:
        """A special value, such as -9 among words, says nothing of what a category looks like."""
        specials = set(map(key_of, self.specials))
        return Vocabulary({key: slot for key, slot in self.vocabulary.by_key.items() if key not in specials})

    def slot_of_new(self, name: str | None = None) -> int:
        """Of a category that training never had."""
        is_rare = self.new_are_rare and (name is None or self._ordinary_categories.could_hold(name))
        return self.rare_bin if is_rare else self.unseen_slot

    @cached_property
    def special_numbers(self) -> tuple[float, ...]:
        """A numeric feature's special values, as its column holds them."""
        return tuple(map(special_number, self.specials))

    @cached_property
    def _edges(self) -> Floats:
        return np.array(self.cuts)

    def locate(self, column: Column) -> Ints:
        """The slot of each row."""
        if isinstance(column, Labels):
            return self._by_name(column, np.arange(self.size, dtype=self._slot_type))
        if len(column) == 1:
            return np.array([self._locate_one(float(column[0]))], self._slot_type)
        if len(column) > _ROWS_IN_CACHE:
            return np.concatenate([self.locate(column[rows]) for rows in _stretches(len(column))])
        if len(self.cuts) > _MOST_CUTS_TO_COMPARE:
            slots = np.where(np.isnan(column), self.routes[-1], self._edges.searchsorted(column)).astype(
                self._slot_type
            )
        else:  # Counting the cuts below each value has no branches, and beats a binary search.
            slots = np.add.reduce((column > self._edges[:, None]).view(np.uint8), axis=0, dtype=self._slot_type)
            slots += np.isnan(column).view(np.uint8) * self._slot_type(self.routes[-1])
        for code, slot in zip(self.special_numbers, self.routes, strict=False):
            slots[column == code] = slot
        return slots

    def _locate_one(self, value: float) -> int:
        if value != value:
            return self.routes[-1]
        specials = self.special_numbers
        return self.routes[specials.index(value)] if value in specials else bisect_left(self.cuts, value)

    @property
    def _slot_type(self) -> Any:
        return np.uint8 if self.size < 128 else np.int32

    def _by_name(self, column: Labels, by_slot: NDArray[Any]) -> NDArray[Any]:
        slots = [self.vocabulary.get(name, self.slot_of_new(name)) for name in column.names]
        return np.asarray(by_slot[[*slots, self.routes[-1]]].take(column.codes))

    def are_new(self, column: Labels) -> Mask:
        """For each row, whether training never had its category."""
        return column.spread((self.vocabulary.get(name, -1) < 0 for name in column.names), False, bool)

    def fill(self, out: Floats, column: Column, by_slot: Floats) -> None:
        """Write each row's value of `by_slot` into `out`."""
        if isinstance(column, Labels):
            out[:] = self._by_name(column, by_slot)
            return
        for rows in _stretches(len(column)):
            by_slot.take(self.locate(column[rows]), out=out[rows], mode="clip")

    @cached_property
    def labels(self) -> list[Text]:
        """A name for each slot."""
        return self.labels_from(interval_labels(self.cuts) if self.kind == "number" else map(", ".join, self.groups))

    def labels_from(self, ordinary: Iterable[Text], blank: Text = MISSING) -> list[Text]:
        """A name for each slot, given one for the values of each ordinary bin."""
        labels = list(ordinary)
        if self.rare:
            count = len(self.rare)
            rare = say("1 rare category") if count == 1 else say("{count:,} rare categories", count=count)
            pool = say("all other values") if self.are_unlisted else rare
            labels[self.rare_bin] = joined([labels[self.rare_bin], pool], ", ")
        codes = [code if isinstance(code, str) else number_text(code) for code in self.specials]
        extras = [*(say("Special {code}", code=code) for code in codes), blank]
        labels += extras
        for own, (extra, slot) in enumerate(zip(extras, self.routes, strict=True), self.ordinary):
            if slot != own:
                labels[slot] = say("{first} or {second}", first=labels[slot], second=extra)
        # A category that is spelt like a label beside it gets quotes, so that no two bins share a name.
        taken = {str(UNSEEN), *(str(extra) for slot, extra in enumerate(extras, self.ordinary) if self.counts[slot])}
        return [*(f'"{label}"' if isinstance(label, str) and label in taken else label for label in labels), UNSEEN]


def _stretches(rows: int) -> list[slice]:
    return [slice(start, start + _ROWS_IN_CACHE) for start in range(0, rows, _ROWS_IN_CACHE)]
