"""Which of many tests to believe."""

import numpy as np

from woeflow.dataset.columns import Floats, Mask

ANY_BY_CHANCE = 0.01
"""How often a table of pure noise yields any discovery, however many columns it has."""
_FALSE_DISCOVERY_RATE = 0.1


def discoveries(p_values: Floats) -> Mask:
    """Benjamini and Hochberg's, but none unless Simes's stricter test shows that there is something to find."""
    ordered = np.sort(p_values)
    adjusted = ordered * len(ordered) / np.arange(1, len(ordered) + 1)
    if adjusted.min(initial=1) > ANY_BY_CHANCE:
        return np.zeros(len(p_values), bool)
    return np.asarray(p_values <= ordered[adjusted <= _FALSE_DISCOVERY_RATE].max())
