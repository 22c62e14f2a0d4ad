"""A new category joins the rare pool, and a spoilt cell does not, in Python and in every engine."""

import numpy as np
import pandas as pd
import pytest

from tests.awkward import RESULTS
from tests.support import make_loans, run_in
from woeflow import load_model

USUAL = {"job": "clerk", "branch": "101", "purpose": "car", "city": "Here", "channel": "web", "owner": "Yes"}
ORDINARY = {
    "job": ["pilot", "C#", "Врач", "医生", "3D", "cook\nand waiter"],
    "branch": ["777", "7.5"],
    "purpose": ["business", "boat"],
    "channel": ["shop", "post"],
    "owner": ["TRUE", "false"],
}
SPOILT = {
    "job": ["#REF!", "#DIV/0!", "???", "12345", "2020-01-01", "€ 5", "caf\ufffd", "a\nb\ufffd\nc"],
    "branch": ["#REF!", "north"],
    "purpose": ["#REF!", "7"],
    "city": ["#REF!", "Elsewhere"],
    "channel": ["#REF!", "caf\ufffd"],
    "owner": ["maybe"],
}
CHANGES = [(name, cell) for cells in (ORDINARY, SPOILT) for name in cells for cell in cells[name]]
APPLICANTS = pd.DataFrame([USUAL | {name: cell} for name, cell in CHANGES]).assign(loan_id=range(len(CHANGES)))


@pytest.fixture(scope="module")
def scorer(tmp_path_factory):
    loans, rng = make_loans()[["loan_id", "purpose", "bad"]], np.random.default_rng(1)

    def telling(risky, safe, rare=()):
        common = np.where(rng.random(len(loans)) < 0.3 + 0.25 * loans["bad"], risky, safe)
        return np.where(rng.random(len(loans)) < 0.1, rng.choice(rare, len(loans)), common) if rare else common

    loans = loans.assign(
        job=telling("cook", "clerk", [f"trade {at}" for at in range(40)]),
        branch=telling("102", "101", [str(at) for at in range(200, 240)]),
        owner=telling("No", "Yes"),
        city=telling("There", "Here"),
        channel=telling("shop", "web", [f"broker {at}" for at in range(100)]),
    )
    settings = {
        "data.id": "loan_id",
        "data.special_values": [-9],
        "data.categorical": ["branch"],
        "bin.overrides": [{"feature": "purpose", "groups": [["car"], ["home"]]}],
        "derive": [{"name": "in_shop", "formula": "channel = 'shop'"}],
        "train.cutoff": 0.9,
        "policy": {"rules": [{"when": "city = 'There' OR owner = 'No'", "decision": "refer", "reason": "Too far"}]},
        "models": {"scorecard": {"features": ["job", "branch", "purpose", "in_shop", "owner"]}},
    }
    run_in(folder := tmp_path_factory.mktemp("pools"), loans, settings)
    return load_model(folder / "models/scorecard")


def check(scorer, rows, results):
    expected = scorer.score(APPLICANTS)[["loan_id", *results]]
    pd.testing.assert_frame_equal(pd.DataFrame(rows, columns=expected.columns).fillna(""), expected, check_dtype=False)


def test_only_spoilt_cells_are_flagged(scorer):
    flags = [f"{name}: unseen category" if cell in SPOILT[name] else "" for name, cell in CHANGES]
    assert scorer.score(APPLICANTS)["flags"].tolist() == flags


def test_true_and_false_are_yes_and_no(scorer, sql_engine):
    (dialect, run), written = sql_engine, pd.DataFrame([USUAL | {"owner": "Yes"}, USUAL | {"owner": "No"}])
    written, expected = written.assign(loan_id=[0, 1]), scorer.score(written)
    assert expected["score"][0] > expected["score"][1] and "Too far" in set(expected["reason_1"])
    assert scorer.score(written.assign(owner=[True, False]))[RESULTS].equals(expected[RESULTS])
    types = {"owner": "BOOLEAN"} if dialect == "duckdb" else None
    rows = run(scorer.to_sql(dialect, "applicants", "loan_id"), written.assign(owner=["true", "false"]), types)
    assert [row[1] for row in rows] == expected["score"].tolist()


def test_sql(scorer, sql_engine):
    dialect, run = sql_engine
    check(scorer, run(scorer.to_sql(dialect, "applicants", "loan_id"), APPLICANTS), RESULTS)


def test_pmml(scorer, pmml_engine):
    found = pmml_engine(scorer.to_pmml())(APPLICANTS[scorer.inputs])
    check(scorer, [(at, *map(each.get, RESULTS[:-1])) for at, each in enumerate(found)], RESULTS[:-1])
