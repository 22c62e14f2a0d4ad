"""How to bin: the `bin` and `woe_iv` sections of params.yaml, and the arguments of `WoeEncoder`."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from woeflow._utils.errors import WoeflowError
from woeflow._utils.settings import Many, Settings, Value
from woeflow.dataset.columns import find_column, key_of

Method = Literal["optimal", "quantile", "width", "distinct", "chimerge", "tree"]
Trend = Literal["monotone", "ascending", "descending", "peak", "valley", "auto", "none"]
PureBins = Literal["smooth", "zero"]
Unseen = Literal["average", "riskiest"]


class BinLimits(Settings):
    method: Method = "optimal"
    max_bins: int = Field(8, ge=1, le=100)
    min_share: float = Field(0.03, ge=0, le=0.5)
    trend: Trend = "auto"
    min_bads: float = Field(0, ge=0)
    max_p_value: float | None = Field(None, gt=0, le=1)
    min_count: float = Field(10, ge=0)
    rare_share: float = Field(0.01, ge=0, le=0.5)
    unseen: Unseen = "average"


class IvSettings(Settings):
    threshold: float = Field(0.1, ge=0)
    pure_bins: PureBins = "smooth"
    beat_chance: bool = True


class SpecialMerge(Settings):
    code: Value
    value: Value


class FeatureSettings(BinLimits):
    """How one feature is binned."""

    feature: str
    special_values: Many[Value] = ()
    cuts: Many[float] | None = None
    groups: tuple[Many[Value], ...] | None = None
    order: Many[Value] = ()
    missing_with: Value | None = None
    specials_with: Many[SpecialMerge] = ()

    @model_validator(mode="after")
    def _check_manual_bins(self) -> Self:
        if self.cuts and any(low >= high for low, high in pairwise(self.cuts)):
            raise ValueError(f"the cuts of '{self.feature}' are out of order. List each once, from low to high.")
        for listed in ([name for group in self.groups or () for name in group], self.order):
            if len(set(map(key_of, listed))) < len(listed):
                raise ValueError(f"a category of '{self.feature}' is listed twice. List each once.")
        if self.groups is not None and not (self.groups and all(self.groups)):
            raise ValueError(f"a group of '{self.feature}' is empty. Fill it or remove it.")
        return self

    @property
    def is_manual(self) -> bool:
        return self.cuts is not None or self.groups is not None


class BinSettings(BinLimits):
    overrides: Many[FeatureSettings] = ()

    def by_feature(self, special_values: Mapping[str, Iterable[Value]]) -> dict[str, FeatureSettings]:
        """The settings of each feature named in `special_values`."""
        own: dict[str, dict[str, Any]] = {}
        for override in self.overrides:
            name = find_column(override.feature, special_values, "An override", "one of the features")
            if name in own:
                raise WoeflowError(f"There are two overrides for '{name}'. Put its settings in one.")
            own[name] = {field: getattr(override, field) for field in override.model_fields_set}
        shared = FeatureSettings(feature="", **self.model_dump(exclude={"overrides"}))
        return {
            name: shared.model_copy(update={"special_values": tuple(codes), **own.get(name, {}), "feature": name})
            for name, codes in special_values.items()
        }
