"""The keys that both families of cards take in their entry of `models`."""

from collections.abc import Mapping, Sequence
from math import isnan
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from woeflow._utils.errors import SettingError
from woeflow._utils.settings import Many, Settings, Value
from woeflow.dataset.columns import find_column, loose_name
from woeflow.training.settings import ModelSettings


class HandPoints(Settings):
    feature: str
    value: Value | None
    """Any value in the bin, or None for blanks."""
    points: int

    @field_validator("value", mode="before")
    @classmethod
    def _nan_is_blank(cls, value: Any) -> Any:
        return None if isinstance(value, float) and isnan(value) else value


class CardSettings(ModelSettings):
    features: Many[str] = ()
    points: Many[HandPoints] = ()
    max_features: int | None = Field(None, ge=1)

    @model_validator(mode="after")
    def _check_room(self) -> Self:
        if self.features and self.discovered:
            raise ValueError(
                "the card takes exactly `features`, so it cannot be `discovered` too. To use a discovered feature, "
                "copy its formula into `derive`, and list it."
            )
        key, names = ("features", self.features) if self.features else ("points", self._with_points)
        count = len(set(map(loose_name, names)))
        if "max_features" in self.model_fields_set and count > (self.max_features or count):
            raise ValueError(
                f"`{key}` names {count} features, which the card must keep, but max_features is "
                f"{self.max_features}. Take max_features out, or name fewer."
            )
        return self

    @property
    def _with_points(self) -> list[str]:
        return [each.feature for each in self.points]

    def taken(
        self, section: str, features: Sequence[str], usual: Sequence[str], barred: Mapping[str, str]
    ) -> list[str]:
        """Those of `features` that the card is fitted on: the listed ones, or else the `usual` and any with points.

        `barred` has, for each column that no card may take, the reason and the remedy.
        """

        def found(names: Sequence[str], key: str) -> set[str]:
            columns = [find_column(name, dict.fromkeys([*features, *barred]), key, "a feature") for name in names]
            if refused := [f"'{name}', which {barred[name]}." for name in dict.fromkeys(columns) if name in barred]:
                raise SettingError(f"{key} names {' It also names '.join(refused)}")
            return set(columns)

        listed, by_hand = found(self.features, f"{section}.features"), found(self._with_points, f"{section}.points")
        if listed and (unlisted := by_hand - listed):
            raise SettingError(
                f"{section}.points names '{min(unlisted)}', which is not in {section}.features. Add it there, or take "
                "its points out."
            )
        wanted = listed or {*usual, *by_hand}
        return [name for name in features if name in wanted]

    def recorded(self, *without: str) -> dict[str, Any]:
        """The settings as the model keeps them."""
        unused = {
            "family",
            "cutoff",
            "discovered",
            "features",
            "points",
            *without,
            *["max_features"] * bool(self.features),
        }
        steering = {"features": list(self.features), "points": [each.model_dump() for each in self.points]}
        given = {key: value for key, value in steering.items() if value}
        return self.model_dump(exclude=unused, exclude_none=True) | given
