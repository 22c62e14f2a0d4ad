"""Which of many tests to believe."""

import numpy as np

from woeflow.dataset.columns import Floats, Mask

ANY_BY_CHANCE = 0.01
"""How often a table of pure noise yields any discovery, however many columns it has."""
_ROWS = (700, 7_000)
_FALSE_DISCOVERY_RATE = (0.3, 0.1)
_HIGHEST_P_VALUE = (0.15, 0.02)


def _for_rows(rows: float, on_small_and_large: tuple[float, float]) -> float:
    """On a small table a sound feature can look like chance, and losing it costs more than keeping one of noise."""
    return float(np.exp(np.interp(np.log(rows), np.log(_ROWS), np.log(on_small_and_large))))


def discoveries(p_values: Floats, rows: float) -> Mask:
    """Benjamini and Hochberg's, but none unless Simes's stricter test shows that there is something to find."""
    ordered = np.sort(p_values)
    adjusted = ordered * len(ordered) / np.arange(1, len(ordered) + 1)
    if adjusted.min(initial=1) > ANY_BY_CHANCE:
        return np.zeros(len(p_values), bool)
    highest = ordered[adjusted <= _for_rows(rows, _FALSE_DISCOVERY_RATE)].max()
    return np.asarray(p_values <= min(highest, _for_rows(rows, _HIGHEST_P_VALUE)))
