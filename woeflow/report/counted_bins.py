"""A model's own bins, with the loans of each sample counted in them, as far as a report may show them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from woeflow._utils.messages import Text, say
from woeflow.binning.bins import MISSING, Bins
from woeflow.binning.public import PublicBins, have_few_borrowers, most_rows_of_a_borrower, public_bins
from woeflow.dataset.columns import Floats, Ints, Mask, sums_by
from woeflow.dataset.outcome import Outcome
from woeflow.dataset.sample import Sample
from woeflow.dataset.schema import Feature
from woeflow.report.ranges import range_labels
from woeflow.validation.reversals import Reversal, reversals

_BY_CHANCE = 0.05


@dataclass(frozen=True)
class Tally:
    """The loans of one sample in each slot."""

    rows: Ints
    """Whatever their weights."""
    good: Floats
    bad: Floats
    effective_rows: Floats
    are_groups: Mask
    """Whether a slot has enough borrowers for its bads to be told."""

    @classmethod
    def of(cls, slots: Ints, size: int, outcome: Outcome, borrowers: Ints | None) -> "Tally":
        (good, bad), rows = outcome.tally(slots, size), np.bincount(slots, minlength=size)
        squares = rows if outcome.weight is None else sums_by(slots, outcome.weight**2, size)
        are_groups = ~have_few_borrowers(slots, rows, borrowers, most_rows_of_a_borrower(borrowers)) & (rows > 0)
        return cls(rows, good, bad, (good + bad) ** 2 / np.maximum(squares, 1e-300), are_groups)

    @property
    def weight(self) -> Floats:
        return self.good + self.bad

    @property
    def shares(self) -> Floats:
        return self.weight / self.weight.sum()

    @property
    def bad_rates(self) -> Floats:
        """NaN where the rate would give away a few borrowers' outcomes."""
        is_told = self.are_groups & (self.weight > 0)
        return np.divide(self.bad, self.weight, out=np.full(len(self.bad), np.nan), where=is_told)


@dataclass(frozen=True)
class CountedBins:
    feature: Feature
    bins: Bins
    """As the model has them."""
    observed: Bins
    """With the counts of all training rows. The model's may be of a sample, or hold inferred outcomes."""
    public: PublicBins
    tallies: dict[str, Tally]

    @cached_property
    def shown(self) -> dict[str, Tally]:
        """The tallies, with the training rows as they may be published."""
        public = self.public
        good, bad = np.array(public.bins.good), np.array(public.bins.bad)
        return self.tallies | {"train": replace(self.tallies["train"], rows=public.rows, good=good, bad=bad)}

    @cached_property
    def _names(self) -> tuple[list[Text], list[Text]]:
        if self.public.labels is None:
            return [], []
        formula = self.feature.formula
        blank = say("Does not apply, or missing") if formula and formula.may_not_apply else MISSING
        if self.bins.kind != "number":
            labels = [blank if label == MISSING else label for label in self.public.labels]
            return labels, labels
        long, short = range_labels(self.bins.cuts, self.feature.whole, self.feature.limits)
        return self.bins.labels_from(long, blank), self.bins.labels_from(short, blank)

    @property
    def labels(self) -> list[Text]:
        """For each slot; none at all where the bins are too many, or too small, to be groups."""
        return self._names[0]

    @property
    def short_labels(self) -> list[Text]:
        return self._names[1]

    def against_the_risk(self, points: Floats, sample: str, *, strictly: bool, pairs: int = 1) -> list[Reversal]:
        """The reversals worth telling, the surest first.

        In training that is any between neighbours, if the card is to follow the bad rates `strictly`. Held-back rows
        are tested on all of the card's `pairs` of bins at once.
        """
        tally = self.shown[sample]
        found = reversals(points, tally.bad_rates, tally.effective_rows) if self.labels else []
        if sample != "train":
            return [each for each in found if each.p_value < _BY_CHANCE / pairs]

        def are_neighbours(one: int, other: int) -> bool:
            return strictly and abs(one - other) == 1 and max(one, other) < self.bins.ordinary

        return [each for each in found if each.p_value < _BY_CHANCE or are_neighbours(each.favoured, each.other)]


def count_bins(
    all_bins: Mapping[str, Bins], features: Mapping[str, Feature], samples: Mapping[str, Sample]
) -> dict[str, CountedBins]:
    """`samples` includes the training rows."""
    tallies: dict[str, dict[str, Tally]] = {name: {} for name in all_bins}
    for key, sample in samples.items():
        borrowers = sample.borrowers()
        for name, column in sample.each_column(list(all_bins)):
            tallies[name][key] = Tally.of(all_bins[name].locate(column), all_bins[name].size, sample.outcome, borrowers)

    def on_training_rows(bins: Bins) -> Bins:
        own = tallies[bins.feature]["train"]
        good, bad = tuple(own.good.tolist()), tuple(own.bad.tolist())
        return replace(bins, good=good, bad=bad, scales=samples["train"].outcome.scales)

    observed = {name: on_training_rows(bins) for name, bins in all_bins.items()}
    public = public_bins(observed, samples["train"], for_git=False)
    return {
        name: CountedBins(features[name], bins, observed[name], public[name], tallies[name])
        for name, bins in all_bins.items()
    }
