"""What ten formulas add to `prepare` and `score` on 1,000,000 rows: `make bench-formulas`."""

import json
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.projects import WOEFLOW, init, scratch, stage, write_table
from benchmarks.timing import run, show

ROWS, COLUMNS, REPEATS = 1_000_000, 50, 7
FORMULAS = (
    "x0 / x5",
    "x2 - x7",
    "(x10 + x15) / (x1 + 1)",
    "LN(x20)",
    "ABS(x3) * x6",
    "COALESCE(x12, 0) / x25",
    "LEAST(x1, x6, x11)",
    "GREATEST(x2, x7) / x0",
    "CASE WHEN x1 > 2 AND x8 < 0 THEN 'yes' ELSE 'no' END",
    "CASE WHEN x9 IN ('L0', 'L1') OR x3 IS NULL THEN x5 ELSE x10 END",
)
ON_THE_CARD = 20
STAGES = ("prepare", "bin", "woe_iv", "rf_select", "merge_features", "discover")


def trained(project: Path, table: Path, formulas: tuple[str, ...]) -> Path:
    """Both cards have as many features; with formulas, those are ten of them."""
    init(project, table)
    derive = [{"name": f"f{at}", "formula": formula} for at, formula in enumerate(formulas)]
    informative = [f"x{at}" for at in range(COLUMNS) if at % 5 < 4]
    features = [*(each["name"] for each in derive), *informative[::-1]][:ON_THE_CARD]
    params = (project / "params.yaml").read_text().replace("derive: []", f"derive: {json.dumps(derive)}")
    before, _, rest = params.partition("\nmodels:")
    models = f"\nmodels: {{scorecard: {{features: {json.dumps(features)}}}}}\nevaluate:"
    (project / "params.yaml").write_text(before + models + rest.partition("\nevaluate:")[2])
    for name in (*STAGES, "train_models scorecard", "evaluate"):
        stage(project, *name.split())
    return project


def figures(folder: Path, table: Path) -> Iterator[list[str]]:
    projects = [trained(folder / name, table, formulas) for name, formulas in (("plain", ()), ("derived", FORMULAS))]
    score = [*WOEFLOW, "score", table, "-o", folder / "scored.csv", "--model", "models/scorecard"]
    tasks = {"`prepare`": lambda project: stage(project, "prepare"), "`score`": lambda project: run(score, project)}
    for name, task in tasks.items():
        in_turn = [[task(project).seconds for project in projects] for _ in range(REPEATS)]
        without, with_them = (median(times) for times in zip(*in_turn, strict=True))
        yield [name, f"{without:.2f} s", f"{with_them:.2f} s", f"{with_them / without - 1:+.0%}"]


if __name__ == "__main__":
    for kind, file in (("CSV", "loans.csv"), ("Parquet", "loans")):
        with scratch() as folder:
            rows = figures(folder, write_table(folder / file, ROWS, COLUMNS))
            show([f"{kind}, {ROWS:,} x {COLUMNS}", "Without", "With ten formulas", "Added"], rows)
