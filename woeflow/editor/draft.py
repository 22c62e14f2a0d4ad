"""The settings that the page can change. It sends all of them with each request."""

from collections.abc import Collection
from typing import Any, Self

from woeflow._utils.settings import Many, Settings
from woeflow.binning.settings import BinSettings, Override
from woeflow.dataset.columns import match_column
from woeflow.dataset.scope import Derived
from woeflow.pipeline.params import Params
from woeflow.training.settings import Cutoff, TrainSettings
from woeflow.training.steering.settings import CardSettings, HandPoints

_LARGEST_WHOLE = 2**53


def _plain(value: Any) -> Any:
    """As a person would write it: 25 and not 25.0, and an entry's feature first."""
    if isinstance(value, dict):
        return {key: _plain(value[key]) for key in sorted(value, key=lambda key: key != "feature")}
    if isinstance(value, list):
        return list(map(_plain, value))
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < _LARGEST_WHOLE else value


class Draft(Settings):
    derive: Many[Derived]
    overrides: Many[Override]
    features: Many[str]
    """Empty while the card chooses its own."""
    points: Many[HandPoints]
    cutoff: Cutoff

    @classmethod
    def of(cls, params: Params, card: str, columns: Collection[str]) -> Self:
        """With each feature spelt as among the `columns`."""
        own = CardSettings.parse(params.models[card], f"models.{card}")

        def spelt(name: str) -> str:
            return match_column(name, columns) or name

        def named(entries: tuple[Override | HandPoints, ...]) -> list[Any]:
            return [each.model_dump(exclude_unset=True) | {"feature": spelt(each.feature)} for each in entries]

        return cls.parse(
            {
                "derive": params.entries("derive", Derived),
                "overrides": named(params.section("bin", BinSettings).overrides),
                "features": list(map(spelt, own.features)),
                "points": named(own.points),
                "cutoff": own.cutoff or params.section("train", TrainSettings).cutoff,
            }
        )

    def as_data(self) -> dict[str, Any]:
        return dict(_plain(self.model_dump(mode="json", exclude_unset=True)))

    def override_of(self, feature: str) -> Override | None:
        return next((each for each in self.overrides if each.feature == feature), None)

    def in_params(self, params: Params, card: str) -> dict[tuple[str, ...], Any]:
        """Each value, by its path in params.yaml."""
        data, own = self.as_data(), params.models[card]
        values = {
            ("derive",): data["derive"],
            ("bin", "overrides"): data["overrides"],
            ("models", card, "features"): data["features"],
            ("models", card, "points"): data["points"],
            ("models", card, "cutoff") if own.get("cutoff") else ("train", "cutoff"): data["cutoff"],
        }
        if own.get("max_features"):  # The card must have room for all that it is to keep.
            kept = {*self.features, *(each.feature for each in self.points)}
            values["models", card, "max_features"] = max(int(own["max_features"]), len(kept))
        return values

    def options(self, params: Params, card: str) -> dict[str, Any]:
        """The card's entry of `models`."""
        own = {path[-1]: value for path, value in self.in_params(params, card).items() if path[0] == "models"}
        return dict(params.models[card] | own)

    def for_fitting(self) -> str:
        """All that the card's points follow from. Notes and the cutoff are no part of it."""
        data = self.as_data()
        overrides = ({key: value for key, value in each.items() if key != "note"} for each in data["overrides"])
        return repr([data["derive"], [each for each in overrides if len(each) > 1], data["features"], data["points"]])
