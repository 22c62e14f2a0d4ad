"""Cutoffs, the refer band, rules, and reasons by bin."""

import numpy as np
import pandas as pd
import pytest

from tests.support import make_loans, run_in, with_split
from woeflow import WoeflowError, load_model

LOANS, NEW = with_split(make_loans()), make_loans(600, seed=4).drop(columns="bad")
MODELS = {"scorecard": {}, "lightgbm": {"n_estimators": 30}}
RULES = [
    {"when": "age < 21", "decision": "refer", "reason": "Young"},
    {"when": "arrears >= 2 AND purpose = 'Business'", "decision": "decline", "reason": "Business in arrears"},
    {"when": "noise > 2", "decision": "decline", "reason": "Noisy"},
]


@pytest.fixture(scope="module")
def decide(tmp_path_factory):
    """Trains once; each call then gives the models another policy, and returns them with their metrics."""
    folder, shared = (
        tmp_path_factory.mktemp("policy"),
        {"models": MODELS, "split.column": "sample", "data.exclude": ["noise"]},
    )
    run_in(folder, LOANS, shared)

    def with_policy(**changes):
        dotted = {key.replace("__", "."): value for key, value in changes.items()}
        metrics = run_in(folder, None, shared | dotted, first="evaluate")
        return {name: load_model(folder / "models" / name) for name in metrics}, metrics

    return with_policy


@pytest.mark.parametrize("name", [*MODELS, "blend"])
def test_a_cutoff_score_approves_from_that_score_up(decide, name):
    score = float(decide()[0][name].score(NEW)["score"].sort_values().iloc[250])
    scores = decide(train__cutoff={"score": score})[0][name].score(NEW)
    assert (scores["decision"] == "approve").tolist() == (scores["score"] >= score).tolist()


@pytest.mark.parametrize("policy", [{}, {"policy__rules": RULES, "policy__refer_within": 4}])
def test_an_approval_rate_is_what_is_finally_approved(decide, policy):
    models, metrics = decide(train__cutoff={"approve": 0.6}, **policy)
    for name, model in models.items():
        approved = (model.score(LOANS)["decision"] == "approve").groupby(LOANS["sample"]).mean()
        assert approved["train"] == pytest.approx(0.6, abs=0.01 if name == "scorecard" else 0.03)
        for sample in ("train", "test"):
            assert metrics[name][sample]["approval_rate"] == pytest.approx(approved[sample], abs=1e-6)


def test_the_band_and_the_rules_decide_as_written(decide):
    plain = decide(train__cutoff={"score": 530})[0]["scorecard"].score(NEW)
    model = decide(train__cutoff={"score": 530}, policy__refer_within=5, policy__rules=RULES)[0]["scorecard"]
    scores, young = model.score(NEW), NEW["age"] < 21
    in_arrears, noisy = (NEW["arrears"] >= 2) & (NEW["purpose"] == "business"), NEW["noise"] > 2
    declined = in_arrears | noisy | (plain["score"] < 525)
    expected = np.select([declined, young | (plain["score"] <= 535)], ["decline", "refer"], "approve")
    assert scores["decision"].tolist() == expected.tolist() and scores["score"].equals(plain["score"])
    by_rule = np.select([in_arrears, noisy, young & ~declined], ["Business in arrears", "Noisy", "Young"], "")
    assert len(set(by_rule)) == 4
    assert scores["reason_1"].tolist() == np.where(by_rule == "", plain["reason_1"], by_rule).tolist()
    assert scores["reason_2"].tolist() == np.where(by_rule == "", plain["reason_2"], plain["reason_1"]).tolist()


@pytest.mark.parametrize("cell", ["2 or so", None, 1e12])
def test_nobody_slips_past_a_rule_on_a_value_that_cannot_be_read(decide, cell):
    model = decide(policy__rules=RULES)[0]["scorecard"]
    assert "noise" in model.inputs and "noise" not in model.features
    scores = model.score(NEW.assign(noise=cell))
    assert "approve" not in set(scores["decision"]) and scores["flags"].str.contains("noise: ").all()
    with pytest.raises(WoeflowError, match="lacks the column 'noise'"):
        model.score(NEW.drop(columns="noise"))


def test_a_reason_can_be_worded_for_a_bin(decide):
    plain = decide()[0]["scorecard"].score(NEW).filter(like="reason")
    reasons = [
        {"feature": "usage", "text": "High usage"},
        {"feature": "USAGE", "blank": True, "text": "No usage on file"},
        {"feature": "purpose", "value": "Business", "text": "A business loan"},
    ]
    worded = decide(train__reasons=reasons)[0]["scorecard"].score(NEW).filter(like="reason")
    usage = pd.Series(np.where(NEW["usage"].isna(), "No usage on file", "High usage"))
    purpose = pd.Series(np.where(NEW["purpose"] == "business", "A business loan", "purpose"))
    expected = plain.mask(plain == "usage", usage, axis=0).mask(plain == "purpose", purpose, axis=0)
    assert worded.equals(expected) and {*usage, *purpose} <= set(worded.to_numpy().ravel())


def rule(when):
    return {"policy__rules": [{"when": when, "decision": "decline", "reason": "No"}]}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (rule("agee < 21"), r"policy.rules\[0\].when: There is no column 'agee'"),
        (rule("sex = 'F'"), "'sex', which is a protected column"),
        (rule("bad = 1"), "'bad', which is the target"),
        (rule("age + 1"), "not true or false"),
        (rule("age < 60") | {"train__cutoff": {"approve": 0.7}}, "policy.rules leave only 2"),
        ({"train__cutoff": {"score": 500, "approve": 0.5}}, "train.cutoff.*either a score or an approval rate"),
        ({"train__cutoff": {"approve": 70}}, "train.cutoff.*approve"),
        ({"train__reasons": [{"feature": "purpose", "value": "yacht", "text": "?"}]}, "no bin of 'purpose' holds"),
    ],
)
def test_a_policy_that_cannot_hold_is_refused(decide, changes, message):
    with pytest.raises(WoeflowError, match=message):
        decide(**changes)


@pytest.mark.parametrize("cell", ["busines", "#REF!"])
def test_nobody_slips_past_a_rule_on_a_category_that_training_never_had(tmp_path, cell):
    run_in(tmp_path, LOANS, {"models": {"scorecard": {}}, "data.exclude": ["purpose"], "policy.rules": RULES})
    model = load_model(tmp_path / "models/scorecard")
    assert set(model.score(NEW.assign(purpose="CAR"))["flags"]) == {""}
    scores = model.score(NEW.assign(purpose=cell))
    assert "approve" not in set(scores["decision"]) and set(scores["flags"]) == {"purpose: unseen category"}


@pytest.mark.parametrize("score", [5400, -5400])
def test_a_cutoff_score_that_stands_for_no_pd_is_refused(decide, score):
    with pytest.raises(WoeflowError, match=f"train.cutoff is the score {score}, which stands for no PD"):
        decide(train__cutoff={"score": score})


def test_a_rule_that_holds_for_no_row_gets_a_note(decide, capsys):
    decide(policy__rules=[{"when": "purpose = 'homes'", "decision": "refer", "reason": "?"}])
    assert "holds for no row. For 'homes', did you mean 'home'?" in capsys.readouterr().out
