"""Correlations and variance inflation."""

import numpy as np

from woeflow.core.columns import Floats


def correlations(covariance: Floats) -> Floats:
    """A constant column is correlated with no other."""
    spread = np.sqrt(np.diag(covariance))
    spread = np.where(spread > 1e-9 * max(spread.max(), 1e-300), spread, np.inf)
    result = covariance / np.outer(spread, spread)
    np.fill_diagonal(result, 1)
    return np.asarray(result)


def inflation_factors(covariance: Floats) -> Floats:
    return np.diag(np.linalg.inv(correlations(covariance) + 1e-10 * np.eye(len(covariance))))
