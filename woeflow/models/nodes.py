"""Decision trees from any library, as one plain array."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from woeflow.dataset.columns import Floats, Ints, Mask

Matrix = NDArray[np.float32]

# links: the column tested, then the next node if the value is <= threshold, if it is above, and if it is blank.
# A leaf links to itself. An inner node's value is the average of its leaves over the training rows.
NODE = np.dtype([("links", "<u4", 4), ("threshold", "<f4"), ("value", "<f4")])


class RawTree(NamedTuple):
    """One tree as libraries give it, with -1 for the children of a leaf."""

    left: Ints
    right: Ints
    column: Ints
    threshold: Floats
    blank_goes_left: Mask
    leaf_value: Floats
    cover: Floats


@dataclass(frozen=True)
class Nodes:
    table: NDArray[Any]
    roots: tuple[int, ...]
    offset: float = 0.0

    @classmethod
    def from_raw(cls, trees: Iterable[RawTree], offset: float = 0.0, scale: float = 1.0) -> Self:
        trees = list(trees)
        sizes = [len(tree.left) for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        raw = RawTree(*(np.concatenate(field) for field in zip(*trees, strict=True)))
        inner, start, own = raw.left >= 0, np.repeat(roots, sizes), np.arange(sum(sizes))
        left, right = np.where(inner, raw.left + start, own), np.where(inner, raw.right + start, own)
        table = np.zeros(len(own), NODE)
        table["links"] = np.column_stack(
            [np.where(inner, raw.column, 0), left, right, np.where(raw.blank_goes_left, left, right)]
        )
        # Rounded down, so that a 32-bit value falls on the side where the library puts it.
        exact = np.where(inner, np.clip(raw.threshold, -3e38, 3e38), 0)
        rounded = exact.astype(np.float32)
        table["threshold"] = np.where(rounded > exact, np.nextafter(rounded, np.float32(-np.inf)), rounded)
        levels = [roots]
        while len(parents := levels[-1][inner[levels[-1]]]):
            levels[-1] = parents
            levels.append(np.concatenate([left[parents], right[parents]]))
        value, cover = (
            (raw.leaf_value * scale).astype(np.float32).astype(np.float64),
            np.maximum(raw.cover.astype(np.float32), 1e-30),
        )
        for parents in reversed(levels[:-1]):
            low, high = left[parents], right[parents]
            value[parents] = (value[low] * cover[low] + value[high] * cover[high]) / (cover[low] + cover[high])
        table["value"] = value
        return cls(table, tuple(roots.tolist()), float(np.float32(offset)))

    def first(self, trees: int) -> "Nodes":
        if trees >= len(self.roots):
            return self
        return Nodes(self.table[: self.roots[trees]], self.roots[:trees], self.offset)

    def is_sound(self, columns: int) -> bool:
        """Whether a walk stays inside the arrays, which the compiled loop does not check."""
        if self.table.dtype != NODE or self.table.ndim != 1 or not self.roots:
            return False
        links = self.table["links"]
        return bool(
            links[:, 0].max() < columns and max(links[:, 1:].max(), *self.roots) < len(links) and min(self.roots) >= 0
        )

    @cached_property
    def _arrays(self) -> tuple[NDArray[Any], ...]:
        return *(self.table[field].copy() for field in ("links", "threshold", "value")), np.array(self.roots, np.uint32)

    def predict(self, matrix: Matrix, contributions: Floats | None = None) -> Floats:
        """The sum of the trees. Each step's change of value is added to its column of `contributions`."""
        from woeflow.models.walk import ROWS_PER_BLOCK, walk_trees

        total = np.full(len(matrix), self.offset)
        credit = np.empty((0, 0)) if contributions is None else contributions
        links, threshold, value, roots = self._arrays
        walk_trees(
            np.ascontiguousarray(matrix),
            links,
            threshold,
            value,
            roots,
            np.empty(ROWS_PER_BLOCK, np.uint32),
            total,
            credit,
        )
        return total

    def thresholds_of(self, column: int) -> Floats:
        links, threshold, *_ = self._arrays
        return threshold[(links[:, 0] == column) & (links[:, 1] != np.arange(len(links)))].astype(np.float64)

    def highest(self, matrix: Matrix, open_cells: Mask, spans: Floats) -> Floats:
        """The sum of each tree's highest leaf that a row can reach.

        Its `open_cells` may hold anything in their column's span: above its first number, and up to its second.
        """
        from woeflow.models.walk import DEEPEST, highest_leaves

        total = np.full(len(matrix), self.offset)
        (links, threshold, value, roots), waiting = self._arrays, np.empty(DEEPEST, np.uint32)
        highest_leaves(np.ascontiguousarray(matrix), open_cells, spans, links, threshold, value, roots, waiting, total)
        return total
