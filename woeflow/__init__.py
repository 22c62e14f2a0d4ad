"""Credit-default modelling: bins, WOE/IV, feature selection, models, scorecards and reports."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Loaded on first use: every stage is a new process, and pays for what it imports.
_HOMES = {
    "WoeEncoder": "woeflow.api.encoder",
    "WoeflowError": "woeflow.core.errors",
    "load_model": "woeflow.api.scorer",
    "read_table": "woeflow.api.reading",
    "select_by_iv": "woeflow.api.selection",
    "select_by_forest": "woeflow.api.selection",
    "merge_features": "woeflow.api.selection",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'woeflow' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
