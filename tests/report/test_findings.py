"""Findings on the analyst's rules, formulas and segments."""

import json

import numpy as np
import pandas as pd
import pytest

from tests.report.reading import findings_of, section_of, table_of
from tests.support import make_loans, run_in


@pytest.fixture(scope="module")
def book():
    """Risk rises on both sides of 45. A third of the loans of 2021 are still running."""
    loans = make_loans(3000)
    day = pd.Series(pd.date_range("2019-01-01", "2021-12-31", len(loans)).normalize())
    running = (day.dt.year == 2021) & (loans.index % 3 == 0)
    return loans.assign(
        day=day,
        dob=day - pd.to_timedelta(loans.pop("age") * 365.25 + 90, "D").dt.round("D"),
        term=np.where(loans.index % 2, "36 months", "60 months"),
        staff=(loans.index % 40 == 0).astype(int),
        bad=loans["bad"].map({0: "paid", 1: "lost"}).mask(running, "current"),
    ).drop(columns="age", errors="ignore")


@pytest.fixture(scope="module")
def project(tmp_path_factory, book):
    folder = tmp_path_factory.mktemp("findings")
    policy = ["term = 60", "staff = 1", "usage > 0.7", "usage > 0.8"]
    changes = {
        "data.bad_label": "lost",
        "data.date": "day",
        "data.exclude": ["dob", "arrears"],
        "data.leave_out": [
            {"when": "bad = 'current'", "reason": "Running"},
            {"when": "staff = 1", "reason": "Staff"},
            {"when": "purpose = 'travels'", "reason": "Travel"},
        ],
        "derive": [
            {"name": "span", "formula": "months_between(day, dob)"},
            {"name": "x", "formula": "span / 12"},
            {"name": "doubled", "formula": "arrears * 2"},
            {"name": "late", "formula": "doubled + 1"},
        ],
        "models": {"scorecard": {"features": ["x", "late", "usage"]}, "logistic": {"features": ["span", "usage"]}},
        "merge_features.how": "all",
        "train.cutoff": {"score": 534},
        "train.population_bad_rate": 0.05,
        "policy.refer_within": 2,
        "policy.rules": [{"when": when, "decision": "decline", "reason": "No"} for when in policy],
    }
    run_in(folder, book, changes, "report")
    return folder


def amber(folder, words):
    return [text for light, text, _ in findings_of(folder) if light == "amber" and words in text]


def test_only_the_rules_that_hold_for_no_row_are_findings(project):
    """Not the one that an earlier rule covers, nor the one that repeats a rule of data.leave_out."""
    assert amber(project, "holds for no row") == [
        "In data.leave_out, the rule “purpose = 'travels'” holds for no row. For 'travels', did you mean 'travel'?",
        "In policy.rules, the rule “term = 60” holds for no row. For '60', did you mean '60 months'?",
    ]
    assert table_of(project, "Data", "From the file to the samples").set_index("Step")["Rows"]["Left out: Travel"] == 0


def test_an_outcome_that_a_rule_leaves_out_is_still_known_and_still_open(project, book):
    assert json.loads((project / "data/schema.json").read_bytes())["origin"]["target"]["others"] == ["current"]
    (text,) = amber(project, "not final")
    assert text.startswith(f"From 2021 Q1 on, {((book['bad'] == 'current') & (book['staff'] == 0)).sum()} loans (33%)")


def test_age_is_followed_back_to_the_date_of_birth(project):
    assert len(amber(project, "62 and over")) == 2
    assert amber(project, "fewer for x than") and amber(project, "fewer for span than")


def test_a_feature_from_an_excluded_column_is_a_finding_unless_that_is_a_date(project):
    (text,) = amber(project, "data.exclude")
    assert text.startswith("late follows from arrears, in")


def test_the_card_allows_for_the_refer_band(project):
    assert "A score of 537 or more is approved. One under 532 is declined" in section_of(project, "cards")


def test_the_metrics_approval_rate_is_that_of_the_summary(project):
    rate = json.loads((project / "reports/metrics/scorecard.json").read_bytes())["test"]["approval_rate"]
    assert f"Approval rate, weighted</dt><dd>{rate:.1%}" in section_of(project, "summary")
