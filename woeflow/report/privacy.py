"""Whether some rows are enough of a group for the report to tell how their loans ended."""

import numpy as np

from woeflow.binning.public import FEWEST_BORROWERS
from woeflow.dataset.columns import Ints, Mask

_ROWS_TO_TRY_FIRST = 100


def is_group(members: Mask, borrowers: Ints | None) -> bool:
    """`borrowers` is None where each row is another."""
    if borrowers is None:
        return int(members.sum()) >= FEWEST_BORROWERS
    own = borrowers[members]
    return any(len(np.unique(some)) >= FEWEST_BORROWERS for some in (own[:_ROWS_TO_TRY_FIRST], own))
