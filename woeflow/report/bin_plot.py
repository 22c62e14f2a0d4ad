"""One feature's bins, for `WoeEncoder.plot`."""

from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names

from woeflow.binning.bins import Bins
from woeflow.binning.woe import WoeAndIv, table_rows
from woeflow.report.chart import PALE, PALETTE, Chart, bars, rates_by_bin
from woeflow.report.drawing import draw, house_style, shortened

_CJK_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC", "Hiragino Sans GB", "SimHei")
_MOST_LABELS = 30


def plot_bins(bins: Bins, evidence: WoeAndIv) -> Figure:
    rows = list(table_rows(bins, evidence))
    shares = bars("Share of rows", [row["count"] / bins.counts.sum() for row in rows], PALE[0])
    rates = rates_by_bin("Bad rate", [row["bad_rate"] for row in rows], PALETTE[1], bins)
    labels = [shortened(row["bin"], 26) for row in rows]
    every = 1 + len(rows) // _MOST_LABELS
    with house_style(**{"font.family": ["DejaVu Sans", *(font for font in _CJK_FONTS if font in get_font_names())]}):
        figure = Figure((8, 4.5), layout="constrained")
        axes = figure.add_subplot()
        draw(Chart("", "", "Share of rows (bars)", [shares, *rates], labels, "Bad rate (dots)"), axes)
        axes.set_xticks(range(0, len(rows), every), labels[::every], rotation=35, ha="right", rotation_mode="anchor")
        axes.set_title(f"{shortened(bins.feature, 60)}: IV {evidence.total_iv:.3f}")
    return figure
