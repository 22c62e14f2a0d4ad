"""Gradient boosting by scikit-learn's HistGradientBoostingClassifier."""

from typing import Any

import treelite
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from woeflow.models.convert import checked, from_treelite
from woeflow.training.library import Library
from woeflow.training.training_set import FamilyFit, TrainingSet
from woeflow.training.trees import boosting
from woeflow.training.trees.fit import BoosterOptions, FittedTrees, TreeFamily, TreeTask, fit_trees
from woeflow.training.trees.quantized import Quantized

Options = BoosterOptions

_NOT_SETTINGS = {
    "categorical_features",
    "early_stopping",
    "n_iter_no_change",
    "scoring",
    "validation_fraction",
    "warm_start",
}


def _fit_fold(task: TreeTask, settings: dict[str, Any]) -> FittedTrees:
    stopping = {"early_stopping": bool(task.patience), "n_iter_no_change": task.patience or 1}
    booster = HistGradientBoostingClassifier(
        **{"random_state": task.seed, "monotonic_cst": task.directions} | stopping | settings
    )
    # Its own binning is very slow with weights, and is skipped for columns that have few values.
    quantized, outcome, held_outcome = Quantized.of(task.fitted.matrix), task.fitted.outcome, task.held_out.outcome
    matrix, held_matrix = quantized.matrix, Quantized.steps_of(task.held_out.matrix, quantized.edges)
    watched = {"X_val": held_matrix, "y_val": held_outcome.bad, "sample_weight_val": held_outcome.effective_weights}
    with threadpool_limits(task.threads, "openmp"):
        booster.fit(
            matrix,
            outcome.bad,
            None if outcome.weight is None else outcome.effective_weights,
            **(watched if task.patience else {}),
        )
        nodes = checked(from_treelite(treelite.sklearn.import_model(booster)), booster.decision_function, held_matrix)
    return FittedTrees(quantized.on_raw_values(nodes), -booster.validation_score_[1:] if task.patience else None)


def fit(loans: TrainingSet, options: Options) -> FamilyFit:
    family = TreeFamily(
        fit_fold=_fit_fold,
        gives="log_odds",
        library=Library.of(HistGradientBoostingClassifier(), _NOT_SETTINGS, shares=["max_features"]),
        defaults={"max_iter": boosting.MOST_ROUNDS, "max_features": 0.3, "l2_regularization": 5.0, "max_bins": 130},
        search={"max_leaf_nodes": (5, 16)},
        quicker=boosting.quicker,
        # Twice the other boosters' rate, since its rounds cost the most.
        rate_for=lambda given: min(2 * boosting.learning_rate(len(loans.outcome), given.get("max_leaf_nodes")), 0.25),
    )
    return fit_trees(loans, family, options)
