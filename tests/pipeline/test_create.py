"""`woeflow init`."""

import os

import pytest

from tests.support import ROOT, files_of, make_loans, shell, woeflow
from woeflow.pipeline.params import parse_yaml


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
    assert all("  # " in line or line.startswith("#") for line in text.splitlines() if line)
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


def test_a_project_holds_no_library_and_the_same_settings_as_the_template(tmp_path):
    assert woeflow("init", tmp_path)[0] == 0
    assert {name.partition("/")[0] for name in shell(tmp_path, "git", "ls-files", "*.py").split()} == {"stages"}
    assert (tmp_path / "params.yaml").read_bytes() == (ROOT / "params.yaml").read_bytes()
    assert len((tmp_path / "dvc.yaml").read_text().splitlines()) <= 90
    for stage in parse_yaml((tmp_path / "dvc.yaml").read_bytes())["stages"].values():
        assert "vendor" in stage.get("do", stage)["deps"]


@pytest.mark.parametrize("name", ["data/samples/2023.csv", "data/fitted/mine.pkl", "data/bins.json"])
def test_init_refuses_a_folder_with_files_that_a_stage_would_delete(tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True)
    (tmp_path / name).write_text("mine")
    assert f"already has {'/'.join(name.split('/')[:2])}" in woeflow("init", tmp_path)[0]


def test_git_takes_only_wheels_from_vendor(tmp_path):
    assert woeflow("init", tmp_path)[0] == 0
    (tmp_path / "vendor/bureau.jsonl").write_text("{}")
    assert shell(tmp_path, "git", "status", "--porcelain") == ""
