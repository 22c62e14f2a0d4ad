"""Checks that an engine reads numbers and dates, and works out formulas, to the very values that Python has.

Each takes `typed(features, table)`, which gives the engine's value of each feature in each row.
"""

from dataclasses import replace
from datetime import date
from functools import cache
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import Phase, given, settings
from sqlglot import exp

from tests.dataset.test_formulas import COLUMNS, ROWS, as_list, derived, formulas_on_columns
from woeflow.dataset.columns import label_of
from woeflow.dataset.schema import Feature
from woeflow.dataset.typed import type_table
from woeflow.export.formulas import Formulas
from woeflow.export.pmml_spelling import NUMBER, TEXT, Names, PmmlSpelling
from woeflow.export.sql import DIALECTS, query_for, types_in
from woeflow.export.steps import step


def _values(features, types):
    cells = Formulas(features, types).cells
    return {name: cell.operand if cell.feature.kind == "category" else cell.number for name, cell in cells.items()}


def typed_in_sql(dialect, run):
    def typed(features, table, types=None):
        values = _values(features, types_in(DIALECTS[dialect]))
        outputs = {f"value_{at}": value for at, value in enumerate(values.values())}
        query = query_for(outputs, DIALECTS[dialect], exp.table_("applicants"), ["loan_id"])
        _, *columns = zip(*run(query, table.assign(loan_id=range(len(table))), types), strict=True)
        return dict(zip(values, map(list, columns), strict=True))

    return typed


def typed_in_pmml(load):
    def typed(features, table):
        root = Element("PMML", xmlns="http://www.dmg.org/PMML-4_4", version="4.4")
        _, fields = SubElement(root, "Header"), SubElement(root, "DataDictionary")
        model = SubElement(root, "RegressionModel", functionName="regression")
        schema, output, local = (SubElement(model, each) for each in ("MiningSchema", "Output", "LocalTransformations"))
        SubElement(model, "RegressionTable", intercept="0")
        for name in table:
            SubElement(fields, "DataField", TEXT, name=name)
            SubElement(schema, "MiningField", name=name, invalidValueTreatment="asIs")
        spelt, values = PmmlSpelling(local, names := Names(table)), _values(features, "text")
        for name, value in values.items():
            content, kind = spelt(step("value", value)), TEXT if value.is_text else NUMBER
            names.add(output, "OutputField", f"value of {name}", kind, content, feature="transformedValue")
        rows = load(tostring(root, "unicode"))(table)
        return {
            name: [None if pd.isna(each := row.get(f"value of {name}")) else each for row in rows] for name in values
        }

    return typed


def _in_python(features, table):
    typed = type_table(pa.Table.from_pandas(table, preserve_index=False), features)
    return {name: as_list(each.values) for name, each in typed.items()}


AMOUNT = Feature("amount", "number", usual=(0, 500_000))
NUMBERS = [
    AMOUNT,
    replace(AMOUNT, name="whole", whole=True),
    replace(AMOUNT, name="comma", decimal=","),
    replace(AMOUNT, name="whole_comma", decimal=",", whole=True),
    Feature("rate", "number", ",", usual=(0, 100)),
    Feature("share", "number", percent="fraction", usual=(0, 1)),
    Feature("unclear", "number", percent="unclear", usual=(0, 5)),
]
# What `amount`, `whole` and `comma` make of each.
WRITTEN = {
    "9.180": (9.18, 9180, 9180),
    "9,180": (9180, 9180, 9.18),
    "999.125": (999.125, 999.125, 999125),
    "45,00": (None, None, 45),
    "45.00": (45, 45, None),
    "-450.50": (-450.5, -450.5, None),
    "1,234.5": (1234.5,) * 3,
    "1.234,5": (1234.5,) * 3,
    "1.234.567": (1234567,) * 3,
    "12,34,567": (1234567,) * 3,
    "1234,5": (1234.5,) * 3,
    "45 000": (45000,) * 3,
    "1'234'567.5": (1234567.5,) * 3,
    "-$1,200.50": (-1200.5,) * 3,
    "1.200,50\xa0€": (1200.5,) * 3,
    "65,2%": (None, None, 65.2),
    "13.5 %": (13.5, 13.5, None),
    "4 5": (None,) * 3,
    "1,2,3": (None,) * 3,
    "5%5": (None,) * 3,
}


def check_numbers(typed, sees_types=True):
    """Without `sees_types`, a plain number may be taken as it stands."""
    rng = np.random.default_rng(0)
    pieces = ["1", "0", "25", "125", "000", "180", ",", ",", ".", ".", " ", "-", "%", "e2", "'"]
    texts = [*WRITTEN, *("".join(rng.choice(pieces, size)) for size in rng.integers(2, 6, 300))]
    texts += [f"{rng.choice([1, 45, 125])}{''.join(rng.choice(pieces[:11], 3))}" for _ in range(200)]
    table = pd.DataFrame(dict.fromkeys([each.name for each in NUMBERS], texts))
    found, expected = typed(NUMBERS, table), _in_python(NUMBERS, table)
    assert list(zip(found["amount"], found["whole"], found["comma"], strict=True))[: len(WRITTEN)] == [
        *WRITTEN.values()
    ]
    for feature in NUMBERS:
        for at, (text, own, right) in enumerate(zip(texts, found[feature.name], expected[feature.name], strict=True)):
            is_plain = (
                not sees_types and feature.decimal == "," and "." in text and own == pd.to_numeric(text, "coerce")
            )
            is_flagged = own is None and at >= len(WRITTEN)
            assert is_plain or is_flagged or own == (right and pytest.approx(right, 1e-15, 1e-12)), (feature.name, text)


def check_stored_numbers(typed):
    """In a column of numbers, a point is a point."""
    table = pd.DataFrame({"whole": [9.125, 45.0], "comma": [9.18, 45.5], "rate": [1.125, 0.5]})
    features = [each for each in NUMBERS if each.name in table]
    assert typed(features, table, {"comma": "DECIMAL(18,3)"}) == table.to_dict("list")


def check_slips_after_decimal_commas(typed, sees_types=True):
    """Among amounts such as 45.000, 45.00 is a slip. The same digits in a column of numbers are not."""
    features = NUMBERS[2:4]
    table = pd.DataFrame(dict.fromkeys(["comma", "whole_comma"], ("45.00", "45.50", "45.0000", "45.5", "1234.50")))
    assert typed(features, table) == {
        "comma": [None, None, None, None if sees_types else 45.5, 1234.5],
        "whole_comma": [None, None, None, None, 1234.5],
    }
    stored = pd.DataFrame({"comma": [45.5, 450.25, 45.0], "whole_comma": [45.0, 500.0, 0.0]})
    assert typed(features, stored) == stored.to_dict("list")
    if sees_types:
        assert typed(features, stored, dict.fromkeys(stored, "DECIMAL(18,2)")) == stored.to_dict("list")


LAYOUTS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%b-%Y", "%B %d, %Y", "%d%b%Y", "%Y年%m月", "%Y%m%d", "%d%m%y", "%Y"]
DAYS = [date(1950, 1, 1), date(1999, 12, 31), date(2000, 2, 29), date(2015, 5, 7), date(2049, 9, 13)]
COUNTS = {"excel": (date(1899, 12, 30), 1), "sas": (date(1960, 1, 1), 1), "unix_ms": (date(1970, 1, 1), 86_400_000)}


def check_dates(typed):
    others = {"2020-03-04": 20200304, "2020-3-4 23:59:59.5": 20200304, "2020-03-04T01:00:00Z": 20200304}
    others |= dict.fromkeys(
        ["2019-02-29", "1900-02-29", "2020-04-31", "2020-13-01", "2020-01-00", "soon", "1e300", None]
    )
    cells, expected = {}, {}
    for layout in LAYOUTS:
        days = [
            day.replace(day=day.day if "%d" in layout else 1, month=1 if layout == "%Y" else day.month) for day in DAYS
        ]
        texts = [day.strftime(layout) for day in days]
        without_zeros = days[3].strftime(layout.replace("%d/%m", "%-d/%-m").replace("%d%m", "%-d%m"))
        cells[layout] = [*texts, without_zeros, f"{texts[1].upper()} 9:30"]
        expected[layout] = [*days, days[3], days[1]]
    for layout, (epoch, per_day) in COUNTS.items():
        expected[layout] = [*DAYS[1:], date(2000, 3, 1), date(2100, 2, 28), date(2100, 3, 1)]
        cells[layout] = [str(((day - epoch).days + 0.75) * per_day) for day in expected[layout]]
    features = [Feature(f"date_{at}", "date", date_layout=layout) for at, layout in enumerate(cells)]
    found = typed(features, pd.DataFrame({each.name: [*cells[each.date_layout], *others] for each in features}))
    for each in features:
        right = [*(int(f"{day:%Y%m%d}") for day in expected[each.date_layout]), *others.values()]
        assert found[each.name] == right, each.date_layout


@cache
def _random_formulas():
    texts = []

    @settings(max_examples=80, derandomize=True, database=None, deadline=None, phases=[Phase.generate])
    @given(formulas_on_columns)
    def collect(pair):
        texts.append(pair[0])

    collect()
    return list(dict.fromkeys(texts))[::2]


def check_formulas(typed):
    deep = "(1 - " * 30 + "x" + ")" * 30
    many = f"CASE {' '.join(f'WHEN x < {at / 10} THEN {at}' for at in range(100))} END"
    by_hand = [
        "months_between(closed, opened)",
        "days_between(closed, opened)",
        "x * x * y / x",
        "0.1 + 0.2 > y",
        "7 / 2 + y - -1",
    ]
    by_hand += [
        "home = post",
        "home <> post",
        "home IN (1, 'İzmir', 'ΟΔΟΣ')",
        "x * 0 = 0",
        "ABS(LN(x)) > 1",
        deep,
        many,
    ]
    features = [*COLUMNS, *(derived(f"f{at}", text) for at, text in enumerate([*by_hand, *_random_formulas()]))]
    features.append(derived("later", "f0 / f2", features))
    table = ROWS.to_pandas()[:70]
    table.loc[:5, "home"], table.loc[:5, "post"] = ["001", "TRUE", "1,0", "İzmir", "izmir", "ΟΔΟΣ"], "1.0"
    table.loc[:2, "x"] = [1e300, 1e-300, 1e40]
    found, expected = typed(features, table), _in_python(features, table)
    for each in features[len(COLUMNS) :]:
        values = [label_of(value) if isinstance(value, str) else value for value in found[each.name]]
        assert values == expected[each.name], each.formula.text


def doublings(count):
    """Formulas that each use the one before twice."""
    features = [COLUMNS[0]]
    for at in range(count):
        features.append(derived(f"f{at}", f"{features[-1].name} + {features[-1].name}", features))
    return features


def check_that_work_does_not_multiply(typed):
    """Pasted into each other, these would hold a million terms. They take as many stages as Spark is given."""
    assert typed(doublings(20), pd.DataFrame({"x": [3.0]}))["f19"] == [3 * 2**20]


SQL_CHECKS = [
    check_numbers,
    check_stored_numbers,
    check_slips_after_decimal_commas,
    check_dates,
    check_formulas,
    check_that_work_does_not_multiply,
]
