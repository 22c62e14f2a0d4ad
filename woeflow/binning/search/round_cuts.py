"""Of the numbers that would do as a cut, the one that a person would write."""

from collections.abc import Iterator
from math import floor, isinf, log10


def _multiples(near: float, step: int, places: int) -> Iterator[float]:
    """Those of `step` units of this decimal place on both sides of `near`, the nearer first."""
    times, over = step * 10 ** max(-places, 0), 10 ** max(places, 0)
    steps = near * over / times
    nearest = round(steps)
    # Whole numbers until one last division, which gives the float that the decimal is read as.
    yield nearest * times / over
    yield (nearest + (1 if steps > nearest else -1)) * times / over


def roundest_cut(low: float, high: float, near: float) -> float:
    """From `low` to below `high`. 50,000 is rounder than 45,000, and that than 47,000; a tie goes to the one `near`."""
    if isinf(near):
        return 0.0 if high > 0 else 2.0 * floor(high) - 1
    low = near if isinf(low) else low
    if isinf(high - low) or near == 0:
        return near + 0.0
    coarsest = -floor(log10(high - low)) - 1  # At most one of its multiples fits, so it finds any rounder one too.
    top = high - 1e-7 * abs(high)  # Not where a 32-bit 0.2, a hair above 0.2, puts it.
    for places in range(coarsest, coarsest + 3) if abs(coarsest) < 20 else ():
        is_later_digit = places > coarsest and abs(near) >= 10.0 ** (1 - places)  # 5 is no rounder than 1.
        for step in (5, 1) if is_later_digit else (1,):
            for cut in _multiples(near, step, places):
                if low <= cut < top:
                    return cut
    return near
