"""Exported cards give Python's points exactly."""

import json
import shutil
import sqlite3

import duckdb
import pytest
import sqlglot

from tests.awkward import check_query, edge_applicants, train_awkward
from tests.support import CARDS, woeflow
from woeflow import load_model


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    trees = {"lightgbm": {"n_estimators": 5}, "xgboost": {"n_estimators": 5}}
    return train_awkward(tmp_path_factory.mktemp("awkward"), models=CARDS | trees) / "models"


def sql_of(folder, dialect, table="applicants"):
    status, query = woeflow(
        "export", "sql", "--model", folder, "--dialect", dialect, "--table", table, "--keep", "loan_id"
    )
    assert status == 0
    return query


@pytest.mark.parametrize("name", CARDS)
@pytest.mark.parametrize("engine", [sqlite3, duckdb], ids=["sqlite", "duckdb"])
def test_sql(models, name, engine):
    connection = engine.connect(":memory:")

    def execute(query, rows=None):
        return (connection.executemany(query, rows) if rows else connection.execute(query)).fetchall()

    check_query(load_model(models / name), execute)(sql_of(models / name, engine.__name__.removesuffix("3")))


@pytest.mark.parametrize(
    ("dialect", "parser"),
    [("postgresql", "postgres"), ("mysql", "mysql"), ("hive", "hive"), ("spark", "spark"), ("oracle", "oracle")],
)
def test_other_dialects_parse_and_give_the_same_points_when_translated(models, dialect, parser):
    connection = duckdb.connect()
    (query,) = sqlglot.parse(sql_of(models / "scorecard", dialect), parser)
    query = query.transform(
        lambda node: node.this if isinstance(node, sqlglot.exp.Cast) and node.is_type("binary") else node
    )
    for limit in list(query.find_all(sqlglot.exp.Limit)):
        limit.pop()

    def execute(text, rows=None):
        return (connection.executemany(text, rows) if rows else connection.execute(text)).fetchall()

    check_query(load_model(models / "scorecard"), execute)(query.sql("duckdb"))


@pytest.mark.parametrize(
    ("table", "parts"),
    [
        ("risk.loans", ["risk", "loans"]),
        ("new loans", ["new loans"]),
        ('t"; DROP TABLE t; --', ['t"; DROP TABLE t; --']),
    ],
)
def test_a_tables_name_stays_a_name(models, table, parts):
    (query,) = sqlglot.parse(sql_of(models / "logistic", "duckdb", table), "duckdb")
    assert [part.name for part in query.find(sqlglot.exp.Table).parts] == parts


@pytest.mark.skipif(not shutil.which("java"), reason="pypmml needs Java")
@pytest.mark.parametrize("name", CARDS)
def test_pmml(models, name):
    from pypmml import Model

    scorer, card = load_model(models / name), Model.fromString(woeflow("export", "pmml", "--model", models / name)[1])
    applicants = edge_applicants(scorer.model)
    for applicant, expected in zip(
        applicants[scorer.features].to_dict("records"), scorer.score(applicants).to_dict("records"), strict=True
    ):
        found = json.loads(
            card.predict(
                json.dumps([{key: value for key, value in applicant.items() if value == value and value is not None}])
            )
        )[0]
        assert (found["score_"], found["pd"]) == (expected["score"], pytest.approx(expected["pd"], rel=1e-12)), (
            applicant
        )
        assert [found[f"reason_{place}"] or "" for place in range(1, 5)] == [
            expected[f"reason_{place}"] for place in range(1, 5)
        ]


def test_only_cards_and_known_dialects_are_exported(models):
    assert "no points card" in woeflow("export", "pmml", "--model", models / "lightgbm")[0]
    assert (
        "sqlite, duckdb"
        in woeflow("export", "sql", "--model", models / "logistic", "--dialect", "db2", "--table", "t")[0]
    )
