"""Exports score the raw table: written numbers, dates, formulas and the policy."""

from dataclasses import replace

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot

from tests.awkward import RESULTS
from tests.dataset.test_formulas import COLUMNS, derived
from tests.export.engines import executing, in_duckdb, querying
from tests.export.readings import (
    NUMBERS,
    SQL_CHECKS,
    check_dates,
    check_formulas,
    check_numbers,
    check_slips_after_decimal_commas,
    doublings,
    typed_in_pmml,
    typed_in_sql,
)
from tests.export.steered import check_decisions, check_steered, raw_applicants
from woeflow._utils.errors import WoeflowError
from woeflow.export.formulas import Formulas
from woeflow.export.pmml import to_pmml
from woeflow.export.sql import query_for, to_sql


@pytest.mark.parametrize("check", SQL_CHECKS)
def test_values_in_sql(sql_engine, check):
    check(typed_in_sql(*sql_engine))


@pytest.mark.parametrize("check", [lambda typed: check_numbers(typed, sees_types=False), check_dates, check_formulas])
def test_values_in_pmml(pmml_engine, check):
    check(typed_in_pmml(pmml_engine))


def test_slips_after_decimal_commas_in_pmml(pmml_engine):
    check_slips_after_decimal_commas(typed_in_pmml(pmml_engine), sees_types=False)


@pytest.mark.parametrize(("dialect", "sees_types"), [("hive", True), ("oracle", False)])
def test_slips_after_decimal_commas_on_hive_and_oracle(dialect, sees_types):
    run = querying(executing(duckdb.connect()))
    typed = typed_in_sql(dialect, lambda query, *table: run(in_duckdb(query, dialect), *table))
    check_slips_after_decimal_commas(typed, sees_types)


def test_pmml_takes_a_32_bit_float_for_its_decimal_in_formulas_too(pmml_engine):
    decimals = [0.3, -0.3, 0.1, 0.0, 1e-5, 1000.0, 1234.56, 99999.9, 1.1e10]
    doubles = [np.nextafter(0.3, 1), 1 / 3, 0.30000001, 123456789.0, 1e300]
    ten_decimals = 0.3000000119
    table = pd.DataFrame({"x": [*np.float32(decimals).tolist(), ten_decimals, *doubles]})
    found = typed_in_pmml(pmml_engine)([COLUMNS[0], derived("over", "x > 0.3")], table)
    assert found["x"] == [*decimals, 0.3, *doubles]
    assert found["over"][:3] == [0, 0, 0]


def test_oracle_flags_a_point_that_could_be_a_separator_and_reads_the_rest():
    """It cannot tell a column of numbers from one of text."""
    run = querying(executing(duckdb.connect()))
    typed = typed_in_sql("oracle", lambda query, *table: run(in_duckdb(query, "oracle"), *table))
    table = pd.DataFrame(dict.fromkeys(["amount", "whole", "comma"], ("9.125", "9,125", "1.200,5")))
    assert typed(NUMBERS[:3], table) == {
        "amount": [9.125, 9125, 1200.5],
        "whole": [None, 9125, 1200.5],
        "comma": [None, 9.125, 1200.5],
    }
    check_dates(typed)
    check_formulas(typed)


@pytest.mark.parametrize(
    ("column", "for_blank", "general"),
    [("usage", "Usage not stated", "usage"), ("first_line", "No first line stated", "history")],
)
def test_an_unreadable_cell_does_not_get_the_reason_for_a_blank(steered, column, for_blank, general):
    """The exports' applicants have such cells too."""
    applicants = raw_applicants(steered)[:200]
    for cell, wanted in ((None, for_blank), ("sixty", general)):
        scores = steered.score(applicants.assign(**{column: cell}), allow_blank=column)
        assert set(scores.filter(like="reason").stack()) & {for_blank, general} == {wanted}


def test_decisions_in_sql(steered, sql_engine):
    check_steered(steered, *sql_engine)


def test_decisions_in_pmml(steered, pmml_engine):
    applicants = raw_applicants(steered)
    found = pmml_engine(steered.to_pmml())(applicants[steered.inputs])
    rows = [(at, *map(each.get, RESULTS[:-1])) for at, each in enumerate(found)]
    check_decisions(steered, applicants, rows, RESULTS[:-1])


def test_what_an_export_cannot_express_is_refused(steered):
    sources = (replace(each, date_layout=each.date_layout and "%Y.%j") for each in steered.model.sources)
    model = replace(steered.model, sources=tuple(sources))
    for export in (to_pmml, lambda model: to_sql(model, "duckdb", "applicants")):
        with pytest.raises(WoeflowError, match=r"cannot read the dates of 'applied'.*Train on dates"):
            export(model)
    last = Formulas(doublings(40), "known").cells["f39"].number
    with pytest.raises(WoeflowError, match="too deeply for mysql"):
        query_for({"last": last}, "mysql", sqlglot.exp.table_("applicants"), [])
