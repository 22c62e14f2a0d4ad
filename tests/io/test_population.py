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
