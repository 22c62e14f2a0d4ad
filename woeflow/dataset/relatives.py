"""Rows of one borrower, and copies of a row. Split apart, they test a model on what it has learned by heart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow.compute as pc

from woeflow._utils.messages import Message, code, listed, say
from woeflow.dataset.cells import Cells, read_labels, type_cells
from woeflow.dataset.columns import Column, Ints, Labels, Mask
from woeflow.dataset.copies import Read, first_copies, first_rows, repeats_in
from woeflow.dataset.identifiers import CONTACT, FEW_VALUES, FREE_TEXT, IDENTIFIER, PERSONAL, look_like_serials
from woeflow.dataset.inference import ColumnType
from woeflow.dataset.names import says_quantity
from woeflow.dataset.schema import Feature

ONE_BORROWER_EACH = code("an identifier: each value belongs to one borrower")

_FEWEST_BORROWERS = 30
_MOST_OF_A_SCALE = 120  # Such as ages, or percentages.
_MOST_COMPARED = 20
_MOST_TRIED = 3
_ROWS_TO_PAIR = 4_000
_MOST_PAIRS = 300
_FEWEST_PAIRS = 20


@dataclass(frozen=True)
class Relatives:
    borrowers: Ints | None = None
    """For each row, the first row of its borrower; None if every row is on its own."""
    set_aside: dict[str, str] = field(default_factory=dict)
    remarks: list[Message] = field(default_factory=list)


def _joined(one: Ints | None, other: Ints) -> Ints:
    """Rows belong together if either grouping says so, also by way of other rows."""
    if one is None or not repeats_in(one):
        return other
    first, before = np.minimum(one, other), None
    while before is None or (first != before).any():
        before = first.copy()
        for groups in (one, other):
            np.minimum.at(first, groups, first.copy())
            first = first[groups]
        first = first[first]
    return np.asarray(first)


def _closeness(column: Column, rows: Ints, twins: Ints, strangers: Ints) -> tuple[Mask, Mask]:
    """Whether each row is close to its twin, and whether to its stranger."""
    if isinstance(column, Labels):
        return column.codes[rows] == column.codes[twins], column.codes[rows] == column.codes[strangers]
    values = np.nan_to_num(column[[rows, twins, strangers]], nan=-1e300, posinf=1e300, neginf=-1e300)
    to_twin, to_stranger = np.abs(values[1:] - values[0])
    near = np.sort(to_stranger)[len(rows) // 4]
    return to_twin <= near, to_stranger <= near


def _are_equal(column: Column, rows: Ints, twins: Ints) -> Mask:
    one, other = (column.codes if isinstance(column, Labels) else column)[[rows, twins]]
    return np.asarray((one == other) | (np.isnan(one) & np.isnan(other)))


def _share_alike(key: Column, others: Sequence[Column], bad: Mask, *, near_copies: bool = False) -> float:
    """The share of the `others` in which rows with one value of `key` are alike; 1 if their outcomes are.

    They are compared with rows of the next value: a quantity's neighbours are alike too, a customer number's not.
    Rows that are close in every column count only with `near_copies`, and exact copies never.
    """
    values = np.where(key.codes < 0, np.nan, key.codes) if isinstance(key, Labels) else key
    filled = np.flatnonzero(~np.isnan(values))
    if near_copies and len(filled) > _ROWS_TO_PAIR:  # The highest values give pairs enough, and none is a common 0.
        filled = filled[np.sort(np.argpartition(values[filled], -_ROWS_TO_PAIR)[-_ROWS_TO_PAIR:])]
    shuffled = np.random.default_rng(0).permutation(filled)  # Neighbouring rows can be alike.
    order = shuffled[np.argsort(values[shuffled], kind="stable")]
    ends = values[order].searchsorted(values[order], "right")
    left = ends - np.arange(len(order))
    # A few pairs of each value, however common.
    at = np.flatnonzero((left > 1) & (left <= 5) & (ends + left < len(order)))
    at = at[:: 1 + len(at) // _MOST_PAIRS]
    if len(at) < _FEWEST_PAIRS:
        return 0.0
    pairs = order[at], order[at + 1], order[ends[at] + left[at] - 2]
    compared = [_closeness(column, *pairs) for column in (*others, bad.astype(np.float64))]
    differ = ~np.all([to_twin for to_twin, _ in compared], axis=0)  # Copies make any column look like a key.
    if near_copies:
        differ = ~np.all([_are_equal(column, *pairs[:2]) for column in others], axis=0)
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


def _compared_columns(types: Mapping[str, ColumnType], cells: Mapping[str, Cells]) -> dict[str, Column]:
    features = [found.feature for found in types.values() if found.feature][:_MOST_COMPARED]
    return {each.name: type_cells(cells[each.name], each).values for each in features}


def _borrower_keys(types: Mapping[str, ColumnType], cells: Mapping[str, Cells], bad: Mask) -> list[str]:
    """The finest first, since a coarser one, such as a branch's number, could chain all rows together."""
    least = {name: _least_alike(name, types[name], cells[name]) for name in cells}
    keys = [name for name, share in least.items() if share == 0]
    if doubtful := {name: share for name, share in least.items() if share}:
        typed = _compared_columns(types, cells)
        for name, share in doubtful.items():
            key = type_cells(cells[name], types[name].feature or Feature(name, "category")).values
            if _share_alike(key, [column for other, column in typed.items() if other != name], bad) >= share:
                keys.append(name)
    return sorted(keys, key=lambda name: -len(pc.unique(cells[name])))


def _telling_number(types: Mapping[str, ColumnType], cells: Mapping[str, Cells], bad: Mask) -> list[str]:
    """Without a key, a number that a few like rows share tells the borrower. It may be an income, so it stays."""
    distinct = {
        name: found.distinct
        for name, found in types.items()
        if found.distinct > _MOST_OF_A_SCALE and found.shared_by_few > 0.25
    }
    typed = _compared_columns(types, cells) if distinct else {}
    for name in sorted(distinct, key=lambda name: -distinct[name])[:_MOST_TRIED]:
        key = type_cells(cells[name], types[name].feature or Feature(name, "number")).values
        others = [column for other, column in typed.items() if other != name]
        if others and _share_alike(key, others, bad, near_copies=True) >= 0.5:
            return [name]
    return []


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
    found_keys = _borrower_keys(types, cells, bad[rows])
    for name in found_keys or ([] if repeats_in(ids) else _telling_number(types, cells, bad[rows])):
        together = _joined(borrowers, first_rows(read([name], None)[name]))
        if np.bincount(together).max() < len(bad) / 5:  # Keys that chain most rows together are no borrowers'.
            borrowers, keys = together, [*keys, name]
    set_aside = {name: ONE_BORROWER_EACH for name in keys if name in found_keys and types[name].feature}
    if borrowers is not None and (repeats := repeats_in(borrowers)):
        by = listed([*([say("the id column")] if repeats_in(ids) else []), *keys])
        remarks.append(
            say("{rows:,} rows have the borrower of an earlier row, by {columns}.", rows=repeats, columns=by)
        )
        for name, found in types.items():
            is_category = found.feature and found.feature.kind == "category" and not found.is_listed
            if is_category and _names_borrowers(cells[name], borrowers[rows]):
                set_aside[name] = ONE_BORROWER_EACH
    features = {name: cells[name] for name, found in types.items() if found.feature and name not in set_aside}
    copies = first_copies(features, read, len(bad))
    if copies is not None and (repeats := repeats_in(copies)):
        remarks.append(say("{rows:,} rows are copies of an earlier row in every feature.", rows=repeats))
        borrowers = _joined(borrowers, copies)
    return Relatives(borrowers if repeats_in(borrowers) else None, set_aside, remarks)
