"""A random forest."""

from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from woeflow.training.convert import from_sklearn
from woeflow.training.job import Fitted, Job
from woeflow.training.stepped import Stepped
from woeflow.training.tree_fit import Family, Grown, Options, Plot, fit_trees

__all__ = ["Options", "fit"]


def _grow(plot: Plot, settings: dict[str, Any]) -> Grown:
    stepped, outcome = Stepped.of(plot.fitted.matrix), plot.fitted.outcome
    forest = RandomForestClassifier(
        **{"random_state": plot.seed, "monotonic_cst": plot.directions, "n_jobs": plot.threads} | settings
    )
    forest.fit(stepped.matrix, outcome.bad, None if outcome.weight is None else outcome.effective_weights)
    return Grown(stepped.on_raw_values(from_sklearn(forest.estimators_)))


def _quicker(settings: dict[str, Any]) -> dict[str, Any]:
    trees = settings["n_estimators"]
    return settings | {"n_estimators": max(min(trees, 20), trees // 2)} if isinstance(trees, int) else settings


def fit(job: Job, options: Options) -> Fitted:
    rows = len(job.outcome)
    in_all = float(np.clip(300 * (10_000 / rows) ** 0.5, 100, 300))
    defaults: dict[str, Any] = {"n_estimators": round(in_all / len(job.folds)), "criterion": "entropy"}
    if (options.model_extra or {}).get("bootstrap", True):
        defaults["max_samples"] = round(float(np.clip((5_000 / rows) ** 0.5, 0.2, 0.999)), 3)
    leaf = max(1, round(rows**0.5 / 30))
    search = {"min_samples_leaf": (leaf, 4 * leaf)}
    return fit_trees(
        job, Family(_grow, "probability", RandomForestClassifier().get_params(), defaults, search, _quicker), options
    )
