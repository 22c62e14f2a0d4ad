"""The classic recipe in one process with library defaults: what a whole run is timed against.

Usage: plain_script.py FILE TARGET [--no-svm]
"""

import sys
import tempfile

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from matplotlib.figure import Figure
from sklearn import metrics
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier


def information_value(column: pd.Series, y: pd.Series) -> float:
    shares = pd.crosstab(pd.cut(column, 10), y, normalize="columns")
    with np.errstate(divide="ignore"):
        woe = np.log(shares[1] / shares[0]).replace([np.inf, -np.inf], 0)
    return float(((shares[1] - shares[0]) * woe).sum())


def main(file: str, target: str, with_svm: bool) -> None:
    X = pd.read_csv(file)
    y = X.pop(target)
    X = X.assign(**{name: pd.factorize(X[name])[0] for name in X.select_dtypes(exclude="number")})
    X = X.fillna(X.median())
    by_iv = [name for name in X if information_value(X[name], y) > 0.1]
    by_forest = X.columns[np.argsort(-RandomForestClassifier().fit(X, y).feature_importances_)[:20]]
    scaled = StandardScaler().fit_transform(X[by_forest.union(by_iv)])
    train, test, y_train, y_test = train_test_split(scaled, y, test_size=0.3, random_state=0)
    models = [
        LogisticRegression(),
        DecisionTreeClassifier(max_depth=8),
        RandomForestClassifier(),
        GradientBoostingClassifier(),
        XGBClassifier(),
        LGBMClassifier(verbosity=-1),
    ]
    for model in models + [SVC(kernel="linear", probability=True)] * with_svm:
        model.fit(train, y_train)
        figure = Figure()
        axes = figure.add_subplot()
        for rows, labels in ((train, y_train), (test, y_test)):
            predicted, chance = model.predict(rows), model.predict_proba(rows)[:, 1]
            scores = (metrics.accuracy_score, metrics.precision_score, metrics.recall_score, metrics.f1_score)
            print(
                type(model).__name__,
                [score(labels, predicted) for score in scores],
                metrics.roc_auc_score(labels, chance),
            )
            axes.plot(*metrics.roc_curve(labels, chance)[:2])
        with tempfile.TemporaryFile() as picture:
            figure.savefig(picture)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], "--no-svm" not in sys.argv)
