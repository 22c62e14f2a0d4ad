"""The values that a model cannot vouch for. A cell has one flag at most."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from woeflow.binning.bins import Bins
from woeflow.dataset.categories import is_spoilt
from woeflow.dataset.cells import TypedColumn
from woeflow.dataset.columns import Floats, Labels, Mask, is_blank
from woeflow.dataset.schema import Feature
from woeflow.dataset.typed import Typed, special_numbers, vocabulary_of
from woeflow.models.model import Model

Fault = Literal[
    "unreadable value", "unseen blank", "unseen category", "unseen value", "out of range", "too many blanks"
]


class Flag(NamedTuple):
    feature: str
    fault: Fault

    def __str__(self) -> str:
        return f"{self.feature}: {self.fault}"


def _out_of_range(column: Floats, feature: Feature, specials: Sequence[float]) -> Mask:
    low, high = feature.limits
    outside = (column < low) | (column > high)
    return outside & ~np.isin(column, specials) if specials and outside.any() else outside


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
        faults["out of range"] = _out_of_range(column, feature, bins.special_numbers)
    if np.count_nonzero(untrusted):
        faults["unseen blank"] = untrusted & blank
        faults["unseen category" if bins.kind == "category" else "unseen value"] = untrusted
    return faults, blank


def _faults_without_bins(feature: Feature, typed: TypedColumn) -> dict[Fault, Mask]:
    """Of a column that only formulas and rules use."""
    column, unreadable = typed
    faults: dict[Fault, Mask] = {} if unreadable is None else {"unreadable value": unreadable}
    if isinstance(column, Labels):
        known = vocabulary_of(feature.words)
        are_unseen = [
            bool(name) and (not known.get(name, False) if feature.words else is_spoilt(name)) for name in column.names
        ]
        if any(are_unseen):
            faults["unseen category"] = column.spread(are_unseen, False, bool)
    else:
        faults["out of range"] = _out_of_range(column, feature, special_numbers(feature))
    if feature.blank_share == 0:
        faults["unseen blank"] = is_blank(column)
    return faults


def fault_of(feature: Feature, bins: Bins | None, cell: TypedColumn) -> Fault | None:
    """Of one cell, whatever the rest of its row holds."""
    faults = _faults(feature, bins, cell)[0] if bins else _faults_without_bins(feature, cell)
    return next((fault for fault, rows in faults.items() if rows[0]), None)


def flags_of(model: Model, typed: Typed) -> dict[Flag, Mask]:
    """The rows of each flag that any row has, in the order of the model's features and sources."""
    found = {each.name: _faults(each, model.bins[each.name], typed[each.name]) for each in model.features}
    # An unreadable cell is in the blanks' slot, and counts: so spoiling a blank cannot lift the doubt from the others.
    counted = [found[name][1] for name in model.blanks_counted]
    counted += [is_blank(typed[name].values) for name in model.sources_counted]
    blanks = np.add.reduce(counted, dtype=np.int16)
    too_blank = (
        None if model.most_blanks is None or blanks.max(initial=0) <= model.most_blanks else blanks > model.most_blanks
    )
    by_column = {name: faults for name, (faults, _) in found.items()}
    if too_blank is not None:
        for faults, blank in found.values():
            faults["too many blanks"] = blank & too_blank
    by_column |= {each.name: _faults_without_bins(each, typed[each.name]) for each in model.sources if not each.formula}
    flags = {}
    for name, faults in by_column.items():
        flagged = None
        for fault, rows in faults.items():
            if np.count_nonzero(own := rows if flagged is None else rows & ~flagged):
                flags[Flag(name, fault)] = own
                flagged = own if flagged is None else flagged | own
    return flags
