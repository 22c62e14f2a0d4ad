"""Typing a DataFrame's columns as `prepare` types a file's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from woeflow._utils.errors import SettingError, WoeflowError, listing
from woeflow._utils.parallel import on_all_cores
from woeflow.dataset.cells import AnyCells, Cells, as_arrow, read_labels, type_cells
from woeflow.dataset.columns import Column, Ints, Labels, Mask, find_column, number_text
from woeflow.dataset.inference import ColumnType, Specials, infer_types, rows_to_infer_from
from woeflow.dataset.relatives import find_relatives
from woeflow.dataset.schema import DecimalMark, Feature, Kind, TableFacts
from woeflow.estimators.frames import Values, cells_of

_MOST_CODES = 20


@dataclass(frozen=True)
class TypedTable:
    features: list[Feature]
    columns: dict[str, Column]
    set_aside: dict[str, str]
    remarks: list[str]
    borrowers: Ints | None


def _arrow_rows(cells: AnyCells, rows: Ints) -> Cells:
    return as_arrow(cells[rows] if isinstance(cells, Labels | np.ndarray) else cells.take(rows))


def _are_codes(values: Values, cells: AnyCells) -> bool:
    """A Categorical, or a few whole numbers that the caller has made text."""
    if isinstance(values, pd.Categorical):
        return True
    return (
        isinstance(cells, Labels)
        and 1 < len(cells.names) <= _MOST_CODES
        and all(name.lstrip("-").isdigit() for name in read_labels(cells).names)
    )


def typed_table(
    values: Mapping[str, Values],
    categorical: Sequence[str],
    numeric: Sequence[str],
    decimal: DecimalMark | None,
    special_values: Mapping[str, Specials] | None,
    bad: Mask,
) -> TypedTable:
    """Without `special_values`, they are the numbers that look like codes, as `init` would list them."""
    cells, size = {name: cells_of(each) for name, each in values.items()}, len(next(iter(values.values())))
    kinds: dict[str, Kind] = {name: "category" for name in values if _are_codes(values[name], cells[name])}
    as_codes = {find_column(name, values, "categorical") for name in categorical}
    as_numbers = {find_column(name, values, "numeric") for name in numeric}
    if both := as_codes & as_numbers:
        raise SettingError(f"'{min(both)}' is in both numeric and categorical. Keep it in one.")
    kinds.update({name: "category" if name in as_codes else "number" for name in as_codes | as_numbers})
    table = TableFacts(rows=size, decimal=decimal, kinds=kinds, special_values=dict(special_values or {}))
    rows = rows_to_infer_from(np.ones(size, bool), len(values))

    def read(names: Sequence[str], rows: Ints | None) -> dict[str, Cells]:
        return {name: _arrow_rows(cells[name], np.arange(size) if rows is None else rows) for name in names}

    sampled = read(list(cells), rows)
    types, _ = infer_types(sampled, table, as_codes | as_numbers)
    codes = {name: each.codes for name, each in types.items() if each.codes}
    if codes and special_values is None:  # Again, since codes are no part of a column's usual range.
        types, _ = infer_types(sampled, replace(table, special_values=dict(codes)), as_codes | as_numbers)
    relatives = find_relatives(types, sampled, rows, bad, read, None)
    types |= {name: ColumnType(set_aside=why) for name, why in relatives.set_aside.items()}
    features = [each.feature for each in types.values() if each.feature]
    set_aside = {name: each.set_aside for name, each in types.items() if each.set_aside}
    reasons = listing(f"{name} ({why})" for name, why in set_aside.items())
    if not features:
        raise WoeflowError(
            f"No column of X can be a feature: {reasons}. To use one, list it in numeric or categorical."
        )
    remarks = [f"Set aside: {reasons}. To use one, list it in numeric or categorical."] if set_aside else []
    remarks += [str(each.remark) for each in types.values() if each.remark]
    fate = "Each has its own bin." if special_values is None else "If they are, list them in special_values."
    remarks += [
        f"'{name}' holds {listing(map(number_text, own))}, which look like codes. {fate}"
        for name, own in codes.items()
        if name not in set_aside
    ]
    columns = {}
    for feature, typed in zip(
        features, on_all_cores(lambda each: type_cells(cells[each.name], each), features), strict=True
    ):
        columns[feature.name] = typed.values.distinct() if isinstance(typed.values, Labels) else typed.values
        if typed.unreadable is not None and (count := int(typed.unreadable.sum())):
            remarks.append(f"'{feature.name}' is numeric; {count:,} of its cells hold no number and count as blank.")
    return TypedTable(features, columns, set_aside, remarks, relatives.borrowers)
