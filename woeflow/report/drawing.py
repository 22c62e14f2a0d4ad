"""Drawing charts with matplotlib, to the same bytes on every run."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from woeflow.report.chart import Chart, letter_widths

INK = "#33404C"
_MOST_CATEGORY_CHARACTERS = 56
_MOST_SLANTED = 20
_LONGEST_SLANTED = 20
_INCHES_PER_SLANTED_LETTER = 0.056
_STYLE: Any = {
    "svg.fonttype": "none",  # Text stays text, so the browser draws scripts that matplotlib's font lacks.
    "svg.hashsalt": "woeflow",
    "text.parse_math": False,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": 9,
    "axes.edgecolor": "#C3CAD1",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "grid.color": "#E8EBEE",
    "xtick.major.pad": 8,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "legend.frameon": False,
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), INK),
}


@contextmanager
def house_style(**changes: Any) -> Iterator[None]:
    with rc_context(_STYLE | changes), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def shortened(text: str, width: int) -> str:
    """Cut to about `width` Latin letters' worth of room."""
    used = np.cumsum(letter_widths(text))
    return text if not text or used[-1] <= width else text[: int(used.searchsorted(width - 1, "right"))] + "…"


def _set_ticks(axis: Any, low: float, high: float, percent: bool) -> tuple[float, float]:
    """Fixed ticks and labels, which draw several times faster than matplotlib's own."""
    ticks = np.asarray(MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high if high > low else low + 1))
    axis.set_ticks(ticks, [f"{100 * tick + 0:.4g}%" if percent else f"{tick + 0:,.6g}" for tick in ticks.round(12)])
    return ticks[0], ticks[-1]


def _room_needed(names: list[str]) -> int:
    """In letters, if each name gets as much as the longest."""
    return len(names) * (max((sum(letter_widths(name)) for name in names), default=0) + 1)


def _slanted_names(chart: Chart) -> list[str]:
    """None where the names fit side by side, or are to be thinned out."""
    names = [str(name) for name in chart.categories or ()]
    is_slanted = chart.names_each and _room_needed(names) >= _MOST_CATEGORY_CHARACTERS
    return [shortened(name, _LONGEST_SLANTED) for name in names] if is_slanted else []


def _name_categories(chart: Chart, axes: Axes) -> None:
    names = [str(name) for name in chart.categories or ()]
    places = np.arange(len(names))
    if slanted := _slanted_names(chart):
        every = -(-len(names) // _MOST_SLANTED)
        axes.set_xticks(places[::every], slanted[::every], rotation=45, ha="right", rotation_mode="anchor", size=8.5)
        axes.tick_params(axis="x", pad=3)
    else:
        every = 1 + _room_needed(names) // _MOST_CATEGORY_CHARACTERS
        axes.set_xticks(places[::every], names[::every])
    axes.set_xlim(-0.6, len(places) - 0.4)


def draw(chart: Chart, axes: Axes) -> None:
    right = axes.twinx() if any(series.on_right for series in chart.series) else axes
    places = np.arange(len(chart.categories or ()))
    bars = [series for series in chart.series if series.style == "bars"]
    for rank, series in enumerate(chart.series):
        target = right if series.on_right else axes
        if series.style == "bars":
            width = 0.8 / len(bars)
            left = places - 0.4 + width * next(at for at, each in enumerate(bars) if each is series)
            # One filled outline for all bars, rather than an object for each.
            heights = np.column_stack([np.nan_to_num(series.y), 0 * left]).ravel()[:-1]
            edges = np.column_stack([left, left + width]).ravel()
            target.stairs(heights, edges, fill=True, color=series.color, linewidth=0, label=str(series.name))
        else:
            line = {"line": "-", "dashed": "--", "marked": "-o", "dots": "o"}[series.style]
            weight = 1.0 if series.style == "dashed" or len(chart.series) > 5 else 1.6
            target.plot(
                places if series.x is None else series.x,
                series.y,
                line,
                color=series.color,
                linewidth=weight,
                markersize=4.5 if series.style == "dots" else 3.5,
                zorder=3 - rank / 100,  # The first series lies on top.
                label=str(series.name),
            )
    for target, label, on_right in ((axes, chart.y_label, False), (right, chart.right_label, True)):
        if own := [series.y for series in chart.series if series.on_right == on_right and len(series.y)]:
            values = np.concatenate([[0.0] * chart.from_zero, *own])
            target.set_ylim(_set_ticks(target.yaxis, np.nanmin(values), np.nanmax(values), chart.y_percent))
            target.set_ylabel(str(label))
    if chart.categories is None:
        across = np.concatenate([series.x for series in chart.series if series.x is not None])
        axes.set_xlim(_set_ticks(axes.xaxis, np.nanmin(across), np.nanmax(across), chart.x_percent))
    else:
        _name_categories(chart, axes)
    axes.set_xlabel(str(chart.x_label))
    axes.grid(axis="y")


def svg_of(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    svg = text.getvalue()
    return re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :]).replace("'DejaVu Sans'", "'DejaVu Sans', Verdana")


def inline_svg(chart: Chart) -> str:
    """The chart without its title and legend, which the page sets as text."""
    reaches = [_INCHES_PER_SLANTED_LETTER * sum(letter_widths(name)) for name in _slanted_names(chart)] or [0]
    # In inches. Slanted names reach down, and the first of them to the left as well.
    left, below, plot = max(0.675, reaches[0] - 0.1), max(0.48, max(reaches) + 0.25), 2.415
    width, height = 5.4 - left - (0.65 if chart.right_label else 0.215), below + plot + 0.105
    with house_style():
        figure = Figure((5.4, height))
        axes = figure.add_axes((left / 5.4, below / height, width / 5.4, plot / height))
        draw(chart, axes)
        # Placed by hand, which spares measuring every tick label.
        axes.xaxis.set_label_coords(0.5, -0.125)
        for each, across in zip(figure.axes, (-0.48 / width, 1 + 0.45 / width), strict=False):
            each.yaxis.set_label_coords(across, 0.5)
        return re.sub(r"<defs>\s*<style.*?</defs>", "", svg_of(figure), count=1, flags=re.DOTALL)
