"""What ten formulas add to `prepare` and `score` on 1,000,000 rows: `make bench-formulas`."""

import json
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.projects import WOEFLOW, init, scratch, stage, write_table
from benchmarks.timing import run, show
from woeflow.models.folder.storage import read_model

ROWS, COLUMNS, REPEATS = 1_000_000, 50, 11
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


def on_the_card(derive: list[dict[str, str]]) -> list[str]:
    """Twenty features, of which any formulas are the first."""
    informative = [f"x{at}" for at in range(COLUMNS) if at % 5 < 4]
    return [*(each["name"] for each in derive), *informative[::-1]][:ON_THE_CARD]


def trained(project: Path, table: Path, derive: list[dict[str, str]], features: list[str]) -> Path:
    init(project, table)
    params = (project / "params.yaml").read_text().replace("derive: []", f"derive: {json.dumps(derive)}")
    before, _, rest = params.partition("\nmodels:")
    models = f"\nmodels: {{scorecard: {{features: {json.dumps(features)}}}}}\nevaluate:"
    (project / "params.yaml").write_text(before + models + rest.partition("\nevaluate:")[2])
    for name in (*STAGES, "train_models scorecard", "evaluate"):
        stage(project, *name.split())
    return project


def figures(folder: Path, table: Path) -> Iterator[list[str]]:
    derive = [{"name": f"f{at}", "formula": formula} for at, formula in enumerate(FORMULAS)]
    derived = trained(folder / "derived", table, derive, on_the_card(derive))
    # The formulas make the card read more columns. A card of just those columns tells that cost from their own.
    columns = [each.name for each in read_model(derived / "models/scorecard").inputs]
    same = trained(folder / "same", table, [], columns)
    projects = [trained(folder / "plain", table, [], on_the_card([])), same, derived]
    score = [*WOEFLOW, "score", table, "-o", folder / "scored.csv", "--model", "models/scorecard"]
    tasks = {"`prepare`": lambda project: stage(project, "prepare"), "`score`": lambda project: run(score, project)}
    for name, task in tasks.items():
        in_turn = [[task(project).seconds for project in projects] for _ in range(REPEATS)]
        *without, with_them = (median(times) for times in zip(*in_turn, strict=True))
        yield [name, f"{with_them:.2f} s", *(f"{with_them / each - 1:+.0%} ({each:.2f} s)" for each in without)]


if __name__ == "__main__":
    for kind, file in (("CSV", "loans.csv"), ("Parquet", "loans")):
        with scratch() as folder:
            rows = figures(folder, write_table(folder / file, ROWS, COLUMNS))
            show(
                [
                    f"{kind}, {ROWS:,} x {COLUMNS}",
                    "With ten formulas",
                    "Over 20 plain features",
                    "Over the same columns",
                ],
                rows,
            )
