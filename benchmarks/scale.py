"""Whole cold runs on large tables, and what the caps on rows cost: `make bench-scale`."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from benchmarks.projects import init, scratch, whole_run, write_table
from benchmarks.timing import run, show
from woeflow.pipeline.params import parse_yaml

SIZES = ((100_000, 100), (1_000_000, 100), (10_000_000, 50), (50_000, 200), (50_000, 2_000))
CAPS_LIFTED_AT = (3_000_000, 20)


def test_aucs(project: Path, params: dict[str, Any]) -> dict[str, float]:
    (project / "params.yaml").write_text(yaml.safe_dump(params, sort_keys=False))
    run(["dvc", "repro", "evaluate"], project)
    return {
        file.stem: json.loads(file.read_text())["test"]["auc"]
        for file in sorted((project / "reports/metrics").iterdir())
    }


def whole_runs(sizes: list[tuple[int, ...]]) -> Iterator[tuple[str, ...]]:
    for rows, columns in sizes:
        with scratch() as folder:
            cost = whole_run(folder / "project", write_table(folder / "loans", rows, columns))
            selected = json.loads((folder / "project/data/selected.json").read_text())
            yield f"{rows:,} x {columns:,}", f"{cost.seconds:.0f} s", f"{cost.peak_gib:.2f} GiB", str(len(selected))


def cost_of_caps() -> Iterator[tuple[str, ...]]:
    with scratch() as folder:
        project = folder / "project"
        init(project, write_table(folder / "loans", *CAPS_LIFTED_AT))
        params = parse_yaml((project / "params.yaml").read_bytes())
        params["models"] = {name: {} for name in ("logistic", "scorecard", "lightgbm")}
        capped = test_aucs(project, params)
        params["rf_select"]["max_rows"] = params["train"]["max_rows"] = params["train"]["validation_rows"] = 10**9
        for name, whole in test_aucs(project, params).items():
            yield name, f"{capped[name]:.4f}", f"{whole:.4f}", f"{whole - capped[name]:.4f}"


if __name__ == "__main__":
    asked = [tuple(map(int, size.split("x"))) for size in sys.argv[1:] if size != "caps"]
    if asked or not sys.argv[1:]:
        show(["Table", "Whole run", "Peak memory", "Features selected"], whole_runs(asked or list(SIZES)))
    if "caps" in sys.argv or not sys.argv[1:]:
        show(["Test AUC on {:,} x {}".format(*CAPS_LIFTED_AT), "With the caps", "On all rows", "Cost"], cost_of_caps())
