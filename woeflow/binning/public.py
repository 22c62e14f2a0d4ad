"""What a report or a file in git may show of a feature's bins: groups, and never one borrower."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from woeflow._utils.messages import Text, joined, say
from woeflow.binning.bins import Bins
from woeflow.binning.woe import WoeAndIv, table_rows
from woeflow.dataset.columns import Column, Ints, Labels, Mask
from woeflow.dataset.identifiers import may_be_names
from woeflow.dataset.sample import Sample

FEWEST_BORROWERS = 5
_MOST_BINS = 110
_MOST_CATEGORIES_IN_GIT = 30
_MOST_LIKE_NAMES_IN_GIT = 8


@dataclass(frozen=True)
class PublicBins:
    bins: Bins
    """With the rows of any missing or special bin of a few borrowers counted in the largest bin."""
    labels: list[Text] | None
    """None where the bins are too many, or too small, to be groups."""
    rows: Ints
    """In each slot, whatever their weights."""

    def table(self, evidence: WoeAndIv) -> list[dict[str, Any]]:
        if self.labels is None:
            return []
        iv = evidence.iv * np.isin(np.arange(self.bins.size), self.bins.shown)
        iv[self.bins.counts.argmax()] += (evidence.iv - iv).sum()
        rows = zip(self.bins.shown, table_rows(self.bins, replace(evidence, iv=iv)), strict=True)
        return [row | {"bin": str(self.labels[slot]), "rows": int(self.rows[slot])} for slot, row in rows]


def most_rows_of_a_borrower(borrowers: Ints | None) -> int:
    return 1 if borrowers is None else int(np.unique(borrowers, return_counts=True)[1].max())


def have_few_borrowers(groups: Ints, rows: Ints, borrowers: Ints | None, most_rows_each: int) -> Mask:
    """For each group of so many `rows`."""
    if borrowers is None:
        return rows < FEWEST_BORROWERS
    unsure = rows < FEWEST_BORROWERS * most_rows_each
    members = unsure[groups]
    held = np.unique(np.column_stack([groups[members] % len(rows), borrowers[members]]), axis=0)[:, 0]
    return unsure & (np.bincount(held, minlength=len(rows)) < FEWEST_BORROWERS)


def may_be_named_in_git(bins: Bins) -> bool:
    """So many categories may well be people's names, whatever the column is called."""
    every = [*(name for group in bins.groups for name in group), *bins.rare]
    are_like_names = len(every) > _MOST_LIKE_NAMES_IN_GIT and may_be_names(every)
    return len(every) <= _MOST_CATEGORIES_IN_GIT and not are_like_names


def _group_labels(bins: Bins, private: set[str], *, for_git: bool) -> Iterator[Text]:
    names_none = for_git and not may_be_named_in_git(bins)
    for number, group in enumerate(bins.groups, 1):
        named = [] if names_none else [name for name in group if name.lower() not in private]
        unnamed = say("group {number} ({count:,} not named)", number=number, count=len(group) - len(named))
        yield ", ".join(named) if len(named) == len(group) else joined([*named, unnamed], ", ")


def _public(bins: Bins, rows: Ints, few: Mask, private: set[str], *, for_git: bool) -> PublicBins:
    few = few & (rows > 0)
    labels: list[Text] | None
    if bins.ordinary > _MOST_BINS or (bins.kind == "number" and few[: bins.ordinary].sum() > bins.ordinary / 2):
        labels = None  # The edges around a handful of rows are close to those rows' values.
    else:
        labels = (
            bins.labels if bins.kind == "number" else bins.labels_from(_group_labels(bins, private, for_git=for_git))
        )
    # Were such a bin only left out, its outcomes would follow from the totals.
    few[: bins.ordinary] = False
    tallies = np.array([bins.good, bins.bad, rows])
    tallies[:, bins.counts.argmax()] += tallies[:, few].sum(axis=1)
    good, bad, rows = tallies * ~few
    return PublicBins(replace(bins, good=tuple(good.tolist()), bad=tuple(bad.tolist())), labels, rows.astype(int))


def by_own_counts(bins: Bins, *, for_git: bool) -> PublicBins:
    """Without the training rows, by the effective rows in each bin."""
    rows = np.round(np.multiply(bins.good, bins.scales[0]) + np.multiply(bins.bad, bins.scales[1]))
    few = (rows < FEWEST_BORROWERS) & (bins.counts > 0)
    private = {name.lower() for group, is_few in zip(bins.groups, few, strict=False) if is_few for name in group}
    return _public(bins, np.maximum(rows, few).astype(int), few, private, for_git=for_git)


def public_bins(all_bins: Mapping[str, Bins], training: Sample, *, for_git: bool) -> dict[str, PublicBins]:
    """Rarity goes by the borrowers among the `training` rows, never by their weights."""
    borrowers = training.borrowers()
    most_rows_each = most_rows_of_a_borrower(borrowers)

    def from_column(bins: Bins, column: Column) -> PublicBins:
        slots = bins.locate(column)
        rows, private = np.bincount(slots, minlength=bins.size), set[str]()
        if isinstance(column, Labels):
            few = have_few_borrowers(column.codes, column.counts(), borrowers, most_rows_each)
            private = {name.lower() for name, is_few in zip(column.names, few, strict=False) if is_few}
        return _public(bins, rows, have_few_borrowers(slots, rows, borrowers, most_rows_each), private, for_git=for_git)

    def counts_tell(bins: Bins) -> bool:
        """Whether the bins' own counts are rows, and enough of them for any borrowers."""
        is_unweighted = training.outcome.weight is None and bins.counts.sum() == len(training.outcome)
        unsure = (bins.counts >= FEWEST_BORROWERS) & (bins.counts < FEWEST_BORROWERS * most_rows_each)
        return bins.kind == "number" and is_unweighted and not unsure.any()

    found = {name: by_own_counts(bins, for_git=for_git) for name, bins in all_bins.items() if counts_tell(bins)}
    others = training.each_column([name for name in all_bins if name not in found])
    found |= {name: from_column(all_bins[name], column) for name, column in others}
    return {name: found[name] for name in all_bins}
