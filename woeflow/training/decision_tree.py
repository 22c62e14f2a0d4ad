"""A single decision tree."""

from typing import Any

from sklearn.tree import DecisionTreeClassifier

from woeflow.training.convert import from_sklearn
from woeflow.training.job import Fitted, Job
from woeflow.training.stepped import Stepped
from woeflow.training.tree_fit import Family, Grown, Options, Plot, fit_trees

__all__ = ["Options", "fit"]

_PRIOR_ROWS = 10  # Without them, a small leaf with no bads would claim a PD of 0.


def _grow(plot: Plot, settings: dict[str, Any]) -> Grown:
    stepped, outcome = Stepped.of(plot.fitted.matrix), plot.fitted.outcome
    tree = DecisionTreeClassifier(**{"random_state": plot.seed, "monotonic_cst": plot.directions} | settings)
    tree.fit(stepped.matrix, outcome.bad, outcome.effective_weights)
    return Grown(stepped.on_raw_values(from_sklearn([tree], _PRIOR_ROWS)))


def fit(job: Job, options: Options) -> Fitted:
    root = len(job.outcome) ** 0.5
    search = {"min_samples_leaf": (round(root / 2), round(root * 2))}
    family = Family(_grow, "probability", DecisionTreeClassifier().get_params(), {"criterion": "entropy"}, search)
    return fit_trees(job, family, options, one_member=True)
