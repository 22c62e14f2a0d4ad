"""Models that add up one value per feature: the points card, and its unrounded form."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from woeflow._utils.messages import Text
from woeflow.binning.bins import Bins
from woeflow.binning.public import PublicBins
from woeflow.dataset.columns import Columns, Floats
from woeflow.models.predictor import Effects
from woeflow.models.scaling import Scaling

CARD_COLUMNS = ("feature", "bin", "share", "bad_rate", "points")
BASE_POINTS = "(base points)"


@dataclass(frozen=True)
class Term:
    bins: Bins
    values: tuple[float, ...]
    """One for each slot."""
    by_hand: tuple[int, ...] = ()
    """The slots whose points the analyst set."""

    @classmethod
    def flat(cls, bins: Bins) -> Self:
        return cls(bins, (0.0,) * bins.size)

    @cached_property
    def by_slot(self) -> Floats:
        return np.array(self.values)

    @cached_property
    def average(self) -> float:
        """Over the training rows; rounded so that exports can state it exactly."""
        return round(float(np.average(self.by_slot, weights=self.bins.counts)), 6)

    @cached_property
    def _from_average(self) -> Floats:
        """Rounded, so that equal shortfalls tie exactly."""
        return (self.by_slot - self.average).round(9)

    @property
    def varies(self) -> bool:
        """Whether the bins that training knows differ at all."""
        return bool(np.ptp(self.by_slot[~self.bins.untrusted]) > 0)

    def in_points(self, scaling: Scaling, by_hand: Mapping[int, int]) -> "Term":
        """From log-odds. What training never saw earns less than the best bin, unless its slot is set `by_hand`."""
        points, untrusted = np.round(-scaling.factor * self.by_slot) + 0.0, self.bins.untrusted
        if np.ptp(known := points[~untrusted]) > 0:
            points[untrusted] = np.minimum(points[untrusted], known.max() - 1)
        points[list(by_hand)] = list(by_hand.values())
        return Term(self.bins, tuple(points.tolist()), tuple(sorted(by_hand)))

    @cached_property
    def shown(self) -> list[int]:
        """The slots that a card lists: its bins, any without rows that has points by hand, and the unseen."""
        return [*sorted({*self.bins.shown, *self.by_hand}), self.bins.unseen_slot]

    def effects(self, per_unit: float) -> Floats:
        """Each slot against the average, in log-odds."""
        return self._from_average * per_unit

    def rows(self, public: PublicBins | None = None) -> Iterator[tuple[Text, float | None, float | None, int]]:
        """The label, share of rows, bad rate and points of each bin."""
        bins, labels = (public.bins, public.labels) if public else (self.bins, self.bins.labels)
        if labels is None:
            return
        for slot in self.shown:
            count = float(bins.counts[slot])
            share = count / float(bins.counts.sum()) if count or not self.bins.counts[slot] else None
            yield labels[slot], share, bins.bad[slot] / count if count else None, int(self.values[slot])


def _summed(
    start: float, terms: tuple[Term, ...], columns: Columns, effects: Effects | None, per_unit: float
) -> Floats:
    total = np.full(len(next(iter(columns.values()))), float(start))
    for term in terms:
        slots = term.bins.locate(columns[term.bins.feature]).astype(np.intp)
        total += term.by_slot.take(slots)
        if effects is not None:
            effects[term.bins.feature] = term.effects(per_unit).take(slots)
    return total


@dataclass(frozen=True)
class Additive:
    intercept: float
    terms: tuple[Term, ...]

    @property
    def bins(self) -> dict[str, Bins]:
        return {term.bins.feature: term.bins for term in self.terms}

    def log_odds(self, columns: Columns, effects: Effects | None = None) -> Floats:
        return _summed(self.intercept, self.terms, columns, effects, 1)

    def calibrated(self, slope: float, shift: float) -> Self:
        terms = tuple(Term(term.bins, tuple(np.round(slope * term.by_slot, 9).tolist())) for term in self.terms)
        return replace(self, intercept=round(slope * self.intercept + shift, 9), terms=terms)


@dataclass(frozen=True)
class Card:
    """Whole points that add up to the score. The PD follows from that sum."""

    base: int
    terms: tuple[Term, ...]
    scaling: Scaling

    @classmethod
    def standing_for(cls, model: Additive, terms: Sequence[Term], scaling: Scaling) -> Self:
        """With these terms in whole points, and the base that gives the average applicant the model's score."""
        terms = terms or [Term.flat(model.terms[0].bins)]  # Scoring needs a column to count the rows by.
        average_score = scaling.offset - scaling.factor * (model.intercept + sum(term.average for term in model.terms))
        return cls(round(average_score - sum(term.average for term in terms)), tuple(terms), scaling)

    @property
    def bins(self) -> dict[str, Bins]:
        return {term.bins.feature: term.bins for term in self.terms}

    def log_odds(self, columns: Columns, effects: Effects | None = None) -> Floats:
        return self.scaling.log_odds(_summed(self.base, self.terms, columns, effects, -1 / self.scaling.factor))

    @property
    def has_points(self) -> bool:
        """Whether it gives more than its base points."""
        return any(term.by_slot.any() for term in self.terms)

    def rows(self, public: Mapping[str, PublicBins] | None = None) -> Iterator[dict[str, Any]]:
        """The card as a table. `Unseen` stands for every value that has no row of its own.

        With `public`, no label or figure could point to a borrower.
        """
        yield dict(zip(CARD_COLUMNS, (BASE_POINTS, "", None, None, self.base), strict=True))
        for term in self.terms:
            for label, *figures in term.rows(public[term.bins.feature] if public else None):
                yield dict(zip(CARD_COLUMNS, (term.bins.feature, str(label), *figures), strict=True))
