"""A column that came through empty, as zeros, or as fractions for percentages. No one row shows it."""

from collections import Counter
from collections.abc import Collection, Iterator
from math import log
from typing import Literal, TypeAlias

import numpy as np

from woeflow._utils.errors import WoeflowError
from woeflow.dataset.columns import find_column, is_blank
from woeflow.dataset.shares import count_fractions
from woeflow.dataset.typed import Typed
from woeflow.models.model import Model

ColumnCounts: TypeAlias = Counter[tuple[str, Literal["blanks", "zeros", "fractions", "positive"]]]

_FEWEST_ROWS = 10
_FAR_MORE = 0.4
_NEARLY_ALL = 0.99
_LEAST_SHARE = 0.001  # What training never had is still possible.
_BEYOND_CHANCE = 1e-9


def _blank_shares(model: Model) -> dict[str, float]:
    """In training, for each column whose blanks are not flagged."""
    shares = {each.name: each.blank_share for each in model.sources if each.blank_share}
    for name in model.blanks_counted:
        bins = model.bins[name]
        if not bins.untrusted[bins.missing_slot] and not model.needed[name].formula:
            shares[name] = float(bins.counts[bins.missing_slot] / bins.counts.sum())
    return shares


def _zero_shares(model: Model) -> dict[str, float]:
    """In training, for each amount that was mostly not 0."""
    return {
        each.name: each.zero_share for each in model.inputs if each.zero_share is not None and each.zero_share < 0.5
    }


def _fraction_shares(model: Model) -> dict[str, float]:
    """In training, for each column that may hold percentages. An unknown share counts as a half."""
    return {
        each.name: 0.5 if each.fraction_share is None else each.fraction_share
        for each in model.inputs
        if each.kind == "number" and each.percent == "whole" and each.limits[1] >= 10
    }


def column_counts(model: Model, typed: Typed) -> ColumnCounts:
    counts: ColumnCounts = Counter()
    for name in _blank_shares(model):
        column, unreadable = typed[name]
        blank = is_blank(column) if unreadable is None else is_blank(column) & ~unreadable
        counts[name, "blanks"] = int(np.count_nonzero(blank))
    for name in _zero_shares(model):
        counts[name, "zeros"] = int(np.count_nonzero(typed[name].values == 0))
    for name in _fraction_shares(model):
        counts[name, "fractions"], counts[name, "positive"] = count_fractions(typed[name].values, model.needed[name])
    return counts


def _is_far_more(count: int, rows: int, usual: float) -> bool:
    """And beyond chance: by Chernoff's bound, the chance of so many is below exp(-surprise)."""
    if count < _FEWEST_ROWS or count / rows < min(usual + _FAR_MORE, 1):
        return False
    usual = max(usual, _LEAST_SHARE)
    pairs = ((count, usual), (rows - count, 1 - usual))
    return sum(seen * log(seen / (rows * share)) for seen, share in pairs if seen and share) > -log(_BEYOND_CHANCE)


def _faults(model: Model, counts: ColumnCounts, rows: int) -> Iterator[tuple[str, str]]:
    """Each faulty column, with what it holds and how to mend that."""

    def lost(value: str, count: int, usual: float) -> str:
        return (
            f"{value} in {count:,} of {rows:,} rows, against {usual:.1%} in training. Export it again with that "
            "column filled"
        )

    for name, usual in _blank_shares(model).items():
        if _is_far_more(blanks := counts[name, "blanks"], rows, usual):
            yield name, lost("blank", blanks, usual)
    for name, usual in _zero_shares(model).items():
        if (zeros := counts[name, "zeros"]) >= _NEARLY_ALL * rows and _is_far_more(zeros, rows, usual):
            yield name, lost("0", zeros, usual)
    for name, usual in _fraction_shares(model).items():
        if _is_far_more(fractions := counts[name, "fractions"], counts[name, "positive"], usual):
            fault = f"as a fraction, such as 0.135, in {fractions:,} of {rows:,} rows"
            yield name, f"{fault}, where training had numbers such as 13.5. Multiply percentages by 100"


def refuse_faulty_columns(
    model: Model, counts: ColumnCounts, rows: int, where: str, are_meant: Collection[str], option: str
) -> None:
    """`option` is what the caller's user lists the columns that `are_meant` as they stand with."""
    allowed = {find_column(name, model.needed, option, "a column of the model") for name in are_meant}
    if rows < _FEWEST_ROWS:
        return
    for name, fault in _faults(model, counts, rows):
        if name not in allowed:
            raise WoeflowError(f"{where} has '{name}' {fault} or, if it is right as it stands, name it in {option}.")
