"""Blanks and codes that join the riskiest bin."""

import numpy as np
import pandas as pd
import pytest

from tests.support import run_in
from tests.training.test_steering import X, both_cards, points_of, y
from woeflow import Scorecard, WoeEncoder, WoeflowError, load_model
from woeflow.training.families import FAMILIES
from woeflow.training.predictions import Predictions

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def with_safe_gaps():
    """Many blanks and codes, all safer than the average, so that they would hide which bin is the riskiest."""
    rng = np.random.default_rng(3)
    gap = (rng.random(len(y)) < np.where(y, 0.1, 0.3)) * rng.integers(1, 3, len(y))
    table = X.assign(income=X["income"].mask(gap == 1).mask(gap == 2, -7), purpose=X["purpose"].mask(gap == 1))
    overrides = [
        {"feature": "income", "missing_with": "riskiest", "specials_with": [{"code": -7, "value": "riskiest"}]},
        {"feature": "purpose", "missing_with": "riskiest"},
        {"feature": "arrears", "missing_with": "riskiest"},  # Training has no such blank.
    ]
    return table, overrides


@both_cards
def test_blanks_and_codes_get_a_cards_fewest_points(method):
    table, overrides = with_safe_gaps()
    card = Scorecard(method, overrides=overrides, special_values={"income": [-7]}).fit(table, y)
    for name, ending in (
        ("income", "or Special -7 or Missing"),
        ("purpose", "business or Missing"),
        ("arrears", "inf) or Missing"),
    ):
        points = points_of(card, name).drop("Unseen")
        assert points.idxmin().endswith(ending)
        assert len(points) > 2
    assert card.predict_proba(table)[:, 1].mean() == pytest.approx(y.mean(), abs=0.006)


def test_in_every_family_a_blank_or_code_scores_as_the_riskiest_values_do(tmp_path):
    table, overrides = with_safe_gaps()
    quick = {"search": {}, "n_estimators": 30}
    models = {name: {} for name in FAMILIES} | dict.fromkeys(("random_forest", "xgboost", "lightgbm"), quick)
    models |= {"gbdt": {"search": {}, "max_iter": 30}, "decision_tree": {"search": {}}}
    changes = {"models": models, "bin.overrides": overrides, "data.special_values": [-7], "merge_features.how": "all"}
    run_in(tmp_path, table.assign(bad=y), changes | {"rf_select.trees": 8, "train.folds": 2})
    for name in [*FAMILIES, "blend"]:
        model = load_model(tmp_path / "models" / name)
        blank, code, low, no_purpose, business = (
            model.score(X[:500].assign(**cells))["pd"]
            for cells in (
                {"income": np.nan},
                {"income": -7},
                {"income": X["income"].quantile(0.2)},
                {"purpose": None},
                {"purpose": "business"},
            )
        )
        assert blank.equals(code), name
        assert blank.mean() > low.mean(), name
        assert no_purpose.equals(business), name


@both_cards
def test_a_listed_feature_that_only_its_blanks_set_apart_is_left_with_one_bin(method):
    table = X[["age"]].assign(stated=X["usage"] * 0)
    with pytest.raises(WoeflowError, match="'stated' has one bin only"):
        Scorecard(method, features=list(table), overrides=[{"feature": "stated", "missing_with": "riskiest"}]).fit(
            table, y
        )


@pytest.mark.parametrize(("middle", "joined"), [("b", "c or Missing"), ("Riskiest", "Riskiest or Missing")])
def test_the_encoder_joins_the_riskiest_bin_unless_a_category_has_that_name(middle, joined):
    table = pd.DataFrame({"x": np.repeat(np.array(["a", middle, "c", None]), 200)})
    bad = np.tile(np.arange(200), 4) < np.repeat([10, 50, 120, 100], 200)
    overrides = [{"feature": "x", "missing_with": "riskiest"}]
    assert joined in map(str, WoeEncoder(overrides=overrides).fit(table, bad).bins_["x"].labels)
    assert joined in points_of(Scorecard(overrides=overrides).fit(table, bad), "x")


@pytest.mark.parametrize("inputs", ["woe", "raw"])
def test_an_imported_classifier_scores_safe_blanks_as_the_riskiest_category(tmp_path, inputs):
    table = pd.DataFrame({"x": np.repeat(np.array(["a", "b", "c", None, None, None]), 300)})
    table["bad"] = (np.tile(np.arange(300), 6) < np.repeat([15, 90, 180, 3, 3, 3], 300)).astype(int)
    models = {"logistic": {}, "theirs": {"family": "sklearn.tree:DecisionTreeClassifier", "inputs": inputs}}
    changes = {"models": models, "bin.overrides": [{"feature": "x", "missing_with": "riskiest"}]}
    run_in(tmp_path, table, changes | {"rf_select.trees": 8}, "train_models")
    log_odds = Predictions.load(tmp_path / "data/predictions/theirs.npz").by_sample["train"]
    assert (log_odds == log_odds.max()).mean() == pytest.approx(4 / 6, abs=0.05)
