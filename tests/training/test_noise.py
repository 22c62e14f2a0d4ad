"""On columns that know nothing of the outcome, no figure may say otherwise."""

import json

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.multitest import multipletests

from tests.support import CARDS, run_in
from woeflow import WoeflowError, select_by_forest, select_by_iv
from woeflow.metrics.discoveries import discoveries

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


@pytest.mark.parametrize("seed", range(2))
def test_with_every_noise_column_kept_validation_stays_near_a_half(tmp_path, seed):
    models = {name: options for name, options in QUICK_MODELS.items() if name != "scorecard"}  # It gives no points.
    run_in(tmp_path, noise(1200, 20, seed), {"models": models, "merge_features.how": "all", "seed": seed})
    assert validation_aucs(tmp_path) == pytest.approx(dict.fromkeys([*models, "blend"], 0.5), abs=three_errors(1200))


@pytest.mark.parametrize(("rows", "columns"), [(400, 30), (400, 300), (1500, 300), (5000, 30)])
def test_no_noise_column_is_selected(tmp_path, rows, columns):
    with pytest.raises(WoeflowError, match="No feature survives"):
        run_in(tmp_path, noise(rows, columns, 2), last="merge_features")


def test_a_real_feature_is_found_among_the_noise():
    X = noise(1000, 300, 3).drop(columns="bad")
    y = np.random.default_rng(0).logistic(size=1000) < X["x7"] - 1
    for select in (select_by_iv, select_by_forest):
        kept = select(X, y).query("selected")["feature"].tolist()
        assert "x7" in kept and len(kept) <= 2


def test_discoveries_are_benjamini_and_hochbergs_once_any_is_sure():
    p_values = np.random.default_rng(0).random(200) ** 3
    for rows, rate, highest in ((500, 0.3, 0.15), (10_000, 0.1, 0.02)):
        for own in (p_values, p_values ** (1 / 2)):
            own[0] = 1e-6
            expected = multipletests(own, rate, "fdr_bh")[0] & (own <= highest)
            assert discoveries(own, rows).tolist() == expected.tolist()
    assert discoveries(np.array([0.004, 0.9]), 500).tolist() == [True, False]
    assert discoveries(np.array([0.006, 0.9]), 500).tolist() == [False, False]
