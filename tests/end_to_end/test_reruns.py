"""Only what a change affects runs again."""

import json
import os
import signal
import subprocess

import pytest

from tests.projects import commit, copy_of, new_project, params_of, repro
from tests.support import environment, files_of, make_loans, shell, wait_for
from woeflow import load_model

TREE = {"family": "decision_tree", "search": {}, "max_depth": 3}
MODELS = {"scorecard": {}, "svm": {"C": 0.02}, "tree": dict(TREE), "monotone": TREE | {"monotone": True}}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = new_project(tmp_path_factory.mktemp("reruns"), MODELS)
    assert len(repro(folder)) == 12
    commit(folder)
    return folder


@pytest.fixture
def folder(first_run, tmp_path):
    return copy_of(first_run, tmp_path)


def test_a_second_run_does_nothing_and_the_plots_show(folder):
    assert repro(folder) == []
    shell(folder, "dvc", "plots", "show")
    assert '"model": "svm"' in (folder / "dvc_plots/index.html").read_text()
    assert shell(folder, "git", "status", "--porcelain") == ""


def test_a_threshold_that_keeps_the_same_features_retrains_nothing(folder):
    with params_of(folder) as params:
        params["woe_iv"]["threshold"] = 0.0201
    assert repro(folder) == ["woe_iv", "merge_features", "evaluate", "report"]


def test_a_search_that_finds_the_same_retrains_nothing(folder):
    with params_of(folder) as params:
        params["discover"]["max_features"] = 9
    assert repro(folder) == ["discover", "report"]


def test_one_models_setting_retrains_that_model_alone(folder):
    with params_of(folder) as params:
        params["models"]["svm"]["C"] = 1e-3
    assert repro(folder) == ["merge_features", "train_models@svm", "evaluate", "report"]


def test_a_manual_cut_retrains_only_the_models_that_follow_the_bins(folder):
    with params_of(folder) as params:
        params["bin"]["overrides"] = [
            {"feature": "income", "cuts": [15000, 30000]},
            {"feature": "purpose", "groups": [["home"], ["car"]]},
        ]
        params["merge_features"]["include"] = json.loads((folder / "data/selected.json").read_text())
    trained = [stage for stage in repro(folder) if stage.startswith(("discover", "train_models"))]
    assert trained == ["train_models@scorecard", "train_models@svm", "train_models@monotone"]
    assert load_model(folder / "models/scorecard").model.bins["income"].cuts == (15000, 30000)


def test_new_cutoffs_and_reasons_train_nothing_and_reach_every_model(folder):
    with params_of(folder) as params:
        params["train"] |= {"cutoff": 0.4, "reasons": [{"feature": "income", "text": "Low income"}]}
    assert repro(folder) == ["evaluate", "report"]
    with params_of(folder) as params:
        params["models"]["svm"]["cutoff"] = 0.2
    assert repro(folder) == ["merge_features", "evaluate", "report"]
    models = {name: load_model(folder / "models" / name) for name in (*MODELS, "blend")}
    assert {name: model.cutoff for name, model in models.items()} == dict.fromkeys(models, 0.4) | {"svm": 0.2}
    for model in models.values():
        reasons = set(model.score(make_loans(200)).filter(like="reason").to_numpy().ravel())
        assert "Low income" in reasons and "income" not in reasons


def test_a_policy_trains_nothing_and_notes_rerun_only_the_report(folder):
    with params_of(folder) as params:
        params["train"]["cutoff"] = {"approve": 0.7}
        params["policy"]["rules"] = [{"when": "age < 25", "decision": "refer", "reason": "Young"}]
    assert repro(folder) == ["evaluate", "report"]
    loans = make_loans(300, 1)
    referred = load_model(folder / "models/scorecard").score(loans)["decision"] == "refer"
    assert referred.any() and (loans["age"][referred] < 25).all()
    (folder / "notes.md").write_text("For car loans only.")
    assert repro(folder) == ["report"]
    assert "For car loans only." in (folder / "reports/report.html").read_text("utf-8")


def test_without_a_blend_there_is_no_folder_for_one(folder):
    with params_of(folder) as params:
        params["evaluate"]["blend"] = False
    assert repro(folder) == ["evaluate", "report"]
    assert {each.name for each in (folder / "models").iterdir()} == set(MODELS)


def test_a_removed_model_leaves_the_models_and_the_reports(folder):
    with params_of(folder) as params:
        del params["models"]["svm"]
    assert repro(folder) == ["merge_features", "evaluate", "report"]
    assert {each.name for each in (folder / "models").iterdir()} == {"scorecard", "tree", "monotone", "blend"}
    assert [
        name
        for name, content in files_of(folder, "reports/**/*.[cjhp]*").items()
        if "svm" in name or b"svm," in content or b">svm<" in content
    ] == []
    assert "up to date" in shell(folder, "dvc", "status")


def test_the_classic_recipe_runs_from_its_settings_and_can_be_compared(folder):
    with params_of(folder) as params:
        params["bin"]["method"] = "width"
        params["woe_iv"] |= {"pure_bins": "zero", "beat_chance": False, "threshold": 0.1}
    assert repro(folder, "woe_iv") == ["bin", "woe_iv"]
    assert repro(folder, "rf_select") == []
    with params_of(folder) as params:
        params["rf_select"]["beat_chance"], params["train"]["cutoff"] = False, 0.5
    assert "prepare" not in repro(folder)
    assert (
        json.loads(shell(folder, "dvc", "metrics", "diff", "--json"))["reports/metrics/scorecard.json"]["test.recall"][
            "diff"
        ]
        < -0.1
    )


def test_a_killed_stage_leaves_nothing_that_passes_for_a_result(folder):
    whole = files_of(folder, "data/samples/**/*", "data/*.json", "dvc.lock")
    with subprocess.Popen(
        ["dvc", "repro", "-sf", "prepare"],
        cwd=folder,
        env=environment(),
        start_new_session=True,
        stdout=subprocess.DEVNULL,
    ) as running:
        wait_for(lambda: any((folder / "data").glob(".samples.*.partial")))
        os.killpg(running.pid, signal.SIGKILL)
    assert not (folder / "data/schema.json").exists()
    assert repro(folder) == ["prepare"]
    assert files_of(folder, "data/samples/**/*", "data/*.json", "dvc.lock") == whole


def test_an_error_is_one_line_without_a_traceback(folder):
    with params_of(folder) as params:
        params["report"]["languge"] = "zh"
    output = shell(folder, "dvc", "repro", check=False)
    assert (
        "error: params.yaml: report: unknown key 'languge'. Did you mean 'language'?" in output
        and "Traceback" not in output
    )


def test_a_failed_evaluation_leaves_the_models_that_were_last_compared(folder):
    before = files_of(folder, "models/**/*", "reports/champion.json")
    with params_of(folder) as params:
        params["train"]["cutoff"] = 30
    assert "train.cutoff: 30 is no cutoff" in shell(folder, "dvc", "repro", check=False)
    assert files_of(folder, "models/**/*", "reports/champion.json") == before


def test_the_order_of_the_models_changes_no_result(folder):
    with params_of(folder) as params:
        params["models"] = dict(reversed(params["models"].items()))
    repro(folder, "--single-item", "--force", "evaluate")
    assert shell(folder, "git", "status", "--porcelain", "reports") == ""
    assert "up to date" in shell(folder, "dvc", "status", "report")
