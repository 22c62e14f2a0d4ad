"""The `X`, `y` and `sample_weight` that callers pass to the Python API."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from woeflow.api.series import Values, values_of
from woeflow.core.columns import key_of
from woeflow.core.errors import WoeflowError, listing
from woeflow.core.outcome import Outcome


def named_values(frame: pd.DataFrame, wanted: Iterable[str] | None = None) -> dict[str, Values]:
    """The frame's columns, or the `wanted` ones, by their names as text."""
    labels = frame.columns.tolist()
    label_of = {str(label): label for label in labels}
    if len(label_of) < len(labels):
        names = list(map(str, labels))
        repeated = dict.fromkeys(name for name in names if names.count(name) > 1)
        raise WoeflowError(f"The table has duplicate column names: {listing(repeated)}. Give each column its own name.")
    wanted = list(label_of if wanted is None else wanted)
    if 2 * len(wanted) < len(labels):
        return {name: values_of(frame[label_of[name]]) for name in wanted}
    # In order, which spares pandas a look-up for each; on plain labels, which it reads faster than Arrow's.
    every = dict(zip(label_of, frame.set_axis(range(len(labels)), axis=1).items(), strict=True))
    return {name: values_of(every[name][1]) for name in wanted}


def _paired(given: Any, frame: pd.DataFrame, name: str, by_label: bool) -> Any:
    """`given` in the frame's row order. A Series is paired by its labels, anything else by position."""
    if isinstance(given, pd.DataFrame) and given.shape[1] == 1:
        given = given.iloc[:, 0]
    if by_label and isinstance(given, pd.Series) and not given.index.equals(frame.index):
        if not (
            given.index.is_unique
            and len(given) == len(frame)
            and frame.index.is_unique
            and frame.index.isin(given.index).all()
        ):
            raise WoeflowError(
                f"X and {name} have different indexes. Align them, or pass {name}.to_numpy() to pair rows by position."
            )
        given = given.loc[frame.index]
    values = np.asarray(given)
    if values.shape not in ((len(frame),), (len(frame), 1)):
        raise WoeflowError(
            f"X has {len(frame):,} rows, but {name} has the shape {values.shape}. Give one value for each row."
        )
    return values.ravel()


def _bad_rows(labels: Any, bad_label: Any) -> Any:
    if bad_label is None and labels.dtype.kind in "biuf":
        bad = labels == labels.max()
        if (bad | (labels == labels.min())).all():
            return bad
    if pd.isna(labels).any():
        raise WoeflowError("y has blanks (NaN). Leave out the rows that have no outcome.")
    codes, found = pd.factorize(labels)
    if bad_label is None and len(found) <= 2 and not any(isinstance(label, str) for label in found):
        return labels == max(found)
    is_bad = np.array([key_of(label) == key_of(bad_label) for label in found])
    if len(found) > 2 or not is_bad.any():
        raise WoeflowError(
            f"y holds {listing(found)}. It needs two classes; unless they are numbers, name the bad one with bad_label."
        )
    return is_bad[codes]


def weighted_rows(
    frame: pd.DataFrame, y: Any, sample_weight: Any, bad_label: Any, *, by_label: bool
) -> tuple[dict[str, Values], Outcome]:
    """The columns and outcome of the rows whose weight is not 0. By default the greater label is the bad one."""
    if y is None:
        raise WoeflowError("Fitting requires y to be passed, but the target y is None.")
    bad = _bad_rows(_paired(y, frame, "y", by_label), bad_label)
    weight = (
        None if sample_weight is None else _paired(sample_weight, frame, "sample_weight", by_label).astype(np.float64)
    )
    if weight is not None and not (np.isfinite(weight).all() and weight.min() >= 0 and weight.any()):
        raise WoeflowError("Each sample_weight must be a finite number, none negative and not all zero.")
    outcome = Outcome(np.asarray(bad, bool), weight)
    if not outcome.bads or not outcome.goods:
        raise WoeflowError("y has one class only. It needs both goods and bads.")
    if weight is not None and not weight.all():
        return named_values(frame[weight > 0]), outcome[weight > 0]
    return named_values(frame), outcome
