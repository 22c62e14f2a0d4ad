"""A fitted model with all that it needs to score raw rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

from pydantic import Discriminator

from woeflow.bins.bins import Bins
from woeflow.core.schema import Feature, Origin
from woeflow.models.additive import Additive, Card
from woeflow.models.baseline import Baseline
from woeflow.models.blend import Blend
from woeflow.models.scaling import Scaling
from woeflow.models.trees import Trees

MOST_REASONS = 4

Predictor = Annotated[Additive | Card | Trees | Blend, Discriminator("kind")]


@dataclass(frozen=True)
class Coefficient:
    feature: str
    estimate: float
    standard_error: float
    p_value: float
    vif: float | None


@dataclass(frozen=True)
class Training:
    """How the model was made, for the report."""

    family: str
    rows: int
    settings: dict[str, Any]
    coefficients: tuple[Coefficient, ...] = ()
    left_out: dict[str, str] | None = None
    """Selected features that the model does without, and why."""
    shapes: dict[str, str] | None = None
    calibration_slope: float = 1.0
    inferred_rows: int = 0
    population_shift: float = 0.0
    """The log-odds that were added to match train.population_bad_rate."""


@dataclass(frozen=True)
class Model:
    name: str
    origin: Origin
    features: tuple[Feature, ...]
    scaling: Scaling
    cutoff: float
    """Applicants are declined from this PD up."""
    wording: dict[str, str]
    """The reason given for a feature, where it is not just its name."""
    baseline: Baseline
    training: Training
    predictor: Predictor

    def __repr__(self) -> str:
        return f"<Model {self.name}: {len(self.features)} features, cutoff {self.cutoff:.4f}>"

    @cached_property
    def bins(self) -> Mapping[str, Bins]:
        return self.predictor.bins

    def reason_for(self, feature: str) -> str:
        return self.wording.get(feature, feature)
