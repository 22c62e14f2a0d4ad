"""A weighted sum of other models' log-odds."""

from collections.abc import Iterable
from dataclasses import dataclass

from woeflow.binning.bins import Bins
from woeflow.dataset.columns import Columns, Floats
from woeflow.models.predictor import Effects, Predictor


@dataclass(frozen=True)
class Blend:
    members: dict[str, Predictor]
    weights: tuple[float, ...]
    shift: float

    @property
    def bins(self) -> dict[str, Bins]:
        return {name: bins for member in reversed(self.members.values()) for name, bins in member.bins.items()}

    def combine(self, member_log_odds: Iterable[Floats]) -> Floats:
        weighted = (weight * each for weight, each in zip(self.weights, member_log_odds, strict=True))
        return sum(weighted, next(weighted) + self.shift)

    def log_odds(self, columns: Columns, effects: Effects | None = None) -> Floats:
        each_log_odds = []
        for member, weight in zip(self.members.values(), self.weights, strict=True):
            own: Effects = {}
            each_log_odds.append(member.log_odds(columns, None if effects is None else own))
            if effects is not None:
                effects.update({name: effects.get(name, 0) + weight * effect for name, effect in own.items()})
        return self.combine(each_log_odds)
