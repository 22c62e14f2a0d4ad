"""The bins of a whole table, with the settings that made them."""

from dataclasses import dataclass

from woeflow.bins.bins import Bins
from woeflow.bins.settings import FeatureSettings, PureBins


@dataclass(frozen=True)
class Binning:
    bins: dict[str, Bins]
    settings: dict[str, FeatureSettings]
    """Kept so that later stages can repeat the search, on shuffled labels or within a fold."""
    pure_bins: PureBins
    overridden: dict[str, list[str]]
    """The keys that the user set for each feature that has an override."""
