"""Installing woeflow, and the wheel that pins it in a project."""

import json
import shutil
import sys

import pandas as pd
import pytest

from tests.projects import commit
from tests.support import ROOT, make_loans, shell, woeflow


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


def install(folder, site, *what):
    """Into a folder of its own; returns the environment in which that woeflow runs."""
    shell(
        folder,
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
        "--target",
        site,
        *what,
    )
    return {"PYTHONPATH": str(site)}


def pinned_wheel(folder):
    """As requirements.txt names it."""
    (line,) = [line for line in (folder / "requirements.txt").read_text().splitlines() if "woeflow-" in line]
    assert line.startswith("./vendor/")
    return line


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_every_way_to_install_pins_the_same_wheel_as_the_checkout(repository, tmp_path, source):
    if source == "wheel":
        shell(repository, sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path)
    installed = install(tmp_path, tmp_path / "site", next(tmp_path.glob("*.whl"), f"git+{repository.as_uri()}"))
    assert str(tmp_path / "site") in shell(tmp_path, "python", "-c", "import woeflow; print(woeflow)", env=installed)
    shell(tmp_path, tmp_path / "site/bin/woeflow", "init", "one/loans", env=installed)
    assert woeflow("init", tmp_path / "other/loans")[0] == 0
    ours, theirs = (shell(tmp_path / name / "loans", "git", "ls-files", "--stage") for name in ("one", "other"))
    assert ours == theirs and ".whl" in ours


def test_a_teammate_needs_only_the_clone_and_a_second_project_compiles_nothing(tmp_path):
    make_loans(1200).to_csv(tmp_path / "export.csv", index=False)
    assert woeflow("init", tmp_path / "loans", "--data", tmp_path / "export.csv", "--target", "bad")[0] == 0
    cache = {"XDG_CACHE_HOME": str(tmp_path / "cache"), "NUMBA_DEBUG_CACHE": "1"}
    assert "data saved" in shell(tmp_path / "loans", "dvc", "repro", env=cache)
    commit(tmp_path / "loans")
    assert len(shell(tmp_path / "loans", "git", "ls-files").splitlines()) <= 45

    shell(tmp_path, "git", "clone", "loans", clone := tmp_path / "clone")
    installed = install(clone, tmp_path / "site", pinned_wheel(clone)) | cache
    shutil.copy(tmp_path / "export.csv", clone / "data")
    output = shell(clone, "dvc", "repro", env=installed)
    assert "data loaded" in output and "data saved" not in output
    assert shell(clone, "git", "status", "--porcelain") == ""
    # The formula that made these loans has an AUC of 0.69 on the same test rows.
    metrics = json.loads((clone / "reports/metrics/logistic.json").read_text())
    assert metrics["test"]["auc"] == pytest.approx(0.69, abs=0.05)
    shell(clone, tmp_path / "site/bin/woeflow", "score", "../export.csv", "-o", "scored.csv", env=installed)
    assert pd.read_csv(clone / "scored.csv")["loan_id"].tolist() == make_loans(1200)["loan_id"].tolist()
    assert "already has this woeflow" in shell(clone, tmp_path / "site/bin/woeflow", "upgrade", env=installed)


def test_a_stage_refuses_other_code_than_the_pinned_and_names_the_remedy(tmp_path):
    folder = tmp_path / "loans"
    assert woeflow("init", folder)[0] == 0
    installed, wheel = install(folder, tmp_path / "site", pinned_wheel(folder)), pinned_wheel(folder)[2:]
    shell(folder, "python", "-m", "stages.prepare", env=installed)

    def refusal(*options):
        output = shell(folder, "python", *options, "-m", "stages.prepare", env=installed, check=False)
        assert output.startswith("error: ") and output.count("\n") == 1
        return output

    with (tmp_path / "site/woeflow/export/sql.py").open("a") as file:
        file.write("# A change\n")
    assert f"--force-reinstall --no-deps {wheel}" in refusal()
    shutil.rmtree(tmp_path / "site/woeflow/pipeline")  # As in another version, where the script's imports would fail.
    assert "has other code" in refusal()
    assert "has no woeflow" in refusal("-S", "-E")
    (folder / wheel).unlink()
    assert "Restore it with git" in refusal()
