"""On real data: IV against optbinning, and what reject inference does. Part of `make bench-accuracy`."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.binning import fit_optbinning, fit_ours
from benchmarks.in_process import trained
from benchmarks.timing import show
from woeflow import load_model

_CARD_ONLY = {"split.column": "sample", "models": {"scorecard": {}}}


def _iv_row(name: str, table: pd.DataFrame) -> list[str]:
    X, y = table.drop(columns="bad").select_dtypes("number"), table["bad"]
    ours, theirs = fit_ours(X, y).iv_, fit_optbinning(X, y).summary().set_index("name")["iv"].astype(float)
    return [
        name,
        str(X.shape[1]),
        f"{ours.sum():.4f}",
        f"{theirs.sum():.4f}",
        str((ours < 0.99 * theirs - 0.001).sum()),
    ]


def show_iv(tables: Mapping[str, pd.DataFrame]) -> None:
    header = ["Set", "Numeric columns", "Our total IV", "optbinning's", "Columns over 1% + 0.001 behind"]
    show(header, (_iv_row(name, table) for name, table in tables.items()))


def _reject_rows(table: pd.DataFrame) -> Iterator[list[str]]:
    """An earlier card, on every other column, declines its worst-scored 30%, whose outcomes are then hidden."""
    with trained(table[[*table.columns.drop(["bad", "sample"])[::2], "bad", "sample"]], _CARD_ONLY):
        earlier = load_model("models/scorecard").score(table)["pd"]
    declined, test = earlier > earlier.quantile(0.7), table["sample"] == "test"
    for method in ("none", "fuzzy", "parcelling", "outcomes not hidden"):
        known = table if method == "outcomes not hidden" else table[~declined]
        changes = {"train.reject_inference": method} if method in ("fuzzy", "parcelling") else {}
        with trained(known, _CARD_ONLY | changes, table[declined].drop(columns=["bad", "sample"])):
            chance = load_model("models/scorecard").score(table)["pd"]
        on_declined = (np.mean(each[test & declined]) for each in (chance, table["bad"]))
        yield [
            method,
            f"{roc_auc_score(table['bad'][test], chance[test]):.4f}",
            *(f"{rate:.1%}" for rate in on_declined),
        ]


def show_reject_inference(name: str, table: pd.DataFrame) -> None:
    show(
        [f"Reject inference on {name}", "Test AUC, all applicants", "Mean PD of the declined", "Their bad rate"],
        _reject_rows(table),
    )
