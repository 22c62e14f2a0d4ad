"""Rows with the same key, and rows that are the same in every feature."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from woeflow.dataset.cells import Cells, as_text
from woeflow.dataset.columns import Ints

Read = Callable[[Sequence[str], Ints | None], Mapping[str, Cells]]
"""Gives the named columns of some rows of the table, or of all."""

_ROWS_FOR_CHANCE = 1_000
_MOST_COPIES_BY_CHANCE = 0.1


def _codes(cells: Cells) -> Ints:
    whole = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    return np.asarray(pc.dictionary_encode(whole, "encode").indices.to_numpy(), np.int64)


def first_rows(keys: Cells) -> Ints:
    """For each row, the first with the same key. A row with none, or with a placeholder such as `unknown`, is alone."""
    keys = keys if pa.types.is_integer(keys.type) else as_text(keys)
    codes, own = _codes(keys), np.arange(len(keys))
    sizes = np.bincount(codes)
    first = np.empty(len(sizes), np.int64)
    first[codes[::-1]] = own[::-1]
    alone = np.asarray(keys.is_null()) | (sizes > max(50 * np.median(sizes), len(keys) / 50))[codes]
    return np.where(alone, own, first[codes])


def repeats_in(first: Ints | None) -> int:
    return 0 if first is None else int(np.count_nonzero(first != np.arange(len(first))))


def _first_copies(features: Mapping[str, Cells], read: Read, size: int) -> Ints:
    """For each row, the first with the same features. Itself, if patterns are so few that chance repeats them."""
    first, chances = np.arange(size), {}
    for name, cells in features.items():
        counts = np.bincount(_codes(cells[:_ROWS_FOR_CHANCE]))
        chances[name] = (counts * (counts - 1)).sum() / max(counts.sum() * (counts.sum() - 1), 1)
    if size * np.prod(list(chances.values())) > _MOST_COPIES_BY_CHANCE:
        return first
    # The most telling columns first, and each later one only for the rows that still have a twin.
    names, rows, step = sorted(chances, key=chances.__getitem__), first.copy(), 1
    pattern: Ints = np.zeros(size, np.int64)
    while names and len(rows):
        for cells in read(names[:step], None if len(rows) == size else rows).values():
            pattern = _codes(pa.array(pattern * size + _codes(cells))) if pattern.any() else _codes(cells)
        has_twin = np.bincount(pattern)[pattern] > 1
        names, rows, pattern, step = names[step:], rows[has_twin], pattern[has_twin], 4 * step
    is_small = np.bincount(pattern)[pattern] <= max(size / 50, 5)  # A larger group is a kind of applicant.
    if is_small.any():
        first[rows[is_small]] = rows[is_small][first_rows(pa.array(pattern[is_small]))]
    return first


def _may_have_copies(features: Mapping[str, Cells], size: int) -> bool:
    """A large table is searched only if its sample has a copy. If it has none, they are too few to move a figure."""
    sampled = len(next(iter(features.values())))

    def read(names: Sequence[str], rows: Ints | None) -> dict[str, Cells]:
        return {name: features[name] if rows is None else features[name].take(rows) for name in names}

    return size <= 2 * sampled or bool(repeats_in(_first_copies(features, read, sampled)))


def first_copies(features: Mapping[str, Cells], read: Read, size: int) -> Ints | None:
    """For each row of the table, the first with the same features, given a sample of their cells."""
    return _first_copies(features, read, size) if features and _may_have_copies(features, size) else None
