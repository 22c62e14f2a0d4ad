"""`Scorecard.fit`, validation folds included, against optbinning's `Scorecard.fit`: `make bench-card`.

Other sizes can be named, as in `python -m benchmarks.card 5000x20`.
"""

import sys
import warnings
from collections.abc import Iterator
from time import perf_counter
from typing import Any

import pandas as pd

from benchmarks.tables import loans
from benchmarks.timing import ROOT, seconds, show
from woeflow import Scorecard

SIZES = ("100000x50", "2000x15", "20000x200", "1000000x20")


def fit_optbinning_card(X: pd.DataFrame, y: Any) -> Any:
    """At its defaults, which take one fit and validate nothing."""
    import optbinning
    from sklearn.linear_model import LogisticRegression

    process = optbinning.BinningProcess(list(X), categorical_variables=list(X.select_dtypes(exclude="number")))
    scaling = {"pdo": 20, "odds": 30, "scorecard_points": 600}
    card = optbinning.Scorecard(process, LogisticRegression(), scaling_method="pdo_odds", scaling_method_params=scaling)
    return card.fit(X, y)


def tables(sizes: list[str]) -> Iterator[tuple[str, pd.DataFrame, Any]]:
    sample = pd.read_csv(ROOT / "data/sample.csv")
    yield "The sample, 30,000 x 23", sample.drop(columns=["ID", "default"]), sample["default"]
    for size in sizes:
        rows, columns = map(int, size.split("x"))
        yield f"{rows:,} x {columns}", *loans(rows, columns)


def figures(name: str, X: pd.DataFrame, y: Any) -> list[str]:
    theirs = seconds(lambda: fit_optbinning_card(X, y))
    ours = [seconds(lambda method=method: Scorecard(method).fit(X, y), 5) for method in ("joint", "logistic")]
    return [name, f"{theirs:.3g} s", *(f"{theirs / each:.1f}x ({each:.3g} s)" for each in ours)]


def against_boosting() -> list[str]:
    """One fit of the Explainable Boosting Machine, which takes too long to repeat."""
    from interpret.glassbox import ExplainableBoostingClassifier

    name, X, y = next(tables([]))
    start = perf_counter()
    ExplainableBoostingClassifier().fit(X, y)
    theirs, ours = perf_counter() - start, seconds(lambda: Scorecard(discover=10).fit(X, y))
    return [name, f"{theirs:.3g} s", f"{theirs / ours:.1f}x ({ours:.3g} s)"]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    header = ["Table", "optbinning", "`Scorecard()`", '`Scorecard("logistic")`']
    show(header, (figures(*table) for table in tables(sys.argv[1:] or list(SIZES))))
    show(["Table", "Explainable Boosting Machine", "`Scorecard(discover=10)`"], [against_boosting()])
