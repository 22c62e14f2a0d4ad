"""A classifier's `y`: its two classes, and which of them means default."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import column_or_1d

from woeflow._utils.errors import WoeflowError, listing
from woeflow.dataset.columns import Mask, key_of, label_of
from woeflow.dataset.schema import Target
from woeflow.estimators.arguments import paired


@dataclass(frozen=True)
class Classes:
    labels: Any
    """In scikit-learn's order."""
    bad_is_second: bool
    target: Target
    is_bad: Mask
    remarks: list[str]


def classes_of(y: Any, X: Any, frame: pd.DataFrame, bad_label: Any) -> Classes:
    given = paired(y, X, frame, "y")
    if np.asarray(y).ndim == 2 and not isinstance(y, pd.DataFrame):
        column_or_1d(y, warn=True)
    if pd.isna(given).any():
        raise WoeflowError("y has blanks (NaN). Leave out the rows that have no outcome.")
    positions, labels = pd.factorize(given, sort=True)
    if len(labels) > 2:
        kind = "continuous" if labels.dtype.kind == "f" else "multiclass"
        raise WoeflowError(
            f"Only binary classification is supported, and y is {kind}, with {len(labels):,} values. Make it goods "
            "and bads."
        )
    if len(labels) < 2:
        raise WoeflowError("y has one class only. It needs both goods and bads.")
    bad, remarks = 1, []
    if bad_label is not None:
        matches = [label == bad_label or key_of(label) == key_of(bad_label) for label in labels.tolist()]
        if not any(matches):
            raise WoeflowError(f"bad_label is {bad_label!r}, but y holds {listing(labels)}. Name one of those.")
        bad = matches.index(True)
    elif isinstance(labels[0], str):
        bad = int(positions.mean() <= 0.5)
        remarks.append(f"'{labels[bad]}' is taken to mean default, as the rarer label. Set bad_label to be sure.")
    name = y.columns[0] if isinstance(y, pd.DataFrame) else getattr(y, "name", None)
    name = "target" if name is None or name in frame.columns else str(name)
    target = Target(name, (label_of(labels[bad]),), (label_of(labels[1 - bad]),))
    return Classes(labels, bad == 1, target, positions == bad, remarks)
