"""The `report` section of params.yaml, and the traffic lights that it sets."""

from itertools import pairwise
from typing import Literal, Self

from pydantic import Field, model_validator

from woeflow.core.settings import Settings

Light = Literal["green", "amber", "red"]
Language = Literal["en", "zh"]
Pair = tuple[float, float]

LOW_IS_BAD = ("auc", "p_value", "adverse_impact")


class Limits(Settings):
    """Each is where amber starts, and where red does."""

    auc: Pair = (0.7, 0.6)
    auc_gap: Pair = (0.05, 0.1)
    psi: Pair = (0.1, 0.25)
    p_value: Pair = (0.05, 0.01)
    concentration: Pair = (0.2, 0.3)
    adverse_impact: Pair = (0.9, 0.8)

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        for name, (amber, red) in self:
            if amber < red if name in LOW_IS_BAD else amber > red:
                raise ValueError(f"{name} has its red limit before its amber one. Write it as [{red:g}, {amber:g}].")
        return self

    def light(self, name: str, value: float) -> Light:
        amber, red = getattr(self, name)
        sign = -1 if name in LOW_IS_BAD else 1
        return "red" if sign * value > sign * red else "amber" if sign * value > sign * amber else "green"


def worst(*lights: Light) -> Light:
    return "red" if "red" in lights else "amber" if "amber" in lights else "green"


class ReportSettings(Settings):
    language: Language = "en"
    title: str | None = None
    gain_per_good: float = Field(1, ge=0)
    loss_per_bad: float = Field(5, ge=0)
    grades: tuple[float, ...] | None = Field(None, min_length=1, max_length=40)
    limits: Limits = Limits()

    @model_validator(mode="after")
    def _check_grades(self) -> Self:
        if any(low >= high for low, high in pairwise([0, *(self.grades or ()), 1])):
            raise ValueError("grades must be PDs between 0 and 1, from low to high.")
        return self
