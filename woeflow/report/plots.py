"""The pictures and curve data under reports/plots."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

from woeflow._utils.files import replacing, write_csv, write_text
from woeflow._utils.messages import Text, say
from woeflow.report.chart import PALE, PALETTE, Chart, Series, colour, diagonal
from woeflow.report.drawing import INK, draw, house_style, shortened, svg_of
from woeflow.validation.comparison import GRID, Results

_MOST_FEATURES_IN_IV_CHART = 40


def roc_chart(title: Text, curves: Mapping[str, tuple[float, ...]]) -> Chart:
    series = [Series(name, [0, *curve], [0, *GRID], colour(at)) for at, (name, curve) in enumerate(curves.items())]
    return Chart(
        title,
        say("Goods declined (false positive rate)"),
        say("Bads declined (true positive rate)"),
        [*series, diagonal(say("Chance"))],
    )


def _save_png(chart: Chart, path: Path) -> None:
    figure = Figure((5.6, 5.2), dpi=110)
    axes = figure.add_axes((0.13, 0.1, 0.82, 0.83))
    draw(chart, axes)
    axes.set_title(str(chart.title), y=1.01)
    axes.legend(loc="lower right")
    with replacing(path) as scratch:
        figure.savefig(scratch, format="png", metadata={"Software": None}, pil_kwargs={"compress_level": 3})


def _iv_svg(iv: Mapping[str, float], selected: set[str]) -> str:
    names = sorted(iv, key=lambda name: -iv[name])[:_MOST_FEATURES_IN_IV_CHART][::-1]
    height = 1.1 + 0.22 * len(names)
    figure = Figure((7.5, height))
    axes = figure.add_axes((0.32, 0.5 / height, 0.61, 1 - 0.95 / height))
    bars = axes.barh(
        range(len(names)),
        [iv[name] for name in names],
        color=[PALETTE[0] if name in selected else PALE[0] for name in names],
    )
    axes.bar_label(bars, fmt="%.3f", padding=3, color=INK, fontsize=8)
    axes.set_yticks(range(len(names)), [shortened(name, 26) for name in names])
    axes.set_ylim(-0.7, len(names) - 0.3)
    axes.set_xlabel("IV on the training rows; dark bars are selected")
    axes.set_title("Information value" + (f", top {len(names)} of {len(iv):,}" if len(names) < len(iv) else ""))
    return svg_of(figure)


def write_plots(results: Results, iv: Mapping[str, float], selected: set[str], folder: Path) -> None:
    with house_style():
        with replacing(folder / "models", folder=True) as by_model:
            for name, model in results.models.items():
                curves = {
                    f"{sample} (AUC {each.metrics['auc']:.3f})": each.roc for sample, each in model.samples.items()
                }
                _save_png(roc_chart(f"ROC: {shortened(name, 40)}", curves), by_model / f"roc_{name}.png")
        tests = {name: model.samples["test"] for name, model in results.models.items()}
        curves = {f"{shortened(name, 24)} (AUC {each.metrics['auc']:.3f})": each.roc for name, each in tests.items()}
        _save_png(roc_chart("ROC on the test rows", curves), folder / "roc.png")
        write_text(folder / "iv.svg", _iv_svg(iv, selected))
    points = (
        {"model": name, "fpr": round(fpr, 2), "tpr": tpr}
        for name, each in tests.items()
        for fpr, tpr in zip(GRID.tolist(), each.roc, strict=True)
    )
    write_csv(folder / "roc.csv", ("model", "fpr", "tpr"), points)
