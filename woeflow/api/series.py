"""pandas columns of any dtype as numbers or labels."""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from woeflow.core.columns import Column, Labels, label_of
from woeflow.core.schema import DecimalMark, Percent
from woeflow.data.cells import Numbers, read_numbers

Values: TypeAlias = Any
"""A numpy array, or one of pandas' own."""

_NUMERIC_OBJECTS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_FEW_ROWS = 16


def values_of(series: "pd.Series[Any]") -> Values:
    return series.values if isinstance(series.dtype, np.dtype) else series.array


def to_labels(values: Values) -> Labels:
    if isinstance(values, pd.Categorical):
        return Labels(
            values.codes.astype(np.int32), [label_of(name) for name in values.categories], bool(values.ordered)
        )
    if isinstance(values, pd.arrays.ArrowExtensionArray):
        cells = values.__arrow_array__()
        return Labels.of_cells(cells.to_pylist()) if len(cells) <= _FEW_ROWS else Labels.from_arrow(cells)
    if values.dtype == object and pd.api.types.infer_dtype(values) != "string":
        # Cell by cell: pandas takes True and 1 for one value, and cannot hash a list.
        values = np.array(Labels.of_cells(np.where(pd.isna(values), None, values)).names, object)
    codes, names = pd.factorize(values)
    return Labels(codes, [label_of(name) for name in names])


def to_numbers(values: Values, decimal: DecimalMark = ".", percent: Percent = "whole") -> Numbers:
    """Dates and durations count in days."""
    kind = values.dtype.kind
    if kind in "fiub":
        plain = values if isinstance(values, np.ndarray) else values.to_numpy(np.float64, na_value=np.nan)
        return Numbers(np.asarray(plain, np.float64))
    if kind in "mM":
        times = pd.Series(values)
        elapsed = times if kind == "m" else pd.to_datetime(times, utc=True) - pd.Timestamp(0, tz="UTC")
        return Numbers((elapsed / pd.Timedelta(days=1)).to_numpy(np.float64, na_value=np.nan))
    if values.dtype == object and pd.api.types.infer_dtype(values) in _NUMERIC_OBJECTS:
        return Numbers(np.where(pd.isna(values), np.nan, np.asarray(values)).astype(np.float64))
    labels = to_labels(values)
    by_name = read_numbers(pa.array(labels.names, pa.string()), decimal, percent)
    unreadable = None if by_name.unreadable is None else labels.spread(by_name.unreadable, False, bool)
    return Numbers(labels.spread(by_name.values, np.nan, np.float64), unreadable)


def to_column(values: Values) -> Column:
    """Numbers or labels, as the dtype says."""
    if values.dtype.kind in "fiumM" or (
        values.dtype == object and pd.api.types.infer_dtype(values) in _NUMERIC_OBJECTS
    ):
        return to_numbers(values).values
    return to_labels(values).distinct()
