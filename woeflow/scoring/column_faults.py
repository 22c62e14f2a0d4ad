"""A column that came through empty, or as fractions for percentages. No one row shows it: training had such too."""

from collections import Counter
from collections.abc import Collection
from math import log
from typing import Literal, TypeAlias

import numpy as np

from woeflow._utils.errors import WoeflowError
from woeflow.dataset.columns import Labels, find_column, is_blank
from woeflow.dataset.typed import Typed
from woeflow.models.model import Model

ColumnCounts: TypeAlias = Counter[tuple[str, Literal["blanks", "fractions", "larger"]]]

_FEWEST_ROWS = 10
_MOST_MORE_BLANKS = 0.4
_BEYOND_CHANCE = 1e-9


def _blank_shares(model: Model) -> dict[str, float]:
    """In training, for each column whose blanks are not flagged."""
    shares = {each.name: each.blank_share for each in model.sources if each.blank_share}
    for name in model.blanks_counted:
        bins = model.bins[name]
        if not bins.untrusted[bins.missing_slot] and not model.needed[name].formula:
            shares[name] = float(bins.counts[bins.missing_slot] / bins.counts.sum())
    return shares


def column_counts(model: Model, typed: Typed) -> ColumnCounts:
    counts: ColumnCounts = Counter()
    for name in _blank_shares(model):
        column, unreadable = typed[name]
        blank = is_blank(column) if unreadable is None else is_blank(column) & ~unreadable
        counts[name, "blanks"] = int(np.count_nonzero(blank))
    for each in model.inputs:
        column = typed[each.name].values
        if each.kind == "number" and each.percent == "whole" and not isinstance(column, Labels):
            if np.fmax.reduce(column, initial=0) > 2:
                counts[each.name, "larger"] = 1
            else:
                counts[each.name, "fractions"] = int(np.count_nonzero((column > 0) & (column < 1)))
    return counts


def _is_beyond_chance(count: int, rows: int, usual: float) -> bool:
    """By Chernoff's bound, the chance of so many is below exp(-surprise)."""
    pairs = ((count, usual), (rows - count, 1 - usual))
    return sum(seen * log(seen / (rows * share)) for seen, share in pairs if seen and share) > -log(_BEYOND_CHANCE)


def refuse_faulty_columns(
    model: Model, counts: ColumnCounts, rows: int, where: str, may_be_blank: Collection[str], option: str
) -> None:
    """`option` is what the caller's user lists the columns that `may_be_blank` with."""
    allowed = {find_column(name, model.needed, option, "a column of the model") for name in may_be_blank}
    if rows < _FEWEST_ROWS:
        return
    for name, usual in _blank_shares(model).items():
        blanks = counts[name, "blanks"]
        is_far_more = blanks == rows or blanks / rows >= usual + _MOST_MORE_BLANKS
        if name not in allowed and is_far_more and _is_beyond_chance(blanks, rows, usual):
            raise WoeflowError(
                f"{where} has '{name}' blank in {blanks:,} of {rows:,} rows, against {usual:.1%} in training. Export "
                f"it again with that column filled or, if these applicants really lack it, name it in {option}."
            )
    for each in model.inputs:
        are_fractions = counts[each.name, "fractions"] >= _FEWEST_ROWS and not counts[each.name, "larger"]
        if are_fractions and each.limits[1] >= 10 and _few_were_fractions(model, each.name):
            raise WoeflowError(
                f"{where} has only fractions in '{each.name}', such as 0.135, where training had numbers such as "
                "13.5. If they are percentages, multiply them by 100, or write them with a % sign."
            )


def _few_were_fractions(model: Model, name: str) -> bool:
    """Whether most of training's values lay in bins above 1."""
    if (bins := model.bins.get(name)) is None:
        return True
    ordinary = bins.counts[: bins.ordinary]
    reaching_one = int(np.searchsorted(bins.cuts, 1)) + 1
    return reaching_one == 1 or bool(ordinary[:reaching_one].sum() < ordinary.sum() / 2)
