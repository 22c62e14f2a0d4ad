"""The `train` and `evaluate` sections of params.yaml, and what every entry of `models` may hold."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, field_validator

from woeflow._utils.errors import SettingError, WoeflowError
from woeflow._utils.settings import Many, Settings
from woeflow.training.library import Library

BLEND = "blend"
BEST = "best"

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


class EvaluateSettings(Settings):
    champion: str = BEST
    blend: bool = True


class ModelSettings(Settings):
    """Keys other than these go to the model's library."""

    model_config = ConfigDict(extra="allow")

    family: str | None = None
    cutoff: Cutoff | None = None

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
