"""Columns that only formulas and rules use can put an approval in doubt, by every route."""

import numpy as np
import pandas as pd
import pytest

from tests.support import run_in
from woeflow import load_model

COUNTS = ["late", "arrears", "enquiries"]
RENTER = {"home": "rent", "born": "01-Mar-80", "applied": "2023-06-01", "usage": 0.1} | dict.fromkeys(COUNTS, 0.0)
CASES = [
    ({}, "approve", None),
    ({"home": "own"}, "approve", None),
    ({"late": None}, "approve", None),
    (dict.fromkeys(COUNTS), "refer", "; ".join(f"{name}_if_rent: too many blanks" for name in COUNTS)),
    ({"born": "01-Mar-51"}, "decline", None),
    ({"born": "01-Mar-49"}, "refer", "born: out of range"),
]
APPLICANTS = pd.DataFrame([RENTER | changes for changes, _, _ in CASES])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """The counts matter only for renters, and no training row lacks more than one."""
    folder, rng, rows = tmp_path_factory.mktemp("sources"), np.random.default_rng(0), 6000
    table = pd.DataFrame(rng.poisson(1, (rows, 3)), columns=COUNTS, dtype=float)
    table["home"], table["usage"] = rng.choice(["rent", "own"], rows), rng.random(rows).round(2)
    table["born"] = pd.to_datetime(rng.integers(1951, 2003, rows).astype(str)).strftime("25-%b-%y")
    table["applied"] = (np.datetime64("2023-01-01") + rng.integers(0, 300, rows)).astype(str)
    risk = table["usage"] - 3 + 0.7 * (table["home"] == "rent") * table[COUNTS].sum(axis=1)
    table["bad"] = (rng.logistic(size=rows) < risk).astype(int)
    table[COUNTS] = table[COUNTS].mask(rng.integers(0, 20, (rows, 1)) == np.arange(3))
    derive = [{"name": f"{name}_if_rent", "formula": f"CASE WHEN home = 'rent' THEN {name} END"} for name in COUNTS]
    rule = {"when": "months_between(applied, born) > 70 * 12", "decision": "decline", "reason": "Over 70"}
    card = {"features": ["usage", *(each["name"] for each in derive)]}
    run_in(
        folder, table, {"derive": derive, "policy.rules": [rule], "models": {"scorecard": card}, "train.cutoff": 0.2}
    )
    return load_model(folder / "models/scorecard")


def test_in_python(model):
    scored = model.score(APPLICANTS)
    assert list(zip(scored["decision"], scored["flags"], strict=True)) == [(case[1], case[2] or "") for case in CASES]


def test_in_sql(model, sql_engine):
    dialect, run = sql_engine
    rows = run(model.to_sql(dialect, "applicants", keep=["row"]), APPLICANTS.assign(row=range(len(CASES))))
    assert [(row[3], row[-1]) for row in rows] == [case[1:] for case in CASES]


def test_in_pmml(model, pmml_engine):
    assert [row["decision"] for row in pmml_engine(model.to_pmml())(APPLICANTS)] == [case[1] for case in CASES]
