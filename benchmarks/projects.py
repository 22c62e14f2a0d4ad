"""Timing real projects, made by `woeflow init` and run by DVC."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.tables import loans
from benchmarks.timing import Cost, run

WOEFLOW = (sys.executable, "-m", "woeflow")
_ROWS_PER_FILE = 500_000


@contextmanager
def scratch() -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        yield Path(folder)


def write_table(path: Path, rows: int, columns: int, *, weighted: bool = False, **kind: float) -> Path:
    """A synthetic table, made a part at a time: a .csv, an .xlsx, or else a folder of Parquet files."""
    for part, start in enumerate(range(0, rows, _ROWS_PER_FILE)):
        X, y = loans(min(_ROWS_PER_FILE, rows - start), columns, part, **kind)
        table = pd.concat([X, y, *([pd.Series(1 + X.index % 7, name="weight")] * weighted)], axis=1)
        if path.suffix == ".csv":
            table.to_csv(path, index=False, mode="a", header=not part)
        elif path.suffix == ".xlsx":
            table.to_excel(path, index=False)
        else:
            path.mkdir(exist_ok=True)
            table.to_parquet(path / f"{part:03}.parquet", row_group_size=100_000)
    return path


def init(folder: Path, table: Path | None = None) -> Cost:
    return run([*WOEFLOW, "init", folder, *(("--data", table, "--target", "bad") if table else ())])


def whole_run(folder: Path, table: Path | None = None) -> Cost:
    """`woeflow init` and the first `dvc repro`."""
    costs = init(folder, table), run(["dvc", "repro"], folder)
    return Cost(sum(cost.seconds for cost in costs), max(cost.peak_gib for cost in costs))


def stage(folder: Path, *arguments: str) -> Cost:
    name, *rest = arguments
    return run([sys.executable, "-m", f"stages.{name}", *rest], folder)
