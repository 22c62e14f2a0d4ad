"""Git takes only what is listed as safe."""

import pytest
from scmrepo.git import Git

from tests.support import ROOT, shell
from woeflow.pipeline.template import template, write_files

FOLDERS = ["", ".ci/", ".dvc/", ".github/workflows/", "benchmarks/", "data/", "data/declined/", "docs/", "docs/a/b/"]
FOLDERS += ["models/", "new/", "reports/", "reports/plots/", "stages/", "tests/", "tests/saved_models/", "vendor/"]
FOLDERS += ["woeflow/", "woeflow/pipeline/", "reports/metrics/", "docs/x.py/"]
ENDINGS = ["", ".json", ".DAT", ".dta", ".csv", ".CSV", ".csv.bak", ".ipynb", ".pkl", ".xlsx", ".txt", ".sql", ".gz"]
ENDINGS += [".sas7bdat", ".xpt", ".sav", ".zsav", ".por"]
TABLES = {f"{folder}loans{ending}" for folder in FOLDERS for ending in ENDINGS} - {"reports/metrics/loans.json"}
SAFE = {"tools.py", "NOTES.md", "stages/own/mine.py", "docs/notes.md", "data/loans.csv.dvc", "reports/metrics/a.json"}
SAFE |= {"data/declined/2024.csv.dvc", "reports/plots/roc.csv", ".github/workflows/ci.yml", ".gitignore"}


@pytest.mark.parametrize("of_a_project", [True, False])
def test_neither_git_nor_dvc_takes_a_table_from_any_folder(tmp_path, of_a_project):
    rules = template()[".gitignore"] if of_a_project else (ROOT / ".gitignore").read_bytes()
    names = TABLES | SAFE | ({"data/sample.csv", "requirements-loans.txt"} if of_a_project else set())
    write_files(tmp_path, dict.fromkeys(names, b"") | {".gitignore": rules})
    shell(tmp_path, "git", "init")
    with Git(tmp_path) as as_dvc_sees_it:
        assert {name for name in names if not as_dvc_sees_it.is_ignored(str(tmp_path / name))} == SAFE
    shell(tmp_path, "git", "add", "--all")
    assert set(shell(tmp_path, "git", "ls-files").split()) == SAFE


def test_no_file_of_woeflow_itself_is_ignored():
    assert shell(ROOT, "git", "ls-files", "--cached", "--ignored", "--exclude-standard") == ""
