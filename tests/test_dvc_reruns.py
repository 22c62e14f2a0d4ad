"""Only what a change affects runs again. The tests share one project, and each leaves it up to date."""

import json
import os
import signal
import subprocess

import pytest

from benchmarks.timing import environment
from tests.projects import commit, new_project, params_of, repro
from tests.support import files_of, shell, wait_for


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = new_project(tmp_path_factory.mktemp("reruns"), {"scorecard": {}, "svm": {"C": 0.02}})
    assert len(repro(folder)) == 9
    commit(folder)
    return folder


def test_a_second_run_does_nothing_and_the_plots_show(folder):
    assert repro(folder) == []
    shell(folder, "dvc", "plots", "show")
    assert '"model": "svm"' in (folder / "dvc_plots/index.html").read_text()
    assert shell(folder, "git", "status", "--porcelain") == ""


def test_a_threshold_that_keeps_the_same_features_retrains_nothing(folder):
    with params_of(folder) as params:
        params["woe_iv"]["threshold"] = 0.101
    assert repro(folder) == ["woe_iv", "merge_features", "evaluate", "report"]


def test_one_models_setting_retrains_that_model_alone(folder):
    with params_of(folder) as params:
        params["models"]["svm"]["C"] = 1e-3
    assert repro(folder) == ["train_models@svm", "evaluate", "report"]


@pytest.mark.parametrize(
    ("module", "stages"),
    [("selection/by_forest.py", ["rf_select"]), ("report/drawing.py", ["evaluate", "report"]), ("export/sql.py", [])],
)
def test_editing_a_module_reruns_the_stages_that_import_it(folder, module, stages):
    with (folder / "woeflow" / module).open("a") as file:
        file.write("# A remark\n")
    assert repro(folder) == stages


def test_a_removed_model_leaves_the_reports(folder):
    with params_of(folder) as params:
        del params["models"]["svm"]
    assert repro(folder) == ["evaluate", "report"]
    assert [
        name
        for name, content in files_of(folder, "reports/**/*.[cjhp]*").items()
        if "svm" in name or b"svm," in content or b">svm<" in content
    ] == []
    assert "up to date" in shell(folder, "dvc", "status")


def test_the_classic_recipe_runs_from_its_settings_and_can_be_compared(folder):
    commit(folder)
    with params_of(folder) as params:
        params["bin"]["method"] = "width"
        params["woe_iv"] |= {"pure_bins": "zero", "beat_chance": False}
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
        wait_for((folder / "data/.samples.partial").exists)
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
