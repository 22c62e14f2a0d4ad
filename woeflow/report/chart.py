"""A chart as plain data, which matplotlib and Excel both draw."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from woeflow._utils.messages import Text
from woeflow.binning.bins import Bins

# Okabe and Ito's colours, which the colour-blind can tell apart, after a navy for the main series.
PALETTE = ("#12395B", "#D55E00", "#009E73", "#56B4E9", "#E69F00", "#CC79A7", "#0072B2", "#7A7A7A", "#B5A800", "#7A3E1D")
PALE = ("#B4C6D8", "#F2CBAD", "#ADDDCF")
GUIDE = "#9AA3AB"


@dataclass(frozen=True)
class Series:
    name: Text
    y: Sequence[float]
    x: Sequence[float] | None = None
    """None in a chart of categories."""
    color: str = PALETTE[0]
    style: Literal["line", "dashed", "marked", "dots", "bars"] = "line"
    on_right: bool = False


@dataclass(frozen=True)
class Chart:
    title: Text
    x_label: Text
    y_label: Text
    series: Sequence[Series]
    categories: Sequence[Text] | None = None
    right_label: Text = ""
    x_percent: bool = True
    y_percent: bool = True
    from_zero: bool = True
    names_each: bool = False
    """Whether the categories are slanted where they are crowded, rather than thinned out."""

    @property
    def legend(self) -> list[int]:
        """The series to explain: dots that carry on a line share its entry."""
        names = [series.name for series in self.series]
        return [at for at, series in enumerate(self.series) if series.style != "dots" or series.name not in names[:at]]


def colour(position: int) -> str:
    return PALETTE[position % len(PALETTE)]


def diagonal(name: Text, end: float = 1) -> Series:
    return Series(name, [0, end], [0, end], GUIDE, "dashed")


def bars(name: Text, heights: Any, color: str) -> Series:
    return Series(name, list(heights), None, color, "bars")


def rate_line(name: Text, rates: Any, color: str) -> Series:
    """Over bars, against the axis on the right."""
    return Series(name, list(rates), None, color, "marked", on_right=True)


def rates_by_bin(name: Text, rates: Any, color: str, bins: Bins) -> list[Series]:
    """A line joins only bins that have an order. Blanks, special values and other categories get a dot each."""
    joined = np.arange(len(rates)) < (bins.ordinary if bins.kind == "number" or bins.ordered else 0)
    line = rate_line(name, np.where(joined, rates, np.nan), color)
    dots = replace(rate_line(name, np.where(joined, np.nan, rates), color), style="dots")
    return [series for series, own in ((line, joined), (dots, ~joined)) if own.any()]


def letter_widths(text: str) -> list[int]:
    """The room that each character takes, in Latin letters."""
    return [2 if ord(character) > 0x2E7F else 1 for character in text]
