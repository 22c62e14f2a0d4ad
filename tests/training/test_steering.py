"""Steering a card: its features, points set by hand, its cutoff, reasons and notes."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from tests.support import CARDS, files_of, make_loans, run_in
from woeflow import Scorecard, WoeflowError, load_model

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
both_cards = pytest.mark.parametrize("method", ["joint", "logistic"])

LOANS = make_loans(6000)
X, y = LOANS.drop(columns=["loan_id", "sex", "bad"]), LOANS["bad"]
FACTOR = 20 / np.log(2)


def points_of(card, feature):
    table = card.card()
    return table[table["feature"] == feature].set_index("bin")["points"]


def points_at(model, feature, values):
    term = next(term for term in model.predictor.terms if term.bins.feature == feature)
    return term.by_slot[term.bins.locate(np.array(values, float))]


def by_hand(feature, value, points):
    return {"feature": feature, "value": value, "points": points}


def test_a_card_takes_its_own_features_and_the_others_are_not_retrained(tmp_path):
    loans = LOANS.assign(weak=LOANS["arrears"] + np.random.default_rng(5).normal(0, 2, len(LOANS)).round())[:3000]
    shared = {"merge_features.how": "iv", "woe_iv.threshold": 0.2}
    run_in(tmp_path, loans, shared | {"models": CARDS}, "merge_features")
    before = files_of(tmp_path, "data/model_inputs/logistic.json")
    assert "weak" not in (tmp_path / "data/selected.json").read_text()

    models = CARDS | {"scorecard": {"features": ["Weak", " income", "purpose"]}}
    run_in(tmp_path, loans, shared | {"models": models}, "report")
    assert sorted(load_model(tmp_path / "models/scorecard").features) == ["income", "purpose", "weak"]
    assert files_of(tmp_path, "data/model_inputs/logistic.json") == before


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"features": ["incme"]}, "models.scorecard.features names 'incme'.*Did you mean 'income'"),
        ({"features": ["age", "sex"]}, "'sex', which was set aside"),
        ({"features": ["flat"]}, r"'flat', which was set aside \(constant\). Take it out\.$"),
        ({"features": ["noise"]}, "'noise', which is in merge_features.exclude"),
        ({"points": [by_hand("recovered", 0, 5)]}, "points names 'recovered'.*leak.*merge_features.include"),
        ({"features": ["age", "income"], "max_features": 1}, "names 2 features.*max_features is 1"),
    ],
)
def test_a_feature_that_no_card_may_take_is_refused(tmp_path, options, error):
    changes = {"models": {"scorecard": options}, "merge_features.exclude": ["noise"], "data.protected": ["sex"]}
    loans = LOANS[:1500].assign(flat=1, recovered=LOANS["bad"] * LOANS["income"])
    with pytest.raises(WoeflowError, match=error):
        run_in(tmp_path, loans, changes | {"rf_select.trees": 8}, "merge_features")


@both_cards
def test_rounding_drops_no_listed_feature(method):
    halves = {"pdo": 1, "overrides": [{"feature": "usage", "cuts": [0.4]}]}  # A third of a point either way.
    table = X[["arrears", "usage"]].fillna(0.4)
    assert Scorecard(method, **halves).fit(table, y).model_.features == ["arrears"]
    card = Scorecard(method, features=["usage", "arrears"], **halves).fit(table, y)
    assert card.model_.features == ["arrears", "usage"]
    low, high = points_at(card.model_.model, "usage", [0.01, 0.99])
    assert low - high == 1


@both_cards
def test_a_feature_with_the_wrong_sign_is_an_error_unless_it_has_points(method):
    rng = np.random.default_rng(1)
    first = rng.random(8000) < 0.5
    second = first ^ (rng.random(8000) < 0.15)  # Risky alone, and safe beside the first.
    table, bad = (
        pd.DataFrame({"a": first, "b": second}).astype(int),
        rng.logistic(size=8000) < 2 * first - second / 2 - 2,
    )
    with pytest.raises(WoeflowError, match=r"cannot keep all of features\. 'b' .*off the list"):
        Scorecard(method, features=["a", "b"]).fit(table, bad)
    card = Scorecard(method, features=["a", "b"], points=[by_hand("b", 1, -5)]).fit(table, bad)
    assert points_at(card.model_.model, "b", [0, 1]).tolist() == [0, -5]


@both_cards
@pytest.mark.parametrize("far", [25, -300])
def test_points_by_hand_are_exact_and_the_card_stays_calibrated(method, far):
    table = X.assign(age=X["age"].mask(X.index % 20 == 0, -7))
    points = [
        by_hand("usage", np.nan, 0),
        by_hand("purpose", "Business", far),
        by_hand("income", None, 40),  # Training has no such blank.
        by_hand("age", -7, -11),
        by_hand("noise", 0.0, 3),
    ]
    card = Scorecard(method, points=points, special_values=[-7], max_features=6).fit(table, y)
    assert points_of(card, "usage")["Missing"] == 0
    assert points_of(card, "purpose")["business"] == far
    assert points_of(card, "income")["Missing"] == 40
    assert points_of(card, "age")["Special -7"] == -11
    assert points_at(card.model_.model, "noise", [0]) == 3
    assert card.predict_proba(table)[:, 1].mean() == pytest.approx(y.mean(), abs=0.006)
    assert card.validation_auc_ < Scorecard(method).fit(table, y).validation_auc_ - 0.01


@both_cards
def test_the_level_holds_although_the_folds_give_the_points_to_other_rows(method):
    gaps = []
    for seed in range(10):
        loans = make_loans(400, seed)
        card = Scorecard(method, features=["noise"], points=[by_hand("noise", 0, 60)]).fit(
            loans[["noise"]], loans["bad"]
        )
        gaps.append(card.predict_proba(loans[["noise"]])[:, 1].mean() - loans["bad"].mean())
    assert np.abs(gaps).max() < 0.25 * 0.5 / FACTOR  # What half a point can move a PD.


@both_cards
def test_setting_the_points_that_a_bin_has_changes_next_to_nothing(method):
    free = Scorecard(method).fit(X, y)
    same = Scorecard(method, points=[by_hand("usage", None, int(points_of(free, "usage")["Missing"]))]).fit(X, y)
    assert same.card()["bin"].tolist() == free.card()["bin"].tolist()
    assert (same.card()["points"] - free.card()["points"]).abs().max() <= 2


@both_cards
def test_the_rest_is_fitted_as_statsmodels_fits_it_with_an_offset(method):
    rng = np.random.default_rng(2)
    a = rng.random(40_000) < 0.4
    blank = rng.random(40_000) < np.where(a, 0.5, 0.1)
    b = rng.random(40_000) < 0.5
    bad = rng.logistic(size=40_000) < -2 + 0.7 * a + np.where(blank, 1.5, b)
    table = pd.DataFrame({"a": a * 1.0, "b": np.where(blank, np.nan, b)})
    free = Scorecard(method).fit(table, bad).model_.model
    model = Scorecard(method, points=[by_hand("b", None, 0)]).fit(table, bad).model_.model

    level = points_at(free, "b", b[~blank]).mean()
    inputs = np.column_stack([np.ones(len(a)), a, np.where(blank, 0, b - b[~blank].mean())])
    fitted = sm.GLM(bad, inputs, sm.families.Binomial(), offset=np.where(blank, 0, -level / FACTOR)).fit()
    gaps = [np.diff(points_at(model, name, [0, 1]))[0] for name in "ab"]
    assert gaps == pytest.approx(-FACTOR * fitted.params[1:], abs=1.5)
    assert gaps[0] < np.diff(points_at(free, "a", [0, 1]))[0] - 5  # It takes over the blanks' risk.
    assert points_at(model, "b", b[~blank]).mean() == pytest.approx(level, abs=1)


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"points": [by_hand("age", 200, 1), by_hand("age", 300, 2)]}, r"^points gives one bin of 'age' both 1 .* 2"),
        ({"points": [by_hand("purpose", "busness", 1)]}, "no bin holds. Did you mean 'business'"),
        ({"points": [by_hand("age", "old", 1)]}, "no bin holds. Write a number"),
        ({"points": [by_hand("agee", 1, 1)]}, "Did you mean 'age'"),
        ({"points": [by_hand("age", 1, 1.5)]}, r"points\[0\].points is 1.5"),
        ({"points": [{"feature": "age", "points": 1}]}, r"points\[0\].value is missing"),
        ({"points": [by_hand("age", 1, 9999)]}, "policy.rules"),
        ({"points": [by_hand("age", 1, 1)], "features": ["income"]}, "'age', which is not in features"),
        (
            {"points": [by_hand("usage", None, 1)], "overrides": [{"feature": "usage", "missing_with": "riskiest"}]},
            "riskiest bin. Keep one",
        ),
        ({"cutoff": {"approve": 70}}, r"^cutoff\.approve is 70"),
        ({"cutoff": {"scor": 540}}, "^cutoff: unknown key 'scor'"),
        ({"method": "logistic", "features": ["age"], "stepwise": True}, "stepwise would choose"),
        ({"method": "logistic", "features": ["age"], "overrides": [{"feature": "age", "max_bins": 1}]}, "one bin only"),
        ({"features": ["age", "income"], "overrides": [{"feature": "age", "max_bins": 1}]}, "'age' has one bin only"),
    ],
)
def test_faulty_steering_is_one_clear_error(arguments, error):
    with pytest.raises(WoeflowError, match=error):
        Scorecard(**arguments).fit(X[:1500], y[:1500])


@both_cards
def test_a_feature_with_points_has_one_of_the_places(method):
    card = Scorecard(method, max_features=2, points=[by_hand("noise", 0, 2)]).fit(X, y)
    assert len(card.model_.features) == 2
    assert "noise" in card.model_.features


@both_cards
def test_two_copies_of_a_feature_share_its_points(method):
    table = X.assign(copy=X["arrears"] * 2)
    alone, both = (Scorecard(method, features=names).fit(table, y) for names in (["arrears"], ["arrears", "copy"]))
    assert both.model_.features == ["arrears", "copy"]
    assert (both.model_.score(table)["score"] - alone.model_.score(table)["score"]).abs().mean() < 1.5


@pytest.mark.parametrize("inference", ["none", "fuzzy"])
def test_points_by_hand_reach_points_csv_whatever_moves_the_level(tmp_path, inference):
    (tmp_path / "data/declined").mkdir(parents=True)
    X[5000:].to_parquet(tmp_path / "data/declined/declined.parquet")
    points = [by_hand("usage", None, 3), by_hand("per_year", None, 0), by_hand("purpose", "home", 0)]
    changes = {
        "models": {name: {"features": ["usage", "per_year", "purpose"], "points": points} for name in CARDS},
        "derive": [{"name": "per_year", "formula": "income / age"}],
        "data.weight": "weight",
        "train.reject_inference": inference,
        "train.population_bad_rate": 0.04,
        "rf_select.trees": 8,
    }
    run_in(tmp_path, LOANS.assign(weight=3 - 2 * y)[:3000], changes)
    table = pd.read_csv(tmp_path / "reports/points.csv").set_index(["model", "feature", "bin"])["points"]
    for name in CARDS:
        rows = [(name, "usage", "Missing"), (name, "per_year", "Missing"), (name, "purpose", "home")]
        assert table[rows].tolist() == [3, 0, 0]  # Though training had no blank per_year.
        chance = load_model(tmp_path / "models" / name).score(X)["pd"]
        in_population = np.where(y, 0.04 / y.sum(), 0.96 / (1 - y).sum())
        assert chance @ in_population == pytest.approx(0.04, abs=0.006)


@both_cards
def test_a_cutoff_is_a_score_or_an_approval_rate(method):
    scored = Scorecard(method, cutoff={"score": 540}).fit(X, y).model_.score(X)
    assert (scored["decision"] == "approve").equals(scored["score"] >= 540)
    scored = Scorecard(method, cutoff={"approve": 0.7}).fit(X, y).model_.score(X)
    rates = [(scored["score"] >= score).mean() for score in scored["score"].unique()]
    assert (scored["decision"] == "approve").mean() == min(rates, key=lambda rate: abs(rate - 0.7))


def test_reasons_are_worded_by_bin():
    reasons = [
        {"feature": "usage", "text": "High usage"},
        {"feature": "usage", "blank": True, "text": "No usage on file"},
        {"feature": "purpose", "value": "business", "text": "For a business"},
    ]
    given = Scorecard(features=["usage", "purpose"], reasons=reasons).fit(X, y).model_.score(X).filter(like="reason")
    assert given.eq("No usage on file").any(axis=1).equals(X["usage"].isna())
    assert given.eq("For a business").any(axis=1).equals(X["purpose"] == "business")
    assert given[X["usage"] > 0.8].eq("High usage").any(axis=1).all()


def test_a_note_reaches_no_bin_and_no_model(tmp_path):
    def outputs(overrides):
        changes = {"bin.overrides": overrides, "rf_select.trees": 8}
        run_in(tmp_path, LOANS[:1500], changes, "merge_features")
        return files_of(tmp_path, "data/bins.json", "data/model_inputs/*")

    plain = {"feature": "age", "cuts": [30, 60]}
    assert outputs([plain]) == outputs([plain | {"note": "Policy bands"}, {"feature": "income", "note": "Verified"}])
