"""One script for each stage of dvc.yaml: read the parameters and inputs, call woeflow, write the outputs."""

import atexit
import gc
import sys

# Importing the libraries makes a million objects that all stay; looking for garbage among them is wasted time.
gc.set_threshold(200_000)
atexit.register(gc.freeze)


def do_without_scikit_learn() -> None:
    """LightGBM and XGBoost import it if they can, which takes a second; their own interfaces do not need it."""
    sys.modules["sklearn"] = None  # type: ignore[assignment]
