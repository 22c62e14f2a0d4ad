"""A new category joins the rare pool, and a spoilt cell does not, in Python and in every engine."""

import pandas as pd

from tests.awkward import RESULTS
from tests.export.pooled import APPLICANTS, CHANGES, SPOILT, USUAL, check_pooled, check_pooled_sql


def test_only_spoilt_cells_are_flagged(pooled):
    flags = [f"{name}: unseen category" if cell in SPOILT[name] else "" for name, cell in CHANGES]
    assert pooled.score(APPLICANTS)["flags"].tolist() == flags


def test_true_and_false_are_yes_and_no(pooled, sql_engine):
    (dialect, run), written = sql_engine, pd.DataFrame([USUAL | {"owner": "Yes"}, USUAL | {"owner": "No"}])
    written, expected = written.assign(loan_id=[0, 1]), pooled.score(written)
    assert expected["score"][0] > expected["score"][1] and "Too far" in set(expected["reason_1"])
    assert pooled.score(written.assign(owner=[True, False]))[RESULTS].equals(expected[RESULTS])
    types = {"owner": "BOOLEAN"} if dialect == "duckdb" else None
    rows = run(pooled.to_sql(dialect, "applicants", "loan_id"), written.assign(owner=["true", "false"]), types)
    assert [row[1] for row in rows] == expected["score"].tolist()


def test_sql(pooled, sql_engine):
    check_pooled_sql(pooled, *sql_engine)


def test_pmml(pooled, pmml_engine):
    found = pmml_engine(pooled.to_pmml())(APPLICANTS[pooled.inputs])
    check_pooled(pooled, [(at, *map(each.get, RESULTS[:-1])) for at, each in enumerate(found)], RESULTS[:-1])
