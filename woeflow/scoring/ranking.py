"""The features that cost each row the most."""

from collections.abc import Sequence

import numpy as np

from woeflow.dataset.columns import Floats, Ints

_CELLS_IN_CACHE = 2**17


def _rank_block(shortfalls: Floats, places: Ints) -> None:
    """Fill `places`. `shortfalls` has a line for each feature, and is used up."""
    features, rows = shortfalls.shape
    # Numpy takes a maximum across lines for many rows at once, but an argmax row by row. So the features are numbered
    # backwards, and the highest number among those that reach the maximum is the first of them.
    backwards = np.arange(features, 0, -1, dtype=np.min_scalar_type(features))[:, None]
    cells, past_last = shortfalls.reshape(-1), np.arange(features * rows, (features + 1) * rows)
    for place in places:
        most = np.maximum.reduce(shortfalls)
        from_last = np.maximum.reduce((shortfalls == most) * backwards).astype(np.intp)
        place[:] = (features + 1 - from_last) * (most > 0)
        cells[past_last - from_last * rows] = 0


def costliest(shortfalls: Sequence[Floats], count: int) -> Ints:
    """A line for each place: every row's feature, numbered from 1, or 0 once no shortfall above 0 is left.

    Of two that tie, the first.
    """
    rows, step = len(shortfalls[0]), max(_CELLS_IN_CACHE // len(shortfalls), 1000)
    places = np.zeros((count, rows), np.int32)
    if rows == 1:  # Sorting one applicant's few numbers takes fewer steps.
        own = np.concatenate(shortfalls)
        order = np.argsort(-own, kind="stable")[:count]
        places[: len(order), 0] = (order + 1) * (own[order] > 0)
        return places
    for start in range(0, rows, step):
        block = slice(start, start + step)
        _rank_block(np.array([each[block] for each in shortfalls]), places[:, block])
    return places
