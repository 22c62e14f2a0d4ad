"""The model folder: its id, damage, and the formats of earlier releases."""

import hashlib
import json
import shutil

import pandas as pd
import pytest

from tests.support import CARDS, ROOT, files_of, make_loans, run_in
from woeflow import Scorecard, WoeflowError, example_loans, load_model
from woeflow.models.folder.schema import FORMAT
from woeflow.training.families import FAMILIES

KEPT = ROOT / "tests/saved_models"
MODELS = [*FAMILIES, "blend"]


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("model.json", lambda content: content[:-99], "damaged: model.json"),
        ("model.json", lambda content: content.replace(b'"cutoff": 0.', b'"cutoff": 0.0'), "damaged: model.json"),
        ("model.json", lambda content: content.replace(b'"format": 2', b'"format": 3'), "Upgrade woeflow"),
        ("model.json", lambda content: content.replace(b'"id": "', b'"id": "0', 1), "damaged: model.json"),
        ("trees-1.npy", lambda content: content[:-1] + b"x", "damaged: trees-1.npy"),
    ],
)
def test_a_damaged_or_newer_folder_is_refused(project, tmp_path, file, damage, message):
    folder = shutil.copytree(project / "models/xgboost", tmp_path / "copy")
    (folder / file).write_bytes(damage((folder / file).read_bytes()))
    with pytest.raises(WoeflowError, match=message):
        load_model(folder)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_every_released_format_gives_the_pds_scores_and_reasons_of_the_first_release(version, name):
    kept = json.loads((KEPT / "scores.json").read_text())
    scores = load_model(KEPT / f"format-{version}" / name).score(pd.DataFrame(kept["applicants"]))
    # A flagged applicant whom the first release approved may now be referred.
    scores.loc[(scores["decision"] == "refer") & (scores["flags"] != ""), "decision"] = "approve"
    pd.testing.assert_frame_equal(scores, pd.DataFrame(kept["scores"][name]), check_dtype=False, rtol=1e-12)


@pytest.mark.parametrize("name", MODELS)
def test_a_migrated_model_is_saved_as_the_present_format_was_released(tmp_path, name):
    """So no change of a class can change the files unnoticed."""
    model = load_model(KEPT / "format-1" / name)
    model.save(tmp_path)
    assert files_of(tmp_path, "*") == files_of(KEPT / f"format-{FORMAT}" / name, "*")
    assert model.id == load_model(tmp_path).id == json.loads((tmp_path / "model.json").read_bytes())["id"]


def test_a_remark_of_format_1_is_kept_word_for_word(tmp_path):
    manifest = json.loads((KEPT / "format-1/logistic/model.json").read_bytes())
    manifest["model"]["predictor"]["terms"][0]["bins"]["remarks"] = ["Its groups name '{car}'."]
    manifest["checksum"] = hashlib.sha256(json.dumps([{}, manifest["model"]]).encode()).hexdigest()
    (tmp_path / "model.json").write_text(json.dumps(manifest))
    assert list(map(str, load_model(tmp_path).model.bins["income"].remarks)) == ["Its groups name '{car}'."]


def test_the_id_follows_the_contents(project):
    X, y = example_loans()
    ids = [Scorecard(**changes).fit(X, y).model_.id for changes in ({}, {}, {"cutoff": 0.3}, {"base_score": 601})]
    assert ids[0] == ids[1] and len(set(ids)) == 3
    assert len({load_model(project / "models" / name).id for name in MODELS}) == len(MODELS)


def test_saving_replaces_a_model_and_nothing_else(project, tmp_path):
    card, folder = load_model(project / "models/logistic"), shutil.copytree(project / "models/xgboost", tmp_path / "m")
    card.save(folder)
    assert list(files_of(folder, "*")) == ["model.json"]
    (folder / "notes.txt").write_text("mine")
    for place in (folder, folder / "notes.txt", tmp_path):
        with pytest.raises(WoeflowError, match="not overwritten"):
            card.save(place)
    assert (folder / "notes.txt").read_text() == "mine"


def test_a_model_saved_where_the_pipeline_writes_is_moved_aside_and_a_removed_one_goes(tmp_path):
    run_in(tmp_path, make_loans(600), {"models": CARDS})
    mine = load_model(tmp_path / "models/logistic")
    for kept in ("mine", "mine-2"):
        mine.save(tmp_path / "models/mine")
        run_in(tmp_path, None, {"models": {"scorecard": {}}})
        assert load_model(tmp_path / "saved_models" / kept).id == mine.id
    assert [each.name for each in (tmp_path / "models").iterdir()] == ["scorecard"]
    assert len(list((tmp_path / "saved_models").iterdir())) == 2


@pytest.mark.parametrize("name", ["model.json", "model.json/inner", "trees-1.npy"])
def test_another_librarys_file_of_the_same_name_is_no_model(project, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text('{"learner": "mine", "files": []}')
    with pytest.raises(WoeflowError, match="not overwritten"):
        load_model(project / "models/logistic").save(tmp_path)


def test_the_current_folder_is_refused_and_the_home_folder_found(project, tmp_path, monkeypatch):
    model = load_model(project / "models/logistic")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    with pytest.raises(WoeflowError, match="folder of its own"):
        model.save(".")
    model.save("~/mine")
    assert list(files_of(tmp_path, "**/*")) == ["home/mine/model.json"] and load_model("~/mine").id == model.id
    with pytest.raises(AttributeError):
        model.cutoff = 0.9
