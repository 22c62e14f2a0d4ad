"""The engines that run exports in `make test`."""

import json
from contextlib import contextmanager

import pandas as pd
import sqlglot
from sqlglot import exp


def executing(connection):
    return lambda query, rows=None: (
        connection.executemany(query, rows) if rows else connection.execute(query)
    ).fetchall()


def in_duckdb(query, parser):
    """A query of another dialect, without what DuckDB has no use for."""
    (tree,) = sqlglot.parse(query, parser)
    tree = tree.transform(lambda node: node.this if isinstance(node, exp.Cast) and node.is_type("binary") else node)
    for limit in list(tree.find_all(exp.Limit)):
        limit.pop()
    return tree.sql("duckdb")


def querying(execute, quote='"', placeholder="?"):
    """A function that runs a query on a DataFrame, whose columns are text or doubles unless their type is given."""

    def run(query, table, types=None):
        usual = {"f": "DOUBLE PRECISION", "i": "INTEGER"}
        types = {name: usual.get(dtype.kind, "TEXT") for name, dtype in table.dtypes.items()} | (types or {})
        execute(f"CREATE TABLE applicants ({', '.join(f'{quote}{name}{quote} {types[name]}' for name in table)})")
        rows = [list(row.values()) for row in _records(table)]
        execute(f"INSERT INTO applicants VALUES ({', '.join([placeholder] * len(table.columns))})", rows)
        found = execute(query)
        execute("DROP TABLE applicants")
        return sorted(map(tuple, found), key=lambda row: row[0])

    return run


def _records(applicants):
    cells = applicants.astype(object)
    return cells.where(cells.notna(), None).to_dict("records")


@contextmanager
def pypmml():
    from pypmml import Model

    def load(document):
        card = Model.fromString(document)
        return lambda applicants: json.loads(card.predict(json.dumps(_records(applicants))))

    try:
        yield load
    finally:
        Model.close()


@contextmanager
def jpmml():
    from jpmml_evaluator import make_evaluator
    from jpmml_evaluator.py4j import Py4JBackend

    def load(document):
        card = make_evaluator(document.encode(), backend=backend)

        def predict(applicants):
            results = card.evaluateAll(pd.DataFrame(_records(applicants), dtype=object))
            assert "errors" not in results, results["errors"].dropna().unique()
            return results.to_dict("records")

        return predict

    backend = Py4JBackend()
    try:
        yield load
    finally:  # Its Java process would outlive Python.
        java = backend.gateway.java_process
        Py4JBackend.destroyGateway()
        java.terminate()
        java.wait()
