"""The `X`, `y` and `sample_weight` that callers pass to the Python API."""

import warnings
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from woeflow._utils.errors import WoeflowError, listing
from woeflow._utils.settings import Many, Settings, Value
from woeflow.binning.settings import PureBins
from woeflow.dataset.columns import find_column, key_of, label_of
from woeflow.dataset.outcome import Outcome
from woeflow.estimators.frames import Values, named_values


def _as_code(value: Value) -> float | str:
    return label_of(value) if isinstance(value, bool | str) else float(value)


class Shared(Settings):
    """Arguments that are in no section of the pipeline's settings under these names."""

    special_values: dict[str, Many[Value]] | Many[Value]
    pure_bins: PureBins

    def codes_by_column(self, columns: Collection[str]) -> dict[str, tuple[float | str, ...]]:
        if not isinstance(self.special_values, dict):
            return dict.fromkeys(columns, tuple(map(_as_code, self.special_values)))
        own = {find_column(name, columns, "special_values"): codes for name, codes in self.special_values.items()}
        return {name: tuple(map(_as_code, own.get(name, ()))) for name in columns}


def _has_names(X: Any) -> bool:
    return isinstance(X, pd.DataFrame) or (hasattr(X, "to_pandas") and hasattr(X, "columns"))


def as_frame(X: Any) -> pd.DataFrame:
    """Arrow's and Polars' tables keep their names. An array's columns are x0, x1 and so on."""
    if _has_names(X):
        return X if isinstance(X, pd.DataFrame) else X.to_pandas()
    try:
        array = check_array(np.array(X, object) if isinstance(X, list) else X, dtype=None, ensure_all_finite=False)
    except ValueError as error:  # Its message may go on with borrowers' cells.
        cause = str(error).partition("\n")[0]
        raise WoeflowError(f"X must be a DataFrame or a 2D array. Reshape your data or convert it. {cause}") from None
    return pd.DataFrame(array, columns=[f"x{at}" for at in range(array.shape[1])], copy=False)


def _check_columns(estimator: Any, frame: pd.DataFrame, has_names: bool, *, reset: bool) -> None:
    """scikit-learn's record of the columns, which holds names only if all are text."""
    with_names = has_names and frame.columns.is_unique and all(isinstance(name, str) for name in frame.columns.tolist())
    validate_data(estimator, frame if with_names else np.empty((0, frame.shape[1])), reset=reset, skip_check_array=True)


def frame_to_fit(estimator: Any, X: Any) -> pd.DataFrame:
    """Also forgets any earlier fit, and notes on the estimator how to find the columns again."""
    for name in [name for name in vars(estimator) if name.endswith("_") and not name.startswith("_")]:
        delattr(estimator, name)
    frame = as_frame(X)
    _check_columns(estimator, frame, _has_names(X), reset=True)
    estimator._columns, estimator._fitted_on_names = frame.columns, _has_names(X)
    return frame


def frame_to_apply(estimator: Any, X: Any) -> pd.DataFrame:
    """Columns are found by name if they had names in `fit` and have them now, and else by position."""
    check_is_fitted(estimator)
    frame = as_frame(X)
    if _has_names(X) and estimator._fitted_on_names:
        return frame
    _check_columns(estimator, frame, _has_names(X), reset=False)
    return frame.set_axis(estimator._columns, axis=1)


def warn_of(remarks: Sequence[str], depth: int = 2) -> None:
    """`depth` is how many calls up the user's line is."""
    if remarks:
        more = f" See remarks_ for {len(remarks) - 1} more." if len(remarks) > 1 else ""
        warnings.warn(remarks[0] + more, stacklevel=depth + 1)


def paired(given: Any, X: Any, frame: pd.DataFrame, name: str) -> Any:
    """`given` in the frame's row order. A Series is paired with a DataFrame by label, all else by position."""
    if given is None:
        raise WoeflowError("Fitting requires y to be passed, but the target y is None.")
    if isinstance(given, pd.DataFrame) and given.shape[1] == 1:
        given = given.iloc[:, 0]
    if frame is X and isinstance(given, pd.Series) and not given.index.equals(frame.index):
        unique = given.index.is_unique and frame.index.is_unique
        if not (unique and len(given) == len(frame) and frame.index.isin(given.index).all()):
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
    X: Any, frame: pd.DataFrame, y: Any, sample_weight: Any, bad_label: Any
) -> tuple[dict[str, Values], Outcome]:
    """The columns and outcome of the rows whose weight is not 0. By default the greater label is the bad one."""
    if frame.empty:
        raise WoeflowError("X has no rows or no columns. Pass a table of loans.")
    bad = _bad_rows(paired(y, X, frame, "y"), bad_label)
    weight = None
    if sample_weight is not None:
        weight = pd.to_numeric(paired(sample_weight, X, frame, "sample_weight"), errors="coerce").astype(np.float64)
        if not (weight.min() >= 0 and 1e-100 < weight.max() < 1e100):
            raise WoeflowError("Each sample_weight must be a number below 1e100, none negative and not all zero.")
    outcome = Outcome(np.asarray(bad, bool), weight)
    if not outcome.bads or not outcome.goods:
        raise WoeflowError("y has one class only. It needs both goods and bads.")
    if weight is not None and not weight.all():
        return named_values(frame[weight > 0]), outcome[weight > 0]
    return named_values(frame), outcome
