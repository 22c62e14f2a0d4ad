"""Whole runs, reading and scoring, against plain pandas and scikit-learn: `make bench-pipeline`."""

import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import yaml

from benchmarks.card import fit_optbinning_card
from benchmarks.projects import WOEFLOW, init, scratch, stage, whole_run, write_table
from benchmarks.tables import loans
from benchmarks.timing import ROOT, run, seconds, show
from woeflow import load_model
from woeflow.pipeline.params import parse_yaml

PLAIN = (sys.executable, ROOT / "benchmarks/plain_script.py")
Row = tuple[str, str, str, str]


def row(task: str, ours: float, peer: str, theirs: float) -> Row:
    return task, f"{ours:.3g} s", f"{peer}: {theirs:.3g} s", f"{theirs / ours:.1f}x"


def on_the_sample(folder: Path) -> Iterator[Row]:
    whole_run(folder / "sample")
    ours = run(["dvc", "repro", "--force"], folder / "sample").seconds
    yield row(
        "`dvc repro -f` on the sample", ours, "plain script", run([*PLAIN, ROOT / "data/sample.csv", "default"]).seconds
    )
    yield row("Its `report` stage", stage(folder / "sample", "report").seconds, "the whole run", ours)


def on_a_wider_table(folder: Path) -> Iterator[Row]:
    table = write_table(folder / "wide.csv", 100_000, 100)
    theirs = run([*PLAIN, table, "bad", "--no-svm"]).seconds
    yield row(
        "`init` and a cold run, 100,000 x 100",
        whole_run(folder / "wide", table).seconds,
        "plain script without its SVM",
        theirs,
    )


def on_a_long_file(folder: Path) -> Iterator[Row]:
    table, project = write_table(folder / "long.csv", 1_000_000, 50), folder / "long"
    init(project, table)
    bare = run(
        [sys.executable, "-c", "import pandas; pandas.read_csv('long.csv').to_parquet('bare.parquet')"], folder
    ).seconds
    yield row(
        "`prepare`, CSV of 1,000,000 x 50", stage(project, "prepare").seconds, "`read_csv` and `to_parquet`", bare
    )
    params = parse_yaml((project / "params.yaml").read_bytes()) | {"models": {"logistic": {}}}
    params["evaluate"]["champion"] = "logistic"
    (project / "params.yaml").write_text(yaml.safe_dump(params))
    run(["dvc", "repro", "evaluate"], project)
    score = [*WOEFLOW, "score", "--model", project / "models/logistic", "-o", folder / "scored.csv"]
    cost, shorter = run([*score, table]), run([*score, write_table(folder / "short.csv", 400_000, 50)])
    memory = f"{cost.peak_gib:.2f} GiB; {shorter.peak_gib:.2f} GiB on 400,000 rows"
    yield row(f"`score` with `logistic` on it ({memory})", cost.seconds, "`read_csv` and `to_parquet`", bare)
    yield one_applicant(project)


def one_applicant(project: Path) -> Row:
    ours, (X, y) = load_model(project / "models/logistic"), loans(20_000, 50)
    X = X[ours.features]
    theirs = fit_optbinning_card(X, y)
    one = X[:1].copy()
    task = f"One applicant, {len(ours.features)} features"
    return row(
        task,
        seconds(lambda: ours.score(one), 200),
        "optbinning's `Scorecard`, same features",
        seconds(lambda: theirs.score(one), 50),
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with scratch() as place:
        parts = [
            part
            for part in (on_the_sample, on_a_wider_table, on_a_long_file)
            if not sys.argv[1:] or part.__name__ in sys.argv
        ]
        show(["Task", "woeflow", "Peer", "Times faster"], (each for part in parts for each in part(place)))
