"""The bins of a whole table, with the settings that made them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from woeflow._utils.settings import Value
from woeflow.binning.bins import Bins
from woeflow.binning.settings import RISKIEST, BinLimits, FeatureSettings, PureBins
from woeflow.dataset.columns import key_of


@dataclass(frozen=True, kw_only=True)
class Binning:
    bins: dict[str, Bins]
    settings: dict[str, FeatureSettings]
    """Kept so that later stages can repeat the search within a fold."""
    pure_bins: PureBins
    overridden: dict[str, list[str]]
    """The keys that the user set for each feature that has an override."""
    shared: BinLimits
    """The settings before any override."""

    def means_riskiest(self, name: str, value: Value) -> bool:
        """Whether merging with `value` is merging with the feature's riskiest bin."""
        return key_of(value) == RISKIEST and RISKIEST not in self.bins[name].vocabulary.by_key

    def fitted_with(self, settings: Mapping[str, FeatureSettings]) -> dict[str, Bins]:
        """The bins of those features whose settings are these."""
        shared = settings.keys() & self.bins.keys()
        return {name: self.bins[name] for name in shared if vars(self.settings[name]) == vars(settings[name])}

    def of(self, names: Sequence[str]) -> "Binning":
        """The part that is about these features."""
        return replace(
            self,
            bins={name: self.bins[name] for name in names},
            settings={name: self.settings[name] for name in names},
            overridden={name: self.overridden[name] for name in names if name in self.overridden},
        )

    def beside(self, other: "Binning") -> "Binning":
        """With the features of another, which has no overrides."""
        return replace(self, bins=self.bins | other.bins, settings=self.settings | other.settings)
