"""Where each method puts its cuts among the pre-bins."""

import numpy as np

from woeflow.binning.search.optimal import Search, chi2_limit, tree_positions
from woeflow.binning.search.prebins import Prebins
from woeflow.binning.settings import BinLimits, PureBins, Trend

_CHIMERGE_START_BINS = 100


def quantile_positions(prebins: Prebins, bins: int, min_share: float) -> list[int]:
    rows = prebins.good + prebins.bad
    least = max(prebins.rows_in(min_share), rows[-1] * 1e-12)
    positions: list[int] = []
    for position in rows.searchsorted(rows[-1] * np.arange(1, bins) / bins * (1 - 1e-9)).tolist():
        # A common last value would swallow the cut; it goes before that value instead.
        position -= position == prebins.count
        if rows[position] - rows[positions[-1] if positions else 0] >= least and rows[-1] - rows[position] >= least:
            positions.append(position)
    return positions


def chimerge_positions(prebins: Prebins, limits: BinLimits) -> list[int]:
    """Merge the two most alike neighbours, again and again, until every limit holds."""
    few = prebins.count <= _CHIMERGE_START_BINS
    positions = list(range(1, prebins.count)) if few else quantile_positions(prebins, _CHIMERGE_START_BINS, 0)
    good_scale, bad_scale = prebins.outcome.scales
    while positions:
        good, bad = map(np.array, prebins.between(positions))
        small = (good + bad < prebins.rows_in(limits.min_share)) | (bad * bad_scale < limits.min_bads * (1 - 1e-9))
        good, bad = good * good_scale, bad * bad_scale
        rows = good + bad
        margins = rows[1:] * rows[:-1] * (good[1:] + good[:-1]) * (bad[1:] + bad[:-1])
        cross = good[1:] * bad[:-1] - bad[1:] * good[:-1]
        chi2 = np.round((rows[1:] + rows[:-1]) * cross**2 / np.maximum(margins, 1e-300), 9)
        if len(rows) <= limits.max_bins and chi2.min() >= chi2_limit(limits.max_p_value):
            if not small.any():
                break
            chi2[~(small[1:] | small[:-1])] = np.inf
        del positions[int(chi2.argmin())]
    return positions


def cut_positions(prebins: Prebins, limits: BinLimits, trend: Trend, pure_bins: PureBins) -> list[int]:
    if prebins.count < 2:
        return []
    if limits.method == "optimal":
        return Search(prebins, limits, pure_bins).best(trend).positions
    if limits.method == "tree":
        return tree_positions(prebins, limits, limits.max_bins)
    if limits.method == "chimerge":
        return chimerge_positions(prebins, limits)
    if limits.method == "distinct":
        return list(range(1, prebins.count))
    return quantile_positions(prebins, limits.max_bins, 0 if limits.method == "width" else limits.min_share)
