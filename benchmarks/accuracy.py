"""Test AUC against the peers on real data: `make bench-accuracy DATA=FOLDER`.

The folder holds CSV files whose outcome is a 0/1 column named `bad`.
"""

import json
import sys
import warnings
from pathlib import Path

import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.in_process import trained
from benchmarks.peer_models import LIBRARY_DEFAULTS
from benchmarks.peer_results import PEERS, peer_predictions, splits
from benchmarks.real_data import show_iv, show_reject_inference
from benchmarks.timing import show
from woeflow import load_model
from woeflow.dataset.outcome import Outcome
from woeflow.metrics.ranking import Ranking, delong_error

COMPARED = {
    "`scorecard` over optbinning's card": ("scorecard", "optbinning"),
    "`scorecard_plus` over tuned LightGBM": ("scorecard_plus", "tuned LightGBM"),
    "The best model by validation, over tuned LightGBM": ("best", "tuned LightGBM"),
    "`scorecard`'s validation AUC over its test AUC": ("scorecard, validation", "scorecard"),
    "`scorecard_plus`'s validation AUC over its test AUC": ("scorecard_plus, validation", "scorecard_plus"),
}
_ALL_FEATURES = {"merge_features.how": "all", "models": {"logistic": {}, "scorecard": {}}, "discover.max_features": 0}


def one_split(table: pd.DataFrame) -> dict[str, float]:
    test, peers = table[table["sample"] == "test"], {name: peer_predictions(name, table) for name in PEERS}
    aucs = {name: roc_auc_score(test["bad"], risk) for name, risk in peers.items()}
    with trained(table, {"split.column": "sample"}) as metrics:
        aucs |= {name: each["test"]["auc"] for name, each in metrics.items()}
        validation = json.loads(Path("reports/champion.json").read_text())["validation_auc"]
        aucs |= {f"{name}, validation": auc for name, auc in validation.items()} | {"best": aucs["champion"]}
        card, outcome = load_model("models/scorecard").score(test)["pd"].to_numpy(), Outcome(test["bad"].to_numpy(bool))
    aucs["paired error"] = delong_error(
        Ranking.of(card, outcome).placements() - Ranking.of(peers["optbinning"], outcome).placements(), outcome
    )
    with trained(table, {"split.column": "sample", **_ALL_FEATURES}) as metrics:
        return aucs | {
            f"selection costs {name}": metrics[name]["test"]["auc"] - aucs[name] for name in ("scorecard", "logistic")
        }


def main(folder: Path) -> None:
    tables = {file.stem: pd.read_csv(file) for file in sorted(folder.glob("*.csv"))}
    show_iv(tables)
    for name in ("taiwan", "credit_data"):
        if name in tables:
            show_reject_inference(name, next(splits(tables[name])))
    by_set = pd.DataFrame({name: pd.DataFrame(map(one_split, splits(table))).mean() for name, table in tables.items()})
    by_set["**Mean**"] = by_set.mean(axis=1)
    sizes = {name: f"{len(table):,} x {table.shape[1] - 1}" for name, table in tables.items()}
    for columns in (
        ["optbinning", "scorecard", "scorecard_plus", "EBM", "tuned LightGBM", "CatBoost", "best"],
        ["paired error", "selection costs scorecard", "selection costs logistic"],
    ):
        rows = (
            [name, sizes.get(name, ""), *(f"{aucs[each]:.4f}" for each in columns)] for name, aucs in by_set.items()
        )
        show(["Set", "Size", *columns], rows)
    mean = by_set["**Mean**"]
    show(["Mean", "AUC"], ([what, f"{mean[one] - mean[other]:+.4f}"] for what, (one, other) in COMPARED.items()))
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
