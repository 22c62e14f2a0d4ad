"""Ranges of numbers as a person would say them: in words for a table, and in signs for a chart."""

from collections.abc import Sequence
from decimal import Decimal
from math import floor, inf, isfinite

from woeflow._utils.messages import Text, say
from woeflow.dataset.columns import number_text


def figure(value: float) -> str:
    """With thousands separators, and every digit that is really applied."""
    plain = number_text(float(value))
    return (f"{Decimal(plain):,f}" if value == 0 or 1e-9 < abs(value) < 1e18 else plain).replace("-", "−")


def _span(low: float, high: float) -> str:
    return f"{figure(low)}{' – ' if low < 0 else '–'}{figure(high)}"


def _whole(first: float, last: float) -> tuple[Text, str]:
    if first == last:
        return figure(first), figure(first)
    if first == -inf:
        return say("{high} or less", high=figure(last)), f"≤ {figure(last)}"
    if last == inf:
        return say("{low} or more", low=figure(first)), f"≥ {figure(first)}"
    return say("{low} to {high}", low=figure(first), high=figure(last)), _span(first, last)


def _any(low: float, high: float) -> tuple[Text, str]:
    if low == -inf:
        return say("up to {high}", high=figure(high)), f"≤ {figure(high)}"
    if high == inf:
        return say("over {low}", low=figure(low)), f"> {figure(low)}"
    return say("over {low}, up to {high}", low=figure(low), high=figure(high)), _span(low, high)


def range_labels(
    cuts: Sequence[float], whole: bool, limits: tuple[float, float] = (-inf, inf)
) -> tuple[list[Text], list[Text]]:
    """The long and the short name of each range, which includes the cut on its right.

    An outer range that holds one whole number within the `limits` is named for that number.
    """
    if not cuts:
        return [say("any number")], [say("any number")]
    lasts = [floor(cut) for cut in cuts if isfinite(cut)]
    if whole and len(set(lasts)) == len(cuts):  # Otherwise some range holds no whole number.
        lowest = lasts[0] if limits[0] == lasts[0] else -inf
        highest = lasts[-1] + 1 if limits[1] == lasts[-1] + 1 else inf
        names = list(map(_whole, [lowest, *(last + 1 for last in lasts)], [*lasts, highest]))
    else:
        names = list(map(_any, [-inf, *cuts], [*cuts, inf]))
    return [long for long, _ in names], [short for _, short in names]
