"""The development sample in aggregate, kept with a model to compare later batches with."""

from dataclasses import dataclass

import numpy as np

from woeflow.dataset.columns import Floats, Ints
from woeflow.models.scaling import probability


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

    def bad_rates_at(self, shift: float) -> Floats:
        """In a population whose odds of default are e^shift times the development sample's."""
        rates = np.array(self.band_bad_rates)
        return np.asarray(rates * np.exp(shift) / (1 - rates + rates * np.exp(shift)))

    def shares_at(self, shift: float) -> Floats:
        """The bands' shares in that population, for a model whose log-odds include `shift`."""
        rates = np.array(self.band_bad_rates)
        if not len(rates):  # The PD in the middle of each band stands in.
            edges = np.pad(self.band_edges or [0.0], 1, "edge")
            rates = probability((edges[1:] + edges[:-1]) / 2 - shift)[: len(self.band_shares)]
        shares = np.multiply(self.band_shares, 1 - rates + rates * np.exp(shift))
        return np.asarray(shares / shares.sum())
