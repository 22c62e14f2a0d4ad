"""Formulas against DuckDB, and by hand where the language differs from SQL."""

from datetime import date
from functools import cache

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from woeflow._utils.errors import SettingError
from woeflow.dataset.columns import Labels
from woeflow.dataset.formulas.parse import parse_formula
from woeflow.dataset.schema import Feature
from woeflow.dataset.typed import type_table

COLUMNS = [
    Feature("x", "number", special_values=(-9,), usual=(-100, 100)),
    Feature("y", "number", usual=(-100, 100)),
    Feature("home", "category", special_values=("refused",)),
    Feature("post", "category"),
    Feature("opened", "date", date_layout="%Y-%m-%d"),
    Feature("closed", "date", date_layout="%Y-%m-%d"),
]
_DAYS = ["2019-01-31", "2019-02-28", "2020-01-31", "2020-02-28", "2020-02-29", "2020-03-30", "1999-12-01", None]
_POOLS = {
    "x": [0.0, 1.0, 2.0, -3.0, 0.1, 0.2, 7.5, -9.0, None],
    "y": [0.0, 1.0, 2.0, -9.0, 0.3, 12.0, None],
    "home": ["rent", "RENT", "own", "o'neil", "refused", "<30", None],
    "post": ["Rent", "own", "other", None],
    "opened": _DAYS,
    "closed": _DAYS,
}
_RNG = np.random.default_rng(0)
ROWS = pa.table({name: [pool[at] for at in _RNG.integers(len(pool), size=150)] for name, pool in _POOLS.items()})

# In DuckDB, constants must be made doubles, and categories lower case; what is no number must be made NULL.
_SAME_AS_OURS = """
CREATE VIEW loans AS SELECT NULLIF(x, -9) AS x, y, NULLIF(home, 'refused') AS home, post,
    opened::DATE AS opened, closed::DATE AS closed FROM raw;
CREATE MACRO whole_months(later, earlier) AS date_diff('month', earlier, later)
    - (earlier + to_months(date_diff('month', earlier, later)) > later)::INT;
CREATE MACRO months_between(a, b) AS (if(a >= b, whole_months(a, b), -whole_months(b, a)))::DOUBLE;
CREATE MACRO days_between(a, b) AS (a - b)::DOUBLE;
CREATE MACRO if_known(a, b, result) AS if(a IS NULL OR b IS NULL, NULL, result);
"""
_LEAVES = {
    "number": ["x", "y", "x", "y", *((each, f"({each})::DOUBLE") for each in ("0", "1", "2", "0.1", "-3"))],
    "category": ["home", "post", "'own'", "'<30'"],
    "date": ["opened", "closed", "DATE '2020-02-29'"],
    "boolean": ["(x > 0)", "(y <= 1)", "(home IS NULL)"],
}
_EVERY_KIND = ["CASE WHEN {b} THEN {0} ELSE {1} END", "CASE WHEN {b} THEN {0} WHEN {c} THEN {1} END"]
_EVERY_KIND += ["COALESCE({0}, {1})", "CASE WHEN {b} THEN NULL ELSE {0} END"]
_ORDERED = [
    (f"{name}({{0}}, {{1}})", f"if_known({{0}}, {{1}}, {name}({{0}}, {{1}}))") for name in ("LEAST", "GREATEST")
]
_COMPARED = [f"({{0}} {sign} {{1}})" for sign in ("=", "<>", "<", "<=", ">", ">=")] + ["({0} IS NOT NULL)"]
# For each kind of result: the kind of the operands, and the forms, as ours or as ours and DuckDB's.
_FORMS = {
    "number": [
        ("number", ["({0} + {1})", "({0} - {1})", "({0} * {1})", ("({0} / {1})", "({0} / NULLIF({1}, 0))")]),
        ("number", ["ABS({0})", "(- {0})", *_ORDERED, *_EVERY_KIND]),
        ("number", [("({0} - {1} / 2 * y - 1)", "({0} - (({1} / 2) * y) - 1)")]),
        ("date", ["months_between({0}, {1})", "days_between({0}, {1})"]),
    ],
    "category": [("category", _EVERY_KIND)],
    "date": [("date", _ORDERED + _EVERY_KIND)],
    "boolean": [
        ("boolean", ["({0} AND {1})", "({0} OR {1})", "(NOT {0})", "({0} OR NOT {1} AND {b})", *_EVERY_KIND]),
        ("number", [*_COMPARED, "({0} IN (0, 2))", "({0} NOT IN (1, {1}))", "({0} BETWEEN 0 AND {1})"]),
        ("date", _COMPARED),
        (
            "category",
            [
                ("({0} = {1})", "(lower({0}) = lower({1}))"),
                ("({0} <> {1})", "(lower({0}) <> lower({1}))"),
                ("({0} IN ('Rent', 'o''neil'))", "(lower({0}) IN ('rent', 'o''neil'))"),
                ("({0} NOT IN ('own', '<30'))", "(lower({0}) NOT IN ('own', '<30'))"),
            ],
        ),
    ],
}


def _pair(form):
    return (form, form) if isinstance(form, str) else form


@st.composite
def formulas(draw, kind=None, depth=3):
    """Our text, and DuckDB's for the same."""
    kind = kind or draw(st.sampled_from(["number", "boolean", "category", "date"]))
    if depth == 0 or (depth < 3 and draw(st.booleans())):
        return _pair(draw(st.sampled_from(_LEAVES[kind])))
    operand, forms = draw(st.sampled_from(_FORMS[kind]))
    form = _pair(draw(st.sampled_from(forms)))
    parts = [draw(formulas(each, depth - 1)) for each in (operand, operand, "boolean", "boolean")]
    return tuple(text.format(*own[:2], b=own[2], c=own[3]) for text, *own in zip(form, *parts, strict=True))


formulas_on_columns = formulas().filter(lambda texts: parsed(texts[0]).columns)


def parsed(text, columns=COLUMNS):
    kinds = {each.name: each.kind for each in columns}
    return parse_formula(text, "derive[0].formula", kinds, kinds.get, {"bad": "the target"})


def derived(name, text, columns=COLUMNS):
    formula = parsed(text, columns)
    return Feature(name, "number" if formula.kind == "boolean" else formula.kind, formula=formula)


def as_list(column):
    if isinstance(column, Labels):
        return column.to_arrow().to_pylist()
    return [None if np.isnan(value) else value for value in column.tolist()]


def values_of(text, **cells):
    """Of the columns that are given, or else of `ROWS`."""
    table = pa.table(cells) if cells else ROWS
    columns = [each for each in COLUMNS if each.name in table.column_names]
    return as_list(type_table(table, [*columns, derived("result", text)])["result"].values)


@cache
def reference():
    connection = duckdb.connect(config={"threads": 1})
    connection.register("raw", ROWS)
    return connection.execute(_SAME_AS_OURS)


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(formulas_on_columns)
def test_a_formula_gives_what_duckdb_gives(texts):
    ours, theirs = texts
    expected = [value for (value,) in reference().execute(f"SELECT {theirs} FROM loans").fetchall()]
    assert values_of(ours) == [int(f"{each:%Y%m%d}") if isinstance(each, date) else each for each in expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("y / x", [3, None, None, None, -1.5]),
        ("x IS NULL", [0, 0, 1, 1, 0]),
        ("COALESCE(y / x, -1)", [3, -1, -1, -1, -1.5]),
        ("LN(x)", [pytest.approx(0.69314718056), None, None, None, None]),
        ("GREATEST(x, 1)", [2, 1, None, None, 1]),
        ("x > 0 OR y > 0", [1, 1, 1, 1, 1]),
        ("x > 0 AND y > 0", [1, 0, None, None, 0]),
        ("CASE x WHEN 2 THEN 'two' WHEN 0 THEN 'nought' ELSE 'else' END", ["two", "nought", "else", "else", "else"]),
        ("7 / 2 + 0 * y", [3.5] * 5),
        ("x * 1e308", [None, 0, None, None, None]),
    ],
)
def test_a_blank_a_special_code_or_a_zero_divisor_gives_a_blank(text, expected):
    assert values_of(text, x=[2.0, 0.0, None, -9.0, -4.0], y=[6.0] * 5) == expected


def test_numbers_beyond_any_amount_are_blank_or_zero():
    assert values_of("x", x=[np.inf, -1e50, 9e49, 1e-49, -1e-51]) == [None, None, 9e49, 1e-49, 0]


def test_categories_are_equal_in_any_case_and_by_their_number():
    home, post = ["001", "1.0", "TRUE", "10", "Élevé", "NA"], ["1", "true", "01", "1", "élevé", "NA"]
    assert values_of("home = 1", home=home) == [1, 1, 1, 0, 0, None]
    assert values_of("home = post", home=home, post=post) == [1, 1, 1, 0, 1, None]


def test_a_formula_takes_earlier_ones_and_awkward_names():
    columns = [Feature(name, "number") for name in ("limit", "bureau.score", "月 收入")]
    columns.append(derived("room", 'LIMIT - bureau.score / "月 收入"', columns))
    cells = pa.table({"limit": [10], "bureau.score": [6], "月 收入": [3]})
    assert as_list(type_table(cells, [*columns, derived("twice", "2 * room", columns)])["twice"].values) == [16]


@pytest.mark.parametrize(
    ("marked", "message"),
    [
        ("x / ^opend", "There is no column 'opend'. Did you mean 'opened'?"),
        ("x + ^bad", "may not use 'bad', which is the target"),
        ("x + ^home", "'home' is a category, where a number is needed"),
        ("^opened - closed", "Use months_between or days_between"),
        ("^x AND y > 0", "Compare it with something"),
        ("1 + ^SQRT(x)", "There is no function SQRT"),
        ("x ^% 2", "% is no column, and no part of a formula"),
        ("x * ^(y + 1", "This ( has no closing bracket"),
        ("1 + ^CASE WHEN x > 0 THEN 1", "This CASE has no END"),
        ("home = ^'rent", "A quote or a comment is left open"),
        ("home = ^'NA'", "Test for one with IS NULL"),
        ("x ^y", "cannot be read here"),
        ("x > 0^; DROP TABLE loans", "A formula is one expression"),
        ("x IN (^SELECT 1)", "cannot hold a query"),
        ("opened > ^'2020-02-30'", "'2020-02-30' is no date"),
        ("1 + ^months_between(opened)", "takes two dates"),
        ("^NULL", "always blank"),
    ],
)
def test_an_error_points_at_the_place(marked, message):
    text = marked.replace("^", "")
    with pytest.raises(SettingError) as caught:
        parsed(text)
    first, *shown = str(caught.value).splitlines()
    assert first.startswith("derive[0].formula: ") and message in first
    assert shown == [f"    {text}", f"    {' ' * marked.index('^')}^"]


@pytest.mark.parametrize("text", ["x" + " + 1" * 41, "(" * 200 + "x" + ")" * 200, "x" + " " * 20_000])
def test_a_huge_formula_is_refused(text):
    with pytest.raises(SettingError, match="Derive a part of it first"):
        parsed(text)


_WORDS = "x y home opened 1 .5 'a' '2020-01-31' ( ( ) ) , + - * / = < <> . AND OR NOT IS NULL IN BETWEEN CASE WHEN THEN"
_WORDS += " ELSE END TRUE DATE ABS( COALESCE( LEAST( days_between( \" ' -- /* 1e 0x1"


@settings(max_examples=500, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(_WORDS.split()), max_size=7).map(" ".join))
def test_any_text_is_a_formula_or_gets_an_error_with_a_place(text):
    try:
        assert len(values_of(text)) == (len(ROWS) if parsed(text).columns else 1)
    except SettingError as error:
        assert str(error).endswith("^")


@pytest.mark.parametrize(
    "text", ["x y", "x +", "x = = 1", "x IN ()", "x IN 1", "x IN (1,)", "ABS(x,)", "x, y", "x ELSE y"]
)
def test_a_slip_is_not_forgiven(text):
    with pytest.raises(SettingError):
        parsed(text)
