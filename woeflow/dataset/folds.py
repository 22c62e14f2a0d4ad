"""Validation folds within the training rows."""

from math import ceil
from typing import NamedTuple

import numpy as np

from woeflow.dataset.columns import Floats, Ints, Mask
from woeflow.dataset.outcome import even_draws

_ENOUGH_OF_THE_RARER_CLASS = 2000


class Fold(NamedTuple):
    fitted: Ints
    held_out: Ints


def fold_draws(bad: Mask, ids: Ints | None, seed: int) -> Floats:
    """The number in [0, 1) that puts each training row in its fold; not the one that split train from test."""
    return even_draws(bad, ids, seed + 1)


def make_folds(draws: Floats, bad: Mask, folds: int, enough_rows: int) -> list[Fold]:
    """Stratified folds that keep an id's rows together.

    On a large table two small folds hold out enough, and each model is fitted on nearly all the rows.
    """
    rarer_class = max(min(int(bad.sum()), int((~bad).sum())), 1)
    enough_share = max(enough_rows / len(draws), _ENOUGH_OF_THE_RARER_CLASS / rarer_class)
    folds = max(folds, int(2 / enough_share))
    fold_of_row = (draws * folds).astype(int)
    needed = min(folds, ceil(enough_share * folds - 1e-9))
    return [Fold(np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold)) for fold in range(needed)]
