"""`WoeEncoder` against optbinning and fastbinning: `make bench-binning`."""

import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.tables import loans
from benchmarks.timing import environment, seconds, show

SIZES = ((5_000, 90), (100_000, 100), (1_000_000, 50))


def text_columns(X: pd.DataFrame) -> list[str]:
    return list(X.select_dtypes(exclude="number"))


def fit_ours(X: pd.DataFrame, y: Any, weights: Any = None, trend: str = "monotone") -> Any:
    from woeflow import WoeEncoder

    return WoeEncoder(max_bins=8, min_share=0.05, trend=trend).fit(X, y, weights)


def fit_optbinning(X: pd.DataFrame, y: Any, weights: Any = None, trend: str = "monotone") -> Any:
    from optbinning import BinningProcess

    shapes = {name: {"monotonic_trend": "auto_asc_desc" if trend == "monotone" else trend} for name in X}
    process = BinningProcess(
        list(X),
        max_n_bins=8,
        min_bin_size=0.05,
        n_jobs=2,
        categorical_variables=text_columns(X),
        binning_fit_params=shapes,
    )
    return process.fit(X, y, sample_weight=weights)


def fit_fastbinning(X: pd.DataFrame, y: Any) -> None:
    from fastbinning import CategoricalBinning, NumericalBinning

    labels, text = y.to_numpy(np.int32), text_columns(X)
    for name in X:
        if name in text:
            CategoricalBinning(8, 0.05, 1.0).fit(pd.factorize(X[name])[0].astype(np.int32), labels)
        else:
            NumericalBinning(8, 0.05, 1.0).fit(X[name].to_numpy(), labels)


def ratio(ours: float, theirs: float) -> str:
    return f"{theirs / ours:.1f}x ({ours:.3g} s)"


def main_figures(rows: int, columns: int) -> list[str]:
    X, y = loans(rows, columns)
    fit = seconds(lambda: fit_ours(X, y), 7)
    tracemalloc.start()
    ours = fit_ours(X, y)
    extra = tracemalloc.get_traced_memory()[1] / X.memory_usage(deep=True).sum()
    tracemalloc.stop()
    theirs = fit_optbinning(X, y)
    numbers = X.select_dtypes("number")
    return [
        f"{rows:,} x {columns}",
        ratio(fit, seconds(lambda: fit_optbinning(X, y), 1)),
        ratio(fit, seconds(lambda: fit_fastbinning(X, y))),
        ratio(seconds(lambda: ours.transform(X), 7), seconds(lambda: theirs.transform(X, metric_missing="empirical"))),
        f"{fit / seconds(lambda: [np.sort(numbers[name].to_numpy()).size for name in numbers]) * 2:.1f}",
        f"{extra:.0%}",
    ]


def first_call(who: str, rows: int, columns: int, cache: str) -> float:
    command = [sys.executable, "-m", "benchmarks.binning", who, str(rows), str(columns)]
    done = subprocess.run(
        command, env=environment({"NUMBA_CACHE_DIR": cache}), capture_output=True, text=True, check=True
    )
    return float(done.stdout.split()[-1])


def other_figures(rows: int, columns: int) -> Iterator[str]:
    yield f"{rows:,} x {columns}"
    with tempfile.TemporaryDirectory() as cache:
        theirs = first_call("optbinning", rows, columns, cache)
        yield from (ratio(first_call("ours", rows, columns, cache), theirs) for _ in ("compiling", "compiled"))
    X, y = loans(rows, columns, 1)
    weights = np.random.default_rng(0).uniform(0.5, 3, rows)
    for arguments in ((*loans(rows, columns, 1, text_share=0.8),), (X, y, weights), (X, y, None, "auto")):
        start = time.perf_counter()
        fit_optbinning(*arguments)
        theirs = time.perf_counter() - start
        yield ratio(seconds(lambda arguments=arguments: fit_ours(*arguments)), theirs)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    if len(sys.argv) == 4:
        table = loans(int(sys.argv[2]), int(sys.argv[3]))
        started = time.perf_counter()
        (fit_ours if sys.argv[1] == "ours" else fit_optbinning)(*table)
        print(time.perf_counter() - started)
    else:
        show(
            [
                "Table",
                "Fit, against optbinning",
                "Fit, against fastbinning",
                "Transform, against optbinning",
                "Times the sort floor",
                "Extra memory",
            ],
            (main_figures(*size) for size in SIZES),
        )
        show(
            [
                "Against optbinning",
                "First call ever",
                "First call in a process",
                "80% text",
                "Weights",
                '`trend="auto"`',
            ],
            (list(other_figures(*size)) for size in SIZES),
        )
