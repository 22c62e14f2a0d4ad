"""The bins that a validator would ask about."""

from typing import Literal, TypedDict

import numpy as np

from woeflow.dataset.columns import Floats
from woeflow.report.counted_bins import CountedBins

_FEWEST_ROWS = 30
_LEAST_SHARE = 0.01 * (1 - 1e-6)


class Alert(TypedDict):
    slot: int
    kind: Literal["tiny", "against"]
    text: str


def alerts_of(counted: CountedBins, points: Floats | None, *, strictly: bool) -> list[Alert]:
    """Blanks and codes cannot help being a small share, so only their number counts."""
    tally, bins, labels = counted.tallies["train"], counted.bins, counted.labels
    if not labels:
        return []
    is_ordinary = np.arange(bins.size) < bins.ordinary
    is_tiny = (tally.rows < _FEWEST_ROWS) & (is_ordinary | (tally.rows > 0)) | is_ordinary & (
        tally.shares < _LEAST_SHARE
    )
    alerts = [
        Alert(
            slot=slot,
            kind="tiny",
            text=f"“{labels[slot]}” holds only {tally.rows[slot]:,} of the rows ({tally.shares[slot]:.1%}).",
        )
        for slot in np.flatnonzero(is_tiny).tolist()
    ]
    found = [] if points is None else counted.against_the_risk(points, "train", strictly=strictly)
    for slot, other in {each.favoured: each.other for each in reversed(found)}.items():
        rates = f"{tally.bad_rates[slot]:.1%} against {tally.bad_rates[other]:.1%}"
        text = f"“{labels[slot]}” earns more than “{labels[other]}”, yet goes bad more often ({rates})."
        alerts.append(Alert(slot=slot, kind="against", text=text))
    return sorted(alerts, key=lambda each: each["slot"])
