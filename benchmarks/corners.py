"""Every stage, command and Python call on unusual tables, at two sizes: `make bench-corners`.

Each cell is the time on the larger table, and how many times the time and the memory grew from one a tenth its size.
"""

import sys
import warnings
from pathlib import Path
from typing import Any

import woeflow
from benchmarks.projects import WOEFLOW, init, scratch, stage, write_table
from benchmarks.timing import Cost, run, seconds, show
from woeflow.training.families import FAMILIES

ROWS, COLUMNS = 100_000, 20
KINDS: dict[str, dict[str, Any]] = {
    "Plain": {},
    "Mostly text": {"text_share": 0.8},
    "100,000 categories": {"levels": 500_000},
    "0.2% bad": {"bad_rate": 0.002},
    "95% blank": {"blank_rate": 0.95},
    "Weighted": {"weighted": True},
    "Excel": {},
}


def python_calls(table: Path, project: Path) -> dict[str, Cost]:
    X = woeflow.read_table(table)
    y, weights = X.pop("bad"), X.pop("weight") if "weight" in X else None
    encoder, model = woeflow.WoeEncoder().fit(X, y, weights), woeflow.load_model(project / "models/blend")
    selections = woeflow.select_by_iv(X, y, weights), woeflow.select_by_forest(X, y, weights)
    calls = {
        "read_table": lambda: woeflow.read_table(table),
        "WoeEncoder.fit": lambda: encoder.fit(X, y, weights),
        "WoeEncoder.transform": lambda: encoder.transform(X),
        "WoeEncoder.plot": lambda: encoder.plot("x9"),
        "Scorecard.fit": lambda: woeflow.Scorecard().fit(X, y, weights),
        "Scorecard(discover=10).fit": lambda: woeflow.Scorecard(discover=10).fit(X, y, weights),
        "select_by_iv": lambda: woeflow.select_by_iv(X, y, weights),
        "select_by_forest": lambda: woeflow.select_by_forest(X, y, weights),
        "merge_features": lambda: woeflow.merge_features(X, y, *selections, weights, how="all", max_vif=5),
        "load_model": lambda: woeflow.load_model(project / "models/blend"),
        "Scorer.score": lambda: model.score(X),
    }
    return {f"`{name}()`": Cost(seconds(call, 1), 0) for name, call in calls.items()}


def costs_of(kind: str, rows: int) -> dict[str, Cost]:
    rows *= 2 if kind == "0.2% bad" else 1  # Or the smaller table would have too few bads to train on.
    with scratch() as folder:
        table, project = (
            write_table(folder / ("loans.xlsx" if kind == "Excel" else "loans.csv"), rows, COLUMNS, **KINDS[kind]),
            folder / "project",
        )
        costs = {"`init`": init(project, table)}
        params = (project / "params.yaml").read_text()
        params = params.replace("weight: null", "weight: weight") if kind == "Weighted" else params
        (project / "params.yaml").write_text(params.replace("how: union", "how: all"))
        training = [f"train_models {family}" for family in FAMILIES]
        for name in (
            "prepare",
            "bin",
            "woe_iv",
            "rf_select",
            "merge_features",
            "discover",
            "discover",
            *training,
            "evaluate",
            "report",
        ):
            costs[name.split()[-1]] = stage(project, *name.split())
        for command in (
            ["score", table, "-o", folder / f"scored{table.suffix}"],
            ["monitor", table, "--fail-on", "never"],
        ):
            costs[f"`{command[0]}`"] = run([*WOEFLOW, *command], project)
        for form in (["sql", "--dialect", "duckdb", "--table", "t"], ["pmml"]):
            costs[f"`export {form[0]}`"] = run([*WOEFLOW, "export", *form], project)
        return costs | python_calls(table, project)


def cell(small: Cost, large: Cost) -> str:
    memory = f", {large.peak_gib / small.peak_gib:.1f}" if small.peak_gib else ""
    return f"{large.seconds:.2g} s ({large.seconds / small.seconds:.1f}{memory})"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    kinds = sys.argv[1:] or list(KINDS)
    results = [(costs_of(kind, ROWS // 10), costs_of(kind, ROWS)) for kind in kinds]
    show(
        [f"{ROWS:,} x {COLUMNS}", *kinds],
        ([task, *(cell(small[task], large[task]) for small, large in results)] for task in results[0][0]),
    )
