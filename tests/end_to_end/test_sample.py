"""Loans that are saved over data/sample.csv."""

import shutil

from tests.projects import commit, repro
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


def test_in_a_clone_of_woeflow_no_stage_runs_on_loans_saved_over_the_sample(tmp_path):
    for name in ("woeflow", "stages"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "data").mkdir()
    (tmp_path / "data/sample.csv").write_text("The sample")
    shell(tmp_path, "git", "init")
    commit(tmp_path)
    shell(tmp_path, "python", "-c", "import stages")
    OWN.to_csv(tmp_path / "data/sample.csv")
    assert "no longer holds the sample" in shell(tmp_path, "python", "-m", "stages.prepare", check=False)
