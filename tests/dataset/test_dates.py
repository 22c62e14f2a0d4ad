"""Dates, against the standard library's calendar and dateutil's."""

from datetime import date, datetime

import numpy as np
import pyarrow as pa
import pytest
from dateutil.relativedelta import relativedelta
from hypothesis import example, given, settings
from hypothesis import strategies as st

from woeflow._utils.errors import WoeflowError
from woeflow.dataset.calendar import days_between, months_between
from woeflow.dataset.date_cells import date_layout, type_dates
from woeflow.dataset.date_spellings import USUAL_LAYOUTS
from woeflow.dataset.inference import input_type
from woeflow.dataset.schema import TableFacts

DAYS = [date(1950, 1, 1), date(1999, 12, 31), date(2000, 2, 29), date(2015, 5, 7), date(2049, 9, 13)]


def packed(day):
    return float(f"{day:%Y%m%d}")


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(st.dates(date(1000, 1, 1)), st.dates(date(1000, 1, 1)))
@example(date(2019, 2, 28), date(2019, 1, 31))
@example(date(2020, 2, 28), date(2020, 1, 31))
@example(date(2019, 1, 31), date(2019, 2, 28))
def test_months_and_days_between(one, other):
    span, columns = relativedelta(max(one, other), min(one, other)), np.array([[packed(one)], [packed(other)]])
    assert months_between(*columns)[0] == (12 * span.years + span.months) * (1 if one > other else -1)
    assert days_between(*columns)[0] == (one - other).days


@pytest.mark.parametrize("between", [months_between, days_between])
def test_a_blank_date_gives_a_blank(between):
    assert np.isnan(between(np.array([np.nan, 20200131]), np.array([20200131, np.nan]))).all()


def test_every_usual_layout_is_found_and_read():
    for layout in USUAL_LAYOUTS:
        cells = pa.array([day.strftime(layout) for day in DAYS])
        expected = [packed(day if "%d" in layout else day.replace(day=1)) for day in DAYS]
        assert type_dates(cells, date_layout("opened", cells, None)).values.tolist() == expected, layout


@pytest.mark.parametrize(
    ("layout", "cell", "expected"),
    [
        ("%d/%m/%Y", "1/2/2020 13:45", 20200201),
        ("%m/%d/%Y", "1/2/2020", 20200102),
        ("%d/%m/%Y", "2020-01-02T23:59:59", 20200102),
        ("%d/%m/%Y", datetime(2020, 1, 2, 23, 59), 20200102),
        ("%b-%Y", date(2020, 1, 2), 20200102),
        ("%b-%Y", "Mon, 1st Sept. 2003", 20030901),
        ("%d%m%Y", 1022020, 20200201),
        ("%Y%m%d", 20200102.0, 20200102),
        ("excel", "43831.75", 20200101),
        ("sas", -1, 19591231),
        ("unix", 1577923199, 20200101),
    ],
)
def test_a_cell_is_read_by_the_stored_layout(layout, cell, expected):
    assert type_dates(pa.array([cell]), layout).values.tolist() == [expected]


def test_what_is_no_date_is_unreadable_and_a_blank_is_not():
    values, unreadable = type_dates(pa.array(["31/02/2020", "02/13/2020", "soon", "7", "", "NaT", None]), "%d/%m/%Y")
    assert np.isnan(values).all() and unreadable.tolist() == [True] * 4 + [False] * 3


def test_day_or_month_first_is_never_guessed():
    cells = pa.array(["01/02/2020", "03/04/2020"])
    with pytest.raises(WoeflowError, match=r"Set data\.date_format"):
        date_layout("opened", cells, None)
    assert date_layout("opened", cells, "%m/%d/%Y %H:%M") == "%m/%d/%Y"


def test_a_formula_gets_no_birth_of_1945_as_2045():
    def read(years, layout):
        cells = pa.array([date(year, 3, 25).strftime(layout) for year in years])
        return input_type("born", cells, TableFacts(rows=len(cells))).date_layout

    for years in (range(1940, 2004), range(1949, 2004), [1935, *range(1952, 2004)]):
        with pytest.raises(WoeflowError, match="century is unclear"):
            read(years, "%d/%m/%y")
    assert read([1970, *range(2010, 2020)], "%d/%m/%y") == "%d/%m/%y"
    assert read(range(1940, 2004), "%d/%m/%Y") == "%d/%m/%Y"
    assert read(range(1950, 2004), "%d/%m/%y") == read(range(2020, 2050), "%d/%m/%y") == "%d/%m/%y"
