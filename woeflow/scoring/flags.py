"""The values that a model cannot vouch for. A cell has one flag at most."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np

from woeflow.binning.bins import Bins
from woeflow.dataset.cells import TypedColumn
from woeflow.dataset.columns import Floats, Labels, Mask
from woeflow.dataset.schema import Feature
from woeflow.models.model import Model

Typed = Mapping[str, TypedColumn]
Fault = Literal[
    "unreadable value", "unseen blank", "unseen category", "unseen value", "out of range", "too many blanks"
]


class Flag(NamedTuple):
    feature: str
    fault: Fault

    def __str__(self) -> str:
        return f"{self.feature}: {self.fault}"


def _out_of_range(column: Floats, feature: Feature, bins: Bins) -> Mask:
    low, high = feature.limits
    outside = (column < low) | (column > high)
    return outside & ~np.isin(column, bins.special_numbers) if bins.specials and outside.any() else outside


def _faults(feature: Feature, bins: Bins, typed: TypedColumn) -> tuple[dict[Fault, Mask], Mask]:
    """The rows with each fault, of which the first that a cell has is the one to flag; and the blank rows."""
    column, unreadable = typed
    if isinstance(column, Labels) or bins.untrusted[: bins.missing_slot].any() or bins.routes[-1] != bins.missing_slot:
        slots = bins.locate(column)
        blank, untrusted = slots == bins.missing_slot, bins.untrusted.take(slots)
    else:  # Only a blank can be unseen, which spares placing every value.
        blank = np.isnan(column)
        untrusted = blank & bins.untrusted[bins.missing_slot]
    faults: dict[Fault, Mask] = {} if unreadable is None else {"unreadable value": unreadable}
    if not isinstance(column, Labels):
        faults["out of range"] = _out_of_range(column, feature, bins)
    if np.count_nonzero(untrusted):
        faults["unseen blank"] = untrusted & blank
        faults["unseen category" if bins.kind == "category" else "unseen value"] = untrusted
    return faults, blank


def fault_of(feature: Feature, bins: Bins, cell: TypedColumn) -> Fault | None:
    """Of one cell, whatever the rest of its row holds."""
    return next((fault for fault, rows in _faults(feature, bins, cell)[0].items() if rows[0]), None)


def flags_of(model: Model, typed: Typed) -> dict[Flag, Mask]:
    """The rows that have each flag, for the flags that any row has, in the order of the model's features."""
    found = {each.name: _faults(each, model.bins[each.name], typed[each.name]) for each in model.features}
    # An unreadable cell is in the blanks' slot, and counts: so spoiling a blank cannot lift the doubt from the others.
    blanks = np.add.reduce([blank for _, blank in found.values()], dtype=np.int16)
    too_blank = (
        None if model.most_blanks is None or blanks.max(initial=0) <= model.most_blanks else blanks > model.most_blanks
    )
    flags = {}
    for name, (faults, blank) in found.items():
        if too_blank is not None:
            faults["too many blanks"] = blank & too_blank
        flagged = None
        for fault, rows in faults.items():
            if np.count_nonzero(own := rows if flagged is None else rows & ~flagged):
                flags[Flag(name, fault)] = own
                flagged = own if flagged is None else flagged | own
    return flags
