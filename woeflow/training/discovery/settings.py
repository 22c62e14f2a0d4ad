"""What the search is given."""

from collections.abc import Collection
from dataclasses import dataclass

from pydantic import Field

from woeflow._utils.settings import Many, Settings
from woeflow.binning.table import Binning
from woeflow.dataset.names import says_age, says_birth
from woeflow.dataset.schema import Feature, Schema
from woeflow.dataset.typed import in_order_of_use


class DiscoverSettings(Settings):
    max_features: int = Field(10, ge=0, le=50)
    max_rows: int = Field(50_000, ge=1000)
    max_columns: int = Field(64, ge=2, le=100)
    exclude: Many[str] = ()


@dataclass(frozen=True, kw_only=True)
class SearchInputs:
    features: tuple[Feature, ...]
    binning: Binning
    """With no manual bins."""
    selected: tuple[str, ...]
    """Those that a discovery must add to."""
    usable: tuple[str, ...]
    """Those that a formula may name."""
    names_taken: tuple[str, ...]
    leak_auc: float

    @classmethod
    def of(
        cls, schema: Schema, binning: Binning, selected: Collection[str], barred: Collection[str], leak_auc: float
    ) -> "SearchInputs":
        """Features that were not `selected` may still make a ratio, unless they are `barred` or follow from such."""
        by_name = {each.name: each for each in (*schema.features, *schema.sources)}

        def is_usable(name: str) -> bool:
            # A formula would hide the part that age plays, and knows nothing of an override's merges and codes.
            parts = in_order_of_use([name], by_name.__getitem__)
            tells_age = any(says_age(each.name) or says_birth(each.name) for each in parts)
            is_barred = any(each.name in barred and each.kind != "date" for each in parts)
            own = binning.settings[name]
            has_own_codes = set(own.special_values) != set(by_name[name].special_values)
            return not (tells_age or is_barred or own.merges() or has_own_codes)

        usable = set(filter(is_usable, schema.feature_names))
        features = tuple(each for each in schema.features if each.name in usable or each.name in selected)
        names = [each.name for each in features]
        return cls(
            features=features,
            binning=binning.of(names),
            selected=tuple(name for name in names if name in selected),
            usable=tuple(name for name in names if name in usable),
            names_taken=(*schema.columns, schema.origin.target.name),
            leak_auc=leak_auc,
        )
