"""The population stability index."""

import numpy as np

from woeflow.dataset.columns import Floats


def psi_terms(expected: Floats, actual: Floats, expected_rows: float, actual_rows: float) -> Floats:
    """Each bin's part of the PSI. A bin that is empty in one sample counts there as half a row."""
    used = (expected > 0) | (actual > 0)
    before = np.where(expected > 0, expected / expected.sum(), 0.5 / expected_rows)
    after = np.where(actual > 0, actual / actual.sum(), 0.5 / actual_rows)
    return np.where(used, (after - before) * np.log(after / before), 0.0)


def psi(expected: Floats, actual: Floats, expected_rows: float, actual_rows: float) -> float:
    return float(psi_terms(expected, actual, expected_rows, actual_rows).sum())
