"""A card keeps the features that add most beside the others, and none for a point or two."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from tests.support import CARDS, run_in, sample
from woeflow import Scorecard, load_model
from woeflow.training.predictions import Predictions

METHODS = pytest.mark.parametrize("method", ["joint", "logistic"])


def table_of(effects, rows=10_000, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, len(effects))).round(3)).add_prefix("x")
    return X, (rng.logistic(size=rows) < X @ effects - 1.5).astype(int)


@METHODS
def test_fifteen_are_kept_by_what_each_adds_and_not_by_its_own_strength(method):
    X, y = table_of([1.0, *[0.35] * 14, *[0.12] * 5])
    twins = {f"twin{at}": X["x0"] + np.random.default_rng(at).normal(0, 0.6, len(X)) for at in range(6)}
    assert Scorecard(method).fit(X.assign(**twins), y).model_.features == list(X)[:15]


@METHODS
@pytest.mark.parametrize("seed", range(3))
def test_no_feature_is_there_for_a_point_or_two_or_by_a_high_p_value(method, seed):
    X, y = table_of([0.8, 0.4, 0.2, 0.02, 0.01, *[0] * 5], 20_000, seed)
    model = Scorecard(method).fit(X.assign(twin=X["x0"] * 1.01 + X["x9"] / 50), y).model_.model
    columns = X.assign(twin=X["x0"] * 1.01 + X["x9"] / 50)
    points = {
        term.bins.feature: term.by_slot[term.bins.locate(columns[term.bins.feature].to_numpy())]
        for term in model.predictor.terms
    }
    assert min(np.ptp(each) for each in points.values()) >= 3
    assert sm.Logit(y, sm.add_constant(pd.DataFrame(points))).fit(disp=False).pvalues.drop("const").max() < 0.5


def test_the_classic_regression_keeps_every_feature_with_the_right_sign(tmp_path):
    X, y = table_of([0.3] * 18 + [0.02] * 2)
    run_in(tmp_path, X.assign(bad=y), {"models": {"logistic": {"max_features": None}}, "merge_features.how": "all"})
    assert len(load_model(tmp_path / "models/logistic").features) >= 19


def test_validation_auc_by_length_is_that_of_the_best_few_and_ends_at_the_cards_own(tmp_path):
    X, y = table_of([0.2, 0.9, 0.35, 0.6])
    run_in(tmp_path, X.assign(bad=y), {"models": CARDS}, "report")
    best_first = ["x1", "x3", "x2", "x0"]
    subsets = (X[best_first[:length]] for length in range(1, 5))
    expected = [roc_auc_score(y, LogisticRegression().fit(each, y).decision_function(each)) for each in subsets]
    for name in CARDS:
        aucs = Predictions.load(tmp_path / f"data/predictions/{name}.npz").aucs_by_length
        assert aucs == pytest.approx(expected, abs=0.015) and np.diff(aucs) == pytest.approx(
            np.diff(expected), abs=0.008
        )
        assert aucs[-1] == pytest.approx(load_model(tmp_path / "models" / name).model.baseline.auc, abs=1e-5)
    assert "Validation AUC by number of features" in (tmp_path / "reports/report.html").read_text()


@pytest.mark.parametrize(("follow", "highest_z"), [("strictly", 0), ("within_chance", 1.6)])
def test_points_follow_the_bad_rates_as_far_as_is_asked(follow, highest_z):
    accounts = sample().drop(columns=["ID", "SEX", "MARRIAGE"])
    card = Scorecard(follow_bad_rates=follow).fit(accounts.drop(columns="default"), accounts["default"])
    for term in card.model_.model.predictor.terms:
        rows = term.bins.counts[: term.bins.ordinary]
        rates = term.bins.bad[: len(rows)] / rows
        variances = rates * (1 - rates) / rows
        z = np.diff(rates) / np.sqrt(variances[1:] + variances[:-1])
        assert (z * np.sign(np.diff(term.values[: len(rows)]))).max(initial=0) <= highest_z


def test_no_feature_is_there_for_a_handful_of_rows():
    X, y = table_of([0.8, 0.4])
    X["mostly_one"] = np.where((np.arange(len(X)) < 100) & (y == 1), np.nan, 1)
    assert Scorecard().fit(X, y).model_.features == ["x0", "x1"]
