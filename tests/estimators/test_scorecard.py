"""`Scorecard` as a scikit-learn classifier, and as the pipeline's cards."""

import json
import pickle
import re
import sqlite3

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

from tests.support import make_loans, run_in, woeflow
from woeflow import Scorecard, WoeflowError, load_model

NAMES = ["income", "age", "arrears", "purpose", "usage", "noise"]
FAMILIES = {"joint": "scorecard", "logistic": "logistic"}
pytestmark = pytest.mark.filterwarnings("ignore:No feature earns a point|Set aside|.*is taken to mean default")


@parametrize_with_checks([Scorecard(), Scorecard("logistic")])
def test_estimator_checks(estimator, check):
    check(estimator)


OVERRIDES = [{"feature": "income", "cuts": [15000, 40000]}, {"feature": "usage", "missing_with": 1}]
REASONS = [{"feature": "arrears", "text": "Late payments"}]
SHARED = {
    "bin.overrides": OVERRIDES,
    "bin.unseen": "riskiest",
    "data.special_values": [18],
    "data.categorical": ["arrears"],
    "train.cutoff": 0.3,
    "train.folds": 3,
    "train.max_rows": 1500,
    "train.population_bad_rate": 0.1,
    "train.reasons": REASONS,
    "scaling.pdo": 50,
    "seed": 7,
}
SETTINGS = [
    ("joint", {}, {}),
    ("logistic", {}, {}),
    ("joint", SHARED, {"max_bins": 4, "shape": "monotone", "max_features": 4}),
    (
        "logistic",
        SHARED | {"bin.max_bins": 4, "bin.trend": "monotone"},
        {"stepwise": True, "C": 0.5, "max_features": 3},
    ),
]


@pytest.mark.parametrize(("method", "changes", "options"), SETTINGS)
@pytest.mark.parametrize("weighted", [False, True])
def test_it_is_the_pipelines_card(tmp_path, loans, method, changes, options, weighted):
    loans = loans.drop(columns="sex").assign(usage=(loans["usage"] * 100).round(1).map("{}%".format, "ignore"))
    loans = loans.assign(weight=1 + loans.index % 3) if weighted else loans
    roles = {"split.column": "sample", "merge_features.how": "all", "data.weight": "weight" if weighted else None}
    run_in(tmp_path, loans, roles | changes | {"models": {FAMILIES[method]: options}})
    theirs, train = load_model(tmp_path / "models" / FAMILIES[method]), loans.query("sample == 'train'")
    arguments = {key.rpartition(".")[2]: value for key, value in changes.items()} | options
    ours = Scorecard(method, **arguments).fit(train[["loan_id", *NAMES]], train["bad"], train.get("weight"))
    pd.testing.assert_frame_equal(ours.card(), theirs.card(), check_exact=True)
    pd.testing.assert_frame_equal(ours.model_.score(loans), theirs.score(loans), check_exact=True)
    assert ours.predict_proba(loans)[:, 1].tolist() == theirs.score(loans)["pd"].tolist()
    assert ours.validation_auc_ == theirs.model.baseline.auc
    assert list(ours.set_aside_) == ["loan_id"] and len(theirs.features) <= options.get("max_features", 6)


@pytest.mark.parametrize("method", FAMILIES)
def test_in_a_pipeline_cross_validation_and_a_grid_search(loans, method):
    X, y, folds = loans[NAMES], loans["bad"], StratifiedKFold(3)
    by_hand = [
        roc_auc_score(y[test], Scorecard(method).fit(X.loc[train], y[train]).model_.score(X.loc[test])["pd"])
        for train, test in folds.split(X, y)
    ]
    steps = make_pipeline(FunctionTransformer(), Scorecard(method))
    assert cross_val_score(steps, X, y, cv=folds, scoring="roc_auc").tolist() == pytest.approx(by_hand)
    search = GridSearchCV(steps, {"scorecard__max_features": [1, 5]}, scoring="roc_auc", cv=3).fit(X, y)
    assert search.best_params_ == {"scorecard__max_features": 5}
    assert (pickle.loads(pickle.dumps(search)).predict_proba(X) == search.predict_proba(X)).all()


def test_the_commands_take_its_folder(loans, tmp_path):
    card, new = Scorecard().fit(loans[NAMES], loans["bad"].map({0: "paid", 1: "late"})), make_loans(2000, 1)
    card.model_.save(tmp_path / "mine")
    new.assign(bad=new["bad"].map({0: "Paid", 1: "Late"})).to_csv(tmp_path / "new.csv", index=False)
    model, expected = ("--model", tmp_path / "mine"), card.model_.score(new)["score"].tolist()
    assert woeflow("score", tmp_path / "new.csv", "-o", tmp_path / "out.csv", *model)[0] == 0
    assert pd.read_csv(tmp_path / "out.csv")["score"].tolist() == expected
    query = woeflow("export", "sql", "--dialect", "sqlite", "--table", "new", *model)[1]
    new.to_sql("new", database := sqlite3.connect(":memory:"))
    assert pd.read_sql(query, database)["score"].tolist() == expected
    assert query == card.model_.to_sql("sqlite", "new") + "\n"
    assert woeflow("export", "pmml", *model)[1] == card.model_.to_pmml() + "\n"
    assert woeflow("monitor", tmp_path / "new.csv", "-o", tmp_path, *model)[0] == 0
    found = json.loads((tmp_path / "monitor.json").read_text())["performance"]
    assert found["auc"] == pytest.approx(roc_auc_score(new["bad"], np.negative(expected)))


@pytest.mark.parametrize(
    ("good", "bad", "bad_label"),
    [("good", "bad", None), ("a", "z", None), (False, True, None), (1, 2, None), (1, 0, 0), ("z", "a", "A")],
)
def test_any_two_labels_give_the_same_card(loans, good, bad, bad_label):
    X, y = loans[NAMES], loans["bad"]
    card, expected = (
        Scorecard("logistic", bad_label=bad_label).fit(X, y.map({0: good, 1: bad})),
        Scorecard("logistic").fit(X, y),
    )
    assert card.card().equals(expected.card()) and card.classes_.tolist() == sorted([good, bad])
    assert (card.predict_proba(X)[:, card.classes_.tolist().index(bad)] == expected.predict_proba(X)[:, 1]).all()
    assert ((card.predict(X) == bad) == (expected.predict(X) == 1)).all()


def test_a_notebook_shows_the_card_and_users_text_stays_text(loans):
    card = Scorecard()
    assert "Scorecard" in card._repr_mimebundle_()["text/html"]
    card.fit(loans[NAMES].replace("home", "<script>").rename(columns={"age": "<b>"}), loans["bad"])
    page = card._repr_mimebundle_()["text/html"]
    assert page == card._repr_html_() == card.model_._repr_html_()
    assert "<script>" not in page and "&lt;script&gt;" in page and "&lt;b&gt;" in page
    assert re.findall(r"<td>(-?\d+)</td>\s*</tr>", page) == card.card()["points"].astype(str).tolist()


def test_ids_names_and_dates_stay_off_the_card_and_codes_are_categories(loans):
    X = loans[["loan_id", "income"]].assign(
        name=[f"Person {row % 40}" for row in loans.index],
        day=pd.date_range("2020-01-01", periods=len(loans)),
        as_text=loans["arrears"].astype(str),
        as_category=loans["arrears"].astype("category"),
    )
    with pytest.warns(UserWarning, match="Set aside: loan_id"):
        card = Scorecard().fit(X, loans["bad"])
    assert list(card.set_aside_) == ["loan_id", "name", "day"]
    assert [bins.kind for bins in card.model_.model.bins.values()] == ["number", "category", "category"]


def test_too_few_bads_to_validate_give_the_base_points_and_say_so():
    X, y = pd.DataFrame({"x": np.linspace(0, 1, 100)}), np.arange(100) < 3
    with pytest.warns(UserWarning, match="too few goods or bads"):
        assert Scorecard().fit(X, y).predict_proba(X)[:, 1] == pytest.approx(0.03, abs=0.001)


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.sampled_from([30, 200, 900]), st.sampled_from(list(FAMILIES)))
def test_on_any_table_the_pd_follows_from_the_points(seed, rows, method):
    loans = make_loans(rows, seed)
    loans.loc[:1, "bad"] = [0, 1]
    card = Scorecard(method).fit(loans[NAMES], loans["bad"])
    score = card.model_.score(loans)["score"]
    assert card.predict_proba(loans)[:, 1] == pytest.approx(1 / (1 + 30 * 2 ** ((score - 600) / 20)))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "probit"}, "^method is 'probit'"),
        ({"max_bins": 1}, "^max_bins is 1"),
        ({"stepwise": True}, "^stepwise is for method='logistic'"),
        ({"method": "logistic", "shape": "monotone"}, "^shape is for method='joint'"),
        ({"method": "logistic", "bin_method": "x"}, "^bin_method is 'x'"),
        ({"reasons": [{"feature": "x", "text": "y"}]}, "^reasons names 'x'"),
        ({"pdo": 0}, "^pdo is 0"),
        ({"cutoff": 2}, "^cutoff: 2 is no cutoff"),
        ({"bad_label": 5}, "^bad_label is 5, but y holds 0, 1"),
        ({"categorical": ["agee"]}, "Did you mean 'age'"),
        ({"overrides": [{"feature": "agee"}]}, "Did you mean 'age'"),
    ],
)
def test_bad_arguments_are_named_without_a_word_of_params_yaml(loans, arguments, message):
    with pytest.raises(WoeflowError, match=message) as refusal:
        Scorecard(**arguments).fit(loans[NAMES], loans["bad"])
    assert "params.yaml" not in str(refusal.value)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X, y: (X.rename(columns={"age": "income"}), y), "duplicate column names"),
        (lambda X, y: (X.to_dict("records"), y), "^X must be a DataFrame"),
        (lambda X, y: (X["age"], y), "^X must be a DataFrame"),
        (lambda X, y: (X, (y + y.index % 2).astype(object)), "Only binary"),
        (lambda X, y: (X, y, ["heavy"] * len(y)), "sample_weight"),
        (lambda X, y: (X, y, np.full(len(y), 1e308)), "sample_weight"),
        (lambda X, y: (X.assign(age=pd.to_timedelta(X["age"], "D")), y), "'age' holds no numbers"),
    ],
)
def test_bad_data_is_refused_and_leaves_no_earlier_card(loans, change, message):
    card = Scorecard("logistic", numeric=["age"]).fit(loans[NAMES], loans["bad"])
    with pytest.raises(WoeflowError, match=message):
        card.fit(*change(loans[NAMES], loans["bad"]))
    with pytest.raises(NotFittedError):
        card.predict(loans[NAMES])


def test_other_tables_and_number_types_give_the_same_pds(loans):
    X, y = loans[NAMES], loans["bad"]
    expected = Scorecard("logistic").fit(X, y).predict_proba(X)
    assert (Scorecard("logistic").fit(pa.table(X), y).predict_proba(pa.table(X[NAMES[::-1]])) == expected).all()
    odd = X.astype({"income": ">f8", "age": np.longdouble}).rename(columns={"income": 0})
    assert (Scorecard("logistic", bad_label=True).fit(odd, y).predict_proba(odd) == expected).all()


def test_a_column_that_cannot_be_read_is_warned_of(loans):
    card = Scorecard().fit(loans[NAMES], loans["bad"])
    with pytest.warns(UserWarning, match="income: unreadable value"):
        card.predict_proba(loans.assign(income="lots"))


def test_the_monitor_says_how_it_read_the_outcome(loans, tmp_path):
    Scorecard().fit(loans[NAMES], loans[["bad"]]).model_.save(tmp_path / "mine")

    def monitored(batch, output=tmp_path):
        batch.to_csv(tmp_path / "batch.csv", index=False)
        return woeflow("monitor", tmp_path / "batch.csv", "--model", tmp_path / "mine", "-o", output)

    assert "other way round. In bad, this model takes 1 for bad" in monitored(loans.assign(bad=1 - loans["bad"]))[1]
    assert "no outcomes in a column bad" in monitored(loans.drop(columns="bad"))[1]
    assert "a model's own file" in monitored(loans, tmp_path / "mine/model")[0]


def test_numbers_that_look_like_codes_get_their_own_bins_unless_special_values_is_given():
    rng = np.random.default_rng(0)
    late, is_code = rng.integers(0, 60, 4000), rng.random(4000) < 0.05
    X, y = pd.DataFrame({"late": np.where(is_code, -9, late)}), rng.random(4000) < np.where(is_code, 0.5, late / 150)
    with pytest.warns(UserWarning, match="Each has its own bin"):
        card = Scorecard().fit(X, y).model_
    code, never_late, far_below = card.score(pd.DataFrame({"late": [-9, 0, -5]})).to_dict("records")
    assert code["score"] < never_late["score"] and far_below["flags"] == "late: out of range"
    assert card.model.bins["late"].specials == (-9,)
    with pytest.warns(UserWarning, match="list them in special_values"):
        assert Scorecard(special_values=[]).fit(X, y).model_.model.bins["late"].specials == ()


def test_a_copy_of_the_target_is_set_aside_on_a_small_table_too(loans):
    few = loans[:300]
    with pytest.warns(UserWarning, match="'written_off' is set aside"):
        card = Scorecard().fit(few[NAMES].assign(written_off=few["bad"]), few["bad"])
    assert list(card.set_aside_) == ["written_off"]
