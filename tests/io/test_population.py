"""Every row of the file is in a sample, or is counted under the first reason that leaves it out."""

import json

import numpy as np
import pandas as pd
import pytest

from tests.support import make_loans, run_in
from woeflow import WoeflowError

LOANS = make_loans(1500).assign(
    issued=lambda loans: np.array(["2020-01-10", "2020-02-10", "2021-03-10"])[loans.index % 3],
    bad=lambda loans: loans["bad"].map({0: "paid", 1: "lost"}).mask(loans["purpose"] == "travel", "fraud"),
)
LOANS.loc[::50, "bad"] = None
RULES = [
    {"when": "purpose = 'travel'", "reason": "Travel"},
    {"when": "usage > 0.8 OR twice < 40", "reason": "Outside policy"},
    {"when": "issued >= '2021-01-01' AND arrears > 1", "reason": "Too recent"},
]
SETTINGS = {"data.bad_label": "lost", "data.date": "issued", "derive": [{"name": "twice", "formula": "age * 2"}]}


def test_the_waterfall_adds_up_by_reason_and_by_month(tmp_path):
    run_in(tmp_path, LOANS, SETTINGS | {"data.leave_out": RULES}, "prepare")
    holds = {
        "Travel": LOANS["purpose"] == "travel",
        "Outside policy": (LOANS["usage"] > 0.8) | (LOANS["age"] < 20),
        "Too recent": (LOANS["issued"] > "2021") & (LOANS["arrears"] > 1),
        "no outcome": LOANS["bad"].isna(),
    }
    reason = pd.Series(np.select(list(holds.values()), list(holds), ""))
    summary = json.loads((tmp_path / "data/summary.json").read_bytes())
    assert list(summary["left_out"].items()) == [(name, (reason == name).sum()) for name in holds]
    assert summary["left_out_by_month"] == {
        name: LOANS["issued"][reason == name].str[:7].value_counts().to_dict() for name in holds
    }
    kept = pd.concat(pd.read_parquet(tmp_path / "data/samples" / name) for name in ("train", "test"))
    assert sorted(kept["income"]) == sorted(LOANS["income"][reason == ""])


@pytest.mark.parametrize(
    ("when", "message"),
    [("age > 0", "leaves out every row"), ("sex = 'F'", "a protected column"), ("purpose > 3", "is a category")],
)
def test_a_rule_that_cannot_hold_is_refused(tmp_path, when, message):
    with pytest.raises(WoeflowError, match=rf"data.leave_out\[0\].*{message}"):
        run_in(tmp_path, LOANS, SETTINGS | {"data.leave_out": [{"when": when, "reason": "?"}]}, "prepare")


@pytest.mark.parametrize("when", ["income = -9", "-9 = income", "income IN (1, -9.0)", "purpose = 'CAR'"])
def test_a_special_value_equals_nothing(tmp_path, when):
    codes = [{"column": "income", "values": [-9]}, {"column": "purpose", "values": ["car"]}]
    changes = {"data.special_values": codes, "data.leave_out": [{"when": when, "reason": "?"}]}
    with pytest.raises(WoeflowError, match=r"leave_out\[0\].when compares .* special values.*IS NULL"):
        run_in(tmp_path, LOANS, SETTINGS | changes, "prepare")


def test_rules_that_take_all_the_later_rows_are_named_as_the_cause(tmp_path):
    rules = [RULES[0], {"when": "issued >= '2021-01-01'", "reason": "Too recent"}]
    with pytest.raises(WoeflowError, match=r"all 500 rows from that day on are left out, by data\.leave_out"):
        run_in(tmp_path, LOANS, SETTINGS | {"data.leave_out": rules, "split.oot_from": "2021-01-01"}, "prepare")


def test_the_declined_are_held_to_the_rules_whose_columns_they_have(tmp_path, capsys):
    declined = make_loans(400, 1).assign(bad=None)
    (tmp_path / "data/declined").mkdir(parents=True)
    declined.to_csv(tmp_path / "data/declined/no.csv", index=False)
    rules = [*RULES, {"when": "bad IS NULL", "reason": "Open"}, {"when": "age > 200", "reason": "Old"}]
    run_in(tmp_path, LOANS, SETTINGS | {"data.leave_out": rules, "data.exclude": ["purpose"]}, "prepare")
    travel, outside = declined["purpose"] == "travel", (declined["usage"] > 0.8) | (declined["age"] < 20)
    kept = pd.read_parquet(tmp_path / "data/samples/declined")
    assert kept["income"].tolist() == declined["income"][~travel & ~outside].tolist()
    printed = capsys.readouterr().out
    assert f"Of the 400 declined applicants in no.csv, {(outside & ~travel).sum()} are left out: Outside" in printed
    assert "arrears > 1” leaves out none of the declined" in printed
    assert "Note: In data.leave_out, the rule “age > 200” holds for no row." in printed


def test_a_rule_reaches_formulas_through_others_but_none_may_use_a_later_one(tmp_path):
    derive = [{"name": "twice", "formula": "age * 2"}, {"name": "more", "formula": "twice + 1"}]
    rules = {"data.leave_out": [{"when": "more < 61", "reason": "Young"}], "data.good_label": "paid"}
    with pytest.raises(WoeflowError, match=r"derive\[0\].formula"):
        run_in(tmp_path, LOANS, SETTINGS | rules | {"derive": derive[::-1]}, "prepare")
    run_in(tmp_path, LOANS, SETTINGS | rules | {"derive": derive}, "prepare")
    summary = json.loads((tmp_path / "data/summary.json").read_bytes())
    assert summary["left_out"]["Young"] == (LOANS["age"] < 30).sum() > 0
