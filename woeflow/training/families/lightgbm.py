"""LightGBM."""

import re
from functools import partial
from inspect import signature
from typing import Any

import lightgbm as lgb
import numpy as np
import treelite

from woeflow.models.convert import checked, from_treelite
from woeflow.training.library import Library
from woeflow.training.training_set import FamilyFit, TrainingSet
from woeflow.training.trees import boosting
from woeflow.training.trees.fit import BoosterOptions, FittedTrees, TreeFamily, TreeTask, fit_trees

Options = BoosterOptions

_NOT_SETTINGS = {
    *("objective", "metric", "num_threads", "early_stopping_round", "early_stopping_min_delta", "first_metric_only"),
    "categorical_feature",
}
_FLAGS = {
    *("bagging_by_query", "boost_from_average", "deterministic", "enable_bundle", "extra_trees", "feature_pre_filter"),
    *("force_col_wise", "force_row_wise", "gpu_use_dp", "is_enable_sparse", "is_unbalance", "linear_tree"),
    *("quant_train_renew_leaf", "stochastic_rounding", "uniform_drop", "use_missing", "use_quantized_grad"),
    *("xgboost_dart_mode", "zero_as_missing"),
}
_FIXED = {"objective": "binary", "verbosity": -1, "deterministic": True, "force_col_wise": True}
_DEFAULTS = {"colsample_bytree": 0.5, "subsample": 0.8, "subsample_freq": 1, "reg_lambda": 5.0}


def _library() -> Library:
    """Each setting by its scikit-learn name, if it has one. LightGBM itself lets a misspelt one pass."""
    empty = lgb.train({"verbosity": -1}, lgb.Dataset(np.eye(2), np.zeros(2)), 1).model_to_string()
    in_sklearn, aliases = set(signature(lgb.sklearn.LGBMModel).parameters), {"class_weight": "class_weight"}
    for main in sorted(set(re.findall(r"^\[(\w+):", empty, re.MULTILINE)) - _NOT_SETTINGS):
        spellings = lgb.basic._ConfigAliases.get(main)
        aliases |= dict.fromkeys(spellings, min(spellings & in_sklearn, default=main))
    return Library(known=set(aliases.values()), aliases=aliases, flags=_FLAGS)


def _unused_with(chosen: dict[str, Any]) -> tuple[str, ...]:
    """GOSS samples the rows in its own way."""
    is_goss = "goss" in (str(chosen.get(key)).lower() for key in ("boosting_type", "data_sample_strategy"))
    if chosen.get("subsample_freq") == 0 or (is_goss and "subsample" not in chosen):
        return ("subsample", "subsample_freq")
    return ()


def _fit_fold(task: TreeTask, settings: dict[str, Any]) -> FittedTrees:
    params: dict[str, Any] = _FIXED | {"random_state": task.seed}
    params |= {"monotone_constraints": task.directions} if task.directions else {}
    params |= settings
    rounds = params.pop("n_estimators")
    history: dict[str, Any] = {}
    if task.on_cluster:
        from woeflow.training.trees.on_cluster import train_lightgbm

        booster = train_lightgbm(task.fitted.matrix, task.fitted.outcome, params, rounds)
    else:
        fitted, held_out = (
            lgb.Dataset(matrix, outcome.bad, weight=None if outcome.weight is None else outcome.effective_weights)
            for matrix, outcome in (task.fitted, task.held_out)
        )
        watching = (
            [lgb.early_stopping(task.patience, verbose=False), lgb.record_evaluation(history)] if task.patience else []
        )
        booster = lgb.train(
            params | {"num_threads": task.threads},
            fitted,
            rounds,
            [held_out.set_reference(fitted)] if watching else None,
            callbacks=watching,  # type: ignore[arg-type]
            keep_training_booster=True,
        )
        booster.best_iteration = 0  # The length is chosen over all folds together.
    margin = partial(booster.predict, raw_score=True, num_threads=1)
    nodes = checked(from_treelite(treelite.frontend.from_lightgbm(booster)), margin, task.held_out.matrix)
    return FittedTrees(nodes, np.array(history["valid_0"]["binary_logloss"]) if history else None)


def fit(loans: TrainingSet, options: Options) -> FamilyFit:
    family = TreeFamily(
        fit_fold=_fit_fold,
        gives="log_odds",
        library=_library(),
        defaults={"n_estimators": boosting.MOST_ROUNDS, **_DEFAULTS},
        search={"num_leaves": (4, 12, 36)},
        quicker=boosting.quicker,
        rounds_key="n_estimators",
        errors=(lgb.basic.LightGBMError, treelite.TreeliteError),
        rate_for=lambda given: boosting.learning_rate(len(loans.outcome), given.get("num_leaves")),
        unused_with=_unused_with,
        check=partial(boosting.check_kind, loans.name, "boosting_type", options.patience),
    )
    return fit_trees(loans, family, options)
