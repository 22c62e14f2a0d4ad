"""A DataFrame's columns as cells. Only the container changes here: `type_cells` says what a cell means."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from woeflow._utils.errors import WoeflowError, listing
from woeflow.dataset.cells import AnyCells
from woeflow.dataset.columns import Labels, as_written, label_of
from woeflow.dataset.schema import DecimalMark

Values: TypeAlias = Any
"""A numpy array, or one of pandas' own."""

_NUMERIC_OBJECTS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_FEW_ROWS = 16
_TEXT = pd.StringDtype("pyarrow", np.nan)


def _values_of(series: "pd.Series[Any]") -> Values:
    return series.values if isinstance(series.dtype, np.dtype) else series.array


def named_values(frame: pd.DataFrame, wanted: Iterable[str] | None = None) -> dict[str, Values]:
    """The frame's columns, or the `wanted` ones, by their names as text."""
    labels = frame.columns.tolist()
    own_label = {str(label): label for label in labels}
    if len(own_label) < len(labels):
        names = list(map(str, labels))
        repeated = dict.fromkeys(name for name in names if names.count(name) > 1)
        raise WoeflowError(f"The table has duplicate column names: {listing(repeated)}. Give each column its own name.")
    wanted = list(own_label if wanted is None else wanted)
    if 2 * len(wanted) < len(labels):
        return {name: _values_of(frame[own_label[name]]) for name in wanted}
    # In order, which spares pandas a look-up for each; on plain labels, which it reads faster than Arrow's.
    every = dict(zip(own_label, frame.set_axis(range(len(labels)), axis=1).items(), strict=True))
    return {name: _values_of(every[name][1]) for name in wanted}


def holds_numbers(values: Values) -> bool:
    return values.dtype.kind in "fiu" or (
        values.dtype == object and pd.api.types.infer_dtype(values) in _NUMERIC_OBJECTS
    )


def _spelt_with(mark: DecimalMark, cells: Iterable[Any]) -> list[Any]:
    return [
        label_of(cell).replace(".", mark) if isinstance(cell, float | np.floating | Decimal) else cell for cell in cells
    ]


def cells_of(values: Values, mark: DecimalMark = ".") -> AnyCells:
    """Numbers that stand among text become text too, with the decimal `mark` that the column will be read by."""
    if isinstance(values, pd.Categorical):
        names = list(map(as_written, _spelt_with(mark, values.categories)))
        return Labels(values.codes.astype(np.int32), names, bool(values.ordered))
    if values.dtype.kind in "fiub":
        plain = np.asarray(values) if isinstance(values, pd.arrays.SparseArray) else values
        if not isinstance(plain, np.ndarray):
            return pa.array(plain)
        return plain if plain.dtype.isnative and plain.dtype.itemsize <= 8 else plain.astype(np.float64)
    if values.dtype.kind in "mM":
        return pa.array(values, from_pandas=True)
    if isinstance(values, pd.arrays.ArrowExtensionArray):
        cells = values.__arrow_array__()
        if pa.types.is_decimal(cells.type):
            return cells
        has_no_dictionary = pa.types.is_nested(cells.type) or isinstance(cells.type, pa.BaseExtensionType)
        one_by_one = has_no_dictionary or len(cells) <= _FEW_ROWS
        return Labels.of_cells(cells.to_pylist(), as_written) if one_by_one else Labels.from_arrow(cells, as_written)
    if holds_numbers(values):
        numbers = np.where(pd.isna(values), np.nan, np.asarray(values)).astype(np.float64)
        if not (np.abs(numbers) > 2**53).any():  # Longer codes would lose their last digits.
            return numbers
    if values.dtype == object and pd.api.types.infer_dtype(values) != "string":
        # Cell by cell: pandas takes True and 1 for one value, and cannot hash a list.
        spelt = _spelt_with(mark, np.where(pd.isna(values), None, values))
        values = np.array(Labels.of_cells(spelt, as_written).names, object)
    codes, names = pd.factorize(values)
    return Labels(codes, list(map(as_written, names)))


def text_array(labels: Labels) -> Any:
    """Labels without blanks, as pandas' own text."""
    few = len(labels) <= len(labels.names)
    texts = pa.array([labels.names[code] for code in labels.codes.tolist()] if few else labels.names, pa.large_string())
    return pd.arrays.ArrowStringArray(texts if few else texts.take(labels.codes), dtype=_TEXT)
