"""XGBoost."""

from functools import partial
from inspect import signature
from typing import Any

import numpy as np
import treelite
import xgboost as xgb

from woeflow.models.convert import checked, from_treelite
from woeflow.training.library import Library
from woeflow.training.training_set import FamilyFit, TrainingSet
from woeflow.training.trees import boosting
from woeflow.training.trees.fit import BoosterOptions, FittedTrees, Rows, TreeFamily, TreeTask, fit_trees

Options = BoosterOptions

_NOT_SETTINGS = {
    *("objective", "eval_metric", "callbacks", "early_stopping_rounds", "enable_categorical", "feature_types"),
    *("kwargs", "feature_weights", "importance_type", "missing", "n_jobs", "num_parallel_tree"),
}
_ALIASES = {
    "eta": "learning_rate",
    "lambda": "reg_lambda",
    "alpha": "reg_alpha",
    "min_split_loss": "gamma",
    "seed": "random_state",
    "num_boost_round": "n_estimators",
}
_FIXED = {"objective": "binary:logistic", "eval_metric": "logloss", "verbosity": 0}
_DEFAULTS = {"colsample_bytree": 0.7, "subsample": 0.7, "reg_lambda": 5.0, "max_bin": 128}


def _data(rows: Rows, threads: int, max_bin: int | None) -> xgb.DMatrix:
    """With `max_bin`, in the binned form that trains fastest."""
    kind = xgb.DMatrix if max_bin is None else partial(xgb.QuantileDMatrix, max_bin=max_bin)
    return kind(rows.matrix, rows.outcome.bad, weight=rows.outcome.effective_weights, nthread=threads)


def _fit_fold(task: TreeTask, settings: dict[str, Any]) -> FittedTrees:
    params: dict[str, Any] = _FIXED | {"random_state": task.seed}
    params |= {"monotone_constraints": tuple(task.directions)} if task.directions else {}
    params |= settings
    rounds = params.pop("n_estimators")
    history: dict[str, Any] = {}
    if task.on_cluster:
        from woeflow.training.trees.on_cluster import train_xgboost

        booster = train_xgboost(task.fitted.matrix, task.fitted.outcome, params, rounds)
    else:
        fitted = _data(task.fitted, task.threads, None if "tree_method" in params else params["max_bin"])
        held_out = _data(task.held_out, task.threads, None)
        booster = xgb.train(
            params | {"nthread": task.threads},
            fitted,
            rounds,
            evals=[(held_out, "held_out")] if task.patience else None,
            early_stopping_rounds=task.patience,
            evals_result=history,
            verbose_eval=False,
        )
    nodes = from_treelite(treelite.frontend.from_xgboost(booster))
    checked(nodes, lambda rows: booster.predict(xgb.DMatrix(rows, nthread=1), output_margin=True), task.held_out.matrix)
    return FittedTrees(nodes, np.array(history["held_out"]["logloss"]) if history else None)


def fit(loans: TrainingSet, options: Options) -> FamilyFit:
    rows = len(loans.outcome)
    family = TreeFamily(
        fit_fold=_fit_fold,
        gives="log_odds",
        library=Library(
            known=set(signature(xgb.sklearn.XGBModel).parameters) - _NOT_SETTINGS,
            aliases=_ALIASES,
            flags=["validate_parameters"],
        ),
        defaults={"n_estimators": boosting.MOST_ROUNDS, **_DEFAULTS},
        search={"max_depth": (2, 4, 6)},
        quicker=boosting.quicker,
        rounds_key="n_estimators",
        errors=(treelite.TreeliteError,),
        rate_for=lambda given: boosting.learning_rate(rows, 4 if given.get("max_depth") in (1, 2) else None),
        check=partial(boosting.check_kind, loans.name, "booster", options.patience),
    )
    return fit_trees(loans, family, options)
