"""Every route gives Python's score, decision, reasons and flags."""

import sqlite3

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot

from tests.awkward import (
    RESULTS,
    awkward_loans,
    check_query,
    check_results,
    check_table,
    edge_applicants,
    narrow_applicants,
    text_applicants,
    train_awkward,
)
from tests.export.engines import executing, in_duckdb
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
    scorer, execute = load_model(models / name), executing(engine.connect(":memory:"))
    query = sql_of(models / name, engine.__name__.removesuffix("3"))
    check_query(scorer, execute, query)
    check_table(scorer, execute, query, *narrow_applicants(scorer.model))


@pytest.mark.parametrize("name", [*CARDS, "lightgbm", "blend"])
@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_every_kind_of_file_gives_what_python_gives(models, tmp_path, name, suffix):
    scorer, file = load_model(models / name), tmp_path / f"applicants{suffix}"
    applicants = text_applicants(scorer.model)
    if suffix == ".xlsx":
        applicants.to_excel(
            file, index=False, engine="xlsxwriter", engine_kwargs={"options": {"strings_to_formulas": False}}
        )
    else:
        applicants.to_csv(file, index=False, lineterminator="\r\n") if suffix == ".csv" else applicants.to_parquet(file)
    assert woeflow("score", file, "-o", tmp_path / "out.parquet", "--model", models / name)[0] == 0
    check_results(
        scorer,
        applicants,
        pd.read_parquet(tmp_path / "out.parquet").astype({"loan_id": int})[["loan_id", *RESULTS]].to_numpy(),
    )


def test_a_column_that_sqlite_lacks_is_an_error(models):
    connection = sqlite3.connect(":memory:")
    awkward_loans(10).drop(columns="usage").to_sql("applicants", connection)
    with pytest.raises(sqlite3.OperationalError, match=r"no such column.*usage"):
        connection.execute(sql_of(models / "scorecard", "sqlite"))


@pytest.mark.parametrize(
    ("dialect", "parser"),
    [("postgresql", "postgres"), ("mysql", "mysql"), ("hive", "hive"), ("spark", "spark"), ("oracle", "oracle")],
)
def test_other_dialects_parse_and_give_the_same_points_when_translated(models, dialect, parser):
    query = in_duckdb(sql_of(models / "scorecard", dialect), parser)
    check_query(load_model(models / "scorecard"), executing(duckdb.connect()), query)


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
    assert [part.name for part in query.ctes[0].find(sqlglot.exp.Table).parts] == parts


@pytest.mark.parametrize("name", CARDS)
def test_pmml(models, name, pmml_engine):
    scorer, predict = load_model(models / name), pmml_engine(woeflow("export", "pmml", "--model", models / name)[1])
    narrow = narrow_applicants(scorer.model)[0].astype({"usage": np.float32})
    for applicants in (edge_applicants(scorer.model), text_applicants(scorer.model), narrow):
        found = predict(applicants[scorer.features])
        rows = [
            (at, each["score_"], *map(each.get, RESULTS[1:-1]))
            for at, each in zip(applicants["loan_id"], found, strict=True)
        ]
        check_results(scorer, applicants, rows, RESULTS[:-1])


def test_only_cards_and_known_dialects_are_exported(models):
    assert "no points card" in woeflow("export", "pmml", "--model", models / "lightgbm")[0]
    assert (
        "sqlite, duckdb"
        in woeflow("export", "sql", "--model", models / "logistic", "--dialect", "db2", "--table", "t")[0]
    )
