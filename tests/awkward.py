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
    loans["branch"] = np.array(["001", "002", "010"])[np.minimum(rng.integers(0, 3, rows) + loans["bad"], 2)]
    loans["branch"] = loans["branch"].mask(rng.random(rows) < 0.02, [f"9{row:02}" for row in rng.integers(0, 9, rows)])
    loans["phone"] = (rng.random(rows) < 0.6 - 0.2 * loans["bad"]).astype(int)
    loans["late"] = rng.poisson(5 + 2 * loans["bad"]).astype(str)
    loans["late"] = loans["late"].mask(rng.random(rows) < 0.01 + 0.08 * loans["bad"], "90+")
    loans["region"] = rng.integers(1, 4, rows) + loans["bad"] * (rng.random(rows) < 0.4)
    return loans.rename(columns={"income": INCOME, "age": AGE, "purpose": PURPOSE})


def train_awkward(folder, last="evaluate", **changes):
    settings = {
        "data.special_values": [-7, -9],
        "data.categorical": ["region"],
        "merge_features.exclude": ["noise"],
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
        if name != "late"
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
        .astype(dict.fromkeys((INCOME, AGE, "arrears", "usage", "phone"), float))
        .assign(loan_id=range(len(rows) + 1))
    )


ODD_TEXTS = [
    *(None, "", " ", "NA", "NaN", "nan", "missing", "None", "xx", "#REF!", "15k", "1,2,3", "5%%", "%5", "1_0", "0x10"),
    *("0", "1", "1.000", "2", "+2", "010", "10", "4.000", "-5", "-7", "-9.0", "1e15", "1E300", "inf", "-Infinity"),
    *("true", "FALSE", "90+", " 90+\r", "35%", "35 %", "0.5", ".5", "\xa045\xa0", "45\t", "住房\r", "\u3000住房"),
    *("ÉLEVÉ", "e\u0301leve\u0301", "eleve", "=1+1"),
]
RESULTS = ["score", "pd", "decision", "reason_1", "reason_2", "reason_3", "reason_4", "flags"]


def text_applicants(model, rows=400):
    """All cells as text. Each odd text stands once in each column, and the last rows have several, or many blanks."""
    names, rng = list(model.bins), np.random.default_rng(2)
    usual = awkward_loans()[names].map(lambda cell: None if pd.isna(cell) else str(cell)).astype(object)
    changes = [{name: text} for name in names for text in ODD_TEXTS]
    changes += [{name: rng.choice(ODD_TEXTS) for name in rng.choice(names, 3)} for _ in range(rows // 8)]
    changes += [dict.fromkeys(rng.choice(names, 4)) for _ in range(rows // 8)] + [{"usage": None, PURPOSE: None}] * 9
    table = pd.DataFrame([usual.iloc[at].to_dict() | change for at, change in enumerate(changes)], dtype=object)
    return table.where(table.notna(), None).assign(loan_id=range(len(table)))


def check_query(scorer, execute, query, quote='"', placeholder="?", text="TEXT", double="DOUBLE PRECISION"):
    """Load applicants through `execute(sql, rows=None)`, as numbers and as text, and check the query's results."""
    for applicants in (edge_applicants(scorer.model), text_applicants(scorer.model)):
        types = {name: double if dtype.kind == "f" else text for name, dtype in applicants.dtypes.items()}
        check_table(scorer, execute, query, applicants, types, quote, placeholder)


def check_table(scorer, execute, query, applicants, types, quote='"', placeholder="?"):
    types = types | {"loan_id": "INTEGER"}
    columns = ", ".join(f"{quote}{name.replace(quote, 2 * quote)}{quote} {types[name]}" for name in applicants)
    execute(f"CREATE TABLE applicants ({columns})")
    rows = applicants.astype(object).where(applicants.notna(), None).to_numpy().tolist()
    execute(f"INSERT INTO applicants VALUES ({', '.join([placeholder] * len(types))})", rows)
    check_results(scorer, applicants, execute(query))
    execute("DROP TABLE applicants")


def check_results(scorer, applicants, rows, results=RESULTS):
    expected = scorer.score(applicants)[["loan_id", *results]]
    found = pd.DataFrame(sorted(map(tuple, rows)), columns=expected.columns).fillna("")
    assert WORDING in set(expected["reason_1"]) and set(expected["decision"]) == {"approve", "decline", "refer"}
    assert {"late", "phone", "branch", "owner", "score", PURPOSE} <= set(scorer.features)
    differing = (found.drop(columns="pd") != expected.drop(columns="pd")).any(axis=1)
    assert not differing.any(), applicants[differing].to_dict("records")[:3]
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=1e-12, atol=0)


def narrow_applicants(model):
    """Values on a cut, for 32-bit floats to hold, with codes for a decimal column. Also the type of each column."""
    applicants = edge_applicants(model).query("region != '4.0'").astype({"region": float, "branch": float})
    applicants = applicants.assign(usage=applicants["usage"].round(4), phone=applicants["phone"] > 0)
    types = {name: "DOUBLE PRECISION" if dtype.kind == "f" else "TEXT" for name, dtype in applicants.dtypes.items()}
    narrow = {"usage": "FLOAT4", "region": "DECIMAL(18,3)", "branch": "DECIMAL(18,3)", "phone": "BOOLEAN"}
    return applicants.reset_index(drop=True), types | narrow
