"""The narrow bins that a card starts from, and merging them into its own."""

from dataclasses import replace
from statistics import NormalDist

import numpy as np

from woeflow.binning.bins import Bins
from woeflow.binning.search.prebins import SortedColumn
from woeflow.dataset.columns import Floats, Labels
from woeflow.dataset.outcome import Outcome
from woeflow.training.training_set import TrainingSet

FINE_BINS = 20
_FEWEST_ROWS_PER_BIN = 30
_MOST_LEVELS = 60
_NORMAL = NormalDist()


def normal_scores(shares: Floats) -> Floats:
    return np.array([_NORMAL.inv_cdf(share) for share in np.clip(shares, 1e-4, 1 - 1e-4)])


def fine_cuts(
    column: Floats, outcome: Outcome, specials: tuple[float | str, ...], bins: int, min_share: float
) -> list[float]:
    """Round cuts, closer together in the tails where risk changes fastest. The label plays no part."""
    ordered = SortedColumn(column, outcome, specials)
    ends = ordered.prebin_ends()
    prebins = ordered.prebins(ends)
    rows, least = prebins.good + prebins.bad, prebins.rows_in(min_share)
    if rows[-1] < 2 * least or prebins.count < 2:
        return []
    if prebins.count <= bins:
        wanted = tight = np.arange(1, prebins.count)
    else:
        edge = normal_scores(np.array([max(least / rows[-1], 0.005)]))[0]
        shares = np.array([_NORMAL.cdf(z) for z in np.linspace(edge, -edge, bins - 1)])
        shares = (2 * shares + np.linspace(shares[0], shares[-1], bins - 1)) / 3
        wanted = rows.searchsorted(shares * rows[-1] * (1 - 1e-9))
        wanted[-1] = rows.searchsorted(shares[-1] * rows[-1] * (1 + 1e-9), "right") - 1
        common = np.flatnonzero(np.diff(rows) >= max(least, rows[-1] / bins / 2 * (1 - 1e-9)))
        tight = np.append(common, common + 1)
        wanted = np.union1d(wanted, tight)
    positions = [0]
    for position in wanted.tolist():
        if min(rows[position] - rows[positions[-1]], rows[-1] - rows[position]) >= max(least, 1e-300):
            positions.append(position)
    # No place is yet better than another, so a cut goes to the roundest number within a third of a bin. It keeps
    # closer to a common value, which may have a risk of its own, and the outer bins are as small as they may be.
    ranks, parts = ends[np.array(positions[1:], int) - 1].tolist(), np.where(np.isin(positions[1:], tight), 12, 3)
    gaps = [0, *np.diff(ranks).tolist(), 0]
    return [ordered.cut_after(rank, gaps[at] // parts[at], gaps[at + 1] // parts[at]) for at, rank in enumerate(ranks)]


def least_share(rows: int, min_share: float) -> float:
    """Of a narrow bin, which is more on a small table."""
    return max(min_share, min(_FEWEST_ROWS_PER_BIN / rows, 0.05))


def fine_bins(loans: TrainingSet, name: str, min_share: float) -> Bins:
    settings, column = loans.binning.settings[name], loans.columns[name]
    if settings.is_manual:
        return loans.bins_of(name)
    if isinstance(column, Labels):
        levels = loans.fit_bins(name, method="width", max_bins=_MOST_LEVELS, rare_share=min(settings.rare_share, 0.002))
        own = loans.bins_of(name)
        return replace(levels, thin=tuple(slot - own.ordinary + levels.ordinary for slot in own.thin))
    return loans.fit_bins(
        name,
        method="optimal",
        cuts=tuple(fine_cuts(column, loans.outcome, settings.numeric_specials, FINE_BINS, min_share)),
    )


def merged(bins: Bins, groups: list[list[int]]) -> tuple[Bins, Floats]:
    """The bins with each group of ordinary slots made one, and the matrix that averages old slots into new."""
    members = [*groups, *([slot] for slot in range(bins.ordinary, bins.size))]
    new_slot = {slot: new for new, group in enumerate(members) for slot in group}
    belongs = np.zeros((len(members), bins.size))
    belongs[list(new_slot.values()), list(new_slot)] = 1
    shares = belongs * np.maximum(bins.counts, 1e-300)
    names = [[name for slot in group for name in bins.groups[slot]] for group in groups] if bins.groups else []
    coarse = replace(
        bins,
        good=tuple((belongs @ bins.good).tolist()),
        bad=tuple((belongs @ bins.bad).tolist()),
        cuts=tuple(bins.cuts[group[-1]] for group in groups[:-1]) if bins.cuts else (),
        groups=tuple(
            tuple(own if bins.ordered or len(group) == 1 else sorted(own))
            for own, group in zip(names, groups, strict=False)
        ),
        rare_bin=new_slot[bins.rare_bin],
        routes=tuple(new_slot[slot] for slot in bins.routes),
        thin=tuple(new_slot[slot] for slot in bins.thin),
        remarks=(),
    )
    return coarse, shares / shares.sum(axis=1, keepdims=True)
