"""Traffic lights, their limits, and the findings that carry them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Self, get_args

import numpy as np
from pydantic import model_validator

from woeflow._utils.messages import Message, say
from woeflow._utils.settings import Settings
from woeflow.dataset.columns import Floats
from woeflow.metrics.calibration import psi_by_chance
from woeflow.metrics.stability import psi

Light = Literal["green", "amber", "red"]
Status = Literal["green", "grey", "amber", "red"]
"""Grey is for too few rows to tell: neither an alarm, nor the all-clear."""
Pair = tuple[float, float]

FALSE_ALARMS = 0.002
"""How often, at most, all the monitor's checks of one kind together raise an alarm on a batch that has not changed."""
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


def step(value: float, limits: Pair) -> Light:
    return "red" if value > limits[1] else "amber" if value > limits[0] else "green"


def unless_chance(light: Light, could_be_chance: bool) -> Status:
    return "grey" if could_be_chance and light != "green" else light


def severity(status: Status) -> int:
    return get_args(Status).index(status)


def worst(*statuses: Status) -> Status:
    return max(statuses, key=severity, default="green")


def lit(status: Status) -> Light | None:
    """For a table, which shows no light where there are too few rows to tell."""
    return None if status == "grey" else status


@dataclass(frozen=True)
class Finding:
    light: Light
    text: Message


def attention(status: Status, text: Message) -> list[Finding]:
    return [Finding(status, text)] if status in ("amber", "red") else []


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    ordered = sorted(findings, key=lambda finding: finding.light != "red")
    return ordered or [Finding("green", say("None: every check is within its limit."))]


def psi_and_light(
    expected: Floats, actual: Floats, expected_rows: float, actual_rows: float, limits: Limits, p_value: float = 0.05
) -> tuple[float, Status]:
    """A PSI over its limit is grey while samples this small would reach it by chance."""
    shift = psi(expected, actual, expected_rows, actual_rows)
    by_chance = psi_by_chance(int(np.count_nonzero(expected + actual)), expected_rows, actual_rows, p_value)
    return shift, unless_chance(limits.light("psi", shift), shift <= by_chance)
