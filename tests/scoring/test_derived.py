"""A derived feature is like any other, and its formula travels with the model."""

import numpy as np
import pandas as pd
import pytest

from tests.support import CARDS, make_loans, run_in, woeflow
from woeflow import WoeflowError, load_model

MODELS = CARDS | {"lightgbm": {"n_estimators": 30}}
DERIVE = [
    {"name": "burden", "formula": "debt / income"},
    {"name": "history", "formula": "months_between(issued, first_credit)"},
    {"name": "late_and_new", "formula": "CASE WHEN arrears > 0 AND history < 60 THEN 'yes' ELSE 'no' END"},
]
NAMES = [each["name"] for each in DERIVE]
SETTINGS = {"models": MODELS, "data.special_values": [-9], "merge_features.how": "all"}


def raw_loans(rows, seed):
    loans, rng = make_loans(rows, seed), np.random.default_rng(seed)
    issued = 12 * 2015 + rng.integers(0, 48, rows)
    months = rng.integers(1, 200, rows) // (1 + loans["bad"])
    debt = (loans["income"] * rng.gamma(2 + loans["bad"], 0.1)).round()
    return loans.assign(
        issued=[f"{month // 12}-{month % 12 + 1:02}-15" for month in issued],
        first_credit=[f"15.{month % 12 + 1:02}.{month // 12}" for month in issued - months],
        debt=debt.mask(rng.random(rows) < 0.05, -9),
        income=loans["income"].mask(rng.random(rows) < 0.02, 0),
    ), months


def by_hand(loans, months):
    burden = loans["debt"].mask(loans["debt"] == -9) / loans["income"].mask(loans["income"] == 0)
    return loans.assign(
        burden=burden, history=months, late_and_new=np.where((loans["arrears"] > 0) & (months < 60), "yes", "no")
    )


TRAINING, LATER = raw_loans(3000, 0), raw_loans(400, 1)


@pytest.fixture(scope="module")
def derived(tmp_path_factory):
    folder = tmp_path_factory.mktemp("derived")
    run_in(folder, TRAINING[0], SETTINGS | {"derive": DERIVE, "data.exclude": ["debt"]})
    return folder


def test_formulas_give_the_models_that_columns_made_by_hand_give(derived, tmp_path):
    run_in(tmp_path, by_hand(*TRAINING), SETTINGS | {"data.exclude": ["debt"]})
    assert (derived / "reports/bins.csv").read_text() == (tmp_path / "reports/bins.csv").read_text()
    for name in [*MODELS, "blend"]:
        own, expected = (load_model(folder / "models" / name) for folder in (derived, tmp_path))
        assert {"burden", "history"} <= set(own.features) and not set(NAMES) & set(own.inputs)
        pd.testing.assert_frame_equal(own.score(LATER[0]), expected.score(by_hand(*LATER)))


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet"])
def test_a_raw_file_scores_alike_and_a_column_of_a_formulas_name_is_ignored(derived, tmp_path, ending):
    table, file = LATER[0].assign(burden=0), tmp_path / f"later.{ending}"
    if ending != "csv":
        table["first_credit"] = pd.to_datetime(table["first_credit"], dayfirst=True)
    getattr(table, {"xlsx": "to_excel"}.get(ending, f"to_{ending}"))(file, index=False)
    assert woeflow("score", file, "-o", tmp_path / "out.csv", "--model", derived / "models/scorecard")[0] == 0
    expected = load_model(derived / "models/scorecard").score(LATER[0])
    assert pd.read_csv(tmp_path / "out.csv")["score"].tolist() == expected["score"].tolist()


@pytest.mark.parametrize("name", [*MODELS, "blend"])
@pytest.mark.parametrize(("column", "cell"), [("debt", "a lot"), ("debt", -500), ("first_credit", "31.02.2010")])
def test_spoiling_what_a_formula_uses_never_turns_a_decline_into_an_approval(derived, name, column, cell):
    model = load_model(derived / "models" / name)
    declined = LATER[0][model.score(LATER[0])["decision"] == "decline"]
    scores = model.score(declined.assign(**{column: cell}))
    assert "approve" not in set(scores["decision"]) and scores["flags"].str.contains(f"{column}: ").all()


def test_the_monitor_follows_a_derived_feature(derived, tmp_path):
    LATER[0].assign(debt=LATER[0]["debt"] * 2).to_csv(tmp_path / "later.csv", index=False)
    _, output = woeflow("monitor", tmp_path / "later.csv", "--model", derived / "models/logistic", "-o", tmp_path)
    assert "burden has changed" in output and "history" not in output


@pytest.mark.parametrize(
    ("name", "formula", "message"),
    [
        ("x", "bad + 1", "'bad', which is the target"),
        ("x", "CASE WHEN sex = 'F' THEN 1 ELSE 0 END", "'sex', which is a protected column"),
        ("x", "usage * 2", "'usage', which is a benchmark score"),
        ("x", "age + later", r"derive\[0\].formula: 'later' is not derived yet.*\n.*age \+ later\n {10}\^"),
        ("x", "1 + 1", "uses no column"),
        ("AGE", "age + 1", "The table already has a column 'age'"),
        ("LATER", "age + 1", r"derive\[1\].name: An earlier formula is named 'LATER'"),
    ],
)
@pytest.mark.parametrize("exclude", [[], ["sex"]])
def test_a_formula_that_may_not_be_is_refused(tmp_path, name, formula, message, exclude):
    derive = [{"name": name, "formula": formula}, {"name": "later", "formula": "age * 2"}]
    with pytest.raises(WoeflowError, match=message):
        run_in(tmp_path, make_loans(500), {"derive": derive, "data.benchmark": ["usage"], "data.exclude": exclude})
