"""A chart as plain data, which matplotlib and Excel both draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

# Okabe and Ito's colours, which the colour-blind can tell apart, after a navy for the main series.
PALETTE = ("#12395B", "#D55E00", "#009E73", "#56B4E9", "#E69F00", "#CC79A7", "#0072B2", "#7A7A7A", "#B5A800")
PALE = ("#B4C6D8", "#F2CBAD", "#ADDDCF")
GUIDE = "#9AA3AB"


@dataclass(frozen=True)
class Series:
    name: str
    y: Sequence[float]
    x: Sequence[float] | None = None
    """None in a chart of categories."""
    color: str = PALETTE[0]
    style: Literal["line", "dashed", "marked", "bars"] = "line"
    on_right: bool = False


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    categories: Sequence[str] | None = None
    right_label: str = ""
    x_percent: bool = True
    y_percent: bool = True


def colour(position: int) -> str:
    return PALETTE[position % len(PALETTE)]


def diagonal(name: str, end: float = 1) -> Series:
    return Series(name, [0, end], [0, end], GUIDE, "dashed")
