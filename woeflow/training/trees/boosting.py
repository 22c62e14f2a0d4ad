"""What the three boosters share."""

from typing import Any

import numpy as np

MOST_ROUNDS = 2000
_SEARCH_SPEEDUP = 2.5
_USUAL_LEAVES = 12


def learning_rate(rows: int, leaves: Any) -> float:
    """Small tables can afford small steps, and need them most. Small trees each learn little, so take larger ones."""
    for_small_trees = max(1.0, _USUAL_LEAVES / leaves) ** 0.5 if isinstance(leaves, int) and leaves > 1 else 1.0
    return round(float(np.clip(0.03 * (rows / 7000) ** 0.5 * for_small_trees, 0.03, 0.1 * for_small_trees)), 3)


def quicker(settings: dict[str, Any]) -> dict[str, Any]:
    rate = settings["learning_rate"]
    if not isinstance(rate, int | float):
        return settings
    return settings | {"learning_rate": max(rate, min(rate * _SEARCH_SPEEDUP, 0.4))}
