"""Traffic lights, their limits, and the findings that carry them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from woeflow._utils.messages import Message, say
from woeflow._utils.settings import Settings
from woeflow.dataset.columns import Floats
from woeflow.metrics.calibration import psi_by_chance
from woeflow.metrics.stability import psi

Light = Literal["green", "amber", "red"]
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


@dataclass(frozen=True)
class Finding:
    light: Light
    text: Message


def attention(light: Light, text: Message) -> list[Finding]:
    return [] if light == "green" else [Finding(light, text)]


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    ordered = sorted(findings, key=lambda finding: finding.light != "red")
    return ordered or [Finding("green", say("None: every check is within its limit."))]


def psi_and_light(
    expected: Floats, actual: Floats, expected_rows: float, actual_rows: float, limits: Limits, p_value: float = 0.05
) -> tuple[float, Light]:
    """A PSI over its limit stays green while samples this small would reach it by chance."""
    shift = psi(expected, actual, expected_rows, actual_rows)
    by_chance = psi_by_chance(int(np.count_nonzero(expected + actual)), expected_rows, actual_rows, p_value)
    return shift, limits.light("psi", shift) if shift > by_chance else "green"
