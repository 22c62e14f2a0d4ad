"""How to bin: the `bin` and `woe_iv` sections of params.yaml, and the arguments of `WoeEncoder`."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from woeflow._utils.errors import WoeflowError
from woeflow._utils.settings import Many, Settings, Value
from woeflow.dataset.categories import Vocabulary
from woeflow.dataset.columns import Labels, find_column, key_of, label_of
from woeflow.dataset.schema import Feature

Method = Literal["optimal", "quantile", "width", "distinct", "chimerge", "tree"]
Trend = Literal["monotone", "ascending", "descending", "peak", "valley", "auto", "none"]
PureBins = Literal["smooth", "zero"]
Unseen = Literal["average", "riskiest"]
RISKIEST = "riskiest"
"""As the value to merge with: the riskiest ordinary bin, unless a category has this name."""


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
    threshold: float = Field(0.02, ge=0)
    pure_bins: PureBins = "smooth"
    beat_chance: bool = True


class SpecialMerge(Settings):
    code: Value
    value: Value


class FeatureSettings(BinLimits):
    """How one feature is binned."""

    feature: str
    special_values: Many[Value] = ()
    words: Many[str] = ()
    """A numeric feature's special values that are no numbers. They come from its type, and not from an override."""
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

    def merges(self) -> list[tuple[Value | None, Value]]:
        """Each merged special value, or None for blanks, with the value that it ends up beside."""
        onward = {key_of(each.code): each.value for each in self.specials_with}

        def last(value: Value) -> Value:
            passed = set()
            while key_of(value) in onward and key_of(value) not in passed:
                passed.add(key_of(value))
                value = onward[key_of(value)]
            if key_of(value) in passed and key_of(onward[key_of(value)]) != key_of(value):
                raise WoeflowError(f"specials_with of '{self.feature}' merges codes in a circle. Leave one unmerged.")
            return value

        merges: list[tuple[Value | None, Value]] = [(each.code, last(each.value)) for each in self.specials_with]
        return merges if self.missing_with is None else [*merges, (None, last(self.missing_with))]

    def as_spelt_in(self, column: Labels) -> Self:
        """YAML reads the code 001 as the number 1, which stands for the column's own `001`."""
        if not (self.groups or self.order or self.special_values or self.missing_with is not None):
            return self
        names = Vocabulary[Value]({name.lower(): name for name in column.names})

        def spelt(value: Value) -> Value:
            return value if isinstance(value, str) else names.get(label_of(value), value)

        changes = {
            "groups": self.groups and tuple(tuple(map(spelt, group)) for group in self.groups),
            "order": tuple(map(spelt, self.order)),
            "special_values": tuple(map(spelt, self.special_values)),
            "missing_with": None if self.missing_with is None else spelt(self.missing_with),
            "specials_with": tuple(
                SpecialMerge(code=spelt(each.code), value=spelt(each.value)) for each in self.specials_with
            ),
        }
        return self.model_copy(update=changes)

    @property
    def numeric_specials(self) -> tuple[float | str, ...]:
        numbers = (float(code) for code in self.special_values if not isinstance(code, str))
        return (*dict.fromkeys(numbers), *self.words)

    @property
    def is_manual(self) -> bool:
        return self.cuts is not None or self.groups is not None


class Override(FeatureSettings):
    note: str | None = None
    """For the report. It is no part of a feature's settings, so that editing it retrains nothing."""


class BinSettings(BinLimits):
    overrides: Many[Override] = ()

    def overridden(self, features: Sequence[Feature]) -> dict[str, dict[str, Any]]:
        """What the overrides set, for each feature of which they set anything."""
        own: dict[str, dict[str, Any]] = {}
        for override in self.overrides:
            name = find_column(override.feature, (each.name for each in features), "An override", "one of the features")
            if name in own:
                raise WoeflowError(f"There are two overrides for '{name}'. Put its settings in one.")
            own[name] = {field: getattr(override, field) for field in override.model_fields_set - {"feature", "note"}}
        return {name: keys for name, keys in own.items() if keys}

    def by_feature(self, features: Sequence[Feature]) -> dict[str, FeatureSettings]:
        own = self.overridden(features)
        shared = FeatureSettings(feature="", **self.model_dump(exclude={"overrides"}))
        return {
            each.name: shared.model_copy(
                update={"special_values": each.special_values, **own.get(each.name, {})}
                | {"feature": each.name, "words": each.words}
            )
            for each in features
        }
