"""Reasons that are worded for one bin of a feature."""

from dataclasses import dataclass

import numpy as np

from woeflow.binning.bins import Bins
from woeflow.dataset.columns import Column, Labels, Mask, key_of, special_number


@dataclass(frozen=True)
class BinWording:
    feature: str
    value: float | str | None
    """The reason is for the bin that holds this, or for just this special value, or for blanks if it is None."""
    text: str

    def is_of_one_value(self, bins: Bins) -> bool:
        return self.value is None or key_of(self.value) in map(key_of, bins.specials)

    def rows_of(self, bins: Bins, column: Column) -> Mask:
        value = np.nan if self.value is None else special_number(self.value)
        cell = Labels.of_cells([self.value]) if isinstance(column, Labels) else np.array([value])
        if not self.is_of_one_value(bins):
            return np.asarray(bins.locate(column) == bins.locate(cell)[0])
        if isinstance(column, Labels):
            key = key_of("" if self.value is None else self.value)
            return column.spread((name.lower() == key for name in column.names), not key, bool)
        return np.isnan(column) if self.value is None else column == value
