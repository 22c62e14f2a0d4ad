"""A fitted model with all that it needs to score raw rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from woeflow.binning.bins import Bins
from woeflow.dataset.columns import Column, Labels, Mask, is_blank
from woeflow.dataset.schema import Feature, Origin
from woeflow.dataset.typed import in_order_of_use, inputs_among
from woeflow.models.additive import Card
from woeflow.models.baseline import Baseline
from woeflow.models.policy import Policy, Threshold
from woeflow.models.predictor import Predictor
from woeflow.models.scaling import Scaling
from woeflow.models.wording import BinWording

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
    sources: tuple[Feature, ...] = ()
    """The columns and formulas that derived features and rules need, but that are no features of this model."""
    scaling: Scaling
    cutoff: float
    """Applicants are declined from this PD up."""
    wording: dict[str, str] = field(default_factory=dict)
    """The reason given for a feature, where it is not just its name."""
    bin_wording: tuple[BinWording, ...] = ()
    policy: Policy = field(default_factory=Policy)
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
        """The features whose blanks count towards `most_blanks`: not merged ones, nor those that may not apply."""
        by_design = {each.name for each in self.features if each.formula and each.formula.may_not_apply}
        return [
            name for name, bins in self.bins.items() if bins.routes[-1] == bins.missing_slot and name not in by_design
        ]

    @cached_property
    def sources_counted(self) -> list[str]:
        """The columns whose blanks count in place of those of a feature that may not apply."""
        terms = (each.name for each in self.features if each.formula and each.formula.may_not_apply)
        return list(dict.fromkeys(name for term in terms for name in self.inputs_of(term) if name not in self.bins))

    @cached_property
    def needed(self) -> dict[str, Feature]:
        """The features and their sources, each after those that it follows from."""
        by_name = {each.name: each for each in (*self.features, *self.sources)}
        return {each.name: each for each in in_order_of_use(by_name, by_name.__getitem__)}

    @cached_property
    def inputs(self) -> list[Feature]:
        """The columns that an applicant's row must hold."""
        return [each for each in self.needed.values() if not each.formula]

    @cached_property
    def derived(self) -> list[Feature]:
        return [each for each in self.needed.values() if each.formula]

    def inputs_of(self, feature: str) -> list[str]:
        """The columns that it follows from, or else its own."""
        return inputs_among(in_order_of_use([feature], self.needed.__getitem__))

    @cached_property
    def threshold(self) -> Threshold:
        return Threshold(self.cutoff, self.scaling, isinstance(self.predictor, Card), self.policy.refer_within)

    @property
    def cutoff_score(self) -> float:
        return self.threshold.score

    def at_score(self, score: float) -> "Model":
        """With the cutoff that approves from this score up."""
        return replace(self, cutoff=self.threshold.at_score(score).pd)

    def reason_of(self, feature: str, column: Column, unreadable: Mask) -> Labels:
        """For each row, the reason that is given if this feature is one. `unreadable` is of any of its inputs."""
        bins, own = self.bins[feature], [each for each in self.bin_wording if each.feature == feature]
        codes = np.zeros(len(column), np.int32)
        # A blank's or a code's own wording goes before that of a bin which it has joined.
        for at, each in sorted(enumerate(own, 1), key=lambda numbered: numbered[1].is_of_one_value(bins)):
            codes[each.rows_of(bins, column)] = at
        if unreadable.any():  # It is scored as a blank, but the applicant did state something.
            codes[unreadable & is_blank(column)] = 0
        return Labels(codes, [self.reason_for(feature), *(each.text for each in own)])

    def reason_for(self, feature: str) -> str:
        return self.wording.get(feature, feature)
