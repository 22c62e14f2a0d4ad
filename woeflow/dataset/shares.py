"""How many of a column's numbers are fractions, or 0. A file with far more than training had is faulty."""

from dataclasses import replace

import numpy as np

from woeflow.dataset.columns import Column, Labels
from woeflow.dataset.schema import Feature
from woeflow.dataset.typed import without_codes

_ROWS_FOR_VARIETY = 2_000
_MOST_VALUES_OF_A_COUNT = 50


def count_fractions(column: Column, feature: Feature) -> tuple[int, int]:
    """The numbers between 0 and 1, and all above 0. Zeros, blanks and codes are the same on any scale."""
    amounts = np.asarray(without_codes(column, feature))
    positive = amounts > 0
    return int(np.count_nonzero(positive & (amounts < 1))), int(np.count_nonzero(positive))


def with_shares(feature: Feature, column: Column) -> Feature:
    """With the shares of its training `column`."""
    if feature.kind != "number" or isinstance(column, Labels):
        return feature
    fractions, positive = count_fractions(column, feature)
    is_amount = len(np.unique(column[:: 1 + len(column) // _ROWS_FOR_VARIETY])) > _MOST_VALUES_OF_A_COUNT
    return replace(
        feature,
        fraction_share=round(fractions / positive, 6) if positive else None,
        zero_share=round(float(np.mean(column == 0)), 6) if is_amount else None,
    )
