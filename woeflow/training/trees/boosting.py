"""What the three boosters share."""

from typing import Any

import numpy as np

from woeflow._utils.errors import SettingError

MOST_ROUNDS = 2000
_SEARCH_SPEEDUP = 2.5
_USUAL_LEAVES = 12


def learning_rate(rows: int, leaves: Any) -> float:
    """Small tables can afford small steps, and need them most. Small trees each learn little, so take larger ones."""
    for_small_trees = max(1.0, _USUAL_LEAVES / leaves) ** 0.5 if isinstance(leaves, int) and leaves > 1 else 1.0
    return round(float(np.clip(0.03 * (rows / 7000) ** 0.5 * for_small_trees, 0.03, 0.1 * for_small_trees)), 3)


def check_kind(name: str, key: str, patience: int | None, chosen: dict[str, Any]) -> None:
    """`key` names the kind of booster. Early stopping needs one whose first trees are a model by themselves."""
    kind = str(chosen.get(key)).lower()
    if kind == "dart" and (patience or not chosen.get("n_estimators")):
        raise SettingError(
            f"models.{name}.{key} is dart, which rescales earlier trees and so cannot stop early. "
            "Set `patience: null` and `n_estimators`, such as 100."
        )
    if kind in ("rf", "random_forest", "gblinear"):
        family = "logistic" if kind == "gblinear" else "random_forest"
        raise SettingError(f"models.{name}.{key} is {kind}, which boosts no trees. Use `family: {family}`.")


def quicker(settings: dict[str, Any]) -> dict[str, Any]:
    rate = settings["learning_rate"]
    if not isinstance(rate, int | float):
        return settings
    return settings | {"learning_rate": max(rate, min(rate * _SEARCH_SPEEDUP, 0.4))}
