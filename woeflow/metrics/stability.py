"""The population stability index."""

import numpy as np
from numpy.typing import NDArray

from woeflow.dataset.columns import Floats, Ints, Mask, sums_by


def psi_terms(expected: Floats, actual: Floats, expected_rows: float, actual_rows: float) -> Floats:
    """Each bin's part of the PSI. A bin that is empty in one sample counts there as half a row."""
    used = (expected > 0) | (actual > 0)
    before = np.where(expected > 0, expected / expected.sum(), 0.5 / expected_rows)
    after = np.where(actual > 0, actual / actual.sum(), 0.5 / actual_rows)
    return np.where(used, (after - before) * np.log(after / before), 0.0)


def psi(expected: Floats, actual: Floats, expected_rows: float, actual_rows: float) -> float:
    return float(psi_terms(expected, actual, expected_rows, actual_rows).sum())


def later_half(rows: int, dates: NDArray[np.datetime64] | None) -> Mask:
    """By date, or else by place in the file."""
    late = np.zeros(rows, bool)
    late[(np.arange(rows) if dates is None else np.argsort(dates, kind="stable"))[rows // 2 :]] = True
    return late


def psi_between_halves(slots: Ints, size: int, weights: Floats, late: Mask) -> float:
    earlier, later = (sums_by(slots[half], weights[half], size) for half in (~late, late))
    return psi(earlier, later, len(late) / 2, len(late) / 2)
