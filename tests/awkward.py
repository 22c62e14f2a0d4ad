"""Loans with names and values that are hard to quote, and applicants on every edge of a card."""

import numpy as np
import pandas as pd

from tests.support import CARDS, make_loans, run_in
from woeflow.estimators.scorer import Scorer

INCOME, AGE, PURPOSE = "收入[元]", 'a/b "c"', "it's `a\\b` %s"
PURPOSES = {"car": 'O\'Brien \\ "car"\\', "home": "住房", "travel": "<script>alert(1)</script>", "business": "=1+1"}
WORDING = "Income's too \\ low 低"


def awkward_loans(rows=4000):
    loans, rng = make_loans(rows), np.random.default_rng(1)
    loans["purpose"] = loans["purpose"].map(PURPOSES).mask(rng.random(rows) < 0.05)
    loans["arrears"] = (
        loans["arrears"].mask(rng.random(rows) < 0.03 + 0.1 * loans["bad"], -9).mask(rng.random(rows) < 0.05, -7)
    )
    loans["score"] = np.where(rng.random(rows) < 0.3 + 0.2 * loans["bad"], "Élevé", "eleve")
    loans["owner"] = rng.random(rows) < 0.6 - 0.2 * loans["bad"]
    loans["region"] = rng.integers(1, 4, rows) + loans["bad"] * (rng.random(rows) < 0.4)
    return loans.rename(columns={"income": INCOME, "age": AGE, "purpose": PURPOSE})


def train_awkward(folder, last="evaluate", **changes):
    settings = {
        "data.special_values": [-7, -9],
        "data.categorical": ["region"],
        "train.reasons": [{"feature": INCOME, "text": WORDING}],
    }
    run_in(
        folder,
        awkward_loans(),
        settings | {"models": CARDS, "data.protected": ["sex"], "data.id": "loan_id"} | changes,
        last,
    )
    return folder


def edge_applicants(model):
    """Ordinary applicants; one on, and one a hair above, each cut; some with odd values; one with no reason."""
    loans = awkward_loans().drop(columns=["bad", "sex"]).astype({"owner": str, "region": str})
    odd = [
        (name, value)
        for name, bins in model.bins.items()
        for cut in bins.cuts
        for value in (cut, np.nextafter(cut, np.inf) if cut else 1e-9)
    ]
    odd += [(name, value) for name in (INCOME, AGE, "arrears", "usage") for value in (None, -7, -9, -8, 1e15)]
    odd += [
        (PURPOSE, value) for value in (None, "", "  ", "NA", "None", "none", "yacht", " 住房 ", 'o\'brien \\ "CAR"\\')
    ]
    odd += [
        ("score", "Élevé "),
        ("score", "élevé"),
        ("score", "Eleve"),
        ("score", "élève"),
        ("owner", "1"),
        ("owner", "FALSE"),
        ("region", "4.0"),
        ("region", "9"),
    ]
    rows = loans[:150].to_dict("records") + [
        loans.iloc[at].to_dict() | {name: value} for at, (name, value) in enumerate(odd)
    ]
    best = {
        name: loans[name][
            Scorer(model)
            .score(loans.iloc[[0] * len(loans)].reset_index().assign(**{name: loans[name]}))["score"]
            .argmax()
        ]
        for name in model.bins
    }
    return (
        pd.DataFrame([*rows, rows[0] | best])
        .astype(dict.fromkeys((INCOME, AGE, "arrears", "usage"), float))
        .assign(loan_id=range(len(rows) + 1))
    )


def check_query(scorer, execute, quote='"', placeholder="?", number_type="DOUBLE PRECISION"):
    """Load the edge applicants through `execute(sql, rows=None)`; return a function that checks a query's results."""
    applicants = edge_applicants(scorer.model)
    types = {
        name: "INTEGER" if name == "loan_id" else number_type if dtype.kind == "f" else "TEXT"
        for name, dtype in applicants.dtypes.items()
    }
    execute(
        "CREATE TABLE applicants "
        f"({', '.join(f'{quote}{name.replace(quote, 2 * quote)}{quote} {kind}' for name, kind in types.items())})"
    )
    rows = applicants.astype(object).where(applicants.notna(), None).to_numpy().tolist()
    execute(f"INSERT INTO applicants VALUES ({', '.join([placeholder] * len(types))})", rows)

    def check(query):
        expected = scorer.score(applicants)[
            ["loan_id", "score", "pd", "decision", "reason_1", "reason_2", "reason_3", "reason_4"]
        ]
        found = pd.DataFrame(sorted(map(tuple, execute(query))), columns=expected.columns).fillna("")
        assert WORDING in set(expected["reason_1"]) and len(scorer.features) >= 7
        pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=1e-12, atol=0)

    return check
