"""One module for each family of models, with its `Options` and its `fit`. Adding one takes a line in `FAMILIES`."""

import re
from collections.abc import Mapping
from importlib import import_module
from types import ModuleType
from typing import Any

from woeflow._utils.errors import SettingError, did_you_mean
from woeflow.training.settings import BLEND, ModelSettings

FAMILIES = {
    "logistic": "bins",
    "scorecard": "bins",
    "svm": "bins",
    "decision_tree": "raw values",
    "random_forest": "raw values",
    "gbdt": "raw values",
    "xgboost": "raw values",
    "lightgbm": "raw values",
}
"""What each is fitted on."""
CARD_FAMILIES = ("logistic", "scorecard")
_BOOSTERS = ("gbdt", "xgboost", "lightgbm")


def is_import_path(family: str) -> bool:
    return ":" in family or "." in family


def family_of(name: str, options: Any) -> str:
    if name == BLEND or not re.fullmatch(r"[A-Za-z0-9_-]+", name):
        raise SettingError(
            f"a model cannot be named '{name}'. Use letters, digits, - and _; `evaluate` makes the {BLEND}."
        )
    family = ModelSettings.parse(options, f"models.{name}").family or name
    if family not in FAMILIES and not is_import_path(family):
        remedy = f" Set its `family` to one of {', '.join(FAMILIES)}, or to a classifier's path, such as module:Class."
        raise SettingError(f"models.{name}: unknown model '{family}'.{did_you_mean(family, FAMILIES)}{remedy}")
    return family


def in_fixed_order(models: Mapping[str, Any]) -> list[str]:
    """By family and name, since DVC does not notice a change of order in params.yaml."""
    place = {family: at for at, family in enumerate(FAMILIES)}
    return sorted(models, key=lambda name: (place.get(family_of(name, models[name]), len(place)), name))


def follows_manual_bins(name: str, options: Mapping[str, Any]) -> bool:
    """A monotone tree model takes each feature's direction from its bins."""
    return FAMILIES.get(family_of(name, options)) == "bins" or bool(options.get("monotone"))


def takes_discovered(name: str, options: Mapping[str, Any]) -> bool:
    """By default a booster does, unless it is monotone: a formula could turn a feature's direction."""
    own = ModelSettings.parse(options, f"models.{name}").discovered
    return family_of(name, options) in _BOOSTERS and not options.get("monotone") if own is None else own


def module_of(family: str) -> ModuleType:
    """Imported only now, since each library takes a second or more to load."""
    return import_module(f"{__name__}.{'imported' if is_import_path(family) else family}")
