"""What the editor shows is what `dvc repro` then makes, and is counted from the training rows alone."""

import contextlib
import json

import numpy as np
import pandas as pd
import pytest

from tests.editor.conftest import LONG_NAME, awkward_loans
from tests.projects import params_of, repro
from tests.support import run_in, with_split
from woeflow import WoeflowError, load_model
from woeflow.editor.answers import Answers

RATIO = {"name": "loan_to_value", "formula": "amount / price"}
DRAFTS = {
    "bins": {
        "overrides": [
            {"feature": "age", "cuts": [25, 40, 60], "note": "Bands"},
            {"feature": "usage", "missing_with": "riskiest"},
            {"feature": "purpose", "groups": [["home"], ["car", "travel"]]},
            {"feature": LONG_NAME, "cuts": [8, 12], "specials_with": [{"code": -9, "value": 12}]},
            {"feature": "月收入", "trend": "descending"},
        ],
        "points": [{"feature": "arrears", "value": 0, "points": 12}],
        "cutoff": {"approve": 0.7},
    },
    "formulas": {
        "derive": [
            RATIO,
            {"name": "ends", "formula": "LEAST(issued, DATE '2021-01-01')"},
            {"name": "waited", "formula": "months_between(DATE '2023-01-01', ends) * arrears"},
            {
                "name": "kind",
                "formula": "CASE WHEN loan_to_value > 0.8 AND purpose <> 'home' THEN 'high' ELSE 'low' END",
            },
        ]
    },
    "listed": {
        "derive": [RATIO],
        "features": ["age", "arrears", "loan_to_value", "purpose"],
        "cutoff": {"score": 550},
    },
}


def on_screen(answers, draft):
    card = answers.card({"draft": draft})
    names = [tile["name"] for tile in card["features"] if "points" in tile]
    return card, {name: answers.feature({"draft": draft, "name": name}) for name in names}


def assert_is_the_model(card, views, model):
    assert (card["base"], card["cutoff"]) == (model.predictor.base, model.cutoff_score)
    assert card["gini"] == 2 * model.baseline.auc - 1
    assert views.keys() == model.bins.keys()
    for term in model.predictor.terms:
        view = views[term.bins.feature]
        assert [slot["points"] for slot in view["slots"]] == list(term.values[:-1])
        assert tuple(view.get("cuts", ())) == term.bins.cuts
        assert [slot["route"] for slot in view["slots"][view["ordinary"] :]] == list(term.bins.routes)
        named = [each for each in view["fine"] if "slot" in each and "is_pool" not in each]
        assert all(term.bins.vocabulary.get(each["label"], None) == each["slot"] for each in named)


@pytest.mark.parametrize(("name", "edits"), [("scorecard", each) for each in DRAFTS] + [("logistic", "bins")])
def test_a_run_after_saving_gives_the_card_that_was_on_screen(folder, name, edits):
    with contextlib.chdir(folder):
        answers = Answers(name)
        project = answers.project({})
        draft = project["saved"] | DRAFTS[edits]
        card, views = on_screen(answers, draft)
        assert not answers.save({"draft": draft, "version": project["version"]})["is_run"]
    repro(folder, "evaluate")
    assert card["gini"] != project["saved_card"]["gini"]
    assert_is_the_model(card, views, load_model(folder / "models" / name).model)
    approved = dict(zip(card["strategy"]["cutoffs"], card["strategy"]["approved"], strict=True))[card["cutoff"]]
    metrics = json.loads((folder / f"reports/metrics/{name}.json").read_text())
    assert approved == pytest.approx(metrics["train"]["approval_rate"], abs=1e-5)


def test_so_it_does_with_weights_a_policy_inferred_outcomes_and_a_changed_formula(tmp_path):
    table = awkward_loans(4000).assign(weight=np.arange(4000) % 3 + 1)
    (tmp_path / "data/declined").mkdir(parents=True)
    table[:600].drop(columns=["bad", "weight"]).to_csv(tmp_path / "data/declined/declined.csv", index=False)
    rule = {"when": "loan_to_value > 0.95", "decision": "decline", "reason": "Too large"}
    settings = {
        "models": {"scorecard": {}},
        "data.weight": "weight",
        "derive": [RATIO],
        "train.reject_inference": "fuzzy",
        "train.population_bad_rate": 0.1,
        "train.max_rows": 2000,
        "train.cutoff": {"approve": 0.6},
        "policy": {"refer_within": 3, "rules": [rule]},
    }
    run_in(tmp_path, table, settings)
    changed = [RATIO | {"formula": "amount / (price + 1000)"}]
    with contextlib.chdir(tmp_path):
        answers = Answers(None)
        card, views = on_screen(answers, answers.project({})["saved"] | {"derive": changed})
    metrics = run_in(tmp_path, table, settings | {"derive": changed})
    assert_is_the_model(card, views, load_model(tmp_path / "models/scorecard").model)
    approved = dict(zip(card["strategy"]["cutoffs"], card["strategy"]["approved"], strict=True))[card["cutoff"]]
    assert approved == pytest.approx(metrics["scorecard"]["train"]["approval_rate"], abs=1e-5)


def test_figures_are_those_of_the_training_rows_and_no_test_row_has_a_say(tmp_path):
    table, seen = with_split(awkward_loans(3000)), []
    settings = {"models": {"scorecard": {}}, "split.column": "sample", "data.date": "issued"}
    for name, bad in (("as_is", table["bad"]), ("flipped", table["bad"] ^ (table["sample"] == "test"))):
        run_in(tmp_path / name, table.assign(bad=bad.astype(int)), settings)
        with contextlib.chdir(tmp_path / name):
            answers = Answers(None)
            draft = answers.project({})["saved"] | {"overrides": [{"feature": "age", "cuts": [25, 60]}]}
            seen.append(on_screen(answers, draft))
    assert seen[0] == seen[1]
    train, view = table[table["sample"] == "train"], seen[0][1]["age"]
    band = pd.cut(train["age"], [0, 25, 60, 99])
    counted = train.groupby(band)["bad"].agg(["size", "mean", "sum"])
    woe = np.log(counted["sum"] / counted["sum"].sum() / (counted["size"] - counted["sum"]) * (1 - train["bad"]).sum())
    expected = np.column_stack([counted["size"], counted["mean"], woe])
    assert np.allclose(
        [[slot[key] for key in ("rows", "bad_rate", "woe")] for slot in view["slots"][:3]], expected, atol=1e-5
    )
    fine = train.groupby(pd.cut(train["age"], [0, *view["places"], 99]))["bad"].size()
    assert [each["rows"] for each in view["fine"]] == fine.tolist()
    by_quarter = train.groupby([band, pd.to_datetime(train["issued"]).dt.to_period("Q")])["bad"].mean().unstack()
    assert np.allclose(view["over_time"]["rates"][1], by_quarter.iloc[1], atol=1e-5)


def test_tiny_bins_and_those_against_their_risk_are_named(shared):
    draft = shared.ask("project")["saved"] | {
        "overrides": [{"feature": "arrears", "cuts": [0, 1, 3]}],
        "points": [{"feature": "arrears", "value": 2, "points": 50}],
    }
    tiles = {tile["name"]: tile for tile in shared.ask("card", draft=draft)["features"]}
    assert [(each["slot"], each["kind"]) for each in tiles["arrears"]["alerts"]] == [(2, "against"), (3, "tiny")]
    assert tiles["age"]["alerts"] == []


def test_a_category_of_one_borrower_is_never_sent(shared):
    project = shared.ask("project")
    view = shared.ask("feature", draft=project["saved"], name="purpose")
    pool = next(each for each in view["fine"] if each.get("is_pool"))
    assert 0 < pool["rows"] <= 3 and pool["bad_rate"] is None
    assert not any(name in json.dumps([project, view]) for name in ("Smith", "Jones", "Gray", "L0-0"))


@pytest.mark.parametrize(
    ("formula", "fault"),
    [
        ("bad * 2", "the target"),
        ("CASE WHEN sex = 'F' THEN 1 END", "protected"),
        ("CASE WHEN loan_id = 'L0-000001' THEN 1 END", "loan_id"),
        ("amont / price", "Did you mean 'amount'"),
    ],
)
def test_a_formula_that_the_pipeline_refuses_is_refused(shared, formula, fault):
    draft = shared.ask("project")["saved"] | {"derive": [{"name": "new", "formula": formula}]}
    assert fault in shared.ask("feature", draft=draft, name="new")["error"]


def test_settings_that_give_no_card_are_not_saved(folder):
    before = (folder / "params.yaml").read_bytes()
    with contextlib.chdir(folder):
        answers = Answers(None)
        project = answers.project({})
        draft = project["saved"] | {"features": ["age", "noise"], "overrides": [{"feature": "noise", "cuts": []}]}
        with pytest.raises(WoeflowError, match="cannot keep all"):
            answers.save({"draft": draft, "version": project["version"]})
    assert (folder / "params.yaml").read_bytes() == before


def test_a_longer_list_of_features_raises_max_features_too(folder):
    with params_of(folder) as params:
        params["models"]["scorecard"]["max_features"] = 2
    repro(folder, "evaluate")
    with contextlib.chdir(folder):
        answers = Answers(None)
        project = answers.project({})
        answers.save(
            {"draft": project["saved"] | {"features": ["age", "usage", "arrears"]}, "version": project["version"]}
        )
    with params_of(folder) as params:
        assert params["models"]["scorecard"] == {"max_features": 3, "features": ["age", "usage", "arrears"]}


def test_a_formula_that_another_card_names_cannot_be_removed(tmp_path):
    models = {"scorecard": {}, "logistic": {"features": ["loan_to_value"]}}
    run_in(tmp_path, awkward_loans(2000), {"models": models, "derive": [RATIO]})
    with contextlib.chdir(tmp_path), pytest.raises(WoeflowError, match=r"models\.logistic\.features names"):
        answers = Answers(None)
        answers.card({"draft": answers.project({})["saved"] | {"derive": []}})


def test_a_formula_that_singles_out_a_loan_tells_nothing_of_its_outcome(shared):
    table, saved = awkward_loans()[:12], shared.ask("project")["saved"]
    formulas = (f'CASE WHEN "月收入" = {income} THEN age END' for income in table["月收入"])
    views = [
        shared.ask("feature", draft=saved | {"derive": [{"name": "x", "formula": each}]}, name="x") for each in formulas
    ]
    assert {view["iv"] for view in views} <= {None, 0} and None in {view["iv"] for view in views}
