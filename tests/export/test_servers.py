"""The SQL on real PostgreSQL and MariaDB servers, started here on loopback: `make test-servers`."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pymysql
import pytest

from tests.awkward import check_query, train_awkward
from tests.support import CARDS, free_port, wait_for, woeflow
from woeflow import load_model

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
            query = woeflow(
                "export",
                "sql",
                "--model",
                models / name,
                "--dialect",
                dialect,
                "--table",
                "applicants",
                "--keep",
                "loan_id",
            )[1]
            check_query(load_model(models / name), execute, quote, "%s")(query)
            execute("DROP TABLE applicants")
