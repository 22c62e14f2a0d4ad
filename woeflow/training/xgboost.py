"""XGBoost."""

from functools import partial
from inspect import signature
from typing import Any

import numpy as np
import treelite
import xgboost as xgb

from woeflow.training import boosting
from woeflow.training.convert import checked, from_treelite
from woeflow.training.job import Fitted, Job
from woeflow.training.tree_fit import BoosterOptions, Family, Grown, Plot, Rows, fit_trees

Options = BoosterOptions

_NOT_SETTINGS = {
    *("objective", "eval_metric", "callbacks", "early_stopping_rounds", "enable_categorical", "feature_types"),
    *("kwargs", "feature_weights", "importance_type", "missing", "n_jobs", "num_parallel_tree"),
}


def _data(rows: Rows, threads: int, max_bin: int | None) -> xgb.DMatrix:
    """With `max_bin`, in the binned form that trains fastest."""
    kind = xgb.DMatrix if max_bin is None else partial(xgb.QuantileDMatrix, max_bin=max_bin)
    return kind(rows.matrix, rows.outcome.bad, weight=rows.outcome.effective_weights, nthread=threads)


def _grow(plot: Plot, settings: dict[str, Any]) -> Grown:
    params: dict[str, Any] = {
        "objective": "binary:logistic",
        "eval_metric": "logloss",
        "verbosity": 0,
        "random_state": plot.seed,
    }
    params |= {"monotone_constraints": tuple(plot.directions)} if plot.directions else {}
    params |= settings
    rounds = params.pop("n_estimators")
    history: dict[str, Any] = {}
    if plot.on_cluster:
        from woeflow.training.on_cluster import train_xgboost

        booster = train_xgboost(plot.fitted.matrix, plot.fitted.outcome, params, rounds)
    else:
        fitted = _data(plot.fitted, plot.threads, None if "tree_method" in params else params["max_bin"])
        held_out = _data(plot.held_out, plot.threads, None)
        booster = xgb.train(
            params | {"nthread": plot.threads},
            fitted,
            rounds,
            evals=[(held_out, "held_out")] if plot.patience else None,
            early_stopping_rounds=plot.patience,
            evals_result=history,
            verbose_eval=False,
        )
    nodes = from_treelite(treelite.frontend.from_xgboost(booster))
    losses = np.array(history["held_out"]["logloss"]) if history else None
    return Grown(
        checked(
            nodes, lambda rows: booster.predict(xgb.DMatrix(rows, nthread=1), output_margin=True), plot.held_out.matrix
        ),
        losses,
    )


def fit(job: Job, options: Options) -> Fitted:
    defaults = {
        "n_estimators": boosting.MOST_ROUNDS,
        "colsample_bytree": 0.7,
        "subsample": 0.7,
        "reg_lambda": 5.0,
        "max_bin": 128,
    }
    known = set(signature(xgb.sklearn.XGBModel).parameters) - _NOT_SETTINGS
    family = Family(
        _grow,
        "log_odds",
        known,
        defaults,
        {"max_depth": (2, 4, 6)},
        boosting.quicker,
        "n_estimators",
        (treelite.TreeliteError,),
        lambda settings: boosting.learning_rate(len(job.outcome), 4 if settings.get("max_depth") in (1, 2) else None),
    )
    return fit_trees(job, family, options)
