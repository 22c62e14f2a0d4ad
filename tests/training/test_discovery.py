"""The search finds what was planted and nothing else, and its formulas are those that `derive` takes."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from tests.support import make_loans, run_in, with_split
from woeflow import Scorecard, WoeflowError, load_model
from woeflow.training.discovery.quantities import are_alike, can_divide, quantity_of

PLUS = {"family": "scorecard", "max_features": 20, "discovered": True}
MODELS = {"scorecard": {}, "plus": PLUS, "lightgbm": {"n_estimators": 30, "num_leaves": 4}, "svm": {}}


def planted(rows=8000, seed=0, ratio=1.0, segment=1.0):
    """Risk steps up where the loan is over 80% of the price, and enquiries count only for those who rent."""
    rng = np.random.default_rng(seed)
    price, share = np.exp(rng.normal(10, 0.8, rows)).round(), rng.uniform(0.3, 1, rows)
    table = pd.DataFrame(
        {
            "loan amount": (price * share).round(),
            "price": price,
            "home": rng.choice(["own", "rent", "O'Neill's"], rows),
            "enquiries": rng.poisson(2, rows),
            "usage": rng.random(rows).round(3),
            "age": rng.integers(18, 70, rows),
        }
    )
    risk = (
        table["usage"]
        - 2.5
        + 1.5 * ratio * (share > 0.8)
        + segment * (table["home"] == "rent") * (table["enquiries"] - 2)
    )
    return table.assign(bad=(rng.logistic(size=rows) < risk).astype(int))


def formulas(folder):
    return pd.read_csv(folder / "reports/discovered.csv").set_index("name")["formula"].to_dict()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("discovery")
    run_in(folder, with_split(planted()), {"models": MODELS, "split.column": "sample"}, "report")
    return folder


def test_a_planted_ratio_and_interaction_are_found_and_used_by_those_that_may(folder):
    assert formulas(folder) == {
        "enquiries_if_home_is_rent": "CASE WHEN home = 'rent' THEN enquiries END",
        "loan_amount_to_price": '"loan amount" / price',
    }
    models, later = {name: load_model(folder / "models" / name) for name in MODELS}, planted(seed=1)
    assert {name for name, model in models.items() if formulas(folder).keys() <= {*model.features}} == {
        "plus",
        "lightgbm",
    }
    plain, plus = (roc_auc_score(later["bad"], models[name].score(later)["pd"]) for name in ("scorecard", "plus"))
    assert plus > plain + 0.03
    page = (folder / "reports/report.html").read_text()
    assert "Discovered features" in page and "loan_amount_to_price" in page


def test_a_card_with_discoveries_exports_like_any(folder):
    model, later = load_model(folder / "models/plus"), planted(500, 1).astype({"price": object})
    later.loc[:20, "price"] = np.resize([0, None, "?!"], 21)
    in_sql = duckdb.connect().register("later", later.astype(str)).sql(model.to_sql("duckdb", "later")).df()
    pd.testing.assert_frame_equal(
        *(each[["score", "decision"]] for each in (in_sql, model.score(later))), check_dtype=False
    )


def test_a_formula_copied_into_derive_gives_the_same_bins_and_is_not_found_again(folder, tmp_path):
    derive = [{"name": name, "formula": formula} for name, formula in formulas(folder).items()]
    run_in(tmp_path, with_split(planted()), {"models": {"scorecard": {}}, "split.column": "sample", "derive": derive})
    own, found = load_model(tmp_path / "models/scorecard"), load_model(folder / "models/plus")
    assert formulas(tmp_path) == {}
    assert all(own.model.bins[name].cuts == found.model.bins[name].cuts for name in formulas(folder))


def test_no_test_row_has_a_say(folder, tmp_path):
    table = with_split(planted())
    table["bad"] ^= (table["sample"] == "test").astype(int)
    run_in(tmp_path, table, {"models": MODELS, "split.column": "sample"}, "discover")
    assert (tmp_path / "reports/discovered.csv").read_text() == (folder / "reports/discovered.csv").read_text()


@pytest.mark.parametrize(
    ("renamed", "changes"),
    [
        ({}, {"data.exclude": ["price"], "data.protected": ["home"]}),
        ({}, {"merge_features.exclude": ["price", "enquiries"]}),
        ({}, {"data.exclude": ["price", "home"], "derive": [{"name": "cost", "formula": "price * 1.1"}]}),
        ({"enquiries": "customer_age"}, {"data.benchmark": ["price"]}),
        ({}, {"bin.overrides": [{"feature": name, "missing_with": "riskiest"} for name in ("price", "home")]}),
        ({}, {"bin.overrides": [{"feature": name, "special_values": [99]} for name in ("price", "enquiries")]}),
        ({}, {"discover.exclude": ["price", "home"]}),
        ({}, {"discover.max_features": 0}),
    ],
)
def test_what_is_excluded_protected_merged_or_an_age_is_in_no_formula(tmp_path, renamed, changes):
    run_in(tmp_path, planted().rename(columns=renamed), changes, "discover")
    assert formulas(tmp_path) == {}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", ["noise", "additive", "weighted", "repeated"])
def test_nothing_is_found_where_there_is_nothing(seed, kind):
    table = make_loans(4000, seed) if kind == "additive" else planted(3000, seed, ratio=0, segment=0)
    table = table.loc[table.index.repeat(4)] if kind == "repeated" else table
    rng, y = np.random.default_rng(seed), table.pop("bad").to_numpy()
    weights = rng.lognormal(size=len(y)) if kind == "weighted" else None
    card = Scorecard(discover=10).fit(table, rng.permutation(y) if kind == "noise" else y, weights)
    assert card.discovered_.empty


def test_a_card_from_python_scores_the_raw_table_after_saving(tmp_path):
    X, later = planted(), planted(300, 1)
    y = X.pop("bad")
    card = Scorecard(discover=1, reasons=[{"feature": "enquiries_if_home_is_rent", "text": "Enquiries"}]).fit(X, y)
    assert card.discovered_["name"].tolist() == ["enquiries_if_home_is_rent"]
    card.model_.save(tmp_path)
    scores = load_model(tmp_path).score(later)
    assert np.allclose(scores["pd"], card.predict_proba(later[list(X)])[:, 1]) and "Enquiries" in set(
        scores["reason_1"]
    )
    with pytest.raises(WoeflowError, match="cannot discover"):
        Scorecard(discover=1, features=["usage"]).fit(X, y)


@pytest.mark.parametrize(
    "steering",
    [
        {"overrides": [{"feature": "enquiries", "trend": "descending"}]},
        {"points": [{"feature": "Enquiries", "value": 6, "points": 0}]},
    ],
)
def test_no_discovery_undoes_what_the_analyst_has_fixed(steering):
    X = planted()
    card = Scorecard(discover=5, **steering).fit(X.drop(columns="bad"), X["bad"])
    assert set(card.discovered_["name"]) - set(card.model_.features) == {"enquiries_if_home_is_rent"}


def test_nobody_outside_a_segment_is_given_its_term_as_a_reason(folder):
    later = planted(2000, 1)
    for name in ("plus", "lightgbm"):
        reasons = load_model(folder / "models" / name).score(later).filter(like="reason")
        given = (reasons == "enquiries_if_home_is_rent").any(axis=1)
        assert given.any() and (later["home"][given] == "rent").all()


def test_two_columns_that_leak_together_are_named_and_not_built_on(tmp_path, capsys):
    table, rng = planted(ratio=0, segment=0), np.random.default_rng(0)
    paid = np.where(table["bad"], rng.uniform(0.7, 0.99, len(table)), rng.uniform(1, 1.3, len(table)))
    table["total_payments"] = (table["loan amount"] * paid).round()
    run_in(tmp_path, table, {"models": MODELS}, "report")
    assert "total_payments" in capsys.readouterr().out.partition("red: ")[2].partition("\n")[0]
    assert formulas(tmp_path) == {} and "gives the outcome away" in (tmp_path / "reports/report.html").read_text()


@pytest.mark.parametrize("seed", range(3))
def test_noise_is_no_carrier_for_what_a_card_misses_of_one_column(seed):
    X, rng = planted(seed=seed).drop(columns="bad"), np.random.default_rng(seed)
    y = rng.logistic(size=len(X)) < 0.8 * (X["enquiries"] % 2) - 2 + X["usage"]
    assert Scorecard(discover=5).fit(X.rename(columns={"enquiries": "num_enquiries"}), y).discovered_.empty


def test_an_override_may_not_add_codes_that_a_formula_would_miss(tmp_path):
    changes = {"bin.overrides": [{"feature": "usage", "special_values": [99]}], "models": {"scorecard": {}}}
    rule = {"when": "usage > 0.9", "decision": "refer", "reason": "High usage"}
    for use in ({"derive": [{"name": "twice", "formula": "usage * 2"}]}, {"policy.rules": [rule]}):
        with pytest.raises(WoeflowError, match=r"List them in data\.special_values"):
            run_in(tmp_path, planted(4000), changes | use)


def test_declined_applicants_get_the_discovered_features_too(tmp_path):
    (tmp_path / "data/declined").mkdir(parents=True)
    planted(500, 2).drop(columns="bad").to_csv(tmp_path / "data/declined/a.csv", index=False)
    run_in(tmp_path, planted(), {"models": {"plus": PLUS}, "train.reject_inference": "fuzzy"})
    assert "loan_amount_to_price" in load_model(tmp_path / "models/plus").features


def test_only_like_is_subtracted_from_like():
    rng = np.random.default_rng(0)
    columns = {
        "limit": rng.uniform(1e3, 5e4, 500),
        "BILL_AMT1": rng.uniform(0, 3e4, 500),
        "num_cards": rng.integers(1, 9, 500),
        "children": rng.integers(0, 6, 500),
        "late_count_3m": rng.integers(0, 6, 500),
        "late_count_12m": rng.integers(0, 9, 500),
        "months_employed": rng.integers(1, 400, 500),
        "days_employed": rng.integers(1, 900, 500),
        "bureau_score": rng.integers(300, 850, 500),
        "debt_to_income": rng.uniform(0, 60, 500),
    }
    each = {name: quantity_of(name, values.astype(float)) for name, values in columns.items()}
    alike = {(one, other) for one in each for other in each if one < other and are_alike(each[one], each[other])}
    assert alike == {("BILL_AMT1", "limit"), ("late_count_12m", "late_count_3m")}
    assert can_divide(each["limit"], each["num_cards"]) and not can_divide(each["num_cards"], each["limit"])
    assert not any(can_divide(own, each["bureau_score"]) for own in each.values())


@pytest.mark.parametrize(
    ("name", "largest", "unit"),
    [
        ("total_credit_utilized", 5e4, "amount"),
        ("income_per_month", 9e3, "amount"),
        ("amount_past_due_30_days", 9e3, "amount"),
        ("days_since_payment", 400, "days"),
        ("num_historical_failed_to_pay", 6, "count"),
        ("revol_util", 100, "share"),
        ("branch_code", 900, None),
    ],
)
def test_a_unit_is_what_the_name_says_if_the_values_bear_it_out(name, largest, unit):
    found = quantity_of(name, np.linspace(0, largest, 500).round())
    assert (found and found.unit) == unit


def test_two_weak_columns_that_are_strong_together_are_found_among_many():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(1e4, 2e4, (5000, 40)).round()).add_prefix("balance_")
    risk = (X - 1.5e4).sum(axis=1) / 1.5e4 - 1
    X["income"] = np.exp(rng.normal(10, 1, len(X))).round()
    X["expenses"] = (X["income"] * (share := rng.uniform(0.9, 1.1, len(X)))).round()
    card = Scorecard(discover=1).fit(X, rng.logistic(size=len(X)) < risk + 1.5 * (share > 1))
    assert {"income", "expenses"} <= set(card.discovered_["formula"].item().split())


def test_being_outside_a_segment_is_no_blank(folder):
    """No training row lacks a value."""
    assert load_model(folder / "models/plus").model.most_blanks == 0
    assert "Does not apply, or missing" in (folder / "reports/report.html").read_text()


def test_steering_a_discovered_feature_by_name_says_to_derive_it(tmp_path):
    with pytest.raises(WoeflowError, match="first copy its formula"):
        run_in(tmp_path, planted(), {"bin.overrides": [{"feature": "loan_amount_to_price", "cuts": [0.8]}]}, "bin")
