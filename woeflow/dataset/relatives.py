"""Rows of one borrower, and copies of a row. Split apart, they test a model on what it has learned by heart."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from woeflow._utils.messages import Message, code, listed, say
from woeflow.dataset.cells import Cells, as_text, read_labels, type_cells
from woeflow.dataset.columns import Column, Ints, Labels, Mask
from woeflow.dataset.identifiers import CONTACT, FEW_VALUES, FREE_TEXT, IDENTIFIER, PERSONAL, look_like_serials
from woeflow.dataset.inference import ColumnType
from woeflow.dataset.names import says_quantity
from woeflow.dataset.schema import Feature

Read = Callable[[Sequence[str], Ints | None], Mapping[str, Cells]]
"""Gives the named columns of some rows of the table, or of all."""

ONE_BORROWER_EACH = code("an identifier: each value belongs to one borrower")

_ROWS_FOR_CHANCE = 1_000
_MOST_COPIES_BY_CHANCE = 0.1
_FEWEST_BORROWERS = 30
_MOST_OF_A_SCALE = 120  # Such as ages, or percentages.
_MOST_COMPARED = 20
_MOST_PAIRS = 300
_FEWEST_PAIRS = 20


@dataclass(frozen=True)
class Relatives:
    borrowers: Ints | None = None
    """For each row, the first row of its borrower; None if every row is on its own."""
    set_aside: dict[str, str] = field(default_factory=dict)
    remarks: list[Message] = field(default_factory=list)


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


def _repeats(first: Ints | None) -> int:
    return 0 if first is None else int(np.count_nonzero(first != np.arange(len(first))))


def _joined(one: Ints | None, other: Ints) -> Ints:
    """Rows belong together if either grouping says so, also by way of other rows."""
    if one is None or not _repeats(one):
        return other
    first, before = np.minimum(one, other), None
    while before is None or (first != before).any():
        before = first.copy()
        for groups in (one, other):
            np.minimum.at(first, groups, first.copy())
            first = first[groups]
        first = first[first]
    return np.asarray(first)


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

    return size <= 2 * sampled or bool(_repeats(_first_copies(features, read, sampled)))


def _closeness(column: Column, rows: Ints, twins: Ints, strangers: Ints) -> tuple[Mask, Mask]:
    """Whether each row is close to its twin, and whether to its stranger."""
    if isinstance(column, Labels):
        return column.codes[rows] == column.codes[twins], column.codes[rows] == column.codes[strangers]
    values = np.nan_to_num(column[[rows, twins, strangers]], nan=-1e300, posinf=1e300, neginf=-1e300)
    to_twin, to_stranger = np.abs(values[1:] - values[0])
    near = np.quantile(to_stranger, 0.25)
    return to_twin <= near, to_stranger <= near


def _share_alike(key: Column, others: Sequence[Column], bad: Mask) -> float:
    """The share of the `others` in which rows with one value of `key` are alike; 1 if their outcomes are.

    They are compared with rows of the next value: a quantity's neighbours are alike too, a customer number's not.
    """
    values = np.where(key.codes < 0, np.nan, key.codes) if isinstance(key, Labels) else key
    shuffled = np.random.default_rng(0).permutation(
        np.flatnonzero(~np.isnan(values))
    )  # Neighbouring rows can be alike.
    order = shuffled[np.argsort(values[shuffled], kind="stable")]
    ends = values[order].searchsorted(values[order], "right")
    left = ends - np.arange(len(order))
    at = np.flatnonzero(
        (left > 1) & (left <= 5) & (ends + left < len(order))
    )  # A few pairs of each value, however common.
    at = at[:: 1 + len(at) // _MOST_PAIRS]
    if len(at) < _FEWEST_PAIRS:
        return 0.0
    pairs = order[at], order[at + 1], order[ends[at] + left[at] - 2]
    compared = [_closeness(column, *pairs) for column in (*others, bad.astype(np.float64))]
    differ = ~np.all([to_twin for to_twin, _ in compared], axis=0)  # Copies make any column look like a key.
    if isinstance(key, Labels) and differ.sum() < _FEWEST_PAIRS:
        differ[:] = len(others) > 1 and len(at) > len(key.names)
    if differ.sum() < _FEWEST_PAIRS:
        return 0.0
    twin, stranger = np.array(compared)[:, :, differ].mean(axis=2).T
    alike = twin - stranger > np.maximum((1 - stranger) / 2, 5 * np.sqrt(stranger * (1 - stranger) / differ.sum()))
    informative = np.count_nonzero(stranger[:-1] < 0.8)
    return 1.0 if alike[-1] else float(alike[:-1].sum() / max(informative, 1)) if alike[:-1].sum() > 1 else 0.0


def _least_alike(name: str, found: ColumnType, cells: Cells) -> float | None:
    """How alike the rows of one value must be for the column to tell the borrower; None if it cannot."""
    feature = found.feature
    if feature and (found.is_listed or says_quantity(name) or (feature.kind == "number" and not feature.whole)):
        return None
    if not feature and found.set_aside not in (IDENTIFIER, CONTACT, PERSONAL, FREE_TEXT):
        return None
    if feature and feature.kind == "number" and feature.limits[0] < 0:
        return None
    distinct = pc.unique(cells).drop_null()
    if len(distinct) == len(cells) - cells.null_count or len(distinct) <= FEW_VALUES:
        return None
    if not feature:
        return 0.0 if found.set_aside in (IDENTIFIER, CONTACT) else 0.25
    if len(distinct) < max(_FEWEST_BORROWERS, len(cells) / 200):
        return None
    if feature.kind == "category":
        return 0.66  # A region, too, decides some of the other columns.
    numbers = np.sort(np.asarray(type_cells(distinct, feature).values))
    numbers = numbers[np.isfinite(numbers)]
    are_counted_off = len(numbers) > _MOST_OF_A_SCALE and np.ptp(numbers) < 2 * len(numbers)
    return 0.25 if are_counted_off or (len(numbers) and look_like_serials(numbers)) else None


def _borrower_keys(types: Mapping[str, ColumnType], cells: Mapping[str, Cells], bad: Mask) -> list[str]:
    least = {name: _least_alike(name, types[name], cells[name]) for name in cells}
    keys = [name for name, share in least.items() if share == 0]
    if doubtful := {name: share for name, share in least.items() if share}:
        features = [found.feature for found in types.values() if found.feature][:_MOST_COMPARED]
        typed = {each.name: type_cells(cells[each.name], each).values for each in features}
        for name, share in doubtful.items():
            key = type_cells(cells[name], types[name].feature or Feature(name, "category")).values
            if _share_alike(key, [column for other, column in typed.items() if other != name], bad) >= share:
                keys.append(name)
    return keys


def _names_borrowers(cells: Cells, borrowers: Ints) -> bool:
    labels = read_labels(cells).distinct()
    if len(labels.names) <= FEW_VALUES:
        return False
    held = np.unique(np.column_stack([labels.codes, borrowers])[labels.codes >= 0], axis=0)[:, 0]
    of_one = np.bincount(held) <= 2
    return bool(labels.counts()[: len(of_one)][of_one].sum() > 0.5 * len(labels))


def find_relatives(
    types: Mapping[str, ColumnType], cells: Mapping[str, Cells], rows: Ints, bad: Mask, read: Read, ids: Ints | None
) -> Relatives:
    """`cells` hold the training `rows` that `types` come from. `bad` and the user's `ids` are for all rows."""
    borrowers, keys, remarks = ids, list[str](), []
    for name in _borrower_keys(types, cells, bad[rows]):
        together = _joined(borrowers, first_rows(read([name], None)[name]))
        if np.bincount(together).max() < len(bad) / 5:  # Keys that chain most rows together are no borrowers'.
            borrowers, keys = together, [*keys, name]
    set_aside = {name: ONE_BORROWER_EACH for name in keys if types[name].feature}
    if borrowers is not None and (repeats := _repeats(borrowers)):
        by = listed([*([say("the id column")] if _repeats(ids) else []), *keys])
        remarks.append(
            say("{rows:,} rows have the borrower of an earlier row, by {columns}.", rows=repeats, columns=by)
        )
        for name, found in types.items():
            is_category = found.feature and found.feature.kind == "category" and not found.is_listed
            if is_category and _names_borrowers(cells[name], borrowers[rows]):
                set_aside[name] = ONE_BORROWER_EACH
    features = {name: cells[name] for name, found in types.items() if found.feature and name not in set_aside}
    copies = _first_copies(features, read, len(bad)) if features and _may_have_copies(features, len(bad)) else None
    if copies is not None and (repeats := _repeats(copies)):
        remarks.append(say("{rows:,} rows are copies of an earlier row in every feature.", rows=repeats))
        borrowers = _joined(borrowers, copies)
    return Relatives(borrowers if _repeats(borrowers) else None, set_aside, remarks)
