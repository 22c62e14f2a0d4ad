"""The report's figures, words and safety."""

import json
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import brier_score_loss, roc_auc_score

from tests.report.reading import champion_scores, sheets_of, table_of
from tests.support import CARDS, make_loans, run_in
from woeflow import load_model


@pytest.fixture(scope="module")
def test_rows(project, loans):
    return champion_scores(project, loans.query("sample == 'test'"))


def test_the_workbook_has_every_section_with_charts_and_the_metrics_own_numbers(project):
    book = openpyxl.load_workbook(project / "reports/report.xlsx")
    assert book.sheetnames[:10] == [
        "Summary",
        "Data",
        "Selection",
        "Features",
        "Models",
        "Scorecards",
        "Strategy",
        "Validation",
        "Fairness",
        "Provenance",
    ]
    assert [len(book[name]._charts) for name in ("Models", "Scorecards", "Strategy")] == [4, 4, 2]
    for model in table_of(project, "Models", "Leaderboard: Test").to_dict("records"):
        metrics = json.loads((project / f"reports/metrics/{model['Model']}.json").read_text())["test"]
        assert (model["AUC"], model["KS"]) == (metrics["auc"], metrics["ks"])
        assert f">{metrics['ks']:.4f}<" in (project / "reports/report.html").read_text()


def test_grades_and_checks_against_the_scores(project, test_rows):
    table = table_of(project, "Validation", "Rating grades: Test")[:-1]
    grades = test_rows.groupby(pd.cut(test_rows["pd"], [0, *table["PD up to"]]))
    rows, bads = grades.size(), grades["bad"].sum()
    assert table["Rows"].tolist() == rows.tolist()
    assert table["Jeffreys p-value"].tolist() == pytest.approx(
        stats.beta.cdf(grades["pd"].mean(), bads + 0.5, rows - bads + 0.5)
    )
    checks = table_of(project, "Validation", "Checks: Test").set_index("Check")["Value"]
    assert checks["Brier score"] == pytest.approx(brier_score_loss(test_rows["bad"], test_rows["pd"]))
    assert "No out-of-time test was done" in (project / "reports/report.html").read_text()


def test_strategy_and_fairness_against_the_scores(project, test_rows):
    approved = test_rows.query("decision == 'approve'")
    at_cutoff = table_of(project, "Strategy", "The champion at each cutoff, on the test rows").loc[
        lambda table: table.eq("The model's cutoff").any(axis=1)
    ]
    profit = (len(approved) - 6 * approved["bad"].sum()) / len(test_rows)
    assert at_cutoff.iloc[0][
        ["Approval rate", "Bad rate of approved", "Profit per applicant"]
    ].tolist() == pytest.approx([len(approved) / len(test_rows), approved["bad"].mean(), profit])
    groups, table = test_rows.groupby("sex"), table_of(project, "Fairness", "By sex, on the test rows")
    rates = approved.groupby("sex").size() / groups.size()
    assert table["Adverse impact ratio"].tolist() == pytest.approx((rates / rates.max()).tolist())
    assert table["AUC"].tolist() == pytest.approx([roc_auc_score(rows["bad"], rows["pd"]) for _, rows in groups])


@pytest.mark.parametrize("name", CARDS)
def test_score_bands_against_the_scores(project, test_rows, name):
    score, bad = load_model(project / "models" / name).score(test_rows)["score"], test_rows["bad"]
    for band in table_of(project, "Scorecards", f"Score bands: {name}, on the test rows")[:-1].to_dict("records"):
        declined = score <= int(band["Score"].split()[-1])
        assert (band["Bads captured"], band["Goods captured"]) == pytest.approx(
            (declined[bad == 1].mean(), declined[bad == 0].mean())
        )


def test_out_of_time_results_and_periods(tmp_path):
    loans = make_loans(6000).assign(day=pd.date_range("2015-01-01", "2022-12-31", 6000))
    late = loans["day"] >= "2021-01-01"
    loans["income"] = loans["income"].mask(late, loans["income"] * 3)
    metrics = run_in(
        tmp_path,
        loans,
        {"data.date": "day", "data.id": "loan_id", "split.oot_from": "2021-01-01", "models": {"scorecard": {}}},
        "report",
    )
    rows = champion_scores(tmp_path, loans[late])
    assert metrics["scorecard"]["oot"]["auc"] == pytest.approx(roc_auc_score(rows["bad"], rows["pd"]), abs=1e-6)
    periods, last = (
        table_of(tmp_path, "Validation", "By period, on test and out-of-time rows").set_index("Period"),
        rows.query("day >= '2022'"),
    )
    assert periods["AUC"]["2022"] == pytest.approx(roc_auc_score(last["bad"], last["pd"]))
    assert periods["PSI"]["2022"] > 0.25 > periods["PSI"]["2020"]
    page = (tmp_path / "reports/report.html").read_text()
    assert "These features have shifted since training: income." in page and "Out-of-time: the PDs are too low" in page
    assert "No out-of-time test" not in page


def test_users_text_stays_text_and_no_borrower_is_shown(chinese):
    page = (chinese / "reports/report.html").read_text()
    assert "<script" not in page and "&lt;script&gt;" in page and "L0-0" not in page
    cells = [
        cell for sheet in openpyxl.load_workbook(chinese / "reports/report.xlsx") for row in sheet.rows for cell in row
    ]
    assert {cell.data_type for cell in cells} <= {"s", "n"}
    assert {"=1+1", "=cmd()"} <= {cell.value for cell in cells}
    assert "'=cmd()" in pd.read_csv(chinese / "reports/features.csv")["feature"].tolist()


def test_the_chinese_report_has_no_english_sentence(chinese):
    page = re.sub(r"<style>.*?</style>|<[^>]*>", "|", (chinese / "reports/report.html").read_text(), flags=re.DOTALL)
    assert re.findall(r"[A-Za-z]+ [a-z]+ [a-z]+|Missing|Unseen|descending|valley|Project-Id", page) == []


def test_a_category_that_reads_like_one_of_woeflows_labels_stays_as_typed(tmp_path):
    names = {"car": "Special offer", "home": "Missing", "travel": "a or Missing", "business": "3 rare categories"}
    loans = make_loans(2000).assign(purpose=lambda table: table["purpose"].map(names).mask(table.index % 9 == 0))
    run_in(
        tmp_path,
        loans,
        {
            "report.language": "zh",
            "bin.method": "distinct",
            "merge_features.include": ["purpose"],
            "models": {"logistic": {}},
        },
        "report",
    )
    cells = {cell for row in sheets_of(tmp_path)["附录：初筛分箱"] for cell in row}
    assert {"Special offer", '"Missing"', "a or Missing", "3 rare categories", "缺失"} <= cells


def test_the_classic_recipe_lists_no_single_value_in_git(tmp_path):
    loans = make_loans(2000).assign(town=lambda table: np.where(table.index % 500 == 1, "Tinyville", table["purpose"]))
    run_in(
        tmp_path,
        loans,
        {"bin.method": "distinct", "woe_iv.pure_bins": "zero", "models": CARDS, "merge_features.how": "all"},
        "report",
    )
    assert "income" not in set(pd.read_csv(tmp_path / "reports/bins.csv")["feature"])
    assert (pd.read_csv(tmp_path / "reports/points.csv")["feature"] == "income").sum() < 20
    assert not [file for file in (tmp_path / "reports").glob("*.*") if b"Tinyville" in file.read_bytes()]
