"""One feature's fitted bins. The table, the transform, the saved model, SQL and PMML all read this."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from woeflow.bins.settings import Unseen
from woeflow.core.columns import Column, Flags, Floats, Ints, Labels, key_of
from woeflow.core.schema import Kind

MISSING = "Missing"
UNSEEN = "Unseen"
_ROWS_IN_CACHE = 65_536
_MOST_CUTS_TO_COMPARE = 32


def number_text(value: float) -> str:
    """The shortest text that reads back as exactly `value`."""
    return repr(value + 0.0).removesuffix(".0")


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
    ordered: bool = False
    specials: tuple[float | str, ...] = ()
    routes: tuple[int, ...] = ()
    """The slot of each special value and, last, of blanks: their own, unless they were merged into a bin."""
    thin: tuple[int, ...] = ()
    """Slots with too few training rows to trust. They follow the policy for the unseen."""
    unseen: Unseen = "average"
    scales: tuple[float, float] = (1.0, 1.0)
    """Effective rows per unit of weight, for goods and for bads."""
    remarks: tuple[str, ...] = ()

    @property
    def ordinary(self) -> int:
        return len(self.cuts) + 1 if self.kind == "number" else len(self.groups)

    @property
    def size(self) -> int:
        return self.ordinary + len(self.specials) + 2

    @cached_property
    def counts(self) -> Floats:
        return np.add(self.good, self.bad)

    @cached_property
    def untrusted(self) -> Flags:
        """For each slot, whether it follows the policy for the unseen."""
        return np.array(
            [
                slot in self.thin or good + bad == 0
                for slot, (good, bad) in enumerate(zip(self.good, self.bad, strict=True))
            ]
        )

    @cached_property
    def shown(self) -> list[int]:
        """The slots that a table lists: the ordinary ones, and the others that had rows."""
        return [slot for slot in range(self.size) if slot < self.ordinary or self.good[slot] + self.bad[slot] > 0]

    @cached_property
    def slot_of_key(self) -> dict[str, int]:
        slots = {name.lower(): slot for slot, group in enumerate(self.groups) for name in group}
        slots.update(dict.fromkeys((name.lower() for name in self.rare), self.rare_bin))
        if slots and set(slots) <= {"true", "false"}:  # Databases and exports often write these as 1 and 0.
            slots.update({"1" if key == "true" else "0": slot for key, slot in slots.items()})
        return slots | dict(zip([*map(key_of, self.specials), ""], self.routes, strict=True))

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
        for code, slot in zip(self.specials, self.routes, strict=False):
            slots[column == code] = slot
        return slots

    def _locate_one(self, value: float) -> int:
        if value != value:
            return self.routes[-1]
        return self.routes[self.specials.index(value)] if value in self.specials else bisect_left(self.cuts, value)

    @property
    def _slot_type(self) -> Any:
        return np.uint8 if self.size < 128 else np.int32

    def _by_name(self, column: Labels, by_slot: NDArray[Any]) -> NDArray[Any]:
        slots, unseen = self.slot_of_key, self.size - 1
        found = by_slot[[slots.get(name.lower(), unseen) for name in column.names] + [self.routes[-1]]]
        return np.asarray(found.take(column.codes))

    def fill(self, out: Floats, column: Column, by_slot: Floats) -> None:
        """Write each row's value of `by_slot` into `out`."""
        if isinstance(column, Labels):
            out[:] = self._by_name(column, by_slot)
            return
        for rows in _stretches(len(column)):
            by_slot.take(self.locate(column[rows]), out=out[rows], mode="clip")

    @cached_property
    def labels(self) -> list[str]:
        """A name for each slot, with the edges that are really applied."""
        if self.kind == "number":
            edges = ["-inf", *map(number_text, self.cuts), "inf"]
            names = [f"({low}, {high}{')' if high == 'inf' else ']'}" for low, high in pairwise(edges)]
        else:
            pool = [f"other ({len(self.rare):,} rare)"] if self.rare else []
            names = [
                ", ".join([*group, *(pool if slot == self.rare_bin else [])]) for slot, group in enumerate(self.groups)
            ]
        extras = [f"Special {code if isinstance(code, str) else number_text(code)}" for code in self.specials] + [
            MISSING
        ]
        for extra, slot in zip(extras, self.routes, strict=True):
            if slot < self.ordinary:
                names[slot] += f" or {extra}"
        return [*names, *extras, UNSEEN]


def _stretches(rows: int) -> list[slice]:
    return [slice(start, start + _ROWS_IN_CACHE) for start in range(0, rows, _ROWS_IN_CACHE)]
