"""The compiled loop behind a card's Hessian."""

from numba import njit

from woeflow.core.columns import Floats, Ints


@njit(nogil=True, cache=True)
def add_pairs(slots: Ints, slope: Floats, curvature: Floats, by_slot: Floats, by_pair: Floats) -> None:
    """Sum the rows' slopes by slot, and their curvatures by pair of slots (the lower triangle)."""
    rows, features = slots.shape
    for first in range(features):  # One feature's stripe of `by_pair` at a time stays in the cache.
        for row in range(rows):
            slot, weight = slots[row, first], curvature[row]
            by_slot[slot] += slope[row]
            for second in range(first + 1):
                by_pair[slot, slots[row, second]] += weight
