"""`woeflow init`."""

import os
from pathlib import Path

import pytest

from tests.crashes import crashes_of
from tests.support import ROOT, files_of, make_loans, shell, woeflow
from woeflow.pipeline import create, paths
from woeflow.pipeline.params import parse_yaml
from woeflow.pipeline.template import template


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
        "weight_kind": "sampling",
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


def test_notes_that_are_already_there_stay(tmp_path):
    (tmp_path / "notes.md").write_text("Mine")
    status, output = woeflow("init", tmp_path)
    assert status == 0 and "Your notes.md stays" in output and (tmp_path / "notes.md").read_text() == "Mine"


def test_dvc_needs_no_ignore_file_of_its_own(tmp_path):
    assert woeflow("init", tmp_path)[0] == 0 and (tmp_path / "notes.md").is_file()
    shell(tmp_path, "dvc", "remote", "add", "--local", "store", tmp_path / "store")
    shell(tmp_path, "dvc", "repro", "sample")
    assert shell(tmp_path, "git", "status", "--porcelain", "--", ".dvc") == ""
    assert shell(tmp_path, "git", "ls-files", ".dvc") == ".dvc/config\n"


def test_a_project_holds_no_library_and_the_same_settings_as_the_template(tmp_path):
    assert woeflow("init", tmp_path)[0] == 0
    assert {name.partition("/")[0] for name in shell(tmp_path, "git", "ls-files", "*.py").split()} == {"stages"}
    assert (tmp_path / "params.yaml").read_bytes() == (ROOT / "params.yaml").read_bytes()
    assert len((tmp_path / "dvc.yaml").read_text().splitlines()) <= 90
    for name, stage in parse_yaml((tmp_path / "dvc.yaml").read_bytes())["stages"].items():
        assert name == "sample" or "vendor" in stage.get("do", stage)["deps"]


@pytest.mark.parametrize(
    "name", ["data/samples/2023.csv", "data/fitted/mine.pkl", "data/bins.json", "data/Samples/a", "data"]
)
def test_init_refuses_a_folder_with_files_that_a_stage_would_delete(tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("mine")
    assert f"already has {'/'.join(name.split('/')[:2])}" in woeflow("init", tmp_path)[0]


@pytest.fixture
def quick(monkeypatch):
    """Packing the wheel and the sample is most of the work, and gives the same each time."""
    files = create._starting_files(ROOT, with_sample=True)
    monkeypatch.setattr(create, "_starting_files", lambda *_, **__: dict(files))


def test_every_path_that_a_stage_writes_is_refused_even_as_a_broken_link(tmp_path, quick):
    written = {each for each in vars(paths).values() if isinstance(each, Path)} - {
        paths.DECLINED_FILES,
        paths.KEPT_MODELS,
    }
    for number, path in enumerate({Path("data"), *written}):
        (tmp_path / str(number) / path).parent.mkdir(parents=True)
        (tmp_path / str(number) / path).symlink_to("gone")
        assert "already has" in woeflow("init", tmp_path / str(number))[0]


@pytest.mark.parametrize(
    ("name", "stored"), [("Fitted", "loans_Fitted"), ("bins.JSON", "loans_bins.JSON.csv"), ("2024.csv", "2024.csv")]
)
def test_a_table_is_not_stored_where_a_stage_writes(name, stored):
    assert create._stored_as(Path(name), template()) == f"data/{stored}"


def test_a_table_that_is_already_in_data_stays_there(tmp_path):
    (tmp_path / "data").mkdir()
    make_loans(300).to_csv(table := tmp_path / "data/loans.csv", index=False)
    assert woeflow("init", tmp_path, "--data", table, "--target", "bad")[0] == 0
    assert "up to date" in shell(tmp_path, "dvc", "status", "data/loans.csv.dvc")


def test_init_killed_at_any_step_is_finished_by_running_it_again(tmp_path, quick):
    (folder := tmp_path / "loans" / "data").mkdir(parents=True)
    (folder / "mine.csv").write_text("mine")
    crashes = crashes_of("init", folder.parent, is_alike=lambda path: "building-" in path)
    whole = files_of(folder.parent, "*", "[!.]*/**/*", ".dvc/*")
    assert len(crashes) > 15 and whole["data/mine.csv"] == b"mine"
    for crash in crashes:
        assert woeflow("init", crash)[0] == 0
        assert files_of(crash, "*", "[!.]*/**/*", ".dvc/*") == whole and not list(crash.glob(".woeflow*"))
        assert shell(crash, "git", "status", "--porcelain") == ""


def test_finishing_a_killed_init_overwrites_nothing_written_since(tmp_path, quick):
    (tmp_path / "loans").mkdir()
    crashes = crashes_of("init", tmp_path / "loans", is_alike=lambda path: "building-" in path)
    crash = next(each for each in crashes if (each / "README.md").exists())
    for name in ("README.md", "params.yaml"):
        (crash / name).write_text("mine")
    assert "with other options" in woeflow("init", crash, "--data", "loans.csv", "--target", "bad")[0]
    assert "params.yaml is in the way" in woeflow("init", crash)[0]
    (crash / "params.yaml").rename(crash / "mine.yaml")
    assert woeflow("init", crash)[0] == 0
    assert (crash / "README.md").read_text() == (crash / "mine.yaml").read_text() == "mine"
