"""A column that came through empty. No one row shows it, since training had blanks there too."""

from collections.abc import Collection, Mapping
from math import log

import numpy as np

from woeflow._utils.errors import WoeflowError
from woeflow.dataset.columns import find_column, is_blank
from woeflow.dataset.typed import Typed
from woeflow.models.model import Model

_NEARLY_ALL = 0.9
_FEWEST_ROWS = 10
_BEYOND_CHANCE = 1e-9


def _usual_shares(model: Model) -> dict[str, float]:
    """Of blanks in training, for each column whose blanks are not flagged."""
    shares = {each.name: each.blank_share for each in model.sources if each.blank_share}
    for name in model.blanks_counted:
        bins = model.bins[name]
        if not bins.untrusted[bins.missing_slot]:
            shares[name] = float(bins.counts[bins.missing_slot] / bins.counts.sum())
    return shares


def blanks_in(model: Model, typed: Typed) -> dict[str, int]:
    counts = {}
    for name in _usual_shares(model):
        column, unreadable = typed[name]
        counts[name] = int(np.count_nonzero(is_blank(column) if unreadable is None else is_blank(column) & ~unreadable))
    return counts


def refuse_blank_columns(
    model: Model, blanks: Mapping[str, int], rows: int, where: str, allowed: Collection[str], option: str
) -> None:
    """`option` is what the caller's user lists the `allowed` columns with."""
    known = {find_column(name, model.needed, option, "a column of the model") for name in allowed}
    for each in model.derived:
        known |= {each.name} if each.formula and known.intersection(each.formula.columns) else set()
    for name, count in blanks.items():
        if name in known or rows < _FEWEST_ROWS or count < _NEARLY_ALL * rows:
            continue
        usual = _usual_shares(model)[name]
        # By Chernoff's bound, the chance of so many blanks is below exp(-surprise).
        surprise = sum(
            seen * log(seen / (rows * share))
            for seen, share in ((count, usual), (rows - count, 1 - usual))
            if seen and share
        )
        if usual < _NEARLY_ALL / 2 and surprise > -log(_BEYOND_CHANCE):
            raise WoeflowError(
                f"{where} has '{name}' blank in {count:,} of {rows:,} rows, against {usual:.1%} in training. Export it "
                f"again with that column filled or, if these applicants really lack it, name it in {option}."
            )
