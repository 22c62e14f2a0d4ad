"""No borrower can be made out in what git takes, in the report, or in what is printed."""

import numpy as np
import pandas as pd
import pytest

from tests.support import CARDS, files_of, make_loans, run_in
from woeflow import WoeflowError

IN_GIT = ("reports/*.csv", "reports/*.json", "reports/plots/*.*")


def test_names_and_contacts_of_borrowers_with_many_rows_are_shown_nowhere(tmp_path, capsys):
    loans, who = make_loans(2160).drop(columns="loan_id"), np.arange(2160) % 60
    personal = {
        "f1": [f"Surname{at} Given" for at in who],
        "f2": [f"person{at}@example.org" for at in who],
        "f3": [f"555-010-{at:04}" for at in who],
    }
    run_in(tmp_path, loans.assign(**personal), {"models": CARDS, "merge_features.how": "all"}, "report")
    for content in (*files_of(tmp_path, "reports/**/*", "models/*/*").values(), capsys.readouterr().out.encode()):
        assert not any(part in content for part in (b"Surname", b"@example", b"555-010"))


def test_git_names_no_category_of_a_column_with_many_nor_anything_of_an_excluded_one(tmp_path):
    loans, rng = make_loans(4000), np.random.default_rng(0)
    loans["dealer"] = [f"Dealer{at}" for at in rng.integers(0, 30, 4000) + 3 * loans["bad"]]
    run_in(tmp_path, loans, {"models": CARDS, "merge_features.exclude": ["PURPOSE"]}, "report")
    assert "dealer" in set(pd.read_csv(tmp_path / "reports/points.csv")["feature"])
    assert not any(b"Dealer" in content or b"travel" in content for content in files_of(tmp_path, *IN_GIT).values())
    assert "Dealer7" in (tmp_path / "reports/report.html").read_text()


def test_rarity_goes_by_borrowers_and_never_by_weights(tmp_path):
    loans = make_loans(1000).assign(weight=1.0, sample=["train"] * 700 + ["test"] * 300)
    loans.loc[0, ["purpose", "weight", "age", "bad"]] = ["a yacht", 25, np.nan, 1]
    loans.loc[1:40, ["loan_id", "purpose"]] = ["one borrower", "a castle"]
    changes = {"data.weight": "weight", "data.id": "loan_id", "split.column": "sample", "merge_features.how": "all"}
    run_in(tmp_path, loans, {"models": CARDS} | changes, "report")
    assert not any(
        b"yacht" in content or b"castle" in content for content in files_of(tmp_path, "reports/**/*").values()
    )
    age = pd.read_csv(tmp_path / "reports/bins.csv").query("feature == 'age'")
    assert "Missing" not in set(age["bin"]) and (age["rows"].sum(), age["count"].sum()) == (700, 724)
    blank = pd.read_csv(tmp_path / "reports/points.csv").query("feature == 'age' and bin == 'Missing'")
    assert len(blank) == 2 and blank[["share", "bad_rate"]].isna().all(axis=None)


def test_a_wrong_target_quotes_no_cell(tmp_path):
    with pytest.raises(WoeflowError, match="25 different values") as refusal:
        run_in(tmp_path, make_loans(500).assign(who=[f"Surname{at % 25}" for at in range(500)]), {"data.target": "who"})
    assert "Surname" not in str(refusal.value)


@pytest.mark.parametrize(("overrides", "found"), [([], True), ([{"feature": "age", "trend": "descending"}], False)])
def test_fewer_points_for_the_elderly_are_a_finding(tmp_path, overrides, found):
    """In these loans, risk rises on both sides of 45."""
    run_in(tmp_path, make_loans(), {"models": CARDS, "bin.overrides": overrides, "merge_features.how": "all"}, "report")
    assert ("12 CFR 1002.6(b)(2)" in (tmp_path / "reports/report.html").read_text()) == found


@pytest.mark.parametrize(
    ("name", "spelt"),
    [
        ("DAYS_BIRTH", lambda age: -age * 365 - 20),
        ("age_in_months", lambda age: age * 12 + 5),
        ("birth_year", lambda age: 2020 - age),
        (
            "age_band",
            lambda age: pd.cut(age, [0, 30, 45, 61, 99], labels=["18-30", "31-45", "46-61", "62+"]).astype(str),
        ),
    ],
)
def test_age_is_known_in_other_forms(tmp_path, name, spelt):
    loans = make_loans()
    loans[name] = spelt(loans.pop("age"))
    run_in(tmp_path, loans, {"models": {"logistic": {}}, "merge_features.how": "all"}, "report")
    assert f"points fewer for {name}" in (tmp_path / "reports/report.html").read_text()


def test_git_names_no_category_of_a_column_of_what_may_be_peoples_names(tmp_path):
    loans = make_loans(2000).assign(f1=[f"Given Surname{'abcdefghijklmnopqrstuvwxy'[at % 25]}" for at in range(2000)])
    run_in(tmp_path, loans, {"models": CARDS, "merge_features.how": "all"})
    assert not any(b"Surname" in content for content in files_of(tmp_path, *IN_GIT).values())
