"""The SQL on real PostgreSQL, MariaDB and Spark servers, started here on loopback: `make test-servers`."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from decimal import Decimal
from itertools import count
from operator import itemgetter
from pathlib import Path

import pandas as pd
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
from tests.export.engines import querying
from tests.export.pooled import check_pooled_sql
from tests.export.readings import NUMBERS, SQL_CHECKS, check_slips_after_decimal_commas, typed_in_sql
from tests.export.steered import check_steered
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


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    return train_awkward(tmp_path_factory.mktemp("awkward")) / "models"


@pytest.fixture(scope="module", params=[("postgresql", postgresql, '"'), ("mysql", mariadb, "`")], ids=itemgetter(0))
def server(request):
    """The dialect, a function that executes a statement, and the quote around names."""
    dialect, start, quote = request.param
    with start() as connection:
        cursor = connection.cursor()

        def execute(query, rows=None):
            cursor.executemany(query, rows) if rows else cursor.execute(query)
            return cursor.fetchall() if cursor.description else None

        if dialect == "mysql":
            execute("USE loans")
        yield dialect, execute, quote


@pytest.fixture
def engine(server):
    dialect, execute, quote = server
    execute("DROP TABLE IF EXISTS applicants")
    return dialect, querying(execute, quote, "%s")


@pytest.mark.parametrize("name", CARDS)
def test_sql_on_a_real_server(models, server, name):
    (dialect, execute, quote), scorer = server, load_model(models / name)
    query = scorer.to_sql(dialect, "applicants", "loan_id")
    check_query(scorer, execute, query, quote, "%s")
    check_table(scorer, execute, query, *narrow_applicants(scorer.model), quote, "%s")


@pytest.mark.parametrize("check", SQL_CHECKS)
def test_values_on_a_real_server(engine, check):
    check(typed_in_sql(*engine))


def test_decisions_on_a_real_server(engine, steered, pooled):
    check_pooled_sql(pooled, *engine)
    check_steered(steered, *engine)


def test_money_and_bit_columns(engine):
    own_type, values = {"postgresql": ("MONEY", [1234.5, -5.0, 0.0]), "mysql": ("BIT(8)", [1, 49, 0])}[engine[0]]
    table = pd.DataFrame({"amount": values, "whole": values}).map(str if own_type == "MONEY" else int)
    found = typed_in_sql(*engine)(NUMBERS[:2], table, dict.fromkeys(table, own_type))
    assert found == {"amount": values, "whole": values}


def test_a_postgresql_table_made_without_quotes(tmp_path):
    X, y = example_loans()
    card = Scorecard().fit(X.rename(columns=str.upper), y).model_
    with postgresql() as connection:
        connection.execute("CREATE TABLE Applicants (ARREARS REAL); INSERT INTO Applicants VALUES (0), (1), ('NaN')")
        rows = connection.execute(card.to_sql("postgresql", "Applicants", case="lower")).fetchall()
    assert [row[2] for row in rows] == card.score(pd.DataFrame({"ARREARS": [0, 1, None]}))["decision"].tolist()
    assert [row[-1] for row in rows] == [None, None, "ARREARS: unseen blank"]


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    from pyspark.sql import SparkSession

    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        with SparkSession.builder.master("local[1]").config(map=settings).getOrCreate() as session:
            yield session


@pytest.fixture
def in_spark(spark, tmp_path):
    """Runs a query on a DataFrame, while Spark pastes every stage into the next wherever it can."""
    spark.conf.set("spark.sql.optimizer.collapseProjectAlwaysInline", "true")
    files = (tmp_path / f"{at}.parquet" for at in count())

    def run(query, table, types=None):
        table.to_parquet(file := next(files))
        applicants = spark.read.parquet(str(file))
        for name, own_type in (types or {}).items():
            applicants = applicants.withColumn(name, applicants[name].cast(own_type))
        applicants.createOrReplaceTempView("applicants")
        return sorted(map(tuple, spark.sql(query).collect()), key=itemgetter(0))

    return run


@pytest.mark.parametrize(("dialect", "inline"), [("spark", "false"), ("spark", "true"), ("hive", "true")])
def test_sql_on_a_local_spark(models, spark, in_spark, dialect, inline):
    scorer = load_model(models / "scorecard")
    spark.conf.set("spark.sql.optimizer.collapseProjectAlwaysInline", inline)
    narrow = narrow_applicants(scorer.model)[0].astype({"usage": "float32"})
    narrow["branch"] = [Decimal(f"{code:.3f}") for code in narrow["branch"]]
    for applicants in (edge_applicants(scorer.model), text_applicants(scorer.model), narrow):
        check_results(scorer, applicants, in_spark(scorer.to_sql(dialect, "applicants", "loan_id"), applicants))


@pytest.mark.parametrize("check", SQL_CHECKS)
def test_values_on_a_local_spark(in_spark, check):
    check(typed_in_sql("spark", in_spark))


def test_hive_tells_text_from_numbers_on_a_local_spark(in_spark):
    check_slips_after_decimal_commas(typed_in_sql("hive", in_spark))


def test_decisions_on_a_local_spark(in_spark, steered, pooled):
    check_pooled_sql(pooled, "spark", in_spark)
    check_steered(steered, "spark", in_spark)
