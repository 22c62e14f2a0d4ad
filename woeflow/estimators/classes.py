"""A classifier's `y`: its two classes, and which of them means default."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from woeflow._utils.errors import WoeflowError, listing
from woeflow.dataset.columns import Flags, key_of
from woeflow.estimators.arguments import paired


@dataclass(frozen=True)
class Classes:
    labels: Any
    """In scikit-learn's order."""
    bad: Any
    good: Any
    is_bad: Flags
    remarks: list[str]


def classes_of(y: Any, X: Any, frame: pd.DataFrame, bad_label: Any) -> Classes:
    given = paired(y, X, frame, "y")
    if np.asarray(y).ndim == 2 and not isinstance(y, pd.DataFrame):
        column_or_1d(y, warn=True)
    if pd.isna(given).any():
        raise WoeflowError("y has blanks (NaN). Leave out the rows that have no outcome.")
    positions, labels = pd.factorize(given, sort=True)
    if len(labels) > 2:
        check_classification_targets(labels)
        raise WoeflowError(
            f"Only binary classification is supported, and y has {len(labels):,} classes. Keep goods and bads."
        )
    if len(labels) < 2:
        raise WoeflowError("y has one class only. It needs both goods and bads.")
    keys, bad, remarks = list(map(key_of, labels)), 1, []
    if bad_label is not None:
        if key_of(bad_label) not in keys:
            raise WoeflowError(f"bad_label is {bad_label!r}, but y holds {listing(labels)}. Name one of those.")
        bad = keys.index(key_of(bad_label))
    elif isinstance(labels[0], str):
        bad = int(positions.mean() <= 0.5)
        remarks.append(f"'{labels[bad]}' is taken to mean default, as the rarer label. Set bad_label to be sure.")
    return Classes(labels, labels[bad], labels[1 - bad], positions == bad, remarks)
