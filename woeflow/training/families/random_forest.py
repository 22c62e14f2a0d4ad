"""A random forest."""

from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from woeflow.models.convert import from_sklearn
from woeflow.training.library import Library
from woeflow.training.training_set import FamilyFit, TrainingSet
from woeflow.training.trees.fit import FittedTrees, Options, TreeFamily, TreeTask, fit_trees
from woeflow.training.trees.quantized import Quantized

__all__ = ["Options", "fit"]


def _fit_fold(task: TreeTask, settings: dict[str, Any]) -> FittedTrees:
    quantized, outcome = Quantized.of(task.fitted.matrix), task.fitted.outcome
    forest = RandomForestClassifier(
        **{"random_state": task.seed, "monotonic_cst": task.directions, "n_jobs": task.threads} | settings
    )
    forest.fit(quantized.matrix, outcome.bad, None if outcome.weight is None else outcome.effective_weights)
    return FittedTrees(quantized.on_raw_values(from_sklearn(forest.estimators_)))


def _quicker(settings: dict[str, Any]) -> dict[str, Any]:
    trees = settings["n_estimators"]
    return settings | {"n_estimators": max(min(trees, 20), trees // 2)} if isinstance(trees, int) else settings


def fit(loans: TrainingSet, options: Options) -> FamilyFit:
    rows = len(loans.outcome)
    in_all = float(np.clip(300 * (10_000 / rows) ** 0.5, 100, 300))
    share = round(float(np.clip((5_000 / rows) ** 0.5, 0.2, 0.999)), 3)
    leaf = max(1, round(rows**0.5 / 30))
    family = TreeFamily(
        fit_fold=_fit_fold,
        gives="probability",
        library=Library.of(RandomForestClassifier()),
        defaults={"n_estimators": round(in_all / len(loans.folds)), "criterion": "entropy", "max_samples": share},
        search={"min_samples_leaf": (leaf, 4 * leaf)},
        quicker=_quicker,
        unused_with=lambda chosen: () if chosen.get("bootstrap", True) else ("max_samples",),
    )
    return fit_trees(loans, family, options)
