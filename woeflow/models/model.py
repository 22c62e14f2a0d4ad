"""A fitted model with all that it needs to score raw rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from woeflow.binning.bins import Bins
from woeflow.dataset.schema import Feature, Origin
from woeflow.models.baseline import Baseline
from woeflow.models.predictor import Predictor
from woeflow.models.scaling import Scaling

MOST_REASONS = 4


@dataclass(frozen=True)
class Coefficient:
    feature: str
    estimate: float
    standard_error: float
    p_value: float
    vif: float | None


@dataclass(frozen=True, kw_only=True)
class Training:
    """How the model was made, for the report."""

    family: str
    rows: int
    settings: dict[str, Any]
    coefficients: tuple[Coefficient, ...] = ()
    left_out: dict[str, str] = field(default_factory=dict)
    """Selected features that the model does without, and the code of the reason."""
    shapes: dict[str, str] = field(default_factory=dict)
    calibration_slope: float = 1.0
    inferred_rows: int = 0
    population_shift: float = 0.0
    """The log-odds that were added to match train.population_bad_rate."""


@dataclass(frozen=True, kw_only=True)
class Model:
    name: str
    origin: Origin
    features: tuple[Feature, ...]
    scaling: Scaling
    cutoff: float
    """Applicants are declined from this PD up."""
    wording: dict[str, str] = field(default_factory=dict)
    """The reason given for a feature, where it is not just its name."""
    most_blanks: int | None = None
    """The most blanks that a training row had among the features. In a row with more, each blank is doubtful."""
    baseline: Baseline
    training: Training
    predictor: Predictor

    def __repr__(self) -> str:
        return f"<Model {self.name}: {len(self.features)} features, cutoff {self.cutoff:.4f}>"

    @cached_property
    def bins(self) -> Mapping[str, Bins]:
        return self.predictor.bins

    @cached_property
    def blanks_counted(self) -> list[str]:
        """The features whose blanks count towards `most_blanks`: all but those whose override merges them."""
        return [name for name, bins in self.bins.items() if bins.routes[-1] == bins.missing_slot]

    def reason_for(self, feature: str) -> str:
        return self.wording.get(feature, feature)
