"""Blanks and codes that join a feature's riskiest bin.

Which bin that is, is known only after the fit. So they are fitted apart, which also keeps them from blurring its risk.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from woeflow._utils.settings import Value
from woeflow.binning.bins import Bins
from woeflow.binning.settings import SpecialMerge
from woeflow.binning.table import Binning
from woeflow.dataset.categories import Vocabulary
from woeflow.dataset.columns import key_of
from woeflow.models.additive import Term

Joiners = Mapping[str, Sequence[Value | None]]
"""For each feature, the special values that join its riskiest bin, and None for blanks."""


def joiners_of(binning: Binning) -> Joiners:
    found = {
        name: [special for special, value in settings.merges() if binning.means_riskiest(name, value)]
        for name, settings in binning.settings.items()
    }
    return {name: specials for name, specials in found.items() if specials}


def kept_apart(binning: Binning, joiners: Joiners) -> Binning:
    """Without the bins of these features, which are then fitted again with their other merges only."""
    settings = dict(binning.settings)
    for name, specials in joiners.items():
        others = {special: value for special, value in settings[name].merges() if special not in specials}
        codes = tuple(SpecialMerge(code=code, value=value) for code, value in others.items() if code is not None)
        settings[name] = settings[name].model_copy(update={"missing_with": others.get(None), "specials_with": codes})
    return replace(
        binning, settings=settings, bins={name: bins for name, bins in binning.bins.items() if name not in joiners}
    )


def _own_slot(bins: Bins, special: Value | None) -> int:
    """Of a special value or of blanks, before any merge."""
    if special is None:
        return bins.missing_slot
    slots = Vocabulary({key_of(code): slot for slot, code in enumerate(bins.specials, bins.ordinary)})
    return slots.get(key_of(special), bins.unseen_slot)


def route_of(bins: Bins, special: Value | None) -> int:
    """The slot that a special value, or a blank, ends up in."""
    return bins.routes[_own_slot(bins, special) - bins.ordinary]


def _joined(term: Term, specials: Sequence[Value | None]) -> Term:
    bins = term.bins
    if not specials or not bins.ordinary:
        return term
    # A manual bin without rows is no bin to join, although the policy for the unseen may make it as risky.
    riskiest = int(np.where(bins.untrusted, -np.inf, term.by_slot)[: bins.ordinary].argmax())
    good, bad, routes = list(bins.good), list(bins.bad), list(bins.routes)
    slots, values = {_own_slot(bins, special) for special in specials}, list(term.values)
    for slot in sorted(slots):
        good[riskiest], bad[riskiest] = good[riskiest] + good[slot], bad[riskiest] + bad[slot]
        good[slot] = bad[slot] = 0.0
        routes[slot - bins.ordinary], values[slot] = riskiest, values[bins.unseen_slot]
    thin = tuple(slot for slot in bins.thin if slot not in slots)
    return Term(replace(bins, good=tuple(good), bad=tuple(bad), routes=tuple(routes), thin=thin), tuple(values))


def joined(terms: Sequence[Term], joiners: Joiners) -> tuple[Term, ...]:
    """The riskiest bin keeps its value, so that safe blanks cannot make it safer than another."""
    return tuple(_joined(term, joiners.get(term.bins.feature, ())) for term in terms)


def still_riskiest(term: Term, specials: Sequence[Value | None]) -> Term:
    """Calibration moves the fitted points and not those set by hand, which can swap two that are close."""
    bins, points = term.bins, term.by_slot.copy()
    if not specials or not bins.ordinary:
        return term
    slot, ordinary = route_of(bins, specials[0]), points[: bins.ordinary]
    if slot in term.by_hand:
        np.maximum(ordinary, points[slot], out=ordinary)
    else:
        points[slot] = ordinary.min()
    return replace(term, values=tuple(points.tolist()))
