"""A card with pools of rare categories, and applicants with new categories and spoilt cells."""

import numpy as np
import pandas as pd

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


def train_pooled(folder):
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
    run_in(folder, loans, settings)
    return load_model(folder / "models/scorecard")


def check_pooled(scorer, rows, results):
    expected = scorer.score(APPLICANTS)[["loan_id", *results]]
    pd.testing.assert_frame_equal(pd.DataFrame(rows, columns=expected.columns).fillna(""), expected, check_dtype=False)


def check_pooled_sql(scorer, dialect, run):
    check_pooled(scorer, run(scorer.to_sql(dialect, "applicants", "loan_id"), APPLICANTS), RESULTS)
