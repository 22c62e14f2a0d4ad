"""Starting the editor, who may reach it, and saving."""

import contextlib
import socket
from http.client import HTTPConnection
from pathlib import Path

import pytest

from tests.editor.conftest import editing
from tests.projects import new_project, params_of, repro
from tests.support import wait_for, woeflow


def status_of(editor, method, path, **headers):
    with contextlib.closing(HTTPConnection(editor.origin.removeprefix("http://"))) as connection:
        connection.request(method, path, "{}" if method == "POST" else None, headers)
        return connection.getresponse().status


@pytest.mark.parametrize(("method", "path"), [("GET", "/"), ("GET", "/report"), ("POST", "/api/project")])
def test_only_its_own_page_with_the_token_gets_an_answer(shared, method, path):
    own, port = f"{path}?token={shared.token}", shared.origin.rpartition(":")[2]
    assert status_of(shared, method, own) == status_of(shared, method, own, Origin=shared.origin) == 200
    for address in (path, f"{path}?token=", f"{own}x", f"{path}?token=%E4%B8%AD"):
        assert status_of(shared, method, address) == 403
    for headers in ({"Host": f"site.example:{port}"}, {"Origin": "http://site.example"}, {"Origin": "null"}):
        assert status_of(shared, method, own, **headers) == 403


@pytest.mark.skipif(not Path("/proc/net/tcp").exists(), reason="needs Linux")
def test_it_listens_on_loopback_alone(shared):
    port = f":{int(shared.origin.rpartition(':')[2]):04X}"
    sockets = [line.split() for file in Path("/proc/net").glob("tcp*") for line in file.read_text().splitlines()]
    assert [each[1] for each in sockets if each[1].endswith(port) and each[3] == "0A"] == [f"0100007F{port}"]


def refusal(folder, *options):
    with contextlib.chdir(folder):
        message = woeflow("edit", "--no-browser", *options)[0]
    assert "\n" not in message
    return message


def test_a_folder_that_is_no_project_or_was_never_run_gets_one_line(tmp_path):
    assert "no params.yaml" in refusal(tmp_path)
    assert "has not been run" in refusal(new_project(tmp_path, {"scorecard": {}}))


def test_a_stale_project_gets_one_line(folder):
    bins = folder / "data/bins.json"
    bins.write_text(bins.read_text() + " ")
    assert "data/bins.json is not as dvc.lock records" in refusal(folder)
    with params_of(folder) as params:
        params["bin"]["max_bins"] = 5
    assert "bin.max_bins in params.yaml changed" in refusal(folder)


def test_a_taken_port_or_an_unknown_card_gets_one_line(ran):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is taken" in refusal(ran, "--port", taken.getsockname()[1])
    assert "The cards are: scorecard, logistic" in refusal(ran, "--model", "xgboost")


def test_saving_is_refused_once_the_file_has_changed_and_a_reload_picks_that_up(folder):
    file = folder / "params.yaml"
    with editing(folder) as editor:
        project = editor.ask("project")
        draft = project["saved"] | {"cutoff": {"score": 555}}
        file.write_text(theirs := f"# A teammate's remark\n{file.read_text()}")
        assert "has changed" in editor.ask("save", draft=draft, version=project["version"])["error"]
        assert file.read_text() == theirs
        reloaded = editor.ask("project")
        assert "has changed" in editor.ask("save", draft=draft, version=project["version"])["error"]
        assert editor.ask("save", draft=draft, version=reloaded["version"])["saved"] == draft
    assert file.read_text() == theirs.replace("cutoff: ks", "cutoff: {score: 555}")


def test_editing_writes_nothing_but_params_yaml(folder):
    def written():
        return {file: file.stat().st_mtime_ns for file in folder.rglob("*") if file.is_file()}

    before = written()
    with editing(folder) as editor:
        project = editor.ask("project")
        draft = project["saved"] | {"derive": [{"name": "twice", "formula": "age * 2"}]}
        assert "error" not in editor.ask("save", draft=draft, version=project["version"])
    assert [file.name for file, time in written().items() if before.get(file) != time] == ["params.yaml"]


def test_a_setting_that_an_anchor_shares_is_not_changed_for_both(folder):
    file = folder / "params.yaml"
    file.write_text(file.read_text().replace("  overrides: []", "  overrides: &none []") + "mine: *none\n")
    with editing(folder) as editor:
        project = editor.ask("project")
        draft = project["saved"] | {"overrides": [{"feature": "age", "cuts": [30]}]}
        assert "anchor" in editor.ask("save", draft=draft, version=project["version"])["error"]


def test_a_run_that_fails_gives_its_error_and_no_test_figure(folder):
    (folder / "notes.md").unlink()
    with editing(folder) as editor:
        editor.ask("run")
        progress = wait_for(lambda: (found := editor.ask("progress"))["failure"] and not found["is_running"] and found)
    assert "notes.md" in progress["failure"] and "AUC" not in progress["failure"]
    assert "prepare" in progress["stages"]


def test_after_a_failed_run_its_cause_can_be_undone(folder):
    with params_of(folder) as params:
        params["models"]["logistic"] = {"features": ["age", "arrears"]}
    repro(folder)
    with editing(folder) as editor:
        project = editor.ask("project")
        edits = {"overrides": [{"feature": "age", "cuts": []}], "derive": [{"name": "twice", "formula": "usage * 2"}]}
        version = editor.ask("save", draft=project["saved"] | edits, version=project["version"])["version"]
        editor.ask("run")
        wait_for(lambda: not editor.ask("progress")["is_running"], seconds=180)
        assert "models.logistic.features" in editor.ask("progress")["failure"]
        assert editor.ask("project")["version"] == version
        undone = editor.ask("save", draft=project["saved"], version=version)
    assert undone["saved_card"] == project["saved_card"] and not undone["is_run"]
