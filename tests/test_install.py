"""Installing woeflow, and making and upgrading a project."""

import json
import os
import shutil
import sys

import pandas as pd
import pytest

from benchmarks.timing import ROOT
from tests.projects import commit, params_of
from tests.support import files_of, make_loans, shell, woeflow
from woeflow.core.params import parse_yaml


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a git repository of its own."""
    folder = tmp_path_factory.mktemp("source")
    for name in shell(ROOT, "git", "ls-files", "--cached", "--others", "--exclude-standard").splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    shell(folder, "git", "init")
    commit(folder)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_from_install_to_scores_outside_the_checkout(repository, tmp_path, source):
    if source == "wheel":
        shell(repository, sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path)
    package = next(tmp_path.glob("*.whl"), f"git+{repository.as_uri()}")
    shell(
        tmp_path,
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
        "--target",
        "site",
        package,
    )
    installed, folder = {"PYTHONPATH": str(tmp_path / "site")}, tmp_path / "loans"
    assert str(tmp_path / "site") in shell(
        tmp_path, sys.executable, "-c", "import woeflow; print(woeflow.__file__)", env=installed
    )
    make_loans(1200).to_csv(tmp_path / "export.csv", index=False)
    shell(
        tmp_path,
        tmp_path / "site/bin/woeflow",
        "init",
        "loans",
        "--data",
        "export.csv",
        "--target",
        "bad",
        env=installed,
    )
    with params_of(folder) as params:
        params["models"] = {"logistic": {}}
    shell(folder, "dvc", "repro")
    changes = json.loads(shell(folder, "dvc", "metrics", "diff", "--json").splitlines()[0])
    # The formula that made these loans has an AUC of 0.69 on the same test rows.
    assert changes["reports/metrics/logistic.json"]["test.auc"]["new"] == pytest.approx(0.69, abs=0.05)
    shell(folder, tmp_path / "site/bin/woeflow", "score", "../export.csv", "-o", "scored.csv", env=installed)
    assert pd.read_csv(folder / "scored.csv")["loan_id"].tolist() == make_loans(1200)["loan_id"].tolist()


@pytest.fixture
def no_git_identity(monkeypatch):
    for name in ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"):
        monkeypatch.setenv(name, os.devnull)


def test_init_tells_what_it_found_and_leaves_nothing_of_the_sample(tmp_path, no_git_identity):
    loans = (
        make_loans(1000)
        .assign(bad=lambda table: table["bad"].map({1: "逾期", 0: "no"}))
        .rename(columns={"sex": "Marital Status", "bad": "状态"})
    )
    loans.to_csv(tmp_path / "my loans.csv", index=False, encoding="utf-16")
    (tmp_path / "notes.py").write_text("secret")
    status, output = woeflow(
        "init", tmp_path, "--data", tmp_path / "my loans.csv", "--target", "状态", "--bad-label", "逾期"
    )
    assert status == 0
    for found in (
        "1,000 rows",
        "encoding utf-16",
        "bad rate",
        "Categorical features (1): purpose",
        "data.protected is set to Marital Status",
    ):
        assert found in output
    text = (tmp_path / "params.yaml").read_text()
    data = {key: value for key, value in parse_yaml(text)["data"].items() if value}
    assert data == {
        "path": "data/my_loans.csv",
        "target": "状态",
        "bad_label": "逾期",
        "id": "loan_id",
        "protected": ["Marital Status"],
    }
    assert all("# " in line for line in text.splitlines() if line)
    assert shell(tmp_path, "git", "status", "--porcelain") == "?? notes.py\n"
    assert not (tmp_path / "data/sample.csv").exists()


def test_init_overwrites_nothing_and_a_failure_leaves_nothing(tmp_path):
    (tmp_path / "params.yaml").write_text("mine")
    make_loans(300).to_csv(tmp_path / "loans.csv", index=False)
    before = files_of(tmp_path, "**/*")
    assert "already has params.yaml" in woeflow("init", tmp_path)[0]
    assert (
        "Did you mean 'bad'"
        in woeflow("init", tmp_path / "new", "--data", tmp_path / "loans.csv", "--target", "badd")[0]
    )
    assert files_of(tmp_path, "**/*") == before and not (tmp_path / "new").exists()


def test_an_upgrade_replaces_the_code_and_keeps_the_settings(tmp_path):
    assert woeflow("init", tmp_path)[0] == 0
    current = files_of(tmp_path, "woeflow/**/*", "stages/*", "dvc.yaml", "data/*")
    old_params = (
        (tmp_path / "params.yaml").read_text().replace("threshold: 0.1 ", "threshold: 0.07 ").partition("\nreport:")[0]
    )
    for name, content in {"params.yaml": old_params, "woeflow/gone.py": "", "stages/bin.py": "older"}.items():
        (tmp_path / name).write_text(content)
    assert "uncommitted changes" in woeflow("upgrade", tmp_path)[0]
    commit(tmp_path)
    assert woeflow("upgrade", tmp_path)[0] == 0
    assert files_of(tmp_path, "woeflow/**/*", "stages/*", "dvc.yaml", "data/*") == current
    params = (tmp_path / "params.yaml").read_text()
    assert params.startswith(old_params) and parse_yaml(params)["report"]["language"] == "en"
