"""What a cell means, by every route."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from woeflow import WoeflowError
from woeflow.dataset.cells import read_numbers, type_cells
from woeflow.dataset.dates import look_like_dates, read_dates
from woeflow.dataset.schema import Feature
from woeflow.estimators.frames import cells_of, named_values


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[
            ("13.5%", 13.5),
            ("1,234.5", 1234.5),
            ("1.234,5", 1234.5),
            ("1 234,5", 1234.5),
            ("1'234'567.5", 1234567.5),
            ("12,34,567", 1234567),
        ],
        *[
            ("¥1,200", 1200),
            ("-$5", -5),
            ("$-5", -5),
            ("(1,200.50)", -1200.5),
            ("12-", -12),
            ("−3", -3),
            ("１２", 12),
            ("300元", 300),
            ("EUR 7,25", 7.25),
        ],
        *[("1e-3", 0.001), (".5", 0.5), ("0,125", 0.125), (" 7 ", 7), ("inf", np.inf)],
    ],
)
def test_number_spellings(text, value):
    assert read_numbers(pa.array([text, "word"])).values[0] == value


@pytest.mark.parametrize("text", ["1.2.3", "12 34", "1,2,3", "5-10", "10+", "2020-01-05", "#DIV/0!", "$", "e5", ","])
def test_what_is_no_number_is_unreadable(text):
    assert read_numbers(pa.array([text, "", "NA", "1"])).unreadable.tolist() == [True, False, False, False]


@given(st.integers(-(10**12), 10**12), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_amount_in_any_convention_reads_back(cents, marks):
    text = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert read_numbers(pa.array([text])).values[0] == cents / 100


DAYS = pd.to_datetime(["2019-03-04 09:30", "2020-12-25 23:59"])


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%Y/%m/%d %H:%M",
        "%Y-%m-%dT%H:%M:%S+08:00",
        "%Y%m%d",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%y",
        "%d-%b-%Y",
        "%B %d, %Y",
        "%Y年%m月%d日",
    ],
)
def test_date_spellings(spelling):
    assert read_dates("day", pa.array([*DAYS.strftime(spelling), ""]), None).astype(str).tolist() == [
        "2019-03-04",
        "2020-12-25",
        "NaT",
    ]


def test_months_serial_numbers_and_typed_dates():
    assert (
        read_dates("day", pa.array(["Aug-2017", "Aug-17", "201708", "2017-08", "42948"]), None).astype(str).tolist()
        == ["2017-08-01"] * 5
    )
    assert read_dates("day", pa.array(DAYS), None).astype(str).tolist() == ["2019-03-04", "2020-12-25"]


def test_an_ambiguous_date_names_the_setting_that_decides():
    cells = pa.array(["01/02/2024", "03/04/2024"])
    with pytest.raises(WoeflowError, match=r"data\.date_format"):
        read_dates("day", cells, None)
    assert str(read_dates("day", cells, "%d/%m/%Y")[0]) == "2024-02-01"


def test_packed_dates_are_told_from_amounts():
    assert look_like_dates(pa.array([20190304, 201708, None] * 100))
    assert not look_like_dates(pa.array([20190304, 5000] * 100))


@pytest.mark.parametrize(
    ("cells", "dtype", "numbers", "labels"),
    [
        ([0.2, None, 3.0], "float64", [0.2, None, 3], ["0.2", None, "3"]),
        ([0.2, None], "float32", [0.2, None], None),
        ([0.2, None], "Float32", [0.2, None], None),
        ([7, None, 10**17 + 1], "Int64", [7, None, 1e17], ["7", None, "100000000000000001"]),
        ([True, False], "bool", [1, 0], ["true", "false"]),
        ([True, None], "boolean", [1, None], ["true", None]),
        ([Decimal("0.35"), None], object, [0.35, None], ["0.35", None]),
        (["$1,200.50", "NA", " car ", "1.0"], "str", [1200.5, None, "?", 1], ["$1,200.50", None, "car", "1"]),
        (["5%", "-", None], "category", [5, None, None], ["5%", None, None]),
        (["2020-01-05", None], "datetime64[us]", ["?", None], None),
    ],
)
def test_a_frame_and_a_file_type_a_cell_alike(cells, dtype, numbers, labels):
    """`?` stands for an unreadable cell."""
    frame = pd.DataFrame({"x": pd.Series(cells, dtype=dtype)})
    stored = pa.table(frame.astype("str") if dtype == "category" else frame)["x"]
    for route in (cells_of(named_values(frame)["x"]), stored):
        values, unreadable = type_cells(route, Feature("x", "number"))
        found = np.where(False if unreadable is None else unreadable, "?", np.where(np.isnan(values), None, values))
        assert found.tolist() == numbers
        assert labels is None or type_cells(route, Feature("x", "category")).values.to_arrow().to_pylist() == labels


def test_a_large_32_bit_float_is_the_decimal_that_it_stands_for():
    """The nearest to 1.1e10 is 11,000,000,512, which is past a cut at 1.1e10."""
    decimals = [1.1e10, -1.1e10, 16777215.0, 0.2, 0.0, np.inf]
    assert read_numbers(np.float32(decimals)).values.tolist() == decimals
