"""Test AUC against the peers on real data: `make bench-accuracy DATA=FOLDER`.

The folder holds CSV files whose outcome is a 0/1 column named `bad`.
"""

import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

from benchmarks.in_process import trained
from benchmarks.peer_models import LIBRARY_DEFAULTS, optbinning_card, tuned_lightgbm
from benchmarks.real_data import show_iv, show_reject_inference
from benchmarks.timing import show
from woeflow import load_model
from woeflow.dataset.outcome import Outcome
from woeflow.metrics.ranking import Ranking, delong_error

SPLITS = 3


def splits(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    for seed in range(SPLITS):
        test, _ = train_test_split(table.index, train_size=0.3, stratify=table["bad"], random_state=seed)
        yield table.assign(sample=np.where(table.index.isin(test), "test", "train"))


def peer_predictions(table: pd.DataFrame) -> dict[str, np.ndarray]:
    X = table.drop(columns=["bad", "sample"])
    X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category")).set_axis(
        [f"x{at}" for at in range(X.shape[1])], axis=1
    )
    test = table["sample"] == "test"
    peers = {"optbinning": optbinning_card, "tuned LightGBM": tuned_lightgbm} | {
        f"default {name}": peer for name, peer in LIBRARY_DEFAULTS.items()
    }
    return {name: peer(X[~test], table["bad"][~test].to_numpy(), X[test]) for name, peer in peers.items()}


def one_split(table: pd.DataFrame) -> dict[str, float]:
    test, peers = table[table["sample"] == "test"], peer_predictions(table)
    aucs = {name: roc_auc_score(test["bad"], risk) for name, risk in peers.items()}
    with trained(table, {"split.column": "sample"}) as metrics:
        aucs |= {name: each["test"]["auc"] for name, each in metrics.items()}
        card, outcome = load_model("models/scorecard").score(test)["pd"].to_numpy(), Outcome(test["bad"].to_numpy(bool))
    aucs["paired error"] = delong_error(
        Ranking.of(card, outcome).placements() - Ranking.of(peers["optbinning"], outcome).placements(), outcome
    )
    with trained(table, {"split.column": "sample", "merge_features.how": "all"}) as metrics:
        return aucs | {f"{name}, all features": metrics[name]["test"]["auc"] for name in ("scorecard", "champion")}


def main(folder: Path) -> None:
    tables = {file.stem: pd.read_csv(file) for file in sorted(folder.glob("*.csv"))}
    show_iv(tables)
    for name in ("taiwan", "credit_data"):
        if name in tables:
            show_reject_inference(name, next(splits(tables[name])))
    by_set = pd.DataFrame({name: pd.DataFrame(map(one_split, splits(table))).mean() for name, table in tables.items()})
    by_set["**Mean**"] = by_set.mean(axis=1)
    sizes = {name: f"{len(table):,} x {table.shape[1] - 1}" for name, table in tables.items()}
    columns = [
        "optbinning",
        "scorecard",
        "paired error",
        "scorecard, all features",
        "tuned LightGBM",
        "champion",
        "champion, all features",
    ]
    show(
        ["Set", "Size", *columns],
        ([name, sizes.get(name, ""), *(f"{aucs[column]:.4f}" for column in columns)] for name, aucs in by_set.items()),
    )
    show(
        ["Ours / library's defaults", *LIBRARY_DEFAULTS],
        (
            [name, *(f"{aucs[model]:.3f} / {aucs[f'default {model}']:.3f}" for model in LIBRARY_DEFAULTS)]
            for name, aucs in by_set.items()
        ),
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(Path(sys.argv[1]))
