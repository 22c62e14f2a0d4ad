"""The compiled loops over the rows of a joint fit.

`slots[feature, row]` numbers the slots of all features as one. The loops take a few features at once, whose sums stay
in the fastest cache and do not wait for each other, so their number must be a multiple of `FEATURES_AT_ONCE`.
"""

from numba import uint64

from woeflow._utils.compiled import compiled
from woeflow.dataset.columns import Floats, Ints

FEATURES_AT_ONCE = 4


@compiled
def sum_by_row(slots: Ints, by_slot: Floats, by_row: Floats) -> None:
    features, rows = slots.shape
    for start in range(0, features, FEATURES_AT_ONCE):
        for row in range(rows):
            total = by_row[uint64(row)]
            for offset in range(FEATURES_AT_ONCE):
                total += by_slot[slots[uint64(start + offset), uint64(row)]]
            by_row[uint64(row)] = total


@compiled
def sum_by_slot(slots: Ints, by_row: Floats, by_slot: Floats) -> None:
    features, rows = slots.shape
    for start in range(0, features, FEATURES_AT_ONCE):
        for row in range(rows):
            value = by_row[uint64(row)]
            for offset in range(FEATURES_AT_ONCE):
                by_slot[slots[uint64(start + offset), uint64(row)]] += value


@compiled
def sum_by_pair(slots: Ints, by_row: Floats, by_pair: Floats) -> None:
    """Only the lower triangle is whole."""
    features, rows = slots.shape
    for first in range(features):
        for start in range(0, first + 1, FEATURES_AT_ONCE):
            for row in range(rows):
                slot, value = slots[first, uint64(row)], by_row[uint64(row)]
                for offset in range(FEATURES_AT_ONCE):
                    by_pair[slot, slots[uint64(start + offset), uint64(row)]] += value
