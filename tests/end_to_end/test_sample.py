"""Loans that are saved over data/sample.csv."""

import shutil

import pytest

from tests.projects import commit, params_of, repro
from tests.support import ROOT, make_loans, shell, woeflow

OWN = make_loans(400).rename(columns={"bad": "default", "loan_id": "ID", "sex": "SEX"}).assign(MARRIAGE=1, EDUCATION=1)


def test_a_clone_unpacks_the_sample_and_loans_saved_over_it_are_kept_out_of_git(tmp_path):
    assert woeflow("init", tmp_path / "first")[0] == 0
    shell(tmp_path, "git", "clone", "first", folder := tmp_path / "clone")
    assert repro(folder, "prepare") == ["sample", "prepare"]
    for each in (folder, tmp_path / "first"):
        assert (each / "data/sample.csv").read_bytes() == (ROOT / "data/sample.csv").read_bytes()
    commit(folder)

    OWN.to_csv(folder / "data/sample.csv", index=False)
    assert "400 rows" in shell(folder, "dvc", "exp", "run", "--temp", "-S", "seed=1", "prepare")
    assert "400 rows" in shell(folder, "dvc", "exp", "run", "prepare")
    commit(folder)
    assert (folder / "data/sample.csv").read_text() == OWN.to_csv(index=False)
    assert "data/sample.csv" not in shell(folder, "git", "log", "--all", "--name-only", "--format=")


@pytest.fixture
def clone(tmp_path):
    """Of woeflow itself."""
    for name in ("woeflow", "stages"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "data/declined").mkdir(parents=True)
    for name in ("data/sample.csv", "params.yaml", ".gitignore"):
        shutil.copy(ROOT / name, tmp_path / name)
    shell(tmp_path, "git", "init")
    commit(tmp_path)
    return tmp_path


def prepare(folder, check=False):
    return shell(folder, "python", "-m", "stages.prepare", check=check)


def test_loans_saved_over_the_tracked_sample_are_refused_even_once_committed(clone):
    assert "30,000 rows" in prepare(clone, check=True)
    OWN.to_csv(clone / "data/sample.csv", index=False)
    assert "Git tracks data/sample.csv" in prepare(clone)
    commit(clone)
    assert "Git tracks data/sample.csv" in prepare(clone)


@pytest.mark.parametrize("tracked", ["data/loans.csv", "data/declined/2023.csv"])
def test_any_other_tracked_table_is_refused_until_git_lets_go_of_it(clone, tracked):
    for name in ("data/loans.csv", "data/declined/2023.csv"):
        OWN.to_csv(clone / name, index=False)
    with params_of(clone) as params:
        params["data"]["path"] = "data/loans.csv"
    shell(clone, "git", "add", "--force", tracked)
    assert f"`git rm -r --cached {tracked}`" in prepare(clone)
    shell(clone, "git", "rm", "-r", "--cached", tracked)
    assert "400 rows" in prepare(clone, check=True)
