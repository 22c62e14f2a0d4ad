"""LightGBM."""

import re
from inspect import signature
from typing import Any

import lightgbm as lgb
import numpy as np
import treelite

from woeflow.training import boosting
from woeflow.training.convert import checked, from_treelite
from woeflow.training.job import Fitted, Job
from woeflow.training.tree_fit import BoosterOptions, Family, Grown, Plot, fit_trees

Options = BoosterOptions

_NOT_SETTINGS = {
    "kwargs",
    "objective",
    "metric",
    "class_weight",
    "importance_type",
    "n_jobs",
    "num_threads",
    "num_iterations",
    "early_stopping_round",
}


def _known_settings() -> set[str]:
    """The names of its scikit-learn interface and its own main names. LightGBM itself lets a misspelt one pass."""
    empty = lgb.train({"verbosity": -1}, lgb.Dataset(np.eye(2), np.zeros(2)), 1).model_to_string()
    return {
        *signature(lgb.sklearn.LGBMModel).parameters,
        *re.findall(r"^\[(\w+):", empty, re.MULTILINE),
    } - _NOT_SETTINGS


def _grow(plot: Plot, settings: dict[str, Any]) -> Grown:
    params: dict[str, Any] = {
        "objective": "binary",
        "verbosity": -1,
        "deterministic": True,
        "force_col_wise": True,
        "random_state": plot.seed,
    }
    params |= {"monotone_constraints": plot.directions} if plot.directions else {}
    params |= settings
    rounds = params.pop("n_estimators")
    history: dict[str, Any] = {}
    if plot.on_cluster:
        from woeflow.training.on_cluster import train_lightgbm

        booster = train_lightgbm(plot.fitted.matrix, plot.fitted.outcome, params, rounds)
    else:
        fitted, held_out = (
            lgb.Dataset(matrix, outcome.bad, weight=None if outcome.weight is None else outcome.effective_weights)
            for matrix, outcome in (plot.fitted, plot.held_out)
        )
        watching = (
            [lgb.early_stopping(plot.patience, verbose=False), lgb.record_evaluation(history)] if plot.patience else []
        )
        booster = lgb.train(
            params | {"num_threads": plot.threads},
            fitted,
            rounds,
            [held_out.set_reference(fitted)] if watching else None,
            callbacks=watching,  # type: ignore[arg-type]
            keep_training_booster=True,
        )
        booster.best_iteration = 0  # The length is chosen over all folds together.
    nodes = from_treelite(treelite.frontend.from_lightgbm(booster))
    losses = np.array(history["valid_0"]["binary_logloss"]) if history else None
    return Grown(
        checked(
            nodes, lambda rows: np.asarray(booster.predict(rows, raw_score=True, num_threads=1)), plot.held_out.matrix
        ),
        losses,
    )


def fit(job: Job, options: Options) -> Fitted:
    defaults = {
        "n_estimators": boosting.MOST_ROUNDS,
        "colsample_bytree": 0.5,
        "subsample": 0.8,
        "subsample_freq": 1,
        "reg_lambda": 5.0,
    }
    search = {"num_leaves": (4, 12, 36)}
    family = Family(
        _grow,
        "log_odds",
        _known_settings(),
        defaults,
        search,
        boosting.quicker,
        "n_estimators",
        (
            lgb.basic.LightGBMError,
            treelite.TreeliteError,
        ),
        lambda settings: boosting.learning_rate(len(job.outcome), settings.get("num_leaves")),
    )
    return fit_trees(job, family, options)
