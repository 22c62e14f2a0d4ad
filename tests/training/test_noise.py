"""On columns that know nothing of the outcome, no figure may say otherwise."""

import json

import numpy as np
import pandas as pd
import pytest

from tests.support import CARDS, run_in

# One of each way to validate: bins found again in each fold, one tree grown again, and the average of the folds.
QUICK_MODELS = CARDS | {
    "decision_tree": {},
    "lightgbm": {"num_leaves": 4, "learning_rate": 0.2, "n_estimators": 60},
}


def noise(rows, columns, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(rows, columns)).round(3)).add_prefix("x")
    return table.assign(bad=(rng.random(rows) < 0.3).astype(int))


def validation_aucs(folder):
    return json.loads((folder / "reports/champion.json").read_text())["validation_auc"]


def three_errors(rows):
    """Of the AUC of a random ranking (Mann and Whitney), on the 70% of the rows that train."""
    bads, goods = 0.7 * 0.3 * rows, 0.7 * 0.7 * rows
    return 3 * ((bads + goods + 1) / (12 * bads * goods)) ** 0.5


@pytest.mark.parametrize("method", ["fuzzy", "parcelling"])
def test_inferred_rows_tell_no_fold_of_the_outcomes_that_it_holds_out(tmp_path, method):
    (tmp_path / "data/declined").mkdir(parents=True)
    noise(2000, 30, 1).drop(columns="bad").to_parquet(tmp_path / "data/declined/declined.parquet")
    changes = {"models": QUICK_MODELS, "merge_features.how": "all", "train.reject_inference": method}
    run_in(tmp_path, noise(1500, 30, 0), changes)
    aucs = validation_aucs(tmp_path)
    assert aucs == pytest.approx(dict.fromkeys([*QUICK_MODELS, "blend"], 0.5), abs=three_errors(1500))
