"""A model's option works and is recorded as it was used, or is refused."""

import numpy as np
import pytest

from tests.support import make_loans, run_in
from woeflow import WoeflowError, load_model
from woeflow.binning.settings import BinSettings
from woeflow.pipeline.params import parse_yaml
from woeflow.report.settings import ReportSettings
from woeflow.selection.settings import ForestSettings

LOANS, FRESH = make_loans(1500), make_loans(5000, seed=9)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("options")

    def train(family, **options):
        changes = {"models": {family: options}, "merge_features.how": "all", "rf_select.trees": 4}
        run_in(folder, LOANS.drop(columns=["loan_id", "sex"]), changes | {"woe_iv.beat_chance": False})
        return load_model(folder / "models" / family)

    return train


@pytest.mark.parametrize(
    ("family", "options", "message"),
    [
        ("lightgbm", {"scale_pos_weight": 4}, "models.lightgbm.scale_pos_weight would skew.*train.cutoff"),
        ("lightgbm", {"unbalance": True}, "is_unbalance would skew"),
        ("xgboost", {"search": {"scale_pos_weight": [1, 4]}}, "search.scale_pos_weight would skew"),
        *((name, {"class_weight": "balanced"}, "class_weight would skew") for name in ("lightgbm", "gbdt", "logistic")),
        ("lightgbm", {"boosting": "dart"}, "dart.*patience: null"),
        ("xgboost", {"booster": "dart", "patience": None}, "dart.*n_estimators"),
        ("lightgbm", {"search": {"boost": ["gbdt", "rf"]}}, "family: random_forest"),
        ("lightgbm", {"eta": 0.1, "learning_rate": 0.2}, "'eta' and 'learning_rate' are the same"),
        ("lightgbm", {"monotone": True, "mc": [1] * 6}, "both monotone and monotone_constraints"),
        ("decision_tree", {"max_depth": True}, "max_depth is true. Write a number"),
        ("random_forest", {"bootstrap": 1}, "bootstrap is 1. Write true or false"),
        *(("random_forest", {"max_features": one}, "could mean one or all") for one in (1, 1.0)),
    ],
)
def test_an_option_that_cannot_work_is_refused(trained, family, options, message):
    with pytest.raises(WoeflowError, match=message):
        trained(family, **options)


@pytest.mark.parametrize(
    ("family", "options"),
    [
        ("lightgbm", {"boosting": "goss"}),
        ("lightgbm", {"data_sample_strategy": "goss", "class_weight": None}),
        ("lightgbm", {"boosting": "dart", "patience": None, "n_estimators": 40}),
        ("xgboost", {"booster": "dart", "patience": None, "n_estimators": 20, "max_depth": 3}),
    ],
)
def test_other_kinds_of_boosting_give_calibrated_pds(trained, family, options):
    model = trained(family, search={}, learning_rate=0.1, **options)
    settings, chance = model.model.training.settings, model.score(FRESH)["pd"]
    assert 4 * 10 < settings["trees"] < 4 * 200
    assert ("subsample" in settings) == ("goss" not in options.values())
    for half in (chance < chance.median(), chance >= chance.median()):
        assert chance[half].mean() == pytest.approx(FRESH["bad"][half].mean(), abs=0.05)


@pytest.mark.parametrize(
    ("family", "plain", "spelt"),
    [
        (
            "lightgbm",
            {"n_estimators": 9, "colsample_bytree": 1, "reg_lambda": 0, "num_leaves": 3, "learning_rate": 0.3},
            {"num_iterations": 9, "feature_fraction": 1.0, "lambda_l2": 0, "max_leaves": 3.0, "search": {"eta": [0.3]}},
        ),
        ("xgboost", {"n_estimators": 9, "learning_rate": 0.3}, {"n_estimators": 9.0, "eta": 0.3}),
        ("gbdt", {"max_iter": 5, "max_features": 1.0}, {"max_iter": 5.0, "max_features": 1}),
        ("decision_tree", {"min_samples_leaf": 30}, {"min_samples_leaf": 30.0}),
    ],
)
def test_every_spelling_of_a_setting_gives_the_same_model(trained, family, plain, spelt):
    first, second = trained(family, **plain), trained(family, **spelt)
    assert first.score(LOANS).equals(second.score(LOANS))
    assert first.model.training.settings == second.model.training.settings
    assert plain.items() <= second.model.training.settings.items()


@pytest.mark.parametrize(
    ("family", "options"),
    [
        ("decision_tree", {"min_samples_leaf": 5}),
        ("random_forest", {"min_samples_leaf": 5, "n_estimators": 5}),
        ("gbdt", {"min_samples_leaf": 5, "max_iter": 15}),
        ("lightgbm", {"min_child_samples": 5, "n_estimators": 15}),
        ("xgboost", {"n_estimators": 15}),
    ],
)
def test_with_small_leaves_no_pd_moves_against_a_monotone_feature(trained, family, options):
    model, applicants = trained(family, monotone=True, search={}, **options), LOANS.iloc[np.repeat(range(300), 40)]
    for name, safest, riskiest in (("income", 90_000, 4000), ("arrears", 0, 4), ("usage", 0.02, 0.95)):
        riskier = applicants.assign(**{name: np.tile(np.linspace(safest, riskiest, 40), 300)})
        steps = np.diff(model.score(riskier)["pd"].to_numpy().reshape(300, 40))
        assert steps.min() >= -1e-9 and steps.max() > 0


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        (BinSettings, "max_bins: true", "max_bins: true is no number"),
        (BinSettings, "overrides: [{feature: age, cuts: [false, 3]}]", r"overrides\[0\].cuts: false is no number"),
        (ReportSettings, "limits: {psi: [0.1, true]}", "limits.psi: true is no number"),
        (ForestSettings, "beat_chance: 1", "beat_chance: 1 is a number. Write true or false"),
    ],
)
def test_a_flag_is_no_number_and_a_number_no_flag(kind, text, message):
    with pytest.raises(WoeflowError, match=message):
        kind.parse(parse_yaml(text))
