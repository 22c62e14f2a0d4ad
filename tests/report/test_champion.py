"""The report follows the champion and its policy: its figures are those of scoring the raw rows."""

import contextlib
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import stats
from sklearn.metrics import roc_auc_score

from stages import evaluate, report
from tests.report.reading import champion_scores, findings_of, section_of, sheets_of, table_of
from tests.support import run_in
from woeflow import WoeflowError

TITLES = {"test": "the test rows", "oot": "the out-of-time rows"}


def held_back(folder, book, sample):
    return champion_scores(
        folder, book[(book["sample"] == sample) & book["bad"].notna() & (book["channel"] != "staff")]
    )


def changed(steered, folder, section, key, value, stages=(evaluate, report)):
    if not folder.exists():
        shutil.copytree(steered, folder)
    with contextlib.chdir(folder):
        params = yaml.safe_load(Path("params.yaml").read_text())
        params[section][key] = value
        Path("params.yaml").write_text(yaml.safe_dump(params, sort_keys=False))
        for stage in stages:
            stage.main()
    return folder


def test_the_waterfall_by_reason_and_by_period(steered, book):
    staff = book["channel"] == "staff"
    running = book["bad"].isna() & ~staff
    steps = table_of(steered, "Data", "From the file to the samples").set_index("Step")["Rows"]
    reasons = ["Rows in the file", "Left out: <i>Staff</i> loans", "Left out: no outcome", "Rows in the samples"]
    assert steps[reasons].tolist() == [6000, staff.sum(), running.sum(), (~staff & ~running).sum()]
    periods, quarter = table_of(steered, "Data", "Rows left out, by period"), book["day"].dt.to_period("Q")
    assert periods["<i>Staff</i> loans"].tolist() == staff.groupby(quarter).sum().tolist()
    assert periods["no outcome"].tolist() == running.groupby(quarter).sum().tolist()
    assert periods["Rows in the file"].tolist() == book.groupby(quarter).size().tolist()
    (remark,) = (text for _, text, _ in findings_of(steered) if "not final" in text)
    assert remark.startswith(f"From 2022 Q1 on, {running.sum()} loans (25%)")


@pytest.mark.parametrize("champion", ["scorecard", "decision_tree", "blend"])
def test_a_cutoff_copied_from_the_table_gives_that_rows_decisions(steered, book, tmp_path, champion):
    folder = changed(steered, tmp_path / "copy", "evaluate", "champion", champion)
    assert f"<dd>{champion}</dd>" in section_of(folder, "summary")
    rows = held_back(folder, book, "oot")
    approval = rows["decision"].eq("approve").groupby(rows["sex"]).mean()
    fairness = table_of(folder, "Fairness", "By sex, on the out-of-time rows")
    assert fairness["Approval rate"].tolist() == pytest.approx(approval.tolist())
    assert table_of(folder, "Validation", "Rating grades: Out-of-time")["Mean PD"].iloc[-1] == pytest.approx(
        rows["pd"].mean()
    )

    offers = {
        sample: table_of(folder, "Strategy", f"The champion at each cutoff, on {title}").iloc[6]
        for sample, title in TITLES.items()
    }
    changed(steered, folder, "train", "cutoff", {"score": float(offers["oot"]["Cutoff score"])}, [evaluate])
    for sample, offer in offers.items():
        rows = held_back(folder, book, sample)
        approved, referred = rows["decision"] == "approve", rows["decision"] == "refer"
        assert offer[["Approval rate", "Referral rate", "Bad rate of approved"]].tolist() == pytest.approx(
            [approved.mean(), referred.mean(), rows["bad"][approved].mean()]
        )


def test_each_loan_is_decided_once(steered, book):
    rows, table = held_back(steered, book, "test"), table_of(steered, "Strategy", "Decisions: Test")
    counts = table.groupby(table["Decision"].str.lower())["Rows"].sum()
    assert counts.to_dict() == rows["decision"].value_counts().to_dict()
    cutoff = dict(row[:2] for row in sheets_of(steered)["Summary"])["Cutoff score"]
    by_rule = (rows["usage"] > 0.7) & (rows["score"] >= cutoff - 2)
    assert table.set_index("Decided by")["Rows"]["usage > 0.7"] == by_rule.sum() > 0


def holds(label, value):
    """Whether a bin's label covers the value, read as a person would."""
    if pd.isna(value):
        return label.endswith("Missing")
    if isinstance(value, str):
        return value in label.split(", ")
    edges = [float(each.replace(",", "").replace("−", "-")) for each in re.findall(r"−?\d[\d,]*\.?\d*", label)]
    readings = {
        "#": lambda only: value == only,
        "# or less": lambda high: value <= high,
        "# to #": lambda low, high: low <= value <= high,
        "# or more": lambda low: value >= low,
        "up to #": lambda high: value <= high,
        "over # up to #": lambda low, high: low < value <= high,
        "over #": lambda low: value > low,
    }
    form = re.sub(r"−?\d[\d,]*\.?\d*,?", "#", label)
    return form in readings and readings[form](*edges)


def test_the_card_applied_by_hand_gives_the_score(steered, book):
    card = table_of(steered, "Scorecards", "Points: scorecard").dropna(subset="Points")
    features = card["Feature"].replace("", None).ffill()
    rows = held_back(steered, book, "test").assign(income_by_age=lambda table: table["income"] / table["age"])
    for row in rows[:200].to_dict("records"):
        bins = zip(features[1:], card["Bin"][1:], card["Points"][1:], strict=True)
        earned = [points for feature, label, points in bins if holds(label, row[feature])]
        assert (len(earned), card["Points"][0] + sum(earned)) == (features.nunique() - 1, row["score"])


def test_the_features_are_shown_in_the_cards_own_bins(steered, book):
    card = table_of(steered, "Scorecards", "Points: scorecard")
    on_card = card[card["Feature"].replace("", None).ffill() == "usage"].set_index("Bin")["Points"]
    kept = book[book["bad"].notna() & (book["channel"] != "staff")]
    train = kept[kept["sample"] == "train"]["bad"]
    for shown in table_of(steered, "Features", "usage").to_dict("records"):
        own = kept[[holds(shown["Bin"], value) for value in kept["usage"]]].groupby("sample")["bad"]
        rates = [shown[f"{name}: Bad rate"] for name in ("Out-of-time", "Test", "Train")]
        assert rates == pytest.approx(own.mean().tolist()) and shown["Points"] == on_card[shown["Bin"]]
        assert shown["WOE"] == pytest.approx(np.log(rates[2] / (1 - rates[2]) * (1 - train.mean()) / train.mean()))


def test_points_against_the_risk_are_a_finding_only_where_they_are(steered):
    found = [(text, key) for _, text, key in findings_of(steered) if "against the observed risk" in text]
    assert ("Out-of-time: points run against the observed risk in arrears.", "features") in found
    assert not any(text.startswith("Test") for text, _ in found)


def test_what_the_analyst_set_by_hand_is_shown(tmp_path, loans):
    by_hand = {"features": ["usage", "purpose"], "points": [{"feature": "usage", "value": None, "points": 30}]}
    override = {"feature": "purpose", "groups": [["car"], ["home"]], "missing_with": "riskiest", "note": "By policy"}
    run_in(tmp_path, loans, {"models": {"scorecard": by_hand}, "bin.overrides": [override]}, "report")
    assert table_of(tmp_path, "Features", "Overrides of bins")["Note"].tolist() == ["By policy"]
    assert table_of(tmp_path, "Scorecards", "Points set by hand: scorecard").iloc[0, :3].tolist() == [
        "usage",
        "Missing",
        30,
    ]
    assert "all other values or Missing" in set(table_of(tmp_path, "Scorecards", "Points: scorecard")["Bin"])
    # In these loans a blank usage is risky, so its 30 points are wrong.
    assert ("amber", "Train: points run against the observed risk in usage.", "features") in findings_of(tmp_path)


def test_segments_against_the_scores(steered, book):
    for sample, title in TITLES.items():
        groups = held_back(steered, book, sample).groupby("channel")
        table, bads = table_of(steered, "Segments", f"By channel, on {title}"), groups["bad"].sum()
        assert table["Segment"].tolist() == ["shop", "web"]
        assert table["Gini"].tolist() == pytest.approx([2 * roc_auc_score(each.bad, each.pd) - 1 for _, each in groups])
        assert table["Jeffreys p-value"].tolist() == pytest.approx(
            stats.beta.cdf(groups["pd"].mean(), bads + 0.5, groups.size() - bads + 0.5)
        )


def test_benchmarks_are_compared_on_the_rows_that_have_them(steered, book):
    found = pd.read_csv(steered / "reports/benchmark.csv").set_index(["benchmark", "sample"])
    for sample in TITLES:
        rows = held_back(steered, book, sample)
        for name, risk in (("bureau", -rows["bureau"].dropna()), ("grade", rows["grade"].map(ord))):
            own = rows.loc[risk.index]
            assert found.loc[(name, sample), ["auc", "champion_auc"]].tolist() == pytest.approx(
                [roc_auc_score(own["bad"], risk), roc_auc_score(own["bad"], own["pd"])], abs=1e-6
            )
            swaps = table_of(steered, "Benchmark", f"Swap sets: {name}, on {TITLES[sample]}")
            assert swaps["Rows"][-2:].tolist() == pytest.approx([own["decision"].eq("approve").sum()] * 2)


def test_the_summary_leads_out_of_time_and_says_what_the_challenger_would_gain(steered):
    gini = {file.stem: json.loads(file.read_text())["oot"]["gini"] for file in steered.glob("reports/metrics/*.json")}
    summary = section_of(steered, "summary")
    assert summary.index("Out-of-time Gini") < summary.index("Test Gini")
    name, verb, gap = re.search(r"best challenger is (\w+).*? would (gain|lose) ([\d.]+)", summary).groups()
    assert float(gap) * (1 if verb == "gain" else -1) == pytest.approx(gini[name] - gini["scorecard"], abs=5e-4)


def test_every_section_with_a_lit_check_is_linked_from_the_summary(steered):
    page = (steered / "reports/report.html").read_text()
    sections = {key: section_of(steered, key) for key in re.findall(r'<section id="(\w+)"', page)[1:]}
    for light in ("amber", "red"):
        lit = {key for key, own in sections.items() if f'"light {light}"' in own}
        assert lit and lit <= {key for own, _, key in findings_of(steered) if own in (light, "red")} <= set(sections)


def test_notes_reasons_and_formulas_appear_as_text(steered):
    page = (steered / "reports/report.html").read_text()
    assert not re.search("<script|<i>Staff|<b>above", page)
    assert "For &lt;script&gt;alert(1)&lt;/script&gt; new loans." in section_of(steered, "notes")
    cells = {cell for rows in sheets_of(steered).values() for row in rows for cell in row}
    assert {"• =SUM(A1)", "=Usage <b>above</b> policy", "income / age"} <= cells


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [("segments", ["chanel"], "report.segments.*chanel"), ("notes", "gone.md", "gone.md, which is not a file")],
)
def test_a_wrong_name_is_refused(steered, tmp_path, key, value, message):
    with pytest.raises(WoeflowError, match=message):
        changed(steered, tmp_path / "copy", "report", key, value, [report])
