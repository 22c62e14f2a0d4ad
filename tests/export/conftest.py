import shutil
import sqlite3

import duckdb
import pytest

from tests.export.engines import executing, jpmml, pypmml, querying
from tests.export.pooled import train_pooled
from tests.export.steered import train_steered


@pytest.fixture(scope="session", params=[pypmml, jpmml], ids=["pypmml", "jpmml"])
def pmml_engine(request):
    """Takes a document, and gives a function from a DataFrame to the results of its rows."""
    if not shutil.which("java"):
        pytest.skip("Both engines need Java")
    with request.param() as engine:
        yield engine


@pytest.fixture(params=["sqlite", "duckdb"])
def sql_engine(request):
    """The dialect, and a function that runs a query on a DataFrame."""
    connection = {"sqlite": sqlite3, "duckdb": duckdb}[request.param].connect(":memory:")
    yield request.param, querying(executing(connection))
    connection.close()


@pytest.fixture(scope="session")
def steered(tmp_path_factory):
    return train_steered(tmp_path_factory.mktemp("steered"))


@pytest.fixture(scope="session")
def pooled(tmp_path_factory):
    return train_pooled(tmp_path_factory.mktemp("pooled"))
