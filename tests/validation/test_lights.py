"""The lights of the monitor and of the report tell the truth."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.report.reading import champion_scores, table_of
from tests.support import make_loans, run_in, with_split, woeflow
from woeflow import load_model
from woeflow.dataset.outcome import Outcome
from woeflow.io.settings import ReadSettings
from woeflow.metrics.ranking import Ranking, auc_fall_z, upper_p
from woeflow.report.monitor_page import console_lines, monitoring_report
from woeflow.report.page import render_html
from woeflow.training.families import FAMILIES
from woeflow.validation.lights import Limits
from woeflow.validation.monitor import monitor

FRESH = make_loans(12_000, seed=5)
QUICK = {"scorecard": {}, "lightgbm": {"num_leaves": 4, "learning_rate": 0.1}}


@pytest.fixture
def watch(tmp_path):
    def found(folder, batch, name="scorecard", change=lambda model: model):
        batch.to_parquet(tmp_path / "batch.parquet")
        model = change(load_model(folder / "models" / name).model)
        return monitor(model, tmp_path / "batch.parquet", ReadSettings(), Limits())

    return found


def at_bad_rate(loans, rate):
    goods, bads = loans.query("bad == 0"), loans.query("bad == 1")
    return pd.concat([goods, bads[: round(len(goods) * rate / (1 - rate))]])


@pytest.fixture(scope="module")
def shifted(tmp_path_factory, loans, roles):
    folder = tmp_path_factory.mktemp("shifted")
    run_in(folder, loans, roles | {"models": QUICK, "train.population_bad_rate": 0.04}, "report")
    return folder


@pytest.mark.parametrize("name", [*FAMILIES, "blend"])
def test_the_development_file_is_green(watch, project, loans, name):
    assert watch(project, loans, name).status == "green"


def test_words_that_training_took_for_blanks_are_no_news_but_more_of_them_are(watch, tmp_path, loans, roles):
    def with_words(every):
        rows = np.arange(len(loans))
        words = np.array([f"ask {chr(97 + row % 26)}{chr(97 + row // 26 % 26)}" for row in rows])
        return loans.assign(income=np.where(rows % every == 0, words, loans["income"].astype(str)))

    run_in(tmp_path, with_words(11), roles | {"models": {"scorecard": {}}, "data.numeric": ["income"]})
    assert watch(tmp_path, with_words(11)).status == "green"
    assert watch(tmp_path, with_words(3)).status == "red"


@pytest.mark.parametrize("feature", ["arrears", "purpose", "income"])
def test_a_booster_with_few_scores_is_green_on_its_own_population(watch, tmp_path, loans, feature):
    run_in(tmp_path, loans[[feature, "bad"]], {"models": QUICK})
    for name in ("lightgbm", "blend"):
        assert [watch(tmp_path, batch, name).status for batch in (loans, FRESH)] == ["green", "green"]


def test_after_reject_inference_the_development_file_is_green(watch, tmp_path, roles):
    applicants = with_split(make_loans(6000))
    is_declined = (applicants["arrears"] >= 1) & (np.arange(6000) % 7 > 0)
    (tmp_path / "data/declined").mkdir(parents=True)
    applicants[is_declined].drop(columns="bad").to_csv(tmp_path / "data/declined/declined.csv", index=False)
    changes = {"models": {"scorecard": {}}, "train.reject_inference": "fuzzy", "train.reject_odds": 4}
    run_in(tmp_path, applicants[~is_declined], roles | changes)
    assert watch(tmp_path, applicants[~is_declined]).status == "green"
    assert watch(tmp_path, applicants[~is_declined].assign(bad=0)).status == "red"


@pytest.mark.parametrize("name", [*QUICK, "blend"])
def test_with_a_population_bad_rate_both_the_sample_and_the_population_are_green(watch, shifted, loans, name):
    def as_format_1(model):
        return replace(model, baseline=replace(model.baseline, band_bad_rates=()))

    for batch, drawn_like in ((loans, "development"), (at_bad_rate(FRESH, 0.04), "population")):
        for found in (watch(shifted, batch, name), watch(shifted, batch, name, as_format_1)):
            assert (found.status, found.drawn_like) == ("green", drawn_like)
            assert (found.performance.overall.rows, found.performance.overall.bads) == (len(batch), batch["bad"].sum())


def test_a_population_that_goes_as_bad_as_the_sample_does_not_pass_for_it(watch, shifted, loans):
    batch = at_bad_rate(FRESH, 0.04)
    batch["bad"] = batch["bad"].mask(np.random.default_rng(0).random(len(batch)) < loans["bad"].mean() - 0.04, 1)
    assert watch(shifted, batch).performance.calibration_status == "red"


@pytest.mark.parametrize("kept", [0, 0.5])
def test_too_few_bads_are_a_finding(watch, project, kept):
    batch = FRESH[:2000].assign(bad=lambda rows: rows["bad"] * (rows.index < 2000 * kept))
    lines = console_lines(watch(project, batch))
    assert ": red," in lines[0]
    assert any("red: The PDs are too high" in line and f"{batch['bad'].mean():.1%} went bad" in line for line in lines)


def test_without_outcomes_the_first_words_are_that_performance_was_not_tested(watch, project, tmp_path):
    found = watch(project, FRESH[:2000].rename(columns={"bad": "went_bad"}))
    assert console_lines(found)[0].startswith("Performance was not tested")
    assert str(monitoring_report(found).sections[0].blocks[0].text).startswith("Performance was not tested")
    woeflow("monitor", tmp_path / "batch.parquet", "--model", project / "models/scorecard", "-o", tmp_path / "out")
    assert next(iter(json.loads((tmp_path / "out.json").read_text()).values())).startswith("performance was not tested")


def test_25_rows_are_too_few_to_tell(watch, project):
    found = watch(project, FRESH[:25])
    page = render_html(monitoring_report(found), "en")
    assert found.score_psi > 0.1 and (found.status, found.verdict) == ("grey", "too few rows to tell")
    assert "too few rows to tell" in console_lines(found)[0]
    assert "Too few rows to tell" in page and "None among" not in page


def test_the_report_gives_no_all_clear_on_25_later_rows(tmp_path, loans, roles):
    table = loans.assign(sample=loans["sample"].mask(loans.index < 25, "oot"))
    run_in(tmp_path, table, roles | {"models": {"scorecard": {}}}, "report")
    psi = table_of(tmp_path, "Validation", "Checks: Out-of-time").set_index("Check").iloc[6]
    assert psi["Value"] > 0.1 and "OK" not in str(psi["Status"])
    assert (
        "Too few rows to tell whether these have changed: Out-of-time scores"
        in (tmp_path / "reports/report.html").read_text()
    )


def test_with_no_drift_the_auc_test_is_red_once_in_a_hundred():
    rng = np.random.default_rng(0)

    def sample(rows):
        bad = rng.random(rows) < 0.2
        return Ranking.of(np.round(1.5 * (rng.normal(size=rows) + bad)), Outcome(bad))

    p_values = [upper_p(auc_fall_z(sample(600), sample(2500))) for _ in range(2000)]
    assert 0.004 < np.less(p_values, 0.01).mean() < 0.02


def test_the_report_shows_real_figures_and_labels_the_weighted(shifted, loans):
    test, train_rate = (
        champion_scores(shifted, loans.query("sample == 'test'")),
        loans.query("sample == 'train'")["bad"].mean(),
    )
    weights = np.where(test["bad"], 0.04 / 0.96 * (1 - train_rate) / train_rate, 1)
    real, weighted = test["bad"].mean(), np.average(test["bad"], weights=weights)
    whole = table_of(shifted, "Validation", "Rating grades: Test").iloc[-1]
    assert whole[["Rows", "Bads", "Bad rate", "Rows, weighted", "Bad rate, weighted"]].tolist() == pytest.approx(
        [len(test), test["bad"].sum(), real, weights.sum(), weighted]
    )
    everyone = table_of(shifted, "Strategy", "The champion at each cutoff, on the test rows").iloc[-1]
    assert everyone[["Bad rate of approved", "Bad rate of approved, weighted"]].tolist() == pytest.approx(
        [real, weighted]
    )
    before, _, after = (shifted / "reports/report.html").read_text().partition("Weighted by train.population_bad_rate")
    assert f"falls from {real:.1%}" in before and f"falls from {weighted:.1%}" in after
