"""A traffic light for PSI that knows the sample sizes."""

import numpy as np

from woeflow.core.columns import Floats
from woeflow.evaluation.calibration_tests import psi_by_chance
from woeflow.evaluation.stability import psi
from woeflow.report.settings import Light, Limits


def psi_and_light(
    expected: Floats, actual: Floats, expected_rows: float, actual_rows: float, limits: Limits, p_value: float = 0.05
) -> tuple[float, Light]:
    """A PSI over its limit stays green while samples this small would reach it by chance."""
    shift = psi(expected, actual, expected_rows, actual_rows)
    by_chance = psi_by_chance(int(np.count_nonzero(expected + actual)), expected_rows, actual_rows, p_value)
    return shift, limits.light("psi", shift) if shift > by_chance else "green"
