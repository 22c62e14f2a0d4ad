"""Points from odds."""

from math import log

import numpy as np
from pydantic import Field

from woeflow._utils.settings import Settings
from woeflow.dataset.columns import Floats


def probability(log_odds: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(log_odds, -700, 700)))


def logit(chance: Floats, margin: float = 1e-12) -> Floats:
    kept = np.clip(chance, margin, 1 - margin)
    return np.asarray(np.log(kept / (1 - kept)))


class Scaling(Settings):
    """`base_score` points at `base_odds` goods to one bad, and `pdo` more points to double the odds."""

    base_score: float = Field(600, ge=-1e6, le=1e6)
    base_odds: float = Field(30, gt=0)
    pdo: float = Field(20, ge=1, le=1e5)

    @property
    def factor(self) -> float:
        return self.pdo / log(2)

    @property
    def offset(self) -> float:
        return self.base_score - self.factor * log(self.base_odds)

    def score(self, log_odds: Floats) -> Floats:
        return self.offset - self.factor * log_odds

    def log_odds(self, score: Floats) -> Floats:
        """Of default."""
        return (self.offset - score) / self.factor
