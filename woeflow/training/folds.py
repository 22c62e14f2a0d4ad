"""Validation folds within the training rows."""

from math import ceil
from typing import NamedTuple

import numpy as np

from woeflow.core.columns import Floats, Ints


class Fold(NamedTuple):
    fitted: Ints
    held_out: Ints


def make_folds(draws: Floats, folds: int, enough_rows: int) -> list[Fold]:
    """Stratified folds that keep an id's rows together. A large table needs only so many as hold out `enough_rows`."""
    folds = max(folds, len(draws) // enough_rows)
    fold_of_row = (draws * folds).astype(int)
    needed = min(folds, ceil(enough_rows * folds / len(draws)))
    return [Fold(np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold)) for fold in range(needed)]
