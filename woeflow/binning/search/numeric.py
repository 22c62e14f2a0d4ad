"""The ordinary bins of a numeric feature."""

import numpy as np

from woeflow._utils.errors import WoeflowError
from woeflow.binning.bins import Bins
from woeflow.binning.search.methods import cut_positions
from woeflow.binning.search.prebins import MOST_PREBINS, SortedColumn, rows_for_share
from woeflow.binning.settings import FeatureSettings, PureBins
from woeflow.dataset.columns import Floats
from woeflow.dataset.outcome import Outcome


def _equal_width_cuts(ordered: SortedColumn, bins: int) -> list[float]:
    """Equal steps over the finite range, less the cuts that would leave a bin empty."""
    values = ordered.values
    finite = values[values.searchsorted(-np.inf, "right") : values.searchsorted(np.inf)]
    if not len(finite):
        return []
    cuts = np.array([float(f"{cut:.12g}") for cut in np.linspace(finite[0], finite[-1], bins + 1)[1:-1]])
    rows_below = ordered.rows_up_to(cuts)
    useful = (np.diff(rows_below, prepend=0) > 0) & (rows_below < len(values))
    # A cut that noise has put some rows above moves up, past them.
    return [
        cut if values[rows - 1] <= cut else ordered.cut_after(rows)
        for cut, rows in zip(cuts[useful].tolist(), rows_below[useful].tolist(), strict=True)
    ]


def numeric_bins(column: Floats, outcome: Outcome, settings: FeatureSettings, pure_bins: PureBins) -> Bins:
    if settings.groups is not None or settings.order:
        raise WoeflowError(
            f"'{settings.feature}' is numeric, so its override takes cuts, not groups or an order. "
            "To group its values, list it in data.categorical."
        )
    specials = settings.numeric_specials
    ordered = SortedColumn(column, outcome, specials)
    if settings.cuts is not None or settings.method == "width":
        cuts = _equal_width_cuts(ordered, settings.max_bins) if settings.cuts is None else list(settings.cuts)
        prebins = ordered.prebins(np.append(ordered.values.searchsorted(cuts, "right"), len(ordered.values)))
        positions = list(range(1, prebins.count))
    else:
        most = None if settings.method == "distinct" else MOST_PREBINS
        ends = ordered.prebin_ends(rows_for_share(settings.min_share, len(column)), most)
        prebins = ordered.prebins(ends)
        positions = cut_positions(prebins, settings, settings.trend, pure_bins)
        cuts = [ordered.cut_after(int(ends[position - 1])) for position in positions]
    good, bad = prebins.between(positions)
    extra_good, extra_bad = zip(*ordered.extras, strict=True)
    return Bins(
        settings.feature, "number", (*good, *extra_good, 0.0), (*bad, *extra_bad, 0.0), tuple(cuts), specials=specials
    )
