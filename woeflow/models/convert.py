"""Libraries' trees as `Nodes`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from woeflow.dataset.columns import Floats
from woeflow.models.nodes import Matrix, Nodes, RawTree

_LESS_THAN = 2  # treelite's code for the comparison
_ROWS_CHECKED = 200


def from_treelite(model: Any) -> Nodes:
    trees = []
    for number in range(model.num_tree):
        field = model.get_tree_accessor(number).get_field
        threshold = field("threshold")
        threshold = np.where(
            field("cmp") == _LESS_THAN, np.nextafter(threshold, -np.inf, dtype=threshold.dtype), threshold
        )
        cover = next((each for each in (field("data_count"), field("sum_hess")) if len(each)), np.ones(len(threshold)))
        blank_goes_left = field("default_left").astype(bool)
        links = field("cleft"), field("cright"), field("split_index")
        trees.append(RawTree(*links, threshold, blank_goes_left, field("leaf_value"), cover))
    averaged = model.get_header_accessor().get_field("average_tree_output")[0]
    return Nodes.from_raw(
        trees, model.get_header_accessor().get_field("base_scores")[0], 1 / len(trees) if averaged else 1
    )


def _smoothed_rates(estimator: Any, prior_rows: float) -> Floats:
    """A split's change of the rate counts by n / (n + prior_rows), for its n rows: hierarchical shrinkage."""
    tree = estimator.tree_
    rates, rows = tree.value[:, 0, 1], tree.n_node_samples
    if not prior_rows:
        return np.asarray(rates)
    if estimator.monotonic_cst is not None:  # Leaves keep their order only if all are drawn in by the same share.
        rows = np.full(len(rows), np.median(rows))
    smoothed, left, right = rates.copy(), tree.children_left, tree.children_right
    for node in np.flatnonzero(left >= 0).tolist():  # A parent comes before its children.
        children = [left[node], right[node]]
        smoothed[children] = smoothed[node] + (rates[children] - rates[node]) * rows[node] / (rows[node] + prior_rows)
    return np.asarray(smoothed)


def from_sklearn(estimators: list[Any], prior_rows: float = 0) -> Nodes:
    """Classification trees, summing to their mean probability."""
    raw = (
        RawTree(
            each.tree_.children_left,
            each.tree_.children_right,
            each.tree_.feature,
            each.tree_.threshold,
            each.tree_.missing_go_to_left.astype(bool),
            _smoothed_rates(each, prior_rows),
            each.tree_.weighted_n_node_samples,
        )
        for each in estimators
    )
    return Nodes.from_raw(raw, scale=1 / len(estimators))


def checked(nodes: Nodes, library_predict: Callable[[Matrix], Any], matrix: Matrix) -> Nodes:
    """Some settings, such as linear leaves, make trees that `Nodes` cannot hold."""
    rows = matrix[:_ROWS_CHECKED]
    if not np.allclose(nodes.predict(rows), library_predict(rows), atol=1e-3):
        raise ValueError("With it, the trees cannot be saved exactly.")
    return nodes
