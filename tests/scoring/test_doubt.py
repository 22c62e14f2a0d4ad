"""Nobody is approved on data that the model cannot read, and no row's result depends on another's."""

from itertools import product

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import CARDS, make_loans, run_in, woeflow
from woeflow import Scorecard, WoeflowError, load_model
from woeflow.pipeline.params import parse_yaml
from woeflow.training.families import FAMILIES

MODELS = [*FAMILIES, "blend"]
FEATURES = ["income", "age", "arrears", "purpose", "usage"]
NEW = make_loans(300, seed=5).drop(columns="bad").round({"income": -2})
SAFE = {"income": 25_000, "age": 40, "arrears": 0, "purpose": "car", "usage": 0.4, "noise": 0}
SPOILT = ["xx", "#REF!", "15k", "1e15", "-5", "45,00 or so", "inf", "2020-01-05", "true"]
FEW_TREES = {
    "lightgbm": {"n_estimators": 30},
    "xgboost": {"n_estimators": 30},
    "gbdt": {"max_iter": 30},
    "svm": {},
    "decision_tree": {},
    "random_forest": {"n_estimators": 10},
}


@pytest.fixture(scope="module")
def models(project):
    return {name: load_model(project / "models" / name) for name in MODELS}


def from_file(project, folder, table, *options, **writing):
    table.to_csv(folder / "new.csv", index=False, **writing)
    status, _ = woeflow(
        "score", folder / "new.csv", "-o", folder / "out.csv", "--model", project / "models/scorecard", *options
    )
    return status or pd.read_csv(folder / "out.csv", keep_default_na=False)


@pytest.mark.parametrize("name", MODELS)
def test_an_application_with_nothing_known_is_flagged_and_not_approved(models, name):
    changes = [
        dict.fromkeys(SAFE),
        dict.fromkeys(SAFE, "xx"),
        {"arrears": "2 or 3"},
        {"arrears": -5},
        {"income": 1e15},
    ]
    scores = models[name].score(pd.DataFrame([SAFE, *(SAFE | change for change in changes)]))
    assert scores["decision"][0] == "approve" and "approve" not in set(scores["decision"][1:5])
    assert scores["flags"][[0, 3, 4, 5]].tolist() == [
        "",
        "arrears: unreadable value",
        "arrears: out of range",
        "income: out of range",
    ]
    assert "usage: too many blanks" in scores["flags"][1]


@pytest.mark.parametrize("name", CARDS)
def test_a_card_refers_just_those_whom_the_riskiest_values_would_decline(models, name):
    model, table = models[name], NEW.assign(age="?!", purpose="yacht")
    tried = product(range(18, 75), ["car", "home", "travel", "business"])
    highest = np.max([model.score(NEW.assign(age=age, purpose=purpose))["pd"] for age, purpose in tried], axis=0)
    scores = model.score(table)
    expected = np.where(scores["pd"] >= model.cutoff, "decline", np.where(highest >= model.cutoff, "refer", "approve"))
    assert scores["decision"].tolist() == expected.tolist() and len(set(expected)) == 3


@pytest.mark.parametrize("name", MODELS)
def test_an_approval_in_doubt_holds_for_every_value_and_the_safest_are_still_approved(models, name):
    model = models[name]
    approved = NEW[model.score(NEW.assign(age="?!"))["decision"] == "approve"]
    every_age = NEW.drop(columns="age").merge(pd.DataFrame({"age": range(18, 75)}), "cross")
    always = (model.score(every_age)["decision"] == "approve").groupby(every_age["loan_id"]).all()
    assert always[approved["loan_id"]].all() and len(approved) >= 0.6 * always.sum() > 5


@settings(max_examples=40)
@given(st.sampled_from(MODELS), st.dictionaries(st.sampled_from(FEATURES), st.sampled_from(SPOILT), min_size=1))
def test_spoiling_values_never_turns_a_decline_into_an_approval(models, name, spoilt):
    declined = NEW[models[name].score(NEW)["decision"] == "decline"]
    assert "approve" not in set(models[name].score(declined.assign(**spoilt))["decision"])


@settings(max_examples=40)
@given(
    row=st.integers(0, 19),
    column=st.sampled_from(FEATURES),
    cell=st.sampled_from([*SPOILT, "45,00", "1.234,5", "1,234", "47.200", "", "nAn", "50%"])
    | st.text("0123456789.,-e% ", max_size=8),
    spelling=st.sampled_from([("{:,.0f}", ","), ("{:.0f}", ","), ("{:,.0f}", ";"), ("{:.2f}", "\t")]),
)
def test_changing_one_cell_changes_no_other_row(project, models, tmp_path_factory, row, column, cell, spelling):
    folder, table = (
        tmp_path_factory.getbasetemp(),
        NEW[:20].assign(income=NEW["income"].map(spelling[0].format)).astype(object),
    )
    changed = table.copy()
    changed.loc[row, column] = cell
    for score in (lambda each: from_file(project, folder, each, sep=spelling[1]), models["scorecard"].score):
        pd.testing.assert_frame_equal(score(changed).drop(index=row), score(table).drop(index=row))


def test_one_mistyped_amount_is_the_only_one_flagged(project, models, tmp_path):
    written = NEW.assign(income=NEW["income"].map("{:,.0f}".format).mask(NEW.index == 7, "45,00"))
    scores = from_file(project, tmp_path, written)
    assert scores["flags"][scores["flags"] != ""].to_dict() == {7: "income: unreadable value"}
    assert scores["score"].drop(7).equals(models["scorecard"].score(NEW)["score"].drop(7))


def test_a_few_mistyped_amounts_do_not_change_how_training_reads_the_rest(tmp_path):
    loans = make_loans(1000).round({"income": -3}).query("income > 0")
    loans.assign(income=loans["income"].map("{:,.0f}".format).mask(loans.index < 3, "45,00")).to_csv(
        tmp_path / "l.csv", index=False
    )
    run_in(tmp_path, None, {"data.path": "l.csv"}, "prepare")
    read = pd.concat(pd.read_parquet(tmp_path / "data/samples" / name) for name in ("train", "test"))["income"]
    assert (read.isna().sum(), read.sum()) == (3, loans["income"][3:].sum())


@pytest.mark.parametrize("name", MODELS)
def test_applicants_like_those_of_training_are_decided(models, name):
    assert (models[name].score(make_loans(5000, seed=8))["decision"] == "refer").mean() < 0.001


def test_a_column_that_came_through_blank_is_refused_unless_it_is_meant(project, models, tmp_path):
    blank = NEW.assign(usage=np.nan)
    assert "'usage' blank in 300 of 300 rows" in from_file(project, tmp_path, blank)
    assert not (tmp_path / "out.csv").exists()
    with pytest.raises(WoeflowError, match="allow_blank"):
        models["scorecard"].score(blank)
    allowed = from_file(project, tmp_path, blank, "--allow-blank", "USAGE")
    assert allowed["score"].tolist() == models["scorecard"].score(blank, allow_blank="usage")["score"].tolist()
    assert allowed["score"][:3].tolist() == models["scorecard"].score(blank[:3])["score"].tolist()


def test_a_column_is_refused_by_how_far_its_blanks_exceed_trainings():
    loans, rng = make_loans(), np.random.default_rng(0)
    loans["age"] = loans["age"].mask(rng.random(3000) < 0.5)
    model = Scorecard("logistic").fit(loans[FEATURES], loans["bad"]).model_
    for column, share in (("age", 1), ("usage", 0.6)):
        with pytest.raises(WoeflowError, match=f"'{column}' blank in"):
            model.score(loans.assign(**{column: loans[column].mask(rng.random(3000) < share)}))
    assert len(model.score(loans.assign(usage=loans["usage"].mask(rng.random(3000) < 0.2)))) == 3000


def test_fractions_are_refused_where_training_had_percentages():
    loans = make_loans()
    model = Scorecard("logistic").fit(loans[FEATURES].assign(usage=loans["usage"] * 100), loans["bad"]).model_
    percent = NEW["usage"] * 100
    for usage in (NEW["usage"], NEW["usage"].mask(NEW.index == 0, 2.3), NEW["usage"].mask(NEW.index < 150, percent)):
        with pytest.raises(WoeflowError, match="'usage' as a fraction"):
            model.score(NEW.assign(usage=usage))
    for usage in (percent, percent.mask(NEW.index < 30, 0.5), percent.mask(NEW.index < 200, 0)):
        assert len(model.score(NEW.assign(usage=usage))) == 300


def test_an_amount_that_came_through_as_zeros_is_refused_and_a_segment_is_not(models):
    model = models["scorecard"]
    with pytest.raises(WoeflowError, match="'usage' 0 in 300 of 300 rows"):
        model.score(NEW.assign(usage=0))
    assert len(model.score(NEW.assign(usage=0), allow_blank="usage")) == len(model.score(NEW.assign(arrears=0))) == 300


@pytest.mark.parametrize("rows", [8, 300])
@pytest.mark.parametrize("dtype", [object, "str", "category"])
def test_a_mistyped_amount_is_flagged_from_python_too(models, dtype, rows):
    written = NEW["income"].map("{:,.0f}".format).mask(NEW.index == 7, "45,00")
    flags = models["scorecard"].score(NEW.assign(income=written.astype(dtype))[:rows])["flags"]
    assert flags[flags != ""].to_dict() == {7: "income: unreadable value"}


def test_a_mistyped_amount_is_flagged_in_a_workbook_and_among_numbers(project, models, tmp_path):
    mixed = NEW.assign(income=NEW["income"].astype(object).mask(NEW.index == 7, "45,00"))
    mixed.to_excel(tmp_path / "in.xlsx", index=False)
    woeflow("score", tmp_path / "in.xlsx", "-o", tmp_path / "out.csv", "--model", project / "models/scorecard")
    for scores in (models["scorecard"].score(mixed), pd.read_csv(tmp_path / "out.csv")):
        assert scores["flags"][7] == "income: unreadable value"


def test_training_from_python_does_not_read_a_mistyped_amount():
    loans = make_loans(1000)
    written = loans["income"].map("{:,.0f}".format).mask(loans.index < 3, "45,00")
    with pytest.warns(match="3 of its cells hold no number"):
        Scorecard("logistic", decimal=".").fit(loans[FEATURES].assign(income=written), loans["bad"])


def test_trainings_own_slips_make_no_others_believable():
    loans = make_loans()
    loans.loc[:1, "income"] = 4e9, 7e9
    model = Scorecard("logistic").fit(loans[FEATURES], loans["bad"]).model_
    assert model.score(pd.DataFrame([SAFE | {"income": 999_999_999}]))["flags"][0] == "income: out of range"


def test_a_word_that_training_often_holds_has_its_own_bin_in_every_family(tmp_path):
    loans, rng = make_loans(4000), np.random.default_rng(0)
    late = pd.Series(rng.integers(0, 90, 4000).astype(str)).mask(rng.random(4000) < 0.01 + 0.12 * loans["bad"], "90+")
    loans["late"] = late.mask(rng.random(4000) < 0.2 - 0.15 * loans["bad"], None).mask(rng.random(4000) < 0.03, "New")
    run_in(tmp_path, loans, {"models": CARDS | FEW_TREES})
    bins = pd.read_csv(tmp_path / "reports/bins.csv").query("feature == 'late'").set_index("bin")["woe"]
    assert bins["Special 90+"] > 1.5 and bins["Missing"] < -0.5 and abs(bins["Special New"]) < 0.6
    for name in MODELS:
        worded, blank = (
            load_model(tmp_path / "models" / name).score(NEW.assign(late=cell), "late") for cell in (" 90+", None)
        )
        assert worded["pd"].mean() > 1.3 * blank["pd"].mean() and set(worded["flags"]) == {""}, name


def test_init_writes_down_the_numbers_that_are_codes(tmp_path):
    loans, rng = make_loans(2000), np.random.default_rng(0)

    def with_codes(values, *codes):
        return np.where(rng.random(2000) < 0.06, rng.choice(codes, 2000), values)

    loans.assign(
        months=with_codes(rng.integers(0, 80, 2000), -7, -8, -9),
        income=with_codes(loans["income"], 99999999),
        employed=with_codes(-rng.integers(0, 9000, 2000), 365243),
        arrears=with_codes(loans["arrears"], 98, 99),
        change=rng.integers(-3, 9, 2000),
        share=rng.integers(0, 100, 2000),
        balance=np.round(rng.normal(900, 500, 2000)),
    ).to_csv(tmp_path / "loans.csv", index=False)
    _, output = woeflow("init", tmp_path / "project", "--data", tmp_path / "loans.csv", "--target", "bad")
    written = parse_yaml((tmp_path / "project/params.yaml").read_bytes())["data"]["special_values"]
    assert {each["column"]: each["values"] for each in written} == {
        "months": [-9, -8, -7],
        "income": [99999999],
        "employed": [365243],
        "arrears": [98, 99],
    }
    assert "months (-9, -8, -7)" in output


def test_every_family_follows_every_merge(tmp_path):
    loans, rng = make_loans(), np.random.default_rng(0)
    loans["arrears"] = loans["arrears"].mask(
        rng.random(3000) < 0.03 + 0.2 * loans["bad"], rng.choice([-1, -2, -3], 3000)
    )
    loans["branch"] = np.array(["001", "002", "003"])[np.minimum(rng.integers(0, 3, 3000) + loans["bad"], 2)]
    overrides = [
        {"feature": "age", "missing_with": 70},
        {
            "feature": "arrears",
            "missing_with": -2,
            "specials_with": [{"code": -2, "value": -1}, {"code": -3, "value": 0}],
        },
        {"feature": "branch", "missing_with": 3, "groups": [[1, 2], [3]]},
    ]
    run_in(
        tmp_path, loans, {"models": CARDS | FEW_TREES, "data.special_values": [-1, -2, -3], "bin.overrides": overrides}
    )
    labels = set(pd.read_csv(tmp_path / "reports/bins.csv")["bin"])
    assert {"Special -1 or Special -2 or Missing", "001, 002", "003 or Missing"} <= labels
    for name in MODELS:
        model, usual = load_model(tmp_path / "models" / name), NEW.assign(branch="001")
        for feature, merged, into in [
            ("age", None, 70),
            ("arrears", None, -1),
            ("arrears", -2, -1),
            ("arrears", -3, 0),
            ("branch", None, "003"),
        ]:
            pd.testing.assert_frame_equal(*(model.score(usual.assign(**{feature: cell})) for cell in (merged, into)))


@pytest.mark.parametrize("method", ["joint", "logistic"])
def test_a_new_category_joins_the_rare_ones(method):
    loans, rng = make_loans(4000), np.random.default_rng(0)
    rare = [f"hobby {number}" for number in rng.integers(0, 15, 4000)]
    loans["purpose"] = loans["purpose"].mask(rng.random(4000) < 0.005 + 0.15 * loans["bad"], rare)
    model = Scorecard(method).fit(loans[FEATURES], loans["bad"]).model_
    new, known, usual, broken = (model.score(NEW.assign(purpose=name)) for name in ("yacht", "hobby 3", "car", "#REF!"))
    assert new.equals(known) and (new["score"] < usual["score"] - 30).all()
    assert set(broken["flags"]) == {"purpose: unseen category"}


def test_three_digits_after_the_mark_are_thousands_where_training_had_only_whole_numbers():
    loans = make_loans().round({"income": 0})

    def model_of(income):
        return Scorecard("logistic").fit(loans[FEATURES].assign(income=income), loans["bad"]).model_

    model, from_zero = model_of(loans["income"]), loans["income"].mask(loans.index < 99, loans.index)
    for written, meant in (("19.180", 19_180), ("45.000", 45_000)):
        assert model.score(NEW.assign(income=written)).equals(model.score(NEW.assign(income=meant)))
    assert model_of(from_zero).score(NEW.assign(income="45.000"))["flags"].str.contains("income: unreadable").all()
    padded = model_of(from_zero.map("{:.3f}".format))
    assert padded.score(NEW.assign(income="45.000")).equals(padded.score(NEW.assign(income=45)))


def test_a_spoilt_cell_does_not_pass_for_one_more_rare_code():
    loans, rng = make_loans(4000), np.random.default_rng(0)
    codes = pd.Series(1 + (rng.random(4000) < 0.2 + 0.3 * loans["bad"]) * 2)
    loans["code"] = codes.mask(rng.random(4000) < 0.04 - 0.035 * loans["bad"], rng.integers(10, 25, 4000))
    model = Scorecard(categorical="code").fit(loans[[*FEATURES, "code"]], loans["bad"]).model_
    declined = NEW[model.score(NEW.assign(code=3))["decision"] == "decline"]
    assert model.score(declined.assign(code=77)).equals(model.score(declined.assign(code=12)))
    assert "approve" in set(model.score(declined.assign(code=77))["decision"])
    for cell in ("xx", "########", "#BEZUG!"):
        assert "approve" not in set(model.score(declined.assign(code=cell))["decision"])
    mixed = declined.assign(code=np.resize(["77", "xx", "#NV", "3"], len(declined)))
    in_sql = duckdb.connect().register("mixed", mixed).sql(model.to_sql("duckdb", "mixed")).df()
    assert in_sql["decision"].tolist() == model.score(mixed)["decision"].tolist()
