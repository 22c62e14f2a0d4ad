"""Credit-default modelling: bins, WOE/IV, feature selection, models, scorecards and reports."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Loaded on first use: every stage is a new process, and pays for what it imports.
_HOMES = {
    "Scorecard": "woeflow.estimators.scorecard",
    "WoeEncoder": "woeflow.estimators.encoder",
    "WoeflowError": "woeflow._utils.errors",
    "example_loans": "woeflow.estimators.examples",
    "load_model": "woeflow.estimators.scorer",
    "read_table": "woeflow.estimators.reading",
    "select_by_iv": "woeflow.estimators.selection",
    "select_by_forest": "woeflow.estimators.selection",
    "merge_features": "woeflow.estimators.selection",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'woeflow' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
