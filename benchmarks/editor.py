"""The editor, from the request to the answer, against one optbinning `Scorecard.fit`: `make bench-editor`.

Other sizes can be named, as in `python -m benchmarks.editor 5000x20`.
"""

import json
import re
import subprocess
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any
from urllib.request import urlopen

import pandas as pd

from benchmarks.card import fit_optbinning_card
from benchmarks.projects import WOEFLOW, scratch, whole_run, write_table
from benchmarks.timing import ROOT, environment, seconds, show

SIZES = ("1000000x50",)
EDITS = 5


def ask(address: str, what: str, **body: Any) -> tuple[dict[str, Any], float]:
    start = perf_counter()
    with urlopen(address.replace("/?", f"/api/{what}?"), json.dumps(body).encode()) as response:
        answer = json.load(response)
    assert "error" not in answer, answer
    return answer, perf_counter() - start


@contextmanager
def editing(project: Path) -> Iterator[Any]:
    command = [*WOEFLOW, "edit", "--no-browser"]
    with subprocess.Popen(command, cwd=project, env=environment(), stdout=subprocess.PIPE, text=True) as process:
        try:
            yield partial(ask, re.findall(r"http\S+", process.stdout.readline())[0])
        finally:
            process.terminate()


def edit_times(project: Path) -> tuple[float, float, float]:
    """The time to start, and the medians for the table and the card. Each edit merges two bins of a feature."""
    start, times = perf_counter(), []
    with editing(project) as asked:
        opened, starting = asked("project")[0], perf_counter() - start
        on_card = (tile for tile in opened["saved_card"]["features"] if "points" in tile)
        for tile in [tile for tile in on_card if tile["kind"] == "number" and tile["ordinary"] > 2][:EDITS]:
            cuts = asked("feature", draft=opened["saved"], name=tile["name"])[0]["cuts"]
            draft = opened["saved"] | {"overrides": [{"feature": tile["name"], "cuts": cuts[1:]}]}
            times.append((asked("feature", draft=draft, name=tile["name"])[1], asked("card", draft=draft)[1]))
    return starting, median(table for table, _ in times), median(card for _, card in times)


def figures(size: str) -> list[str]:
    with scratch() as folder:
        if size == "The sample":
            X = pd.read_csv(ROOT / "data/sample.csv").drop(columns="ID").rename(columns={"default": "bad"})
            whole_run(folder / "project")
        else:
            X = pd.read_parquet(table := write_table(folder / "loans", *map(int, size.split("x"))))
            whole_run(folder / "project", table)
        starting, *ours = edit_times(folder / "project")
    y = X.pop("bad")
    theirs = seconds(lambda: fit_optbinning_card(X, y), 3 if X.size < 1e6 else 1)
    return [size, f"{theirs:.3g} s", *(f"{theirs / each:.1f}x ({each:.3g} s)" for each in ours), f"{starting:.2g} s"]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    header = ["Table", "optbinning", "A feature's table and chart", "The refitted card", "Starting"]
    show(header, map(figures, ["The sample", *(sys.argv[1:] or SIZES)]))
