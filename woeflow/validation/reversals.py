"""Where a card's points run against the observed risk: a bin earns more than another, and goes bad more often."""

from dataclasses import dataclass

import numpy as np

from woeflow.dataset.columns import Floats
from woeflow.metrics.ranking import upper_p


@dataclass(frozen=True)
class Reversal:
    favoured: int
    """The slot with more points, and more bads."""
    other: int
    p_value: float
    """One-sided, for this pair alone."""


def reversals(points: Floats, bad_rates: Floats, rows: Floats) -> list[Reversal]:
    """Every such pair of slots, the surest first. A slot whose rate is NaN is in none."""
    # Anscombe's transform gives a rate a variance that depends on its rows alone, even with few bads.
    angles = np.arcsin(np.sqrt((bad_rates * rows + 3 / 8) / (rows + 3 / 4)))
    variances = 1 / (4 * rows + 2)
    pairs = np.argwhere((points[:, None] > points) & (bad_rates[:, None] > bad_rates + 1e-12)).tolist()
    found = [
        Reversal(one, other, upper_p((angles[one] - angles[other]) / np.sqrt(variances[one] + variances[other])))
        for one, other in pairs
    ]
    return sorted(found, key=lambda each: each.p_value)
