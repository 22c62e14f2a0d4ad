"""A column that came through empty. No one row shows it, since training had blanks there too."""

from collections.abc import Collection, Mapping
from math import log

import numpy as np

from woeflow._utils.errors import WoeflowError
from woeflow.dataset.columns import Labels, find_column
from woeflow.models.model import Model
from woeflow.scoring.flags import Typed

_NEARLY_ALL = 0.9
_FEWEST_ROWS = 10
_BEYOND_CHANCE = 1e-9


def blanks_in(model: Model, typed: Typed) -> dict[str, int]:
    """For each feature whose blanks have a bin that is trusted, and so are not flagged."""
    counts = {}
    for name in model.blanks_counted:
        bins, (column, unreadable) = model.bins[name], typed[name]
        if not bins.untrusted[bins.missing_slot]:
            blank = bins.locate(column) == bins.missing_slot if isinstance(column, Labels) else np.isnan(column)
            counts[name] = int(np.count_nonzero(blank if unreadable is None else blank & ~unreadable))
    return counts


def refuse_blank_columns(
    model: Model, blanks: Mapping[str, int], rows: int, where: str, allowed: Collection[str], option: str
) -> None:
    """`option` is what the caller's user lists the `allowed` columns with."""
    known = {find_column(name, model.bins, option, "a feature of the model") for name in allowed}
    for name, count in blanks.items():
        if name in known or rows < _FEWEST_ROWS or count < _NEARLY_ALL * rows:
            continue
        bins = model.bins[name]
        usual = float(bins.counts[bins.missing_slot] / bins.counts.sum())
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
