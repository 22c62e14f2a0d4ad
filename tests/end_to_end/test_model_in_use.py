"""`score`, `export` and `monitor` use the champion, and only while it is what the project calls for."""

import json
import os
import shutil

import pytest

from tests.projects import commit, copy_of, new_project, params_of, repro
from tests.support import make_loans, run_in, shell, woeflow
from woeflow.pipeline import digests, staleness

COMMANDS = [("score", "new.csv", "-o", "out.csv"), ("monitor", "new.csv", "--fail-on", "never"), ("export", "pmml")]
SCORE, NAMED = COMMANDS[0], ("--model", "models/scorecard")


@pytest.fixture(scope="module")
def two_runs(tmp_path_factory):
    """The second changed only the scaling."""
    folder = new_project(tmp_path_factory.mktemp("in_use"), {"scorecard": {"max_bins": 10}})
    shell(folder, "dvc", "remote", "add", "--default", "store", folder.parent / "store")
    for pdo in (20, 40):
        with params_of(folder) as params:
            params["scaling"]["pdo"] = pdo
        repro(folder)
        commit(folder)
    make_loans(300, 1).to_csv(folder / "new.csv", index=False)
    return folder


@pytest.fixture
def folder(two_runs, tmp_path, monkeypatch):
    monkeypatch.chdir(copy := copy_of(two_runs, tmp_path))
    return copy


def change(folder, section, key, value):
    with params_of(folder) as params:
        params.setdefault(section, {})[key] = value


def flip_an_outcome(table):
    table.write_bytes(table.read_bytes().replace(b",0\n", b",1\n", 1))


def test_what_cannot_alter_the_model_does_not_count(folder, capsys):
    change(folder, "report", "title", "Another")
    change(folder, "report", "notes", "other.md")
    (folder / "notes.md").write_text("For car loans only.")
    (folder / "stages/report.py").write_text("")
    change(folder, "committee", "meets", "monday")
    (folder / "params.yaml").write_text("# A comment\n" + (folder / "params.yaml").read_text())
    (folder / "data/declined/unused.csv").write_text("income\n1")
    (folder / "data/export.csv").touch()
    for command in COMMANDS:
        assert woeflow(*command)[0] == woeflow(*command, *NAMED)[0] == 0
    assert woeflow("export", "pmml") == woeflow("export", "pmml", *NAMED)
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("section", "key", "value"),
    [
        ("data", "exclude", ["age"]),
        ("data", "leave_out", [{"when": "age < 21", "reason": "Young"}]),
        ("bin", "max_bins", 3),
        ("scaling", "pdo", 9),
        ("train", "cutoff", 0.5),
        ("policy", "refer_within", 5),
        ("evaluate", "champion", "best"),
    ],
)
def test_a_setting_that_has_not_been_run_is_named(folder, section, key, value):
    change(folder, section, key, value)
    for command in COMMANDS:
        assert f"{section}.{key} in params.yaml changed" in woeflow(*command)[0]
    assert not (folder / "out.csv").exists()


def test_a_formula_that_has_not_been_run_is_named(folder):
    with params_of(folder) as params:
        params["derive"] = [{"name": "per_year", "formula": "income / age"}]
    assert "derive in params.yaml changed" in woeflow(*SCORE)[0]


@pytest.mark.parametrize("edited", ["stages/bin.py", "stages/evaluate.py", "vendor/*.whl", "requirements.txt"])
def test_code_that_has_not_been_run_is_named(folder, edited):
    file = next(folder.glob(edited))
    file.write_bytes(file.read_bytes().replace(b"woeflow", b"woefl0w", 1))
    assert f"{edited.removesuffix('/*.whl')} changed after" in woeflow(*SCORE)[0]


def test_a_named_model_is_used_with_a_word_on_stderr_and_a_copy_without(folder, monkeypatch, capsys):
    document = woeflow("export", "pmml")
    with params_of(folder) as params:
        params["models"] = {"logistic": {}}
    assert "models.scorecard" in woeflow(*SCORE)[0]
    monkeypatch.chdir(folder.parent)
    assert woeflow("export", "pmml", "--model", "loans/models/scorecard") == document
    assert "is out of date: models.scorecard" in capsys.readouterr().err
    shutil.copytree(folder / "models/scorecard", folder / "kept")
    assert woeflow("export", "pmml", "--model", "loans/kept") == document and capsys.readouterr().err == ""


def test_one_changed_cell_of_the_table_is_noticed(folder):
    flip_an_outcome(folder / "data/export.csv")
    assert "data/export.csv changed" in woeflow(*SCORE)[0]


def test_a_large_table_is_read_only_once_and_only_if_it_was_touched(folder, monkeypatch):
    read, file_digest = [], digests.file_digest
    monkeypatch.setattr(digests, "file_digest", lambda file: read.append(file.name) or file_digest(file))
    for module in (digests, staleness):
        monkeypatch.setattr(module, "QUICK_BYTES", 1000)
    assert woeflow(*SCORE)[0] == 0 and "export.csv" not in read
    os.utime("data/export.csv")
    assert woeflow(*SCORE)[0] == woeflow(*SCORE)[0] == 0 and read.count("export.csv") == 1
    flip_an_outcome(folder / "data/export.csv")
    assert "data/export.csv changed" in woeflow(*SCORE)[0]


@pytest.mark.parametrize(
    ("section", "key", "value", "last"), [("bin", "max_bins", 3, "bin"), ("scaling", "pdo", 20, "train_models")]
)
def test_a_run_that_stopped_short_is_noticed(folder, section, key, value, last):
    change(folder, section, key, value)
    repro(folder, last)
    assert f"{section}.{key} in params.yaml changed, and the run stopped before" in woeflow(*SCORE)[0]


@pytest.mark.parametrize("has_cache", [True, False])
def test_after_git_checkout_the_remedy_names_the_models_alone(folder, has_cache):
    if not has_cache:
        shutil.rmtree(folder / ".dvc/cache")
    assert woeflow(*SCORE)[0] == 0
    shell(folder, "git", "checkout", "HEAD~")
    assert "Run `dvc checkout models`" in woeflow(*SCORE)[0]
    if has_cache:
        shell(folder, "dvc", "checkout", "models")
        assert woeflow(*SCORE)[0] == 0


def test_a_clone_scores_with_just_the_models_or_with_everything(folder, tmp_path, monkeypatch):
    shell(folder, "dvc", "push")
    shell(tmp_path, "git", "clone", folder, clone := tmp_path / "clone")
    shutil.copy("new.csv", clone)
    monkeypatch.chdir(clone)
    assert "`dvc pull models`" in woeflow(*SCORE)[0]
    for targets in (["models"], []):
        shell(clone, "dvc", "pull", *targets)
        assert woeflow(*SCORE)[0] == 0


@pytest.mark.parametrize("name", ["params.yaml", "dvc.lock", "dvc.yaml"])
@pytest.mark.parametrize("text", ["<<<<<<< HEAD\na: [", ""])
def test_a_file_that_cannot_be_read_is_named(folder, name, text):
    (folder / name).write_text(text)
    assert name in woeflow(*SCORE)[0] and woeflow(*SCORE, *NAMED)[0] == 0


def test_another_champion_than_the_recorded_one_is_refused(folder):
    (folder / "reports/champion.json").write_text('{"champion": "scorecard", "validation_auc": {}}')
    assert "champion.json is not the one" in woeflow(*SCORE)[0]


def test_if_the_champion_is_no_card_export_names_the_best_card(tmp_path, monkeypatch):
    run_in(tmp_path, make_loans(600), {"models": {"logistic": {}, "scorecard": {}, "svm": {}}})
    monkeypatch.chdir(tmp_path)
    for ranking, remedy in ((["svm", "logistic", "scorecard"], "add --model models/logistic"), (["svm"], "Add `score")):
        results = {"champion": "svm", "validation_auc": dict.fromkeys(ranking, 0.7)}
        (tmp_path / "reports/champion.json").write_text(json.dumps(results))
        for form in (["pmml"], ["sql", "--dialect", "sqlite", "--table", "t"]):
            assert remedy in woeflow("export", *form)[0]
