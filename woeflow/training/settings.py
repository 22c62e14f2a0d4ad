"""The `train` section of params.yaml, and what every entry of `models` may hold."""

import re
from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, field_validator

from woeflow.core.errors import WoeflowError, did_you_mean
from woeflow.core.settings import Many, Settings

FAMILIES = ("logistic", "scorecard", "svm", "decision_tree", "random_forest", "gbdt", "xgboost", "lightgbm")
BLEND = "blend"

Cutoff = Literal["ks"] | Annotated[float, Field(gt=0, lt=1)]


class Wording(Settings):
    feature: str
    text: str = Field(min_length=1)


class TrainSettings(Settings):
    cutoff: Cutoff = "ks"
    folds: int = Field(4, ge=2, le=20)
    validation_rows: int = Field(100_000, ge=100)
    max_rows: int = Field(1_000_000, ge=1000)
    population_bad_rate: float | None = Field(None, gt=0, lt=1)
    reasons: Many[Wording] = ()
    reject_inference: Literal["none", "fuzzy", "parcelling"] = "none"
    reject_odds: float = Field(2, gt=0)

    @field_validator("reasons")
    @classmethod
    def _one_feature_per_text(cls, reasons: tuple[Wording, ...]) -> tuple[Wording, ...]:
        if len({each.text for each in reasons}) < len(reasons):
            raise ValueError(
                "two features have the same text, so an applicant could get it twice. Word each differently."
            )
        return reasons


class ModelSettings(Settings):
    """Keys other than these go to the model's library."""

    model_config = ConfigDict(extra="allow")

    family: str | None = None
    cutoff: Cutoff | None = None

    def for_library(self, name: str, known: Collection[str]) -> dict[str, Any]:
        given = dict(self.model_extra or {})
        check_keys(f"models.{name}", given, known, type(self).model_fields)
        return given


def check_keys(section: str, given: Collection[str], known: Collection[str], also: Collection[str] = ()) -> None:
    for key in given:
        if key not in known:
            hint = did_you_mean(key, [*known, *also]) or " docs/parameters.md lists what each model takes."
            raise WoeflowError(f"params.yaml: {section}: unknown key '{key}'.{hint}")


def family_of(name: str, entry: Any) -> str:
    if name == BLEND or not re.fullmatch(r"[A-Za-z0-9_-]+", name):
        raise WoeflowError(
            f"params.yaml: a model cannot be named '{name}'. Use letters, digits, - and _; `evaluate` makes the "
            f"{BLEND}."
        )
    family = str((entry.get("family") if isinstance(entry, Mapping) else None) or name)
    if family not in FAMILIES:
        hint = (
            did_you_mean(family, FAMILIES) or f" Name it after one of {', '.join(FAMILIES)}, or give it that `family`."
        )
        raise WoeflowError(f"params.yaml: models.{name}: unknown model '{family}'.{hint}")
    return family
