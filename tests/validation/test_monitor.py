import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from tests.support import make_loans, run_in, woeflow
from woeflow import load_model
from woeflow.io.settings import ReadSettings
from woeflow.training.families import FAMILIES
from woeflow.validation.lights import Limits
from woeflow.validation.monitor import monitor


def monitored(project, folder, batch, name="scorecard", *options):
    batch.to_csv(folder / "batch.csv", index=False)
    status, _ = woeflow(
        "monitor", folder / "batch.csv", "--model", project / "models" / name, "-o", folder / "out", *options
    )
    found = json.loads((folder / "out.json").read_text())
    return status, found | {"features": {each["feature"]: each for each in found["features"]}}


@pytest.mark.parametrize("name", [*FAMILIES, "blend"])
def test_fresh_samples_of_the_same_population_raise_no_alarm(project, tmp_path, name):
    model = load_model(project / "models" / name).model
    for seed, rows in enumerate([30, 100, 100, 300, 1000, 20_000], 20):
        make_loans(rows, seed).to_parquet(tmp_path / "batch.parquet")
        assert monitor(model, tmp_path / "batch.parquet", ReadSettings(), Limits()).status in (
            ["green"] if rows >= 1000 else ["green", "grey"]
        )


def test_a_shift_is_measured_in_psi_and_points_and_stops_a_job(project, loans, tmp_path):
    train = loans.query("sample == 'train'").drop(columns="bad")
    poorer = train.assign(income=train["income"] / 2.5)
    status, found = monitored(project, tmp_path, poorer)
    model = load_model(project / "models/scorecard")
    assert (status, found["status"], found["performance"]) == (3, "red", None)
    assert [name for name, each in found["features"].items() if each["status"] != "green"] == ["income"]
    assert found["features"]["income"]["points"] == pytest.approx(
        model.score(poorer)["score"].mean() - model.score(train)["score"].mean(), abs=1e-4
    )
    before, after = (
        pd.cut(rows["income"], [-np.inf, *model.model.bins["income"].cuts, np.inf])
        .value_counts(sort=False)
        .clip(lower=0.5)
        / len(rows)
        for rows in (train, poorer)
    )
    assert found["features"]["income"]["psi"] == pytest.approx(((after - before) * np.log(after / before)).sum())
    assert "income has changed" in (tmp_path / "out.html").read_text()
    assert monitored(project, tmp_path, poorer, "scorecard", "--fail-on", "never")[0] == 0


def test_new_categories_and_blanks_are_counted_and_only_groups_are_named(project, tmp_path):
    batch = make_loans(1000, 3)
    batch.loc[:199, "purpose"], batch.loc[200, "purpose"], batch.loc[:99, "age"] = "<b>yacht", "for Mr Zhang", np.nan
    features = monitored(project, tmp_path, batch, "lightgbm", "--language", "zh")[1]["features"]
    assert (features["purpose"]["unseen"], features["purpose"]["new_categories"], features["age"]["blanks"]) == (
        201,
        {"<b>yacht": 200},
        100,
    )
    page = (tmp_path / "out.html").read_text()
    assert "&lt;b&gt;yacht" in page and "Zhang" not in page and "模型监控报告" in page


def test_outcomes_are_tested_where_they_are_known(project, tmp_path):
    batch = make_loans(4000, 4)
    batch["bad"] = (batch["bad"] | (batch.index % 3 == 0)).astype(int).where(batch.index < 3000)
    status, found = monitored(project, tmp_path, batch)
    done, known = found["performance"], batch[:3000]
    assert (status, done["rows"], done["auc_status"] != "green", done["calibration_status"]) == (3, 3000, True, "red")
    assert done["auc"] == pytest.approx(
        roc_auc_score(known["bad"].astype(int), load_model(project / "models/scorecard").score(known)["pd"])
    )


def test_counted_rows_and_true_or_false_outcomes_are_monitored_as_the_loans_one_by_one(tmp_path):
    loans = make_loans(3000)[["arrears", "purpose", "bad"]]
    grouped = loans.value_counts().reset_index(name="loans")
    run_in(tmp_path, grouped, {"models": {"scorecard": {}}, "data.weight": "loans", "data.weight_kind": "count"})
    counted, plain = (monitored(tmp_path, tmp_path, batch)[1] for batch in (grouped.astype({"bad": bool}), loans))
    assert counted["rows"] == counted["performance"]["rows"] == 3000
    assert counted["performance"]["auc_p"] == pytest.approx(plain["performance"]["auc_p"])
