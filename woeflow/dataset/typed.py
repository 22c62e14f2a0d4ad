"""A table's cells as typed columns, with the derived features that follow from them."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from woeflow.dataset.categories import Vocabulary
from woeflow.dataset.cells import AnyCells, TypedColumn, type_cells
from woeflow.dataset.columns import Column, Labels, Mask, key_of, special_number
from woeflow.dataset.date_cells import type_dates
from woeflow.dataset.formulas.evaluate import evaluate, operand
from woeflow.dataset.formulas.tree import Formula
from woeflow.dataset.schema import Feature

Typed = Mapping[str, TypedColumn]


def special_numbers(feature: Feature) -> list[float]:
    """As a numeric column holds them."""
    return [special_number(code) for code in (*feature.special_values, *feature.words) if feature.kind == "number"]


def vocabulary_of(categories: Iterable[float | str]) -> Vocabulary[bool]:
    return Vocabulary(dict.fromkeys(map(key_of, categories), True))


def without_codes(column: Column, feature: Feature) -> Column:
    """A special value is no amount, so a formula takes it for a blank."""
    if not feature.special_values and (isinstance(column, Labels) or not feature.words):
        return column
    if isinstance(column, Labels):
        codes = vocabulary_of(feature.special_values)
        return Labels(column.codes, ["" if codes.get(name, False) else name for name in column.names])
    for code in special_numbers(feature):
        if (is_code := column == code).any():
            column = np.where(is_code, np.nan, column)
    return column


def _operands(names: Iterable[str], typed: Typed, features: Mapping[str, Feature]) -> dict[str, Column]:
    return {name: operand(without_codes(typed[name].values, features[name])) for name in names}


def value_of(formula: Formula, typed: Typed, features: Mapping[str, Feature]) -> Column:
    return evaluate(formula, _operands(formula.columns, typed, features))


def holds(condition: Formula, typed: Typed, features: Mapping[str, Feature]) -> Mask:
    """A condition that comes out blank does not hold."""
    return np.asarray(np.asarray(value_of(condition, typed, features)) == 1)


def in_order_of_use(names: Iterable[str], feature: Callable[[str], Feature]) -> list[Feature]:
    """The named features and all that their formulas need, each after what it needs."""
    ordered: dict[str, Feature] = {}

    def add(name: str) -> None:
        if name not in ordered:
            own = feature(name)
            for needed in own.formula.columns if own.formula else ():
                add(needed)
            ordered[name] = own

    for name in names:
        add(name)
    return list(ordered.values())


def inputs_among(features: Iterable[Feature]) -> list[str]:
    """The names of those that a table must hold."""
    return [feature.name for feature in features if not feature.formula]


def type_table(cells: Mapping[str, AnyCells], features: Sequence[Feature]) -> dict[str, TypedColumn]:
    """`features` are in order of use."""
    by_name, typed = {feature.name: feature for feature in features}, dict[str, TypedColumn]()
    operands: dict[str, Column] = {}  # Made once, however many formulas use a column.
    for feature in features:
        if feature.formula:
            operands |= _operands(set(feature.formula.columns) - operands.keys(), typed, by_name)
            typed[feature.name] = TypedColumn(evaluate(feature.formula, operands))
        elif feature.date_layout:
            typed[feature.name] = type_dates(cells[feature.name], feature.date_layout)
        else:
            typed[feature.name] = type_cells(cells[feature.name], feature)
    return typed
