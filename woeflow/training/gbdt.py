"""Gradient boosting by scikit-learn's HistGradientBoostingClassifier."""

from typing import Any

import treelite
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from woeflow.training import boosting
from woeflow.training.convert import checked, from_treelite
from woeflow.training.job import Fitted, Job
from woeflow.training.stepped import Stepped
from woeflow.training.tree_fit import BoosterOptions, Family, Grown, Plot, fit_trees

Options = BoosterOptions

_NOT_SETTINGS = {
    "categorical_features",
    "early_stopping",
    "n_iter_no_change",
    "scoring",
    "validation_fraction",
    "warm_start",
}


def _grow(plot: Plot, settings: dict[str, Any]) -> Grown:
    stopping = {"early_stopping": bool(plot.patience), "n_iter_no_change": plot.patience or 1}
    booster = HistGradientBoostingClassifier(
        **{"random_state": plot.seed, "monotonic_cst": plot.directions} | stopping | settings
    )
    # Its own binning is very slow with weights, and is skipped for columns that have few values.
    stepped, outcome, held_outcome = Stepped.of(plot.fitted.matrix), plot.fitted.outcome, plot.held_out.outcome
    matrix, held_matrix = stepped.matrix, Stepped.steps_of(plot.held_out.matrix, stepped.edges)
    watched = {"X_val": held_matrix, "y_val": held_outcome.bad, "sample_weight_val": held_outcome.effective_weights}
    with threadpool_limits(plot.threads, "openmp"):
        booster.fit(
            matrix,
            outcome.bad,
            None if outcome.weight is None else outcome.effective_weights,
            **(watched if plot.patience else {}),
        )
        nodes = checked(from_treelite(treelite.sklearn.import_model(booster)), booster.decision_function, held_matrix)
    return Grown(stepped.on_raw_values(nodes), -booster.validation_score_[1:] if plot.patience else None)


def fit(job: Job, options: Options) -> Fitted:
    defaults = {
        "max_iter": boosting.MOST_ROUNDS,
        "max_features": 0.3,
        "l2_regularization": 5.0,
        "max_bins": 130,
    }
    known = set(HistGradientBoostingClassifier().get_params()) - _NOT_SETTINGS

    def rate_for(settings: dict[str, Any]) -> float:
        """Twice the other boosters', since its rounds cost the most."""
        return min(2 * boosting.learning_rate(len(job.outcome), settings.get("max_leaf_nodes")), 0.25)

    search = {"max_leaf_nodes": (5, 16)}
    return fit_trees(
        job, Family(_grow, "log_odds", known, defaults, search, boosting.quicker, rate_for=rate_for), options
    )
