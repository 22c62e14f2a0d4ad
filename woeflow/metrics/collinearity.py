"""Correlations and variance inflation."""

from collections.abc import Sequence

import numpy as np

from woeflow.dataset.columns import Floats, Ints
from woeflow.dataset.outcome import Outcome

_CELLS_PER_STEP = 4_000_000


def woe_covariance(slots: Sequence[Ints], woe: Sequence[Floats], outcome: Outcome) -> Floats:
    """Summed in steps of rows, so that only the slots of a large table are held whole."""
    shares = outcome.weights / outcome.weights.sum()
    products, means = np.zeros((len(slots), len(slots))), np.zeros(len(slots))
    step = max(1000, _CELLS_PER_STEP // len(slots))
    for start in range(0, len(shares), step):
        rows = slice(start, start + step)
        values = np.array([by_slot.take(each[rows]) for each, by_slot in zip(slots, woe, strict=True)])
        products += (values * shares[rows]) @ values.T
        means += values @ shares[rows]
    return products - np.outer(means, means)


def correlations(covariance: Floats) -> Floats:
    """A constant column is correlated with no other."""
    spread = np.sqrt(np.diag(covariance))
    spread = np.where(spread > 1e-9 * max(spread.max(), 1e-300), spread, np.inf)
    result = covariance / np.outer(spread, spread)
    np.fill_diagonal(result, 1)
    return np.asarray(result)


def inflation_factors(covariance: Floats) -> Floats:
    return np.diag(np.linalg.inv(correlations(covariance) + 1e-10 * np.eye(len(covariance))))
