"""All that the analyst has fixed on one card, and holding the finished card to it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from woeflow._utils.errors import SettingError, listing
from woeflow._utils.messages import code
from woeflow._utils.settings import Value
from woeflow.binning.table import Binning
from woeflow.dataset.columns import key_of
from woeflow.models.additive import Additive, Card, Term
from woeflow.models.scaling import Scaling
from woeflow.training.settings import ModelSettings
from woeflow.training.steering.by_hand import ByHand, with_unseen
from woeflow.training.steering.riskiest import Joiners, joiners_of, still_riskiest
from woeflow.training.steering.settings import CardSettings

ONE_BIN = code("one bin")
WRONG_SIGN = code("wrong sign")
NO_EFFECT = code("no effect")
_OR_BY_HAND = "or set points for it by hand"
_WHY_NOT_KEPT = {
    ONE_BIN: "has one bin only. Take it off the list, or give it `cuts`, `groups` or another `trend` in bin.overrides",
    WRONG_SIGN: (
        "would have the wrong sign beside the others, so its riskier bins would earn more points. Take it or a "
        f"feature like it off the list, {_OR_BY_HAND}"
    ),
    NO_EFFECT: (
        "earns no points beside the others, which already tell what it does. Take it or a feature like it off the "
        f"list, {_OR_BY_HAND}"
    ),
}


def _keys(values: Iterable[Value | None]) -> set[str]:
    return {"" if value is None else key_of(value) for value in values}


def _with_a_point(fitted: Term, rounded: Term) -> Term:
    """An effect that rounding would wipe out keeps one point, in the bin where it is largest."""
    known = ~fitted.bins.untrusted
    if rounded.varies or np.ptp(fitted.by_slot[known]) < 1e-6:
        return rounded
    effects = np.where(known, fitted.by_slot - fitted.average, 0)
    points = -np.sign(effects) * (np.abs(effects) == np.abs(effects).max())
    return Term(fitted.bins, tuple(np.where(known, points + 0.0, points[known].min()).tolist()))


@dataclass(frozen=True)
class Plan:
    section: str = ""
    """Of the card's settings, for messages."""
    listed: tuple[str, ...] = ()
    by_hand: ByHand = field(default_factory=ByHand)
    joiners: Joiners = field(default_factory=dict)

    @classmethod
    def of(cls, section: str, options: ModelSettings, binning: Binning, scaling: Scaling) -> Self:
        """`binning` has the features that `options.taken` gave."""
        if not isinstance(options, CardSettings):
            return cls(joiners=joiners_of(binning))
        by_hand, joiners = ByHand.of(f"{section}.points", options.points, binning.bins, scaling), joiners_of(binning)
        for name, entries in by_hand.entries.items():
            if _keys(each.value for each in entries) & _keys(joiners.get(name, ())):
                raise SettingError(
                    f"{section}.points gives points to a blank or code of '{name}' that its override sends to the "
                    "riskiest bin. Keep one of the two."
                )
        return cls(section, tuple(binning.settings) if options.features else (), by_hand, joiners)

    @property
    def kept(self) -> set[str]:
        return {*self.listed, *self.by_hand.entries}

    def card(self, calibrated: Additive, scaling: Scaling, left_out: Mapping[str, str]) -> Card:
        """In whole points. `left_out` has the reason for each feature that the fit did without."""
        terms, left_out = [], dict(left_out)
        for term in calibrated.terms:
            name, by_hand = term.bins.feature, self.by_hand.points(term.bins)
            if by_hand:
                self.by_hand.check(term.bins)
                term = with_unseen(term, self.by_hand.log_odds(term.bins))
            whole = term.in_points(scaling, by_hand)
            if name in self.listed and not by_hand:
                whole = _with_a_point(term, whole)
            if whole.varies or by_hand:  # A feature whose bins all earn the same is left off the card.
                terms.append(still_riskiest(whole, self.joiners.get(name, ())))
            elif name in self.joiners and np.count_nonzero(term.bins.counts) == 1:
                left_out[name] = ONE_BIN
        self._check_kept({term.bins.feature for term in terms}, left_out)
        return Card.standing_for(calibrated, terms, scaling)

    def _check_kept(self, on_card: set[str], left_out: Mapping[str, str]) -> None:
        lost: dict[str, list[str]] = {}
        for name in sorted(self.kept - on_card):
            lost.setdefault(left_out.get(name, NO_EFFECT), []).append(f"'{name}'")
        faults = [
            f"{'Each of ' * (len(names) > 1)}{listing(names, 50)} "
            f"{_WHY_NOT_KEPT.get(why) or f'is left out: {why}. Use more loans or fewer train.folds'}."
            for why, names in lost.items()
        ]
        if faults:
            key = "features" if self.listed else "points"
            raise SettingError(f"The card cannot keep all of {self.section}.{key}. {' '.join(faults)}")
