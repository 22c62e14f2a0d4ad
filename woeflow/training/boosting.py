"""What the three boosters share."""

from typing import Any

import numpy as np

from woeflow.core.outcome import Outcome

MOST_ROUNDS = 2000
_SEARCH_SPEEDUP = 2.5


def learning_rate(outcome: Outcome) -> float:
    """Small tables can afford small steps, and need them most."""
    return round(float(np.clip(0.03 * (len(outcome) / 7000) ** 0.5, 0.03, 0.1)), 3)


def quicker(settings: dict[str, Any]) -> dict[str, Any]:
    rate = settings["learning_rate"]
    return (
        settings | {"learning_rate": max(rate, min(rate * _SEARCH_SPEEDUP, 0.3))}
        if isinstance(rate, int | float)
        else settings
    )
