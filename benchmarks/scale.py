"""Whole cold runs on large tables, and what the caps on rows cost: `make bench-scale`. It takes about an hour."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.projects import scratch, whole_run, write_table
from benchmarks.timing import run, show

SIZES = ((100_000, 100), (1_000_000, 100), (10_000_000, 50), (50_000, 200), (50_000, 2_000))
CAPS_LIFTED_AT = (3_000_000, 30)


def test_aucs(project: Path) -> dict[str, float]:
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
        whole_run(project, write_table(folder / "loans", *CAPS_LIFTED_AT))
        capped, params = test_aucs(project), project / "params.yaml"
        params.write_text(params.read_text().replace("_rows: 100000", "_rows: 100000000"))
        run(["dvc", "repro", "evaluate"], project)
        for name, whole in test_aucs(project).items():
            yield name, f"{capped[name]:.4f}", f"{whole:.4f}", f"{whole - capped[name]:.4f}"


if __name__ == "__main__":
    asked = [tuple(map(int, size.split("x"))) for size in sys.argv[1:] if size != "caps"]
    if asked or not sys.argv[1:]:
        show(["Table", "Whole run", "Peak memory", "Features selected"], whole_runs(asked or list(SIZES)))
    if "caps" in sys.argv or not sys.argv[1:]:
        show(["Test AUC on {:,} x {}".format(*CAPS_LIFTED_AT), "With the caps", "On all rows", "Cost"], cost_of_caps())
