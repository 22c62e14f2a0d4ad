"""What every fitted model can do, whatever its family."""

from typing import Protocol

from woeflow.binning.bins import Bins
from woeflow.dataset.columns import Columns, Floats

Effects = dict[str, Floats]
"""For each feature, how much riskier than the average applicant it makes each row, in log-odds."""


class Predictor(Protocol):
    @property
    def bins(self) -> dict[str, Bins]:
        """Of the features that it uses. They say which values training never saw."""

    def log_odds(self, columns: Columns, effects: Effects | None = None) -> Floats:
        """The log-odds of default. Each feature's part in them is put into `effects`, if given."""
