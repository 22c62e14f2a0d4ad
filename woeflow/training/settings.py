"""The `train` and `evaluate` sections of params.yaml, and what every entry of `models` may hold."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, field_validator, model_validator

from woeflow._utils.errors import SettingError, WoeflowError
from woeflow._utils.settings import Many, Settings, Value
from woeflow.dataset.columns import loose_name
from woeflow.training.library import Library

BLEND = "blend"
BEST = "best"


class StatedCutoff(Settings):
    score: float | None = Field(None, ge=-1e7, le=1e7)
    approve: float | None = Field(None, gt=0, lt=1)

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if (self.score is None) == (self.approve is None):
            raise ValueError("give either a score or an approval rate, as in {score: 540} or {approve: 0.7}.")
        return self


def _as_cutoff(given: Any) -> Any:
    """Checked here, since a union's own complaint would list every form."""
    if isinstance(given, Mapping):
        return StatedCutoff.model_validate(given)
    is_pd = isinstance(given, float) and 0 < given < 1
    if not (is_pd or given == "ks" or isinstance(given, StatedCutoff)):
        raise ValueError(f"{given!r} is no cutoff. Write ks, a PD between 0 and 1, {{score: 540}} or {{approve: 0.7}}.")
    return given


Cutoff = Annotated[Literal["ks"] | float | StatedCutoff, BeforeValidator(_as_cutoff)]


class Wording(Settings):
    feature: str
    text: str = Field(min_length=1)
    blank: bool = False
    value: Value | None = None

    @model_validator(mode="after")
    def _is_for_one_bin(self) -> Self:
        if self.blank and self.value is not None:
            raise ValueError("a reason is for blanks or for a value, not both. Write one entry for each.")
        return self


class RuleSettings(Settings):
    when: str
    decision: Literal["decline", "refer"]
    reason: str = Field(min_length=1)


class PolicySettings(Settings):
    refer_within: float = Field(0, ge=0, le=1e6)
    rules: Many[RuleSettings] = ()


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
        if len({each.text for each in reasons}) < len({(each.text, loose_name(each.feature)) for each in reasons}):
            raise ValueError(
                "two features have the same text, so an applicant could get it twice. Word each differently."
            )
        return reasons


class EvaluateSettings(Settings):
    champion: str = BEST
    blend: bool = True


class ModelSettings(Settings):
    """Keys other than these go to the model's library."""

    model_config = ConfigDict(extra="allow")

    family: str | None = None
    cutoff: Cutoff | None = None
    discovered: bool | None = None
    """Whether it may use what `discover` finds. By default only the boosters do."""

    def for_library(self, name: str, library: Library) -> dict[str, Any]:
        return library.settings(f"models.{name}", self.model_extra or {}, type(self).model_fields)


@contextmanager
def library_errors(name: str, *kinds: type[Exception]) -> Iterator[None]:
    """Report a library's complaint as a fault in the model's settings."""
    complaints: tuple[type[Exception], ...] = (ValueError, TypeError, *kinds)
    try:
        yield
    except WoeflowError:
        raise
    except complaints as error:
        complaint = str(error).strip().partition("Stack trace")[0].partition("\n")[0]
        raise SettingError(f"models.{name} has a setting that its library refuses. Correct it. {complaint}") from None
