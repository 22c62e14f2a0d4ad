"""What a worker makes of a task, when it may serve other projects too."""

import pickle
import sys
from importlib import import_module, invalidate_caches
from pathlib import Path

import pytest

from woeflow._utils import parcels


def on_a_worker(task, item):
    packed = parcels.pack((None, task)), parcels.pack(item)
    return lambda: parcels.carry_out(*packed)


@pytest.fixture
def two_projects(tmp_path, monkeypatch):
    for name in ("one", "other"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "loans.csv").write_text(name)
        (tmp_path / name / "own_model.py").write_text(f"def predict(_):\n    return '{name}'\n")
    monkeypatch.chdir(tmp_path / "one")
    monkeypatch.syspath_prepend(tmp_path / "one")
    monkeypatch.setattr(parcels, "_first_seen", {})
    yield tmp_path / "one", tmp_path / "other"
    sys.modules.pop("own_model", None)


def test_a_relative_path_stays_that_of_the_project(two_projects, monkeypatch):
    answer = on_a_worker(Path.read_text, Path("loans.csv"))
    monkeypatch.chdir(two_projects[1])
    assert pickle.loads(answer()) == "one"


def test_another_file_at_the_same_path_is_refused(two_projects):
    answer = on_a_worker(Path.read_text, Path("loans.csv"))
    Path("loans.csv").write_text("other")
    assert "or another file" in answer()


def test_another_projects_module_of_the_same_name_is_refused_and_never_run(two_projects, monkeypatch):
    answer = on_a_worker(import_module("own_model").predict, None)
    assert pickle.loads(answer()) == "one"
    del sys.modules["own_model"]
    monkeypatch.syspath_prepend(two_projects[1])
    invalidate_caches()
    assert "no module own_model, or another" in answer() and "own_model" not in sys.modules


def test_a_module_that_was_edited_after_the_worker_loaded_it_is_refused(two_projects):
    predict = import_module("own_model").predict
    on_a_worker(predict, None)()
    Path("own_model.py").write_text("def predict(_):\n    return 'edited'\n")
    assert "no module own_model, or another" in on_a_worker(predict, None)()
