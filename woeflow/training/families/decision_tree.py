"""A single decision tree."""

from typing import Any

from sklearn.tree import DecisionTreeClassifier

from woeflow.models.convert import from_sklearn
from woeflow.training.library import Library
from woeflow.training.training_set import FamilyFit, TrainingSet
from woeflow.training.trees.fit import FittedTrees, Options, TreeFamily, TreeTask, fit_trees
from woeflow.training.trees.quantized import Quantized

__all__ = ["Options", "fit"]

_PRIOR_ROWS = 150  # Without them, splits of a few rows would fit noise, and a leaf with no bads claim a PD of 0.


def _fit_fold(task: TreeTask, settings: dict[str, Any]) -> FittedTrees:
    quantized, outcome = Quantized.of(task.fitted.matrix), task.fitted.outcome
    tree = DecisionTreeClassifier(**{"random_state": task.seed, "monotonic_cst": task.directions} | settings)
    tree.fit(quantized.matrix, outcome.bad, outcome.effective_weights)
    return FittedTrees(quantized.on_raw_values(from_sklearn([tree], _PRIOR_ROWS)))


def fit(loans: TrainingSet, options: Options) -> FamilyFit:
    root = len(loans.outcome) ** 0.5
    search = {"min_samples_leaf": (round(root / 2), round(root * 2))}
    family = TreeFamily(
        fit_fold=_fit_fold,
        gives="probability",
        library=Library.of(DecisionTreeClassifier()),
        defaults={"criterion": "entropy"},
        search=search,
    )
    return fit_trees(loans, family, options, one_member=True)
