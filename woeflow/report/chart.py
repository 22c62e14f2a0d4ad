"""A chart as plain data, which matplotlib and Excel both draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from woeflow._utils.messages import Text

# Okabe and Ito's colours, which the colour-blind can tell apart, after a navy for the main series.
PALETTE = ("#12395B", "#D55E00", "#009E73", "#56B4E9", "#E69F00", "#CC79A7", "#0072B2", "#7A7A7A", "#B5A800")
PALE = ("#B4C6D8", "#F2CBAD", "#ADDDCF")
GUIDE = "#9AA3AB"


@dataclass(frozen=True)
class Series:
    name: Text
    y: Sequence[float]
    x: Sequence[float] | None = None
    """None in a chart of categories."""
    color: str = PALETTE[0]
    style: Literal["line", "dashed", "marked", "bars"] = "line"
    on_right: bool = False


@dataclass(frozen=True)
class Chart:
    title: Text
    x_label: Text
    y_label: Text
    series: Sequence[Series]
    categories: Sequence[str] | None = None
    right_label: Text = ""
    x_percent: bool = True
    y_percent: bool = True


def colour(position: int) -> str:
    return PALETTE[position % len(PALETTE)]


def diagonal(name: Text, end: float = 1) -> Series:
    return Series(name, [0, end], [0, end], GUIDE, "dashed")


def bars(name: Text, heights: Any, color: str) -> Series:
    return Series(name, list(heights), None, color, "bars")


def rate_line(name: Text, rates: Any, color: str) -> Series:
    """Over bars, against the axis on the right."""
    return Series(name, list(rates), None, color, "marked", on_right=True)


def letter_widths(text: str) -> list[int]:
    """The room that each character takes, in Latin letters."""
    return [2 if ord(character) > 0x2E7F else 1 for character in text]
