"""The models that ours are compared with. Each takes all features, and returns its test predictions."""

from collections.abc import Callable
from typing import Any

import lightgbm as lgb
import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

Peer = Callable[[pd.DataFrame, Any, pd.DataFrame], Any]


def optbinning_card(X: pd.DataFrame, y: Any, test: pd.DataFrame) -> Any:
    """The better-known settings: optbinning's own trends, at most 8 bins of 5%, and logistic regression."""
    from optbinning import BinningProcess

    text = list(X.select_dtypes("category"))
    X, test = (frame.astype(dict.fromkeys(text, object)) for frame in (X, test))
    process = BinningProcess(list(X), max_n_bins=8, min_bin_size=0.05, categorical_variables=text).fit(X, y)
    woe, test_woe = (process.transform(frame, metric_missing="empirical") for frame in (X, test))
    return LogisticRegression(max_iter=1000).fit(woe, y).decision_function(test_woe)


def tuned_lightgbm(X: pd.DataFrame, y: Any, test: pd.DataFrame) -> Any:
    """The best of 4, 16 and 48 leaves by 4-fold log loss with early stopping; the four folds' models averaged."""
    folds = list(StratifiedKFold(4, shuffle=True, random_state=0).split(X, y))
    shared = {
        "objective": "binary",
        "learning_rate": 0.04,
        "feature_fraction": 0.4,
        "bagging_fraction": 0.8,
        "bagging_freq": 1,
        "verbosity": -1,
    }
    runs = [
        lgb.cv(
            shared | {"num_leaves": leaves},
            lgb.Dataset(X, y),
            3000,
            folds,
            callbacks=[lgb.early_stopping(50, verbose=False)],
            return_cvbooster=True,
        )
        for leaves in (4, 16, 48)
    ]
    best = min(runs, key=lambda run: run["valid binary_logloss-mean"][-1])["cvbooster"]
    return np.mean(best.predict(test, num_iteration=best.best_iteration), axis=0)


def explainable_boosting(X: pd.DataFrame, y: Any, test: pd.DataFrame) -> Any:
    """At its defaults."""
    from interpret.glassbox import ExplainableBoostingClassifier

    return ExplainableBoostingClassifier().fit(X, y).decision_function(test)


def catboost(X: pd.DataFrame, y: Any, test: pd.DataFrame) -> Any:
    """At its defaults. It takes no blank among categories, so those get a name."""
    from catboost import CatBoostClassifier

    text = list(X.select_dtypes("category"))
    X, test = (frame.assign(**{name: frame[name].astype(object).fillna("") for name in text}) for frame in (X, test))
    model = CatBoostClassifier(cat_features=text, verbose=False, allow_writing_files=False)
    return model.fit(X, y).predict_proba(test)[:, 1]


def _at_defaults(model: Any, *, scaled: bool = False, one_hot: bool = False) -> Peer:
    def predict(X: pd.DataFrame, y: Any, test: pd.DataFrame) -> Any:
        steps = []
        if one_hot or scaled:
            numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler()) if scaled else "passthrough"
            encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
            steps = [
                make_column_transformer((encoder, make_column_selector(dtype_include="category")), remainder=numbers)
            ]
        fitted = make_pipeline(*steps, model).fit(X, y)
        return fitted.predict_proba(test)[:, 1] if hasattr(fitted, "predict_proba") else fitted.decision_function(test)

    return predict


LIBRARY_DEFAULTS: dict[str, Peer] = {
    "logistic": _at_defaults(LogisticRegression(), scaled=True),
    "svm": _at_defaults(LinearSVC(), scaled=True),
    "decision_tree": _at_defaults(DecisionTreeClassifier(max_depth=8, random_state=0), one_hot=True),
    "random_forest": _at_defaults(RandomForestClassifier(random_state=0, n_jobs=-1), one_hot=True),
    "gbdt": _at_defaults(HistGradientBoostingClassifier(random_state=0)),
    "xgboost": _at_defaults(XGBClassifier(enable_categorical=True)),
    "lightgbm": _at_defaults(lgb.LGBMClassifier(verbosity=-1)),
}
