"""What a model takes from the steps before it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from woeflow.binning.table import Binning
from woeflow.dataset.columns import Column
from woeflow.dataset.sample import Sample
from woeflow.dataset.schema import Feature, Origin, Schema
from woeflow.training.families import CARD_FAMILIES, family_of, follows_manual_bins
from woeflow.training.steering.settings import CardSettings


@dataclass(frozen=True)
class ModelInputs:
    origin: Origin
    features: tuple[Feature, ...]
    binning: Binning

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]


@dataclass(frozen=True)
class Declined:
    """Applicants without an outcome, for reject inference."""

    columns: dict[str, Column]
    weight: float
    """Of each applicant, beside the weights of the training rows."""


def automatic_bins(binning: Binning, sample: Sample) -> Binning:
    if not binning.overridden:
        return binning
    from woeflow.binning.search.fit import without_manual_bins  # Only now, since it imports numba.

    return without_manual_bins(binning, sample)


def inputs_by_model(
    models: Mapping[str, Mapping[str, Any]],
    selected: Sequence[str],
    barred: Mapping[str, str],
    schema: Schema,
    binning: Binning,
    automatic: Binning,
) -> dict[str, ModelInputs]:
    """A card may name features that were not `selected`, unless they are `barred`.

    Models of raw values use bins only to know the unseen, so they get automatic ones, which no manual cut moves.
    """

    def inputs_of(name: str, options: Mapping[str, Any]) -> ModelInputs:
        names, section = selected, f"models.{name}"
        if family_of(name, options) in CARD_FAMILIES:
            names = CardSettings.parse(options, section).taken(section, schema.feature_names, selected, barred)
        features = tuple(feature for feature in schema.features if feature.name in names)
        return ModelInputs(
            schema.origin, features, (binning if follows_manual_bins(name, options) else automatic).of(names)
        )

    return {name: inputs_of(name, options) for name, options in models.items()}
