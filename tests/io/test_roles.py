"""The columns that the names and patterns in params.yaml mean."""

from types import SimpleNamespace

import pytest

from woeflow import WoeflowError
from woeflow.io.roles import BENCHMARK, EXCLUDED, resolve_roles
from woeflow.io.settings import DataSettings
from woeflow.io.split import SplitSettings

COLUMNS = ["loan_id", "loan_status", "loan_date", "loan_amnt", "Last_Pymnt_D", "last_pymnt_amnt", "a[1]", "a1", "rate"]


def roles(derived=(), **settings):
    data = DataSettings.parse({"path": "loans.csv", "target": "loan_status"} | settings)
    return resolve_roles(SimpleNamespace(path="loans.csv", columns=COLUMNS), data, SplitSettings(), derived)


@pytest.mark.parametrize(
    ("pattern", "excluded"),
    [("LAST_pymnt_*", ["Last_Pymnt_D", "last_pymnt_amnt"]), ("a[1]", ["a[1]"]), ("a[0-9]", ["a1"]), ("r?te", ["rate"])],
)
def test_exclude_takes_patterns_but_a_name_wins(pattern, excluded):
    assert roles(exclude=[pattern]).set_aside == dict.fromkeys(excluded, EXCLUDED)


def test_a_pattern_takes_no_other_role():
    found = roles(exclude=["loan_*", "rate"], id="loan_id", date="loan_date", benchmark=["RATE"])
    assert found.benchmarks == ("rate",)
    assert found.set_aside == {
        "loan_id": "the id column",
        "loan_date": "the date column",
        "loan_amnt": EXCLUDED,
        "rate": BENCHMARK,
    }


def test_one_error_lists_every_name_that_does_not_fit():
    with pytest.raises(WoeflowError) as error:
        roles(date="loan_dat", exclude=["last_pymt_*", "zzz*"], benchmark=["loan_status"])
    head, date, pattern, unlike, benchmark = str(error.value).splitlines()
    assert head == "4 things need correcting:" and "Did you mean 'loan_date'" in date
    assert "Did you mean 'Last_Pymnt_D'" in pattern and "matches no column" in unlike and "one role" in benchmark


@pytest.mark.parametrize("key", ["categorical", "numeric", "protected", "benchmark", "exclude", "special_values"])
def test_a_derived_feature_is_not_taken_for_a_misspelt_column(key):
    entry = {"column": "rate2", "values": [9]} if key == "special_values" else "rate2"
    with pytest.raises(WoeflowError, match=f"data.{key} takes only the table's own columns, and 'rate2' is derived"):
        roles(derived=["rate2"], **{key: [entry]})
