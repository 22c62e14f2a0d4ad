"""SAS, SPSS and Stata files."""

from datetime import date, datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from tests.support import make_loans, run_in, woeflow
from woeflow import WoeflowError, read_table
from woeflow.io import statistical_file
from woeflow.io.settings import ReadSettings
from woeflow.io.statistical_dates import as_dates, clock_of
from woeflow.io.statistical_formats import is_user_defined
from woeflow.pipeline.params import parse_yaml

WRITERS = {
    "xpt": pyreadstat.write_xport,
    "sav": pyreadstat.write_sav,
    "zsav": lambda table, path: pyreadstat.write_sav(table, path, compress=True),
    "por": pyreadstat.write_por,
    "dta": pyreadstat.write_dta,
}


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(statistical_file, "_CELLS_PER_CHUNK", 900)


@pytest.mark.parametrize("ending", WRITERS)
def test_a_file_reads_as_its_csv_with_typed_dates(tmp_path, ending):
    loans = make_loans(400).drop(columns="noise").rename(columns=str.upper)
    loans.to_csv(tmp_path / "loans.csv", index=False)
    day, moment = date(2017, 11, 26), datetime(2017, 11, 26, 13, 5)
    WRITERS[ending](loans.assign(PURPOSE=loans["PURPOSE"] + " ", DAY=day, MOMENT=moment), tmp_path / f"loans.{ending}")
    found = read_table(tmp_path / f"loans.{ending}")
    assert set(found.pop("DAY")) == {day} and set(found.pop("MOMENT")) == {moment}
    pd.testing.assert_frame_equal(found, read_table(tmp_path / "loans.csv"), check_dtype=False, rtol=1e-12)


@pytest.mark.parametrize(
    ("program", "shown", "number", "day"),
    [
        ("SAS", "MONYY7", 366, date(1961, 1, 1)),
        ("SAS", "YYMMDDN8.", -1, date(1959, 12, 31)),
        ("SAS", "DATE9.", 2_936_547, date(9999, 12, 31)),  # What SAS stores for '31DEC9999'd.
        ("SAS", "DATE9", 1e30, None),
        ("SPSS", "MOYR8", 86_400, date(1582, 10, 15)),
        ("Stata", "%tm", 13, date(1961, 2, 1)),
        ("Stata", "%tq", 5, date(1961, 4, 1)),
        ("Stata", "%tw", 53, date(1961, 1, 8)),
    ],
)
def test_a_format_says_what_a_date_counts(program, shown, number, day):
    assert as_dates(np.array([number, np.nan]), clock_of(program, shown)).to_pylist() == [day, None]


def test_a_sas_file_keeps_its_dates_and_special_blanks():
    """The file was written by haven 2.5.5, in R:

    haven::write_sas(data.frame(
      opened = as.Date(c("1959-12-31", "2020-02-29", NA, "2021-07-01")),
      applied = as.POSIXct(c("1960-01-01 00:00:01", "2020-02-29 23:59:59", NA, "2021-06-30 08:00:00"), tz = "UTC"),
      months = c(3, haven::tagged_na("A", "Z"), NA),
      home = structure(c(1, 2, haven::tagged_na("R"), 2), format.sas = "HOMEF"),
      dti = structure(c(12.5, 30, 41, 8), format.sas = "DTIBAND"),
      income = structure(c(900, 1200, NA, 2500), format.sas = "DOLLAR12.2"),
      purpose = c("car", "café", "", "car")
    ), "tests/io/made_up.sas7bdat")
    """
    source = statistical_file.StatisticalFile(Path(__file__).with_name("made_up.sas7bdat"), ReadSettings(), None)
    assert next(source.batches()).to_pydict() == {
        "opened": [date(1959, 12, 31), date(2020, 2, 29), None, date(2021, 7, 1)],
        "applied": [datetime(1960, 1, 1, 0, 0, 1), datetime(2020, 2, 29, 23, 59, 59), None, datetime(2021, 6, 30, 8)],
        "months": ["3", ".A", ".Z", ""],
        "home": ["1", "2", ".R", "2"],
        "dti": [12.5, 30, 41, 8],
        "income": [900, 1200, None, 2500],
        "purpose": ["car", "café", "", "car"],
    }
    assert source.coded_columns(source.columns) == ["home"]


def test_a_format_is_the_users_own_unless_sas_comes_with_it():
    assert all(map(is_user_defined, ["HOMEF.", "DTIBAND8.", "F2F.", "YESNO", "DATEGRP."]))
    assert not any(map(is_user_defined, [None, "8.2", "BEST12.", "F8.", "Z5", "PERCENT8.1", "DATE9.", "TIME8."]))


def test_init_lists_sas_codes_as_categorical_but_no_amount_or_protected_column(tmp_path):
    rows = np.arange(600)
    loans = make_loans(600).assign(home=rows % 4, kids=rows % 3, sex=rows % 2)
    formats = {"home": "HOMEF.", "kids": "BEST12.", "sex": "SEXF.", "age": "AGEBAND.", "bad": "YESNO."}
    pyreadstat.write_xport(loans, tmp_path / "a.xpt", variable_format=formats)
    status, said, *_ = woeflow("init", tmp_path / "new", "--data", tmp_path / "a.xpt", "--target", "bad")
    data = parse_yaml((tmp_path / "new/params.yaml").read_bytes())["data"]
    assert (status, data["categorical"], data["protected"]) == (0, ["home"], ["sex"])
    assert "data.categorical is set to home:" in said


def test_labels_name_categories_but_a_number_keeps_its_codes_and_special_blanks(tmp_path):
    table = pd.DataFrame({"home": [1, 2, "a", None], "months": [3, 99, "a", "z"]}, dtype=object)
    labels = {"home": {1: "Own", 2: "Rent", "a": "Refused"}, "months": {99: "Never"}}
    missing = {"home": ["a"], "months": ["a", "z"]}
    pyreadstat.write_dta(table, tmp_path / "a.dta", variable_value_labels=labels, missing_user_values=missing)
    assert read_table(tmp_path / "a.dta").fillna("").to_dict("list") == {
        "home": ["Own", "Rent", "Refused", ""],
        "months": ["3", "99", ".A", ".Z"],
    }


def test_a_stata_file_from_pandas_scores_as_its_csv(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_in(tmp_path, make_loans(1000), {"models": {"scorecard": {}}})
    later = make_loans(300, 1)
    later.to_csv("later.csv", index=False)
    later.astype({"purpose": "category", "usage": "float32"}).to_stata("later.dta", write_index=False)
    for ending in ("csv", "dta"):
        assert woeflow("score", f"later.{ending}", "-o", f"{ending}.csv", "--model", "models/scorecard")[0] == 0
    assert (tmp_path / "dta.csv").read_bytes() == (tmp_path / "csv.csv").read_bytes()


@pytest.mark.parametrize("bad", ["Default", "1"])
def test_init_takes_a_label_or_a_code_and_lists_what_spss_calls_missing(tmp_path, bad):
    options = {"variable_value_labels": {"bad": {0: "Paid", 1: "Default"}}, "missing_ranges": {"age": [40]}}
    pyreadstat.write_sav(make_loans(600), tmp_path / "a.sav", **options)
    assert (
        woeflow("init", tmp_path / "new", "--data", tmp_path / "a.sav", "--target", "bad", "--bad-label", bad)[0] == 0
    )
    data = parse_yaml((tmp_path / "new/params.yaml").read_bytes())["data"]
    assert data["special_values"] == [{"column": "age", "values": [40]}]


def test_an_encoding_can_be_named(tmp_path):
    pd.DataFrame({"town": ["abcd"]}).to_stata(file := tmp_path / "a.dta", write_index=False, version=114)
    file.write_bytes(file.read_bytes().replace(b"abcd", "北京".encode("gbk")))
    assert read_table(file, encoding="gbk")["town"].tolist() == ["北京"]
    with pytest.raises(WoeflowError, match=r"data\.encoding"):
        read_table(file, encoding="ascii")


def test_a_later_file_is_read_in_the_encoding_that_training_was_given(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_loans(1500).to_stata(file := tmp_path / "a.dta", write_index=False, version=114)
    file.write_bytes(file.read_bytes().replace(b"home", "住房".encode("gbk")))
    settings = {"data.path": "a.dta", "data.encoding": "gbk", "models": {"scorecard": {}}}
    run_in(tmp_path, None, settings | {"merge_features.include": ["purpose"]})
    assert woeflow("score", "a.dta", "-o", "out.csv", "--model", "models/scorecard")[0] == 0
    assert "住房" in (tmp_path / "reports/points.csv").read_text("utf-8")
    assert "purpose" not in "".join(pd.read_csv("out.csv")["flags"].dropna())


@pytest.mark.parametrize("ending", [*WRITERS, "sas7bdat"])
def test_a_damaged_file_gets_one_line(tmp_path, ending):
    contents = [b"", b"income,bad\n1,0\n" * 200]
    file = tmp_path / f"a.{ending}"
    if ending in WRITERS:
        WRITERS[ending](make_loans(300).rename(columns=str.upper), file)
        contents.append(file.read_bytes()[: file.stat().st_size * 2 // 3 | 1])
    for content in contents:
        file.write_bytes(content)
        with pytest.raises(WoeflowError, match="is damaged"):
            read_table(file)
