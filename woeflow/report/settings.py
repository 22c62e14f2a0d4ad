"""The `report` section of params.yaml."""

from itertools import pairwise
from typing import Self

from pydantic import Field, model_validator

from woeflow._utils.messages import Language
from woeflow._utils.settings import Many, Settings
from woeflow.validation.lights import Limits


class ReportSettings(Settings):
    language: Language = "en"
    title: str | None = None
    notes: str = "notes.md"
    segments: Many[str] = ()
    gain_per_good: float = Field(1, ge=0)
    loss_per_bad: float = Field(5, ge=0)
    grades: tuple[float, ...] | None = Field(None, min_length=1, max_length=40)
    limits: Limits = Limits()

    @model_validator(mode="after")
    def _check_grades(self) -> Self:
        if any(low >= high for low, high in pairwise([0, *(self.grades or ()), 1])):
            raise ValueError("grades must be PDs between 0 and 1, from low to high.")
        return self
