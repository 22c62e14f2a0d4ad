"""Categories as numbers for trees."""

import numpy as np

from woeflow.dataset.columns import Floats, Ints, Labels, Mask
from woeflow.dataset.outcome import Outcome

_FEWEST_ROWS_PER_CATEGORY = 20
_PRIOR_EVENTS = 5


def common_categories(column: Labels) -> Mask:
    """For each category, whether it has enough rows to be given a risk of its own."""
    return column.counts()[:-1] >= min(_FEWEST_ROWS_PER_CATEGORY, len(column) / 20)


def category_risk(positions: Ints, size: int, outcome: Outcome) -> Floats:
    """Each category's log-odds against the average, shrunk as if it also had a few average bads."""
    good, bad = outcome.tally(positions, size)
    good, bad = good * outcome.scales[0], bad * outcome.scales[1]
    prior = _PRIOR_EVENTS / min(good.sum(), bad.sum())
    return np.asarray(np.round(np.log((bad / bad.sum() + prior) / (good / good.sum() + prior)), 5))
