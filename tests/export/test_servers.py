"""The SQL on real PostgreSQL, MariaDB and Spark servers, started here on loopback: `make test-servers`."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from decimal import Decimal
from pathlib import Path

import psycopg
import pymysql
import pytest

from tests.awkward import (
    check_query,
    check_results,
    check_table,
    edge_applicants,
    narrow_applicants,
    text_applicants,
    train_awkward,
)
from tests.support import CARDS, free_port, wait_for
from woeflow import Scorecard, example_loans, load_model

pytestmark = pytest.mark.servers

# The servers refuse to run as root.
AS_USER = {"user": "nobody"} if os.geteuid() == 0 else {}


@contextlib.contextmanager
def serving(set_up, start, connect):
    """The commands take a scratch folder and a port."""
    with tempfile.TemporaryDirectory() as folder:
        if AS_USER:
            shutil.chown(folder, **AS_USER)
        port = free_port()
        subprocess.run(set_up(folder), check=True, capture_output=True, cwd=folder, **AS_USER)
        with subprocess.Popen(
            start(folder, port), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd=folder, **AS_USER
        ) as server:
            try:
                with contextlib.closing(
                    wait_for(lambda: connect(port), psycopg.OperationalError, pymysql.OperationalError)
                ) as connection:
                    yield connection
            finally:
                server.terminate()


def postgresql():
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    return serving(
        lambda folder: [
            programs / "initdb",
            "-D",
            f"{folder}/data",
            "-U",
            "test",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--locale=C.UTF-8",
        ],
        lambda folder, port: [
            programs / "postgres",
            "-D",
            f"{folder}/data",
            "-h",
            "127.0.0.1",
            "-p",
            str(port),
            "-k",
            folder,
        ],
        lambda port: psycopg.connect(host="127.0.0.1", port=port, user="test", dbname="postgres", autocommit=True),
    )


def mariadb():
    return serving(
        lambda folder: [
            "mariadb-install-db",
            "--no-defaults",
            f"--datadir={folder}/data",
            "--auth-root-authentication-method=normal",
        ],
        lambda folder, port: [
            *("/usr/sbin/mariadbd", "--no-defaults", f"--datadir={folder}/data", f"--socket={folder}/socket"),
            *("--bind-address=127.0.0.1", f"--port={port}", "--character-set-server=utf8mb4"),
        ],
        lambda port: pymysql.connect(
            host="127.0.0.1", port=port, user="root", init_command="CREATE DATABASE IF NOT EXISTS loans"
        ),
    )


@pytest.mark.parametrize(("dialect", "server", "quote"), [("postgresql", postgresql, '"'), ("mysql", mariadb, "`")])
def test_sql_on_a_real_server(tmp_path, dialect, server, quote):
    models = train_awkward(tmp_path) / "models"
    with server() as connection:
        cursor = connection.cursor()

        def execute(query, rows=None):
            cursor.executemany(query, rows) if rows else cursor.execute(query)
            return cursor.fetchall() if cursor.description else None

        if dialect == "mysql":
            execute("USE loans")
        for name in CARDS:
            scorer = load_model(models / name)
            query = scorer.to_sql(dialect, "applicants", "loan_id")
            check_query(scorer, execute, query, quote, "%s")
            check_table(scorer, execute, query, *narrow_applicants(scorer.model), quote, "%s")


def test_a_postgresql_table_made_without_quotes(tmp_path):
    X, y = example_loans()
    card = Scorecard().fit(X.rename(columns=str.upper), y).model_
    with postgresql() as connection:
        connection.execute("CREATE TABLE Applicants (ARREARS REAL); INSERT INTO Applicants VALUES (0), (1), ('NaN')")
        rows = connection.execute(card.to_sql("postgresql", "Applicants", case="lower")).fetchall()
    assert [(row[2], row[-1]) for row in rows] == [
        ("approve", None),
        ("decline", None),
        ("refer", "ARREARS: unseen blank"),
    ]


@pytest.mark.parametrize("inline", ["false", "true"])
def test_sql_on_a_local_spark(tmp_path, inline, monkeypatch):
    """With `inline`, Spark pastes every step of a query into the next wherever it can."""
    from pyspark.sql import SparkSession

    scorer = load_model(train_awkward(tmp_path) / "models/scorecard")
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.warehouse.dir": str(tmp_path),
        "spark.sql.optimizer.collapseProjectAlwaysInline": inline,
    }
    narrow = narrow_applicants(scorer.model)[0].astype({"usage": "float32"})
    narrow["branch"] = [Decimal(f"{code:.3f}") for code in narrow["branch"]]
    with SparkSession.builder.master("local[1]").config(map=settings).getOrCreate() as spark:
        for at, applicants in enumerate([edge_applicants(scorer.model), text_applicants(scorer.model), narrow]):
            applicants.to_parquet(tmp_path / f"{at}.parquet")
            spark.read.parquet(str(tmp_path / f"{at}.parquet")).createOrReplaceTempView("applicants")
            for dialect in ("spark", "hive"):
                check_results(scorer, applicants, spark.sql(scorer.to_sql(dialect, "applicants", "loan_id")).collect())
