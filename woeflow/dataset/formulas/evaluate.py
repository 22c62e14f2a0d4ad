"""A formula's value in every row. A blank is NaN, and a condition is 1, 0 or NaN."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from woeflow.dataset.calendar import days_between, months_between
from woeflow.dataset.columns import Column, Columns, Floats, Labels, Mask, is_blank
from woeflow.dataset.formulas.matching import plainest, vocabulary_of_texts
from woeflow.dataset.formulas.tree import Formula, Node

SMALLEST, LARGEST = 1e-50, 1e50
"""A column's number is 0 below the one, and blank from the other. Databases stop at a product that overflows."""


def _in_reach(values: Floats) -> Floats:
    sizes = np.abs(values)
    if np.fmax.reduce(sizes, initial=0) >= LARGEST:
        values = np.where(sizes >= LARGEST, np.nan, values)
    tiny = np.count_nonzero(sizes < SMALLEST)
    return np.where(sizes < SMALLEST, 0.0, values) if tiny and tiny > np.count_nonzero(sizes == 0) else values


def operand(column: Column) -> Column:
    """The column as `evaluate` takes it."""
    return column if isinstance(column, Labels) else _in_reach(np.asarray(column, np.float64))


def _finite(values: Floats) -> Floats:
    infinite = np.isinf(values)
    return np.where(infinite, np.nan, values) if infinite.any() else values


def _condition(holds: Mask, unknown: Mask) -> Floats:
    values = holds.astype(np.float64)
    values[np.flatnonzero(unknown)] = np.nan  # Quicker than np.where, which stalls on scattered blanks.
    return values


def _comparison(test: Callable[[Floats, Floats], Mask]) -> Callable[[Floats, Floats], Floats]:
    return lambda left, right: _condition(test(left, right), np.isnan(left) | np.isnan(right))


def _all(*conditions: Floats) -> Floats:
    """One false makes it false, even beside a blank."""
    fails = reduce(np.logical_or, (each == 0 for each in conditions))
    return _condition(~fails, reduce(np.logical_or, map(np.isnan, conditions)) & ~fails)


def _any(*conditions: Floats) -> Floats:
    holds = reduce(np.logical_or, (each == 1 for each in conditions))
    return _condition(holds, reduce(np.logical_or, map(np.isnan, conditions)) & ~holds)


def _same(left: Labels, right: Labels) -> Floats:
    numbering: dict[str, int] = {}

    def numbered(column: Labels) -> Floats:
        numbers = (numbering.setdefault(plainest(name), len(numbering)) if name else np.nan for name in column.names)
        return column.spread(numbers, np.nan, np.float64)

    return _OPERATIONS["="](numbered(left), numbered(right))


_OPERATIONS: dict[str, Callable[..., Floats]] = {
    "+": lambda left, right: _finite(left + right),
    "-": lambda left, right: _finite(left - right),
    "*": lambda left, right: _finite(left * right),
    "/": lambda left, right: _finite(left / right),
    "ln": lambda values: _finite(np.log(values)),
    "negate": np.negative,
    "abs": np.abs,
    "least": lambda *values: reduce(np.minimum, values),
    "greatest": lambda *values: reduce(np.maximum, values),
    "=": _comparison(np.equal),
    "<": _comparison(np.less),
    "<=": _comparison(np.less_equal),
    ">": _comparison(np.greater),
    ">=": _comparison(np.greater_equal),
    "in": lambda values, *options: _condition(np.isin(values, options), np.isnan(values)),
    "same": _same,
    "and": _all,
    "or": _any,
    "not": lambda condition: 1 - condition,
    "is_null": lambda column: is_blank(column).astype(np.float64),
    "months_between": months_between,
    "days_between": days_between,
}


def _first(conditions: Sequence[Mask], results: Sequence[Any]) -> Column:
    """The result of the first condition that holds, or else the last result."""
    if isinstance(results[0], Labels):
        names = list(dict.fromkeys(name for result in results for name in result.names if name))
        code = {name: at for at, name in enumerate(names)}
        codes = [result.spread((code.get(name, -1) for name in result.names), -1, np.int32) for result in results]
        return Labels(np.asarray(_first(conditions, codes), np.int32), names)
    chosen = results[-1]
    for condition, result in zip(reversed(conditions), reversed(results[:-1]), strict=True):
        chosen = np.where(condition, result, chosen)
    return chosen


def _value(node: Node, columns: Columns) -> Any:
    """A constant has one row, which numpy spreads over the others."""
    if node.op == "column":
        return columns[str(node.value)]
    if node.op == "number":
        return np.array([node.value], np.float64)
    if node.op == "text":
        return Labels(np.array([0]), [str(node.value)])
    if node.op == "null":
        return Labels(np.array([-1]), []) if node.value == "category" else np.array([np.nan])
    if node.op == "among":
        column, wanted = _value(node.args[0], columns), vocabulary_of_texts(node.args[1:])
        return column.spread((wanted.get(name, False) if name else np.nan for name in column.names), np.nan, np.float64)
    args = [_value(each, columns) for each in node.args]
    if node.op == "case":
        return _first([condition == 1 for condition in args[:-1:2]], [*args[1::2], args[-1]])
    if node.op == "coalesce":
        return _first([~is_blank(each) for each in args[:-1]], args)
    return _OPERATIONS[node.op](*args)


def evaluate(formula: Formula, columns: Columns) -> Column:
    """Each of `columns` is an `operand`. A formula that uses none has as many rows as the first, or else one."""
    with np.errstate(all="ignore"):
        result = _value(formula.tree, columns)
    rows = len(columns[next(iter(formula.columns or columns))]) if columns else 1
    if len(result) != rows:
        result = result[np.zeros(rows, np.intp)]
    return result if isinstance(result, Labels) else result + 0.0  # A new array, and -0 becomes 0.
