"""Training: what each model learns, and what it must not."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import treelite
import xgboost
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import recall_score, roc_auc_score

from tests.support import CARDS, files_of, make_loans, run_in, with_split
from woeflow import WoeEncoder, load_model
from woeflow.models.convert import from_sklearn, from_treelite
from woeflow.training.families import FAMILIES
from woeflow.training.trees.quantized import Quantized

MODELS = [*FAMILIES, "blend"]
FEATURES = ["income", "age", "arrears", "purpose", "usage"]
FRESH = make_loans(20_000, seed=9)


def metrics_of(folder, name):
    return json.loads((folder / f"reports/metrics/{name}.json").read_text())


@pytest.mark.parametrize("name", MODELS)
def test_metrics_are_those_of_the_saved_models_scores(project, loans, name):
    assert set(metrics_of(project, name)) == {"train", "test"}
    for sample, rows in loans.groupby("sample"):
        scores, metrics = load_model(project / "models" / name).score(rows), metrics_of(project, name)[sample]
        assert metrics["auc"] == pytest.approx(roc_auc_score(rows["bad"], scores["pd"]), abs=1e-6)
        assert metrics["recall"] == pytest.approx(recall_score(rows["bad"], scores["decision"] == "decline"), abs=1e-6)
        assert metrics["recall"] > 0.4
    assert (
        scores["pd"].tolist()
        == (1 / (1 + np.exp(-np.load(next(project.glob(f"data/*/{name}.npz")))["train"]))).tolist()
    )


@pytest.mark.parametrize("name", MODELS)
def test_pds_are_calibrated_on_fresh_loans_and_scores_follow_the_scaling(project, name):
    scores = load_model(project / "models" / name).score(FRESH)
    log_odds = np.log(scores["pd"] / (1 - scores["pd"]))
    assert scores["pd"].mean() == pytest.approx(FRESH["bad"].mean(), abs=0.025)
    assert sm.Logit(FRESH["bad"], sm.add_constant(log_odds)).fit(disp=0).params.iloc[1] == pytest.approx(1, abs=0.25)
    assert scores["score"].to_numpy() == pytest.approx(501.862188 - 28.853901 * log_odds.to_numpy(), abs=0.006)


def test_flipping_every_test_label_changes_nothing_that_is_learned(project, loans, roles, tmp_path):
    run_in(tmp_path, loans.assign(bad=loans["bad"].where(loans["sample"] == "train", 1 - loans["bad"])), roles)
    learned = ("models/**/*", "reports/*.csv", "reports/champion.json")
    before = files_of(project, *learned)
    del before["reports/benchmark.csv"]  # The report stage measures it on the test rows.
    assert files_of(tmp_path, *learned) == before
    assert metrics_of(tmp_path, "blend")["test"]["auc"] == pytest.approx(
        1 - metrics_of(project, "blend")["test"]["auc"], abs=2e-6
    )


def test_validation_does_not_flatter_models_whose_bins_fit_noise(tmp_path):
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(2000, 30))).add_prefix("x").assign(bad=rng.integers(0, 2, 2000))
    metrics = run_in(tmp_path, noise, {"models": {"logistic": {}}, "merge_features.how": "all", "bin.trend": "none"})
    assert json.loads((tmp_path / "reports/champion.json").read_text())["validation_auc"]["logistic"] < 0.55
    assert metrics["logistic"]["train"]["auc"] > 0.7


def test_the_coefficient_table_is_statsmodels(tmp_path, loans, roles):
    binning = {"max_bins": 6, "min_share": 0.05, "trend": "auto"}
    run_in(
        tmp_path,
        loans,
        roles | {"models": {"logistic": {"C": np.inf}}, **{f"bin.{key}": value for key, value in binning.items()}},
    )
    table = pd.read_csv(tmp_path / "reports/coefficients.csv", index_col="feature")
    train = loans.query("sample == 'train'")
    woe = WoeEncoder(**binning).fit_transform(train[table.index[:-1]], train["bad"])
    fitted = sm.Logit(train["bad"], woe.assign(one=1)).fit(disp=0)
    assert table["estimate"].tolist() == pytest.approx(fitted.params.tolist(), abs=1e-4)
    assert table["standard_error"].tolist() == pytest.approx(fitted.bse.tolist(), abs=1e-4)
    assert table["p_value"].tolist() == pytest.approx(fitted.pvalues.tolist(), rel=0.02)
    assert table["vif"][:-1].tolist() == pytest.approx(np.diag(np.linalg.inv(woe.corr())).tolist(), abs=1e-3)


@pytest.mark.parametrize("stepwise", [False, True])
def test_with_near_duplicates_no_riskier_bin_earns_more_points(tmp_path, loans, roles, stepwise):
    rng = np.random.default_rng(0)
    twins = {
        f"{name} {copy}": loans[name] * rng.uniform(0.9, 1.1, len(loans))
        for name in ("income", "usage")
        for copy in range(4)
    }
    run_in(tmp_path, loans.assign(**twins), roles | {"models": CARDS | {"logistic": {"stepwise": stepwise}}})
    points = pd.read_csv(tmp_path / "reports/points.csv").query(
        "bin.str.startswith('(', na=False) and feature != 'age'", engine="python"
    )
    for _, card in points.groupby(["model", "feature"]):
        assert (card["points"].diff() * card["bad_rate"].diff()).max() <= 0
    coefficients = pd.read_csv(tmp_path / "reports/coefficients.csv")[:-1]
    assert coefficients["estimate"].min() > 0
    assert not stepwise or coefficients["p_value"].max() <= 0.05


def test_the_scorecard_finds_shapes_and_keeps_the_users_bins(project, tmp_path, loans, roles):
    assert {"income": "descending", "age": "valley", "arrears": "ascending"}.items() <= load_model(
        project / "models/scorecard"
    ).model.training.shapes.items()
    overrides = [
        {"feature": "income", "cuts": [15000, 22000.5, 40000]},
        {"feature": "purpose", "groups": [["home", "car"], ["travel"], ["business"]]},
        {"feature": "age", "trend": "ascending", "max_bins": 2},
        {"feature": "usage", "missing_with": 1},
    ]
    run_in(tmp_path, loans, roles | {"models": CARDS, "bin.overrides": overrides})
    for name in CARDS:
        card = load_model(tmp_path / "models" / name).card().query("bin != 'Unseen'").groupby("feature")
        assert card.get_group("income")["bin"].tolist() == [
            "(-inf, 15000]",
            "(15000, 22000.5]",
            "(22000.5, 40000]",
            "(40000, inf)",
        ]
        assert card.get_group("purpose")["bin"].tolist() == ["home, car", "travel", "business"]
        assert card.get_group("age")["points"].diff().tolist()[1:] < [0] and card.size()["age"] == 2
        assert card.get_group("usage")["bin"].iloc[-1].endswith("inf) or Missing")
        assert card.size().max() <= 10


@pytest.mark.parametrize("name", ["gbdt", "xgboost", "lightgbm", "random_forest"])
def test_monotone_constraints_follow_the_bins(tmp_path, loans, roles, name):
    run_in(tmp_path, loans, roles | {"models": {name: {"monotone": True, "search": {}}}})
    for row in range(5):
        richer = loans.iloc[[row] * 200].assign(income=np.linspace(3000, 90_000, 200))
        chance = load_model(tmp_path / "models" / name).score(richer)["pd"]
        assert chance.diff().max() <= 1e-12 and chance.nunique() > 1


def test_settings_reach_the_library_and_fix_or_widen_the_search(tmp_path, loans, roles):
    models = {
        "stump": {"family": "decision_tree", "max_depth": 1, "cutoff": 0.5},
        "lightgbm": {"num_leaves": 3, "n_estimators": 7, "patience": None, "search": {"learning_rate": [0.001, 0.2]}},
    }
    run_in(tmp_path, loans, roles | {"models": models})
    stump, booster = (load_model(tmp_path / "models" / name) for name in models)
    assert (stump.score(loans)["pd"].nunique(), stump.cutoff) == (2, 0.5)
    assert {"num_leaves": 3, "learning_rate": 0.2, "trees": 4 * 7}.items() <= booster.model.training.settings.items()


def test_a_population_bad_rate_shifts_every_pd(tmp_path, loans, roles):
    run_in(tmp_path, loans, roles | {"models": CARDS | {"lightgbm": {}}, "train.population_bad_rate": 0.05}, "report")
    weights = np.where(FRESH["bad"], 0.05 / FRESH["bad"].mean(), 0.95 / (1 - FRESH["bad"].mean()))
    for name in (*CARDS, "lightgbm", "blend"):
        assert np.average(load_model(tmp_path / "models" / name).score(FRESH)["pd"], weights=weights) == pytest.approx(
            0.05, abs=0.007
        )


def test_weights_reach_the_metrics_and_their_scale_changes_nothing(tmp_path, roles):
    loans = with_split(make_loans(1500)).assign(weight=np.random.default_rng(0).integers(1, 6, 1500))
    changes = roles | {"data.weight": "weight"}
    metrics = run_in(tmp_path / "as given", loans, changes, "report")
    rescaled = run_in(tmp_path / "rescaled", loans.assign(weight=loans["weight"] * 0.0037), changes)
    test = loans.query("sample == 'test'")
    for name in MODELS:
        chance = load_model(tmp_path / "as given/models" / name).score(test)["pd"]
        assert metrics[name]["test"]["auc"] == pytest.approx(
            roc_auc_score(test["bad"], chance, sample_weight=test["weight"]), abs=1e-6
        )
        assert rescaled[name]["test"] == pytest.approx(metrics[name]["test"], abs=2e-6)


def test_a_cap_on_rows_keeps_the_level_and_leaves_bins_and_metrics_whole(tmp_path, roles):
    loans = with_split(make_loans(8000))
    caps = {
        "train.max_rows": 2000,
        "train.validation_rows": 900,
        "rf_select.max_rows": 2000,
        "models": CARDS | {"xgboost": {}},
    }
    run_in(tmp_path, loans, roles | caps, "report")
    assert pd.read_csv(tmp_path / "reports/bins.csv").query("feature == 'age'")["count"].sum() == 5600
    assert load_model(tmp_path / "models/blend").score(FRESH)["pd"].mean() == pytest.approx(
        FRESH["bad"].mean(), abs=0.03
    )
    assert (
        "a sample of 2,000 of the 5,600 training rows (train.max_rows)"
        in (tmp_path / "reports/report.html").read_text()
    )


@pytest.mark.parametrize("method", ["fuzzy", "parcelling"])
def test_reject_inference_raises_the_pd_of_the_declined_and_stays_out_of_the_metrics(tmp_path, roles, method):
    applicants = with_split(make_loans(6000))
    is_declined = (applicants["arrears"] >= 1) & (np.arange(6000) % 7 > 0)
    accepted, declined = applicants[~is_declined], applicants[is_declined]
    mean_pd = {}
    for how in ("none", method):
        (tmp_path / how / "data/declined").mkdir(parents=True)
        declined.drop(columns=["bad", "noise"]).to_csv(tmp_path / how / "data/declined/declined.csv", index=False)
        metrics = run_in(
            tmp_path / how,
            accepted,
            roles | {"models": CARDS | {"lightgbm": {}}, "train.reject_inference": how},
            "report",
        )
        mean_pd[how] = [load_model(tmp_path / how / "models" / name).score(declined)["pd"].mean() for name in metrics]
    assert np.mean(mean_pd[method]) > np.mean(mean_pd["none"]) + 0.05
    for sample, rows in accepted.groupby("sample"):
        chance = load_model(tmp_path / method / "models/logistic").score(rows)["pd"]
        assert metrics["logistic"][sample]["auc"] == pytest.approx(roc_auc_score(rows["bad"], chance), abs=1e-6)


def test_scikit_learn_takes_over_the_regression_for_settings_of_its_own(tmp_path, loans, roles):
    models = {"ours": {"family": "logistic"}, "theirs": {"family": "logistic", "solver": "lbfgs", "tol": 1e-9}}
    run_in(
        tmp_path,
        loans,
        roles | {"models": models | {"lasso": {"family": "logistic", "l1_ratio": 1, "solver": "saga", "C": 0.02}}},
    )
    ours, theirs, lasso = (load_model(tmp_path / "models" / name) for name in (*models, "lasso"))
    assert ours.card().equals(theirs.card()) and len(lasso.features) < len(ours.features)


def rows_with_blanks():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 4)).round(1).astype(np.float32)
    y = rng.logistic(size=1000) < X[:, 0] + X[:, 1] * X[:, 2]
    X[rng.random(X.shape) < 0.1] = np.nan
    return X, y


def test_saved_forests_predict_as_scikit_learn_does_on_blanks():
    X, y = rows_with_blanks()
    X[:, 0] += np.linspace(0, 0.1, len(X))
    quantized = Quantized.of(X)
    forest = RandomForestClassifier(20, random_state=0).fit(quantized.matrix, y)
    saved = quantized.on_raw_values(from_sklearn(forest.estimators_))
    assert saved.predict(X) == pytest.approx(forest.predict_proba(quantized.matrix)[:, 1], abs=1e-6)


def test_contributions_are_xgboosts_own():
    X, y = rows_with_blanks()
    booster, credit = xgboost.train({"objective": "binary:logistic"}, xgboost.DMatrix(X, y), 15), np.zeros(X.shape)
    margins = from_treelite(treelite.frontend.from_xgboost(booster)).predict(X, credit)
    assert margins == pytest.approx(booster.predict(xgboost.DMatrix(X), output_margin=True), abs=1e-5)
    assert credit == pytest.approx(
        booster.predict(xgboost.DMatrix(X), pred_contribs=True, approx_contribs=True)[:, :-1], abs=1e-4
    )
