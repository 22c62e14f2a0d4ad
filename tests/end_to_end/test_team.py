"""Sharing a project through git and a DVC remote."""

import json

import pytest

from tests.projects import commit, copy_of, new_project, params_of, repro
from tests.support import ROOT, files_of, run_in, shell


@pytest.fixture(scope="module")
def pushed(tmp_path_factory):
    folder = new_project(tmp_path_factory.mktemp("team"), {"scorecard": {"max_bins": 10}})
    shell(folder, "dvc", "remote", "add", "--default", "store", folder.parent / "store")
    repro(folder)
    commit(folder)
    with params_of(folder) as params:
        params["models"]["scorecard"]["max_bins"] = 3
    repro(folder)
    commit(folder)
    shell(folder, "dvc", "push")
    return folder


@pytest.fixture
def origin(pushed, tmp_path_factory):
    return copy_of(pushed, tmp_path_factory.mktemp("origin"))


def committed_files(folder):
    return set(shell(folder, "git", "log", "--all", "--name-only", "--format=").split())


def test_a_clone_compares_commits_then_pulls_and_is_up_to_date(origin, tmp_path):
    shell(tmp_path, "git", "clone", origin, ".")
    assert (
        json.loads(shell(tmp_path, "dvc", "params", "diff", "HEAD~", "HEAD", "--json"))["params.yaml"][
            "models.scorecard.max_bins"
        ]["new"]
        == 3
    )
    assert (
        json.loads(shell(tmp_path, "dvc", "metrics", "diff", "HEAD~", "HEAD", "--json"))[
            "reports/metrics/scorecard.json"
        ]["train.auc"]["diff"]
        < 0
    )
    shell(tmp_path, "dvc", "pull")
    assert repro(tmp_path) == []
    assert files_of(tmp_path, "models/**/*") == files_of(origin, "models/**/*")
    assert len(repro(tmp_path, "--force", env={"OMP_NUM_THREADS": "1"})) == 9
    assert shell(tmp_path, "git", "status", "--porcelain") == ""


def test_every_model_has_the_same_bytes_on_one_thread(project, loans, roles, tmp_path):
    run_in(tmp_path, loans, roles, "merge_features")
    script = (
        "from stages import discover, train_models, evaluate, report; from woeflow.pipeline.params import load_params\n"
        "discover.main(); [train_models.main(name) for name in load_params().models]; evaluate.main(); report.main()"
    )
    shell(tmp_path, "python", "-c", script, env={"OMP_NUM_THREADS": "1", "PYTHONPATH": str(ROOT)})
    results = ("models/**/*", "reports/**/*", "data/**/*")
    ours, theirs = files_of(tmp_path, *results), files_of(project, *results)
    assert [name for name in ours | theirs if ours.get(name) != theirs.get(name)] == []


def test_experiments_run_and_no_borrower_reaches_git(origin):
    for output in ("scored.csv", "reports/scored.XLSX", "stages/scored.parquet", "data/scored.csv"):
        (origin / output).write_text("L0-000001,0.5")
    shell(origin, "dvc", "exp", "run", "--queue", "--name", "queued", "-S", "models.scorecard.max_bins=2")
    shell(origin, "dvc", "exp", "run", "--run-all")
    assert (
        json.loads(shell(origin, "dvc", "metrics", "diff", "HEAD", "queued", "--json"))[
            "reports/metrics/scorecard.json"
        ]["train.auc"]["diff"]
        < 0
    )
    shell(origin, "dvc", "exp", "run", "-S", "report.loss_per_bad=1e-05")
    assert "1e-05" in (origin / "reports/report.html").read_text()
    commit(origin)
    risky = {name for name in committed_files(origin) if "scored." in name or name.startswith(("data/", "models/"))}
    assert risky == {"data/declined/README.md", "data/export.csv.dvc"}


def test_two_branches_that_changed_different_parameters_merge(origin):
    with params_of(origin) as params:  # So that both branches start from one spelling of the file.
        params["report"]["gain_per_good"] = 2
    commit(origin)
    start = shell(origin, "git", "rev-parse", "HEAD").strip()
    for branch, section, key, value in (("cutoff", "train", "cutoff", 0.4), ("title", "report", "title", "Merged")):
        shell(origin, "git", "switch", "--create", branch, start)
        with params_of(origin) as params:
            params[section][key] = value
        repro(origin)
        commit(origin)
    assert "dvc.lock" in shell(origin, "git", "merge", "cutoff", check=False)
    repro(origin)
    commit(origin, "Merge")
    assert "up to date" in shell(origin, "dvc", "status")
    page = (origin / "reports/report.html").read_text()
    assert "<h1>Merged</h1>" in page and ">40.00%<" in page
