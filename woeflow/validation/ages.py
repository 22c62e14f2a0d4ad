"""The applicants' ages, from a feature that holds them or that follows from them alone."""

import re
from collections.abc import Mapping

import numpy as np

from woeflow.dataset.columns import Column, Floats, Labels
from woeflow.dataset.formulas.tree import Formula, Node
from woeflow.dataset.names import says_age, says_birth, says_months
from woeflow.dataset.sample import Sample
from woeflow.dataset.schema import Feature
from woeflow.dataset.typed import in_order_of_use, inputs_among, type_table, value_of

YOUNGEST, OLDEST = 18, 120

_DAYS_IN_A_YEAR = 365.25
_IN_A_YEAR = {"months_between": 12, "days_between": _DAYS_IN_A_YEAR}


def _oldest_in(band: str) -> float:
    numbers = re.findall(r"\d+", band)
    if len(numbers) == 1 and re.search(r"[+>≥]|over|above|older|plus|以上", band, re.IGNORECASE):
        return OLDEST
    return float(numbers[-1]) if numbers else np.nan


def _in_years(name: str, column: Column) -> Floats:
    """From years, months, days (which some lenders count backwards), years of birth, or bands such as `55-64`."""
    if isinstance(column, Labels):
        return column.spread(map(_oldest_in, column.names), np.nan, np.float64)
    usual = abs(float(np.median(column[~np.isnan(column)]))) if not np.isnan(column).all() else 0
    if usual > YOUNGEST * _DAYS_IN_A_YEAR:
        return np.abs(column) / _DAYS_IN_A_YEAR
    if says_months(name) or YOUNGEST * 12 < usual < OLDEST * 12:
        return np.abs(column) / 12
    # The youngest borrower is taken to be 18, so nobody is thought older than they are.
    return column[column < 2100].max() + YOUNGEST - column if 1900 < usual < 2100 else column


def _roots(node: Node, features: Mapping[str, Feature]) -> set[Node]:
    """The table's columns and the spans between dates that a value follows from, through any earlier formulas."""
    if node.op == "column" and (formula := features[str(node.value)].formula):
        return _roots(formula.tree, features)
    if node.op == "column" or node.op in _IN_A_YEAR:
        return {node}
    return {root for each in node.args for root in _roots(each, features)}


def _years_at(root: Node, features: Mapping[str, Feature], sample: Sample) -> Floats | None:
    formula, is_span = Formula("", "number", root), root.op in _IN_A_YEAR
    needed = in_order_of_use(formula.columns, features.__getitem__)
    if not any(map(says_birth if is_span else says_age, inputs_among(needed))):
        return None
    values = value_of(formula, type_table(sample.cells(inputs_among(needed)), needed), features)
    return np.abs(np.asarray(values)) / _IN_A_YEAR[root.op] if is_span else _in_years(str(root.value), values)


def ages_behind(name: str, features: Mapping[str, Feature], sample: Sample) -> Floats | None:
    """Each row's age in years, if that is all that the feature tells. Its formula goes before its name."""
    if formula := features[name].formula:
        roots = _roots(formula.tree, features)
        if len(roots) == 1 and (years := _years_at(roots.pop(), features, sample)) is not None:
            return years
    return _in_years(name, sample.columns([name])[name]) if says_age(name) else None
