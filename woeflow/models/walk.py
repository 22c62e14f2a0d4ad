"""The compiled loops that take rows down trees."""

from typing import Any

from numba import uint32, uint64
from numpy.typing import NDArray

from woeflow._utils.compiled import compiled

ROWS_PER_BLOCK = 64
DEEPEST = 10_000  # Ends the walk in a damaged tree that leads in a circle.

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
            for _ in range(DEEPEST):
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


@compiled
def highest_leaves(
    matrix: Array,
    is_open: Array,
    spans: Array,
    links: Array,
    threshold: Array,
    value: Array,
    roots: Array,
    waiting: Array,
    total: Array,
) -> None:
    """Where an open cell's span lies on both sides, a row goes down both branches; one of them waits its turn."""
    for root in roots:
        for row in range(len(matrix)):
            node, count, highest = root, 0, -1e30
            for _ in range(len(links)):
                column = links[node, 0]
                if links[node, 1] == node:
                    highest = max(highest, value[node])
                    if count == 0:
                        break
                    count -= 1
                    node = waiting[count]
                elif is_open[row, column] and not spans[column, 0] < threshold[node] < spans[column, 1]:
                    node = links[node, 1 if threshold[node] >= spans[column, 1] else 2]
                elif is_open[row, column] and count < len(waiting):
                    waiting[count] = links[node, 2]
                    count += 1
                    node = links[node, 1]
                else:
                    cell = matrix[row, column]
                    node = links[node, 1 + (cell > threshold[node]) + 2 * (cell != cell)]
            total[row] += highest
