"""The development sample in aggregate, kept with a model to compare later batches with."""

from dataclasses import dataclass

import numpy as np

from woeflow.dataset.columns import Floats, Ints


@dataclass(frozen=True)
class Baseline:
    band_edges: tuple[float, ...]
    """Log-odds that part the score bands, safest first. A band includes its upper edge."""
    band_shares: tuple[float, ...]
    effective_rows: float
    auc: float
    """On held-out training rows."""
    auc_error: float
    band_bad_rates: tuple[float, ...] = ()
    """Of the development rows in each band. Format 1 did not keep them."""

    def band_of(self, log_odds: Floats) -> Ints:
        return np.searchsorted(self.band_edges, log_odds)
