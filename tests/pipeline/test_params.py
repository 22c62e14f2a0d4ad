"""params.yaml, and errors in it."""

import pytest
from dvc.utils.serialize import loads_yaml

from tests.support import ROOT, make_loans, run_in
from woeflow import WoeflowError
from woeflow.binning.settings import BinSettings, IvSettings
from woeflow.io.split import SplitSettings
from woeflow.models.scaling import Scaling
from woeflow.pipeline.params import parse_yaml
from woeflow.report.settings import ReportSettings
from woeflow.selection.settings import ForestSettings, MergeSettings
from woeflow.training.settings import TrainSettings

LOANS = make_loans(600)


@pytest.mark.parametrize(
    ("table", "changes", "message"),
    [
        (LOANS, {"bin.max_bin": 5}, r"bin: unknown key 'max_bin'. Did you mean 'max_bins'\?"),
        (LOANS, {"models": {}}, "no model that can be saved"),
        (LOANS, {"models": {"scorecard": 3}}, "models.scorecard is 3"),
        (LOANS, {"models": {"scorecard": {"cutoff": 7}}}, "models.scorecard.cutoff: 7 is no cutoff"),
        (
            LOANS.assign(bad=(LOANS.index < 29).astype(int), loan_id=LOANS.index // 15),
            {"data.id": "loan_id", "split.test_size": 0.01},
            "Too few|too few",
        ),
        (LOANS, {"split.test_size": 1.5}, "split.test_size is 1.5, but should be less than 1"),
        (LOANS, {"bin.method": "best"}, "bin.method is 'best', but should be 'optimal'"),
        (
            LOANS,
            {"bin.overrides": [{"feature": "age", "cutz": [1]}]},
            r"bin.overrides\[0\]: unknown key 'cutz'. Did you mean 'cuts'",
        ),
        (LOANS, {"train.cutoff": 2}, "train.cutoff: 2 is no cutoff"),
        (LOANS, {"report.limits.psi": [0.3, 0.1]}, "report.limits: psi has its red limit before"),
        (LOANS, {"data.path": "gone.csv"}, "gone.csv does not exist"),
        (LOANS, {"data.target": "badd"}, "data.target names 'badd'.*Did you mean 'bad'"),
        (LOANS, {"data.protected": ["gender"]}, "data.protected names 'gender'"),
        (LOANS, {"data.protected": ["sex"], "merge_features.include": ["sex"]}, "protected: never a model input"),
        (LOANS, {"split.oot_from": "2020-01-01"}, "needs dates"),
        (LOANS, {"split.column": "purpose"}, "other than train, test or oot"),
        (LOANS, {"data.weight": "noise"}, "weight 'noise' is blank, negative"),
        (LOANS.assign(bad=0), {}, "needs two classes"),
        (LOANS.assign(bad=(LOANS.index < 9).astype(int)), {}, "Too few bads"),
        (LOANS.assign(bad=1 - LOANS["bad"]), {"data.bad_label": None}, "1 is the majority"),
        (LOANS[["noise", "bad"]], {}, "No feature survives"),
        (LOANS, {"models": {"lightgmb": {}}}, "Did you mean 'lightgbm'"),
        (
            LOANS,
            {"models": {"lightgbm": {"num_leafs": 3}}},
            "models.lightgbm: unknown key 'num_leafs'. Did you mean 'num_leaves'",
        ),
        (LOANS, {"models": {"scorecard": {"max_bin": 3}}}, "Did you mean 'max_bins'"),
        *(
            (LOANS, {"models": {name: {"learning_rate": -1}}}, f"models.{name} has a setting")
            for name in ("gbdt", "xgboost", "lightgbm")
        ),
        (LOANS, {"models": {"svm": {"C": -1}}}, "models.svm has a setting"),
        (LOANS, {"train.reject_inference": "fuzzy"}, "data/declined"),
    ],
)
def test_bad_input_gets_one_clear_error(tmp_path, table, changes, message):
    with pytest.raises(WoeflowError, match=message):
        run_in(tmp_path, table, {"models": {"scorecard": {}}} | changes, "report")


def test_settings_are_read_as_dvc_reads_them():
    text = "[1e-05, 1.5E3, .5, 1_000, 010, 0x1F, 0o17, -3, no, yes, on, true, False, null, ~, '1', 1:30, 1.2.3, .inf]"
    assert [(type(each) is str, each) for each in parse_yaml(text)] == [
        (isinstance(each, str), each) for each in loads_yaml(text)
    ]
    params = (ROOT / "params.yaml").read_text()
    assert parse_yaml(params) == loads_yaml(params)


def test_every_key_has_a_comment_and_its_default(tmp_path):

    text = (ROOT / "params.yaml").read_text()
    assert all("# " in line for line in text.splitlines() if line)
    kinds = (
        SplitSettings,
        BinSettings,
        IvSettings,
        ForestSettings,
        MergeSettings,
        TrainSettings,
        Scaling,
        ReportSettings,
    )
    for name, kind in zip(
        ("split", "bin", "woe_iv", "rf_select", "merge_features", "train", "scaling", "report"), kinds, strict=True
    ):
        assert set(parse_yaml(text)[name]) == set(kind.model_fields)
        assert kind.parse(parse_yaml(text)[name]).model_dump() == kind().model_dump()


def test_a_section_of_the_users_own_is_left_alone_and_out_of_the_report(tmp_path):
    run_in(tmp_path, LOANS, {"models": {"logistic": {}}, "warehouse": {"password": "hunter2"}}, "report")
    page = (tmp_path / "reports/report.html").read_text()
    assert "woe_iv.threshold" in page and "hunter2" not in page


def test_dvc_follows_every_training_key_but_those_of_the_policy():
    stages = parse_yaml((ROOT / "dvc.yaml").read_bytes())["stages"]
    followed = {key.removeprefix("train.") for key in stages["train_models"]["do"]["params"] if "." in key}
    assert followed == set(TrainSettings.model_fields) - {"cutoff", "reasons"}
