"""The compiled loop that takes rows down trees."""

from typing import Any

from numba import uint32, uint64
from numpy.typing import NDArray

from woeflow._utils.compiled import compiled

ROWS_PER_BLOCK = 64
_DEEPEST = 10_000  # Ends the walk in a damaged tree that leads in a circle.

Array = NDArray[Any]


@compiled
def walk_trees(
    matrix: Array, links: Array, threshold: Array, value: Array, roots: Array, at: Array, total: Array, credit: Array
) -> None:
    """A block of rows goes down one level at a time, with no branch, so that their memory reads overlap."""
    explain = len(credit) > 0
    for start in range(0, len(matrix), ROWS_PER_BLOCK):
        block = matrix[start : start + ROWS_PER_BLOCK]
        rows = uint64(len(block))
        for root in roots:
            for row in range(rows):
                at[row] = root
            for _ in range(_DEEPEST):
                waiting = uint32(0)
                for row in range(rows):
                    node = at[row]
                    column = links[node, 0]
                    cell = block[row, column]
                    child = links[node, uint32(1 + (cell > threshold[node]) + 2 * (cell != cell))]
                    at[row] = child
                    waiting |= links[child, 1] ^ child
                    if explain:
                        credit[uint64(start) + row, column] += value[child] - value[node]
                if waiting == 0:
                    break
            for row in range(rows):
                total[uint64(start) + row] += value[at[row]]
