"""A card with formulas, dates, rules, a refer band and reasons by bin, and raw applicants for it."""

from datetime import datetime

import numpy as np
import pandas as pd

from tests.awkward import RESULTS
from tests.support import make_loans, run_in
from woeflow import load_model

DERIVE = {
    "burden": "debt / income",
    "history": "months_between(applied, first_line)",
    "stage": "CASE WHEN history < 60 THEN '<5 years' WHEN purpose IN ('car', 'home') THEN purpose ELSE 'other' END",
    "strained": "arrears > 0 AND burden > 0.3",
    "since": "LEAST(first_line, applied)",
}
RULES = [
    {"when": "days_between(applied, since) < 400", "decision": "refer", "reason": "Thin file [< 400 days] & new"},
    {"when": "burden > 1.5 OR city = 'Nowhere'", "decision": "decline", "reason": "Debt's above policy"},
]
REASONS = [
    {"feature": "burden", "text": "High debt"},
    {"feature": "history", "blank": True, "text": "No first line stated"},
    {"feature": "usage", "blank": True, "text": "Usage not stated"},
    {"feature": "arrears", "value": -9, "text": "No bureau record"},
    {"feature": "stage", "value": "<5 years", "text": "Short history"},
]


def steered_loans(rows=3000):
    loans, rng = make_loans(rows), np.random.default_rng(3)
    bad, applied = loans["bad"], pd.Timestamp("2018-01-01") + pd.to_timedelta(rng.integers(0, 700, rows), "D")
    first_line = applied - pd.to_timedelta(60 + rng.exponential(4000 - 2000 * bad).clip(0, 15_000), "D")
    return loans.assign(
        debt=[f"{amount:,.0f}" for amount in 1000 + rng.exponential(6000 + 3000 * bad)],
        usage=(100 * loans["usage"]).map(lambda share: f"{share:.1f}%".replace(".", ","), na_action="ignore"),
        arrears=loans["arrears"].mask(rng.random(rows) < 0.03 + 0.15 * bad, -9),
        region=np.where(rng.random(rows) < 0.3 + 0.25 * bad, "İzmir", "Ankara"),
        city=rng.choice(["Here", "There", "Nowhere"], rows, p=[0.5, 0.47, 0.03]),
        applied=applied.strftime("%d/%m/%Y"),
        first_line=pd.Series(first_line.strftime("%b-%Y")).mask(rng.random(rows) < 0.01 + 0.08 * bad),
    )


def train_steered(folder):
    settings = {
        "data.id": "loan_id",
        "data.protected": ["sex"],
        "data.decimal": ".",
        "data.special_values": [-9],
        "derive": [{"name": name, "formula": formula} for name, formula in DERIVE.items()],
        "policy": {"refer_within": 5, "rules": RULES},
        "train.reasons": REASONS,
        "models": {"scorecard": {"features": ["burden", "history", "stage", "strained", "usage", "arrears", "region"]}},
    }
    run_in(folder, steered_loans(), settings)
    return load_model(folder / "models/scorecard")


def raw_applicants(scorer):
    """As text: ordinary ones, and then several with each odd text in each column."""
    usual = steered_loans()[scorer.inputs].map(lambda cell: None if pd.isna(cell) else str(cell)).astype(object)
    odd = [None, "NA", "xx", "0", "-9", "-5", "1e300", "inf", "31/02/2019", "2019-02-28", "CAR"]
    changes = [{}] * 200 + [{name: text} for name in usual for text in odd] * 2 + [{"debt": "9.180"}] * 3
    changes += [dict.fromkeys(["usage", "first_line", "debt"])] * 5
    table = pd.DataFrame([usual.iloc[at].to_dict() | change for at, change in enumerate(changes)], dtype=object)
    return table.where(table.notna(), None).assign(loan_id=range(len(table)))


def typed_applicants(scorer):
    """With dates and numbers as such; and the types of the dates' columns."""
    loans = steered_loans()[scorer.inputs][:200]
    applied = [datetime.strptime(f"{text} 23:30", "%d/%m/%Y %H:%M") for text in loans["applied"]]
    loans = loans.assign(
        applied=pd.Series(applied, dtype=object),
        first_line=loans["first_line"].map(lambda text: datetime.strptime(text, "%b-%Y").date(), na_action="ignore"),
        debt=loans["debt"].str.replace(",", "").astype(float),
        loan_id=range(len(loans)),
    )
    return loans, {"applied": "TIMESTAMP", "first_line": "DATE"}


def check_decisions(scorer, applicants, rows, results=RESULTS):
    expected = scorer.score(applicants)[["loan_id", *results]]
    found = pd.DataFrame(rows, columns=expected.columns).fillna("")
    assert {each["reason"] for each in RULES} <= set(expected["reason_1"])
    assert {each["text"] for each in REASONS} <= set(expected.filter(like="reason").stack())
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=1e-12, atol=0)


def check_steered(scorer, dialect, run):
    query = scorer.to_sql(dialect, "applicants", "loan_id")
    for applicants, types in ((raw_applicants(scorer), None), typed_applicants(scorer)):
        check_decisions(scorer, applicants, run(query, applicants, types))
