"""Classifiers that are named by their import path."""

import json

import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB

from tests.support import run_in
from woeflow import WoeEncoder, WoeflowError, load_model

NAMES = ["income", "age", "arrears", "purpose", "usage", "noise"]


class ByColumn(ClassifierMixin, BaseEstimator):
    """Ranks by one of its inputs, as it is."""

    def __init__(self, column=0):
        self.column = column

    def fit(self, X, y):
        print("A line for every tree")
        return self

    def decision_function(self, X):
        return X[:, self.column]


class GoodsSecond(ByColumn):
    classes_ = (1, 0)

    def __init__(self, column=0, random_state=None):
        self.column = column

    def get_params(self, deep=True):
        """As in CatBoost, only what was set."""
        return {}

    def decision_function(self, X):
        return -X[:, self.column]


def test_they_are_measured_but_neither_saved_blended_nor_made_champion(tmp_path, loans, roles, capsys):
    models = {
        "stump": {"family": "decision_tree", "max_depth": 1},
        "twig": {"family": "decision_tree", "max_depth": 2},
        "bayes": {"family": "sklearn.naive_bayes:GaussianNB", "cutoff": 0.9999},
        "forest": {"family": "sklearn.ensemble.ExtraTreesClassifier", "n_estimators": 30, "min_samples_leaf": 20},
        "turned": {"family": f"{__name__}:GoodsSecond", "column": 2, "inputs": "raw"},
        "own": {"family": f"{__name__}:ByColumn", "column": 2, "inputs": "raw"},
    }
    metrics = run_in(tmp_path, loans, roles | {"models": models, "merge_features.how": "all"}, "report")
    train, test = (rows for _, rows in reversed(list(loans.groupby("sample"))))
    encoder = WoeEncoder(min_share=0.03, trend="auto").fit(train[NAMES], train["bad"])
    bayes = GaussianNB().fit(encoder.transform(train), train["bad"]).predict_proba(encoder.transform(test))[:, 1]
    assert metrics["bayes"]["test"]["auc"] == pytest.approx(roc_auc_score(test["bad"], bayes), abs=1e-5)
    assert metrics["own"]["test"]["auc"] == pytest.approx(roc_auc_score(test["bad"], test["arrears"]), abs=1e-6)
    assert metrics["turned"] == metrics["own"]
    results = json.loads((tmp_path / "data/evaluation/results.json").read_text())["models"]
    assert results["turned"]["settings"]["random_state"] == 2019
    assert metrics["bayes"]["test"]["recall"] == 0

    ranking = json.loads((tmp_path / "reports/champion.json").read_text())
    saved = {folder.name for folder in (tmp_path / "models").iterdir()}
    assert saved == {"stump", "twig", "blend"} and ranking["champion"] in saved
    assert next(iter(ranking["validation_auc"])) in ("bayes", "forest")
    assert set(load_model(tmp_path / "models/blend").model.training.settings) <= saved
    page = (tmp_path / "reports/report.html").read_text()
    assert "cannot be shipped" in page and "inputs=raw, n_estimators=30" in page and "inputs=woe" in page
    assert "A line for every tree" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("entry", "changes", "message"),
    [
        ({"family": "no_such_library:Classifier"}, {}, "cannot be imported.*requirements.txt"),
        ({"family": "sklearn.svm:Nothing"}, {}, "cannot be imported"),
        ({"family": "sklearn.ensemble:IsolationForest"}, {}, "is no classifier"),
        ({"family": "catboost"}, {}, "module:Class"),
        ({"family": "xgboost:XGBClassifier", "monotone": True}, {}, "unknown key 'monotone'"),
        (
            {"family": f"{__name__}:ByColumn", "column": 4, "inputs": "raw"},
            {"merge_features.how": "all"},
            "predicts NaN",
        ),
        ({"family": "json:dumps"}, {}, "is no classifier"),
        ({"family": "sklearn.linear_model:Ridge"}, {}, "is no classifier"),
        ({"family": "sklearn.naive_bayes:GaussianNB", "prior": 1}, {}, "Did you mean 'priors'"),
        ({"family": "sklearn.naive_bayes:GaussianNB", "var_smoothing": -1}, {}, "models.other has a setting"),
        ({"family": "sklearn.neighbors:KNeighborsClassifier"}, {"data.weight": "age"}, "takes no weights"),
        ({"family": "sklearn.naive_bayes:GaussianNB"}, {"models.logistic.family": "a:B"}, "no model that can be saved"),
    ],
)
def test_what_cannot_be_compared_gets_one_clear_error(tmp_path, loans, entry, changes, message):
    with pytest.raises(WoeflowError, match=message):
        run_in(tmp_path, loans[:1000], {"models": {"other": entry, "logistic": {}}} | changes)
