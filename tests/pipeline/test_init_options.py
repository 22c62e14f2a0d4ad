"""The roles that `woeflow init` takes, and errors that say all that is needed at once."""

import shlex

import numpy as np
import pytest

from tests.support import make_loans, woeflow
from woeflow.pipeline.params import parse_yaml

PEOPLE = ["Mary Good", "Li Na", "王伟", "okafor", "J. Smith", "Ana Paid", "Tom Low", "Ines Roth"]


def test_the_first_error_names_all_that_the_second_try_needs(tmp_path):
    loans, rows = make_loans(900).drop(columns=["usage", "noise"]), np.arange(900)
    status = np.where(loans.pop("bad"), "Charged Off", np.where(rows % 3, "Current", "Fully Paid"))
    loans.assign(
        status=status,
        income=[f"{1 + row % 90},{101 + row % 7}" for row in rows],
        issued=[f"0{1 + row % 9}/0{1 + row % 5}/2020" for row in rows],
        w=1 + rows % 2,
        last_paid=rows % 11,
        old_score=rows % 13,
    ).to_csv(tmp_path / "loans.csv", sep=";", index=False)
    command = ["init", tmp_path / "new", "--data", tmp_path / "loans.csv", "--target", "status", "--date", "Issued"]
    error = woeflow(*command, "--weight", "ww", "--exclude", "lst_*", "--protected", "agee")[0]
    assert "6 things need correcting" in error and not (tmp_path / "new").exists()
    example = "--bad-label 'Charged Off' --good-label 'Fully Paid'"
    for needed in ("(--weight) names 'ww'", "mean 'last_paid'", "mean 'age'", "--date-format", "--decimal", example):
        assert needed in error

    second = f"{example} --weight w --exclude 'last_*' --protected age --date-format %d/%m/%Y --decimal ."
    assert woeflow(*command, *shlex.split(second), "--benchmark", "old_score", "--oot-from", "2020-05-01")[0] == 0
    params = parse_yaml((tmp_path / "new/params.yaml").read_bytes())
    expected = {"date": "issued", "weight": "w", "exclude": ["last_*"], "protected": ["age", "sex"]}
    assert params["data"].items() >= (expected | {"benchmark": ["old_score"], "date_format": "%d/%m/%Y"}).items()
    assert params["split"]["oot_from"] == "2020-05-01"


def test_a_misspelt_column_does_not_hide_its_own_faults(tmp_path):
    table = make_loans(300).assign(status=["late", "paid", "paid"] * 100, issued="01/02/2020", weight=-1)
    table.to_csv(tmp_path / "loans.csv", index=False)
    options = ["--target", "stauts", "--date", "isued", "--weight", "weight"]
    error = woeflow("init", tmp_path / "new", "--data", tmp_path / "loans.csv", *options)[0]
    for needed in ("5 things", "mean 'status'", "mean 'issued'", "--bad-label", "--date-format", "negative"):
        assert needed in error


def refusal(tmp_path, column, values, *options):
    make_loans(len(values)).assign(**{column: values}).to_csv(tmp_path / "loans.csv", index=False)
    return woeflow("init", tmp_path / "new", "--data", tmp_path / "loans.csv", "--target", column, *options)[0]


@pytest.mark.parametrize("people", [PEOPLE, PEOPLE[:2], PEOPLE[:1]])
@pytest.mark.parametrize("options", [(), ("--bad-label", "default")])
def test_a_wrong_target_quotes_no_name_however_few_there_are(tmp_path, people, options):
    error = refusal(tmp_path, "handled_by", people * 50, *options)
    assert "names the outcome" in error and not [name for name in people if name in error]


@pytest.mark.parametrize(
    ("column", "good", "bad"),
    [("flag", "N", "Y"), ("x", "Fully Paid", "Late (31-120 days)"), ("status", "gut", "faul")],
)
def test_outcomes_are_quoted_but_not_a_stray_name_among_them(tmp_path, column, good, bad):
    error = refusal(tmp_path, column, [good] * 200 + [bad] * 50 + PEOPLE[:1])
    assert f"'{good}' (200 rows), '{bad}' (50 rows) and 1 more." in error and PEOPLE[0] not in error


def test_roles_need_a_table(tmp_path):
    assert "--date is for your own table" in woeflow("init", tmp_path, "--date", "issued")[0]


def test_the_codes_of_a_benchmark_are_written_down(tmp_path):
    rows = np.arange(600)
    make_loans(600).assign(old=np.where(rows % 10, 400 + rows % 300, 9999)).to_csv(tmp_path / "loans.csv", index=False)
    options = ["--data", tmp_path / "loans.csv", "--target", "bad", "--benchmark", "old"]
    assert woeflow("init", tmp_path / "new", *options)[0] == 0
    params = parse_yaml((tmp_path / "new/params.yaml").read_bytes())
    assert params["data"]["special_values"] == [{"column": "old", "values": [9999]}]
