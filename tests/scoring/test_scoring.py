"""`woeflow score`, `load_model` and the model folder."""

import contextlib
import json
import shutil

import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.support import CARDS, make_loans, shell, woeflow
from woeflow import load_model
from woeflow.training.families import FAMILIES

MODELS = [*FAMILIES, "blend"]
NEW = make_loans(200, seed=5).drop(columns="bad")
REASONS = [f"reason_{place}" for place in range(1, 5)]


def scored(model, table_file, output):
    status, summary = woeflow("score", table_file, "-o", output, "--model", model)
    assert status == 0
    readers = {
        ".csv": lambda file: pd.read_csv(file, float_precision="round_trip"),
        ".xlsx": pd.read_excel,
        ".parquet": pd.read_parquet,
    }
    return readers[output.suffix](output).astype(dict.fromkeys([*REASONS, "flags"], object)).fillna(""), summary


@pytest.mark.parametrize("name", MODELS)
def test_the_folder_alone_scores_a_file_as_python_scores_a_frame(project, tmp_path, name):
    shutil.copytree(project / "models" / name, tmp_path / "copy")
    NEW[NEW.columns[::-1]].assign(extra=1).rename(columns=str.upper).to_csv(
        tmp_path / "new.csv", index=False, sep=";", decimal=","
    )
    expected = load_model(tmp_path / "copy").score(NEW)
    assert list(expected) == ["loan_id", "pd", "score", "decision", *REASONS, "flags"]
    for suffix in (".csv", ".xlsx", ".parquet"):
        from_file, _ = scored(tmp_path / "copy", tmp_path / "new.csv", tmp_path / f"out{suffix}")
        pd.testing.assert_frame_equal(from_file, expected, check_dtype=False, rtol=1e-14)
    alone = pd.concat(load_model(tmp_path / "copy").score(NEW[row : row + 1]) for row in range(3))
    pd.testing.assert_frame_equal(alone, expected[:3], check_exact=True)


def test_the_champion_is_the_default(project, tmp_path):
    NEW.to_csv(tmp_path / "new.csv", index=False)
    with contextlib.chdir(project):
        _, summary = woeflow("score", tmp_path / "new.csv", "-o", tmp_path / "out.csv")
    assert f"with {json.loads((project / 'reports/champion.json').read_text())['champion']} into" in summary


@pytest.mark.parametrize("name", CARDS)
def test_points_add_up_and_reasons_are_the_largest_shortfalls(project, name):
    model = load_model(project / "models" / name)
    card, scores = model.card(), model.score(NEW)

    def holds(label, value):
        if pd.isna(value) or isinstance(value, str):
            return ("Missing" if pd.isna(value) else value) in label.split(", ")
        low, high = map(float, label[1:-1].split(", ")) if label[0] == "(" else (0, 0)
        return low < value <= high

    for row, applicant in NEW[:40].iterrows():
        points, shortfall = {}, {}
        for feature, bins in card[1:].groupby("feature", sort=False):
            (points[feature],) = [
                each
                for label, each in zip(bins["bin"], bins["points"], strict=True)
                if holds(label, applicant[feature])
            ]
            shortfall[feature] = bins["share"] @ bins["points"] - points[feature]
        assert scores["score"][row] == card["points"][0] + sum(points.values())
        worst = [
            feature for feature in sorted(shortfall, key=lambda feature: -shortfall[feature]) if shortfall[feature] > 0
        ]
        assert scores.loc[row, REASONS].tolist() == [*worst, "", "", "", ""][:4]


@pytest.mark.parametrize("name", MODELS)
def test_the_unseen_are_flagged_and_never_the_safest_and_reasons_name_the_cause(project, tmp_path, name):
    model, typical = (
        load_model(project / "models" / name),
        NEW.assign(income=22_000.0, age=45, arrears=0, usage=0.4, purpose="car"),
    )
    assert (
        model.score(typical.assign(purpose="yacht"))["pd"].mean()
        >= model.score(typical.assign(purpose="home"))["pd"].mean()
    )
    assert (
        model.score(typical.assign(income=np.nan))["pd"].mean()
        > model.score(typical.assign(income=90_000))["pd"].mean()
    )
    assert set(model.score(typical.assign(arrears=4))["reason_1"]) == {"arrears"}
    odd = NEW[:3].assign(
        purpose=["yacht", "CAR ", "yacht"], income=["lots", "$21,200.50", ""], usage=[0.4, np.nan, 0.4]
    )
    odd.to_csv(tmp_path / "odd.csv", index=False)
    from_file, summary = scored(project / "models" / name, tmp_path / "odd.csv", tmp_path / "out.csv")
    flags = ["income: unreadable value; purpose: unseen category", "", "income: unseen blank; purpose: unseen category"]
    assert from_file["flags"].tolist() == model.score(odd)["flags"].tolist() == flags
    assert "purpose: unseen category: 2" in summary


def test_users_text_stays_text(project, tmp_path):
    NEW[:3].assign(loan_id=["=1+1", "00012345678901234567890", "-5"]).to_csv(tmp_path / "new.csv", index=False)
    for output in ("out.csv", "out.xlsx"):
        scored(project / "models/logistic", tmp_path / "new.csv", tmp_path / output)
    assert pd.read_csv(tmp_path / "out.csv", dtype=str)["loan_id"].tolist() == [
        "'=1+1",
        "00012345678901234567890",
        "-5",
    ]
    cell = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_a_failure_leaves_the_input_and_the_old_output_as_they_were(project, tmp_path):
    source, output, model = tmp_path / "new.csv", tmp_path / "out.csv", project / "models/logistic"
    output.write_text("earlier scores")
    for content, target, message in [
        (NEW.drop(columns="age").to_csv(index=False), output, "lacks the column 'age'"),
        (NEW.to_csv(index=False) + "a,b,c\n", output, "row 202"),
        (NEW.to_csv(index=False), tmp_path / "." / "new.csv", "is the input"),
        (NEW.to_csv(index=False), tmp_path / "out.json", ".csv, .xlsx or .parquet"),
    ]:
        source.write_text(content)
        assert message in woeflow("score", source, "-o", target, "--model", model)[0]
        assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {
            "new.csv": content,
            "out.csv": "earlier scores",
        }


def test_scoring_a_card_imports_no_training_library(project):
    code = (
        "import sys, woeflow, pandas; m = woeflow.load_model('models/scorecard'); "
        "m.score(pandas.read_parquet('loans.parquet')); print(*sys.modules)"
    )
    assert not {"sklearn", "numba", "dvc", "dask", "xgboost", "lightgbm"} & set(
        shell(project, "python", "-c", code).split()
    )
