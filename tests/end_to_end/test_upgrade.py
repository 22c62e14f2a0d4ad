"""`woeflow upgrade`, of a project that 0.1.0 made and ran, and of one with a pinned wheel."""

import json
import re
import shutil
import subprocess

import pytest

from tests.crashes import crashes_of
from tests.projects import commit, copy_of, params_of, repro
from tests.support import ROOT, files_of, make_loans, shell, woeflow
from woeflow import load_model
from woeflow.pipeline import upgrade
from woeflow.pipeline.params import parse_yaml

FIRST_RELEASE = "b3d7a3c"
OWN_STAGE = """
  # Counts the features for the committee.
  count:
    cmd: python -m stages.count
    params: [committee]
    deps: [stages/count.py, data/selected.json, models/logistic]
    outs: [data/count.txt]
"""
OWN_SCRIPT = (
    "import woeflow\nopen('data/count.txt', 'w').write(str(len(woeflow.load_model('models/logistic').features)))\n"
)


def edit(file, old, new):
    text = file.read_text()
    assert old in text
    file.write_text(text.replace(old, new, 1))


def append(file, text):
    with file.open("a") as stream:
        stream.write(text)


def add_own_work(folder):
    edit(folder / "dvc.yaml", "\nplots:", OWN_STAGE + "\nplots:")
    edit(folder / "dvc.yaml", '"${data.path}",', '"${data.path}", tools.py,')
    edit(folder / "dvc.yaml", "stages:", "vars: [{unit: loans}]\nstages:")
    edit(folder / "dvc.yaml", "stages.bin\n", "stages.bin  # Approved\n")
    edit(folder / "dvc.yaml", "  report:", "  # Approved\n  report:")
    edit(folder / "requirements.txt", "aiohappy", "--prefer-binary\naiohappy")
    (folder / "stages/count.py").write_text(OWN_SCRIPT)
    (folder / "tools.py").write_text("")
    append(folder / "params.yaml", "\ncommittee:  # Ours\n  meets: monday\n")
    append(folder / "requirements.txt", "six==1.17.0\n")
    append(folder / "Makefile", "\nminutes:\n\techo none\n")
    edit(folder / ".gitignore", "!/tests/\n", "!/tests/\n!/notes/\n")
    commit(folder)


def check_own_work(folder):
    pipeline = (folder / "dvc.yaml").read_text()
    assert OWN_STAGE.lstrip("\n") in pipeline and "tools.py" in parse_yaml(pipeline)["stages"]["prepare"]["deps"]
    assert re.search(r"# Approved\n    cmd: python -m stages.bin|stages.bin  # Approved", pipeline)
    assert "# Approved\n  report:" in pipeline and list(parse_yaml(pipeline)) == ["vars", "stages", "plots"]
    assert "--prefer-binary" in (folder / "requirements.txt").read_text()
    assert (folder / "stages/count.py").read_text() == OWN_SCRIPT
    kept = {
        "params.yaml": "committee:  # Ours",
        "requirements.txt": "six==",
        "Makefile": "minutes:",
        ".gitignore": "!/notes/",
    }
    assert [name for name, text in kept.items() if text not in (folder / name).read_text()] == []


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    parent = tmp_path_factory.mktemp("released")
    if subprocess.run(["git", "archive", "-o", parent / "code.zip", FIRST_RELEASE], cwd=ROOT).returncode:
        pytest.skip("needs the repository's history")
    shutil.unpack_archive(parent / "code.zip", parent / "code")
    make_loans(1500).to_csv(parent / "export.csv", index=False)
    shell(parent / "code", "python", "-m", "woeflow", "init", "../loans", "--data", "../export.csv", "--target", "bad")
    with params_of(folder := parent / "loans") as params:
        params["models"] = {"logistic": {"cutoff": 0.3}, "scorecard": {"max_bins": 4}, "lightgbm": {"search": {}}}
        params["bin"]["overrides"] = [{"feature": "income", "cuts": [15000, 30000]}]
        params["train"]["reasons"] = [{"feature": "arrears", "text": "Late payments"}]
        del params["train"]["folds"], params["train"]["reject_odds"], params["data"]["categorical"]
    repro(folder)
    commit(folder)
    return folder


@pytest.fixture
def old(released, tmp_path):
    return copy_of(released, tmp_path)


def test_a_project_of_the_first_release_keeps_its_settings_work_and_results(old):
    add_own_work(old)
    for name in ("last_year", ".hidden"):
        shutil.copytree(old / "models/scorecard", old / "models" / name)
    (old / "reports/plots/roc_mine.png").write_text("Mine")
    settings, loans = parse_yaml((old / "params.yaml").read_bytes()), make_loans(500, 1)
    before = {name: load_model(old / "models" / name).score(loans) for name in settings["models"]}
    status, output = woeflow("upgrade", old)
    assert (
        status == 0
        and (old / "reports/plots/roc_mine.png").exists()
        and ".hidden, last_year moved to saved_models/" in output
    )
    check_own_work(old)
    settings["train"] |= {"folds": 4, "reject_odds": 2}
    settings["data"] |= {"weight_kind": "sampling", "leave_out": [], "benchmark": []}
    settings["evaluate"]["champion"] = "best"
    settings["report"] |= {"notes": "notes.md", "segments": []}
    settings |= {"derive": [], "policy": {"refer_within": 0, "rules": []}}
    settings["discover"] = {"max_features": 10, "max_rows": 50_000, "max_columns": 64, "exclude": []}
    assert parse_yaml((old / "params.yaml").read_bytes()) == settings
    assert (old / "notes.md").read_bytes() == (ROOT / "notes.md").read_bytes()
    assert not (old / "woeflow").exists() and not (old / "pyproject.toml").exists()

    assert "count" in repro(old) and repro(old) == []
    for name, scores in before.items():
        assert load_model(old / "models" / name).score(loans)["score"].corr(scores["score"]) > 0.97  # Trained anew.
    assert load_model(old / "saved_models/last_year").score(loans).equals(before["scorecard"])
    assert json.loads((old / "models/logistic/model.json").read_bytes())["format"] == 2
    commit(old)
    assert len(shell(old, "git", "ls-files").splitlines()) <= 45 and "already has" in woeflow("upgrade", old)[1]

    with params_of(old) as params:
        params["data"]["leave_out"] = [{"when": "age < 21", "reason": "Young"}]
        params["derive"] = [{"name": "per_year", "formula": "income / age"}]
        params["policy"]["rules"] = [{"when": "per_year < 300", "decision": "decline", "reason": "Low income"}]
        params["models"], params["evaluate"]["champion"] = {"logistic": {}}, "logistic"
    repro(old, "evaluate")
    reasons = load_model(old / "models/logistic").score(loans)["reason_1"]
    assert (reasons == "Low income").tolist() == (loans["income"] / loans["age"] < 300).tolist()


@pytest.mark.parametrize(
    ("name", "old_text", "new_text", "message"),
    [
        ("woeflow/mine.py", None, "x = 1", "woeflow/mine.py is your own"),
        ("woeflow/bins/woe.py", "0.02", "0.03", "woeflow/bins/woe.py has edits"),
        ("stages/bin.py", "features in", "columns in", "stages/bin.py has edits"),
        ("stages/mine.py", None, "from woeflow.core import paths", "stages/mine.py imports woeflow.core"),
        ("dvc.yaml", "\nplots:", "  mine: {cmd: ls, outs: [models/mine]}\nplots:", "writes models/mine"),
        ("dvc.yaml", "\nplots:", "  mine: {cmd: ls, deps: [woeflow/core]}\nplots:", "depends on woeflow/core"),
        ("dvc.yaml", "stages:", "stages: [", "not valid YAML"),
        ("stages/mine.py", None, "from woeflow import core", "stages/mine.py imports woeflow.core"),
        (
            "dvc.yaml",
            "\nplots:",
            "  mine: {cmd: ls, wdir: stages, outs: [../models/mine]}\nplots:",
            "writes models/mine",
        ),
        ("dvc.yaml", "\nplots:", "  mine: {cmd: ls, outs: [data/fitted]}\nplots:", "writes data/fitted"),
        ("dvc.yaml", "\nplots:", "  mine: {cmd: ls, deps: [reports/plots/roc_logistic.png]}\nplots:", "which goes"),
        ("dvc.yaml", "reports/plots: {cache: false}", "reports/plots", "writes reports/plots"),
        ("data/fitted/mine.pkl", None, "x", "data/fitted is your own"),
        ("vendor/bureau.jsonl", None, "x", "vendor/ is your own"),
    ],
)
def test_what_cannot_be_kept_stops_the_upgrade_and_nothing_changes(old, name, old_text, new_text, message):
    (old / name).parent.mkdir(exist_ok=True)
    edit(old / name, old_text, new_text) if old_text else (old / name).write_text(new_text)
    before = files_of(old, "[!.]*", "[!.]*/**/*")
    assert message in woeflow("upgrade", old)[0]
    assert files_of(old, "[!.]*", "[!.]*/**/*") == before


def test_a_project_of_the_first_release_is_scored_without_an_upgrade(old, monkeypatch, capsys):
    monkeypatch.chdir(old)
    score = ("score", "data/export.csv", "-o", "out.csv")
    assert woeflow(*score)[0] == 0
    shutil.copytree(old / "models/scorecard", old / "models/removed")
    assert woeflow(*score, "--model", "models/removed")[0] == 0 and "no model of that name" in capsys.readouterr().err
    edit(old / "params.yaml", "max_bins: 4", "max_bins: 5")
    assert "models.scorecard.max_bins in params.yaml changed" in woeflow(*score)[0]


def test_the_new_ignore_rules_arrive_and_the_sample_leaves_git(released, tmp_path):
    shell(released.parent / "code", "python", "-m", "woeflow", "init", folder := tmp_path / "sample")
    append(folder / ".gitignore", "stages/secret.py\n")
    commit(folder)
    assert "leaves git" in woeflow("upgrade", folder)[1]
    for name in ("data/sample.csv", "stages/loans.pkl", "stages/secret.py"):
        (folder / name).write_text("Mine")
    commit(folder)
    assert shell(folder, "git", "ls-files", "*sample*", "*.pkl", "*secret*") == "data/sample.original.gz\n"
    assert "unpack_sample" in (folder / "dvc.yaml").read_text() and "already has" in woeflow("upgrade", folder)[1]


def test_an_upgrade_killed_at_any_step_is_finished_by_running_it_again(old, monkeypatch):
    add_own_work(old)
    shutil.copytree(old / "models/scorecard", old / "models/last_year")
    for unused in (".dvc/cache", "data/samples"):  # So that the copies are small.
        shutil.rmtree(old / unused)
    pinned = upgrade.pinned_files(upgrade.template())
    monkeypatch.setattr(upgrade, "pinned_files", lambda _: pinned)
    crashes = crashes_of("upgrade", old, is_alike=re.compile(r"/woeflow/|\.partial$|^[\w.-]+$|'git'|/tmp\w{8}/").search)
    whole = files_of(old, "*", "[!.]*/**/*")
    edited = next(each for each in crashes if (each / ".woeflow-upgrade.zip").exists())
    edited = shutil.copytree(edited, old.with_name("edited"))
    for crash in crashes:
        assert woeflow("upgrade", crash)[0] == 0
        assert files_of(crash, "*", "[!.]*/**/*") == whole

    append(edited / "requirements.txt", "later==1\n")
    assert woeflow("upgrade", edited)[0] == 0
    assert (edited / "requirements.txt").read_bytes() == whole["requirements.txt"] + b"later==1\n"


def test_uncommitted_edits_stop_the_upgrade(old):
    append(old / "Makefile", "\nminutes:\n\techo none\n")
    assert "uncommitted changes in Makefile" in woeflow("upgrade", old)[0]


def test_a_pinned_project_goes_up_to_a_later_woeflow_but_not_down(tmp_path):
    folder = tmp_path / "loans"
    assert woeflow("init", folder)[0] == 0
    add_own_work(folder)
    edit(folder / "stages/woe_iv.py", '"IV"', '"Information value"')
    commit(folder)
    later = tmp_path / "later"
    shutil.unpack_archive(next(folder.glob("vendor/*.whl")), later, "zip")
    edit(later / "woeflow/__init__.py", '__version__ = "', '__version__ = "9')
    edit(later / "woeflow/_template/stages/woe_iv.py", "Tabulate", "List")
    edit(later / "woeflow/_template/dvc.yaml", "params: [seed, rf_select]", "params: [seed, rf_select, extra]")
    edit(later / "woeflow/_template/requirements.txt", "zc-lockfile==", "zc-lockfile==9")
    append(later / "woeflow/_template/params.yaml", "\nextra: []  # New\n")
    shell(later, "python", "-m", "woeflow", "upgrade", folder)
    check_own_work(folder)
    (wheel,) = folder.glob("vendor/*")
    assert wheel.name.startswith("woeflow-9") and (folder / "requirements.txt").read_text().count(".whl") == 1
    assert wheel.name in (folder / "requirements.txt").read_text()
    assert all(text in (folder / "stages/woe_iv.py").read_text() for text in ("List each", "Information value"))
    assert re.search(r"zc-lockfile==9.*\nsix==", (folder / "requirements.txt").read_text())
    assert "rf_select, extra]" in (folder / "dvc.yaml").read_text()
    assert "extra: []  # New" in (folder / "params.yaml").read_text()
    commit(folder)
    assert "newer than this" in woeflow("upgrade", folder)[0]
