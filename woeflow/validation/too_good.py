"""Columns that give the outcome away only together, which no test of one column sees."""

from collections.abc import Sequence

import numpy as np

from woeflow._utils.messages import Message, listed, say
from woeflow.dataset.sample import Sample
from woeflow.models.model import Model
from woeflow.models.predictor import Effects

TOO_GOOD_AUC = 0.97

_ROWS = 2_000
_MOST_NAMED = 8
_SHARE_NAMED = 0.9


def suspects_of(model: Model, training: Sample) -> list[str]:
    """The features that do most to part the model's bads from its goods."""
    rows, outcome = training.outcome.at_most(_ROWS, 0)
    effects: Effects = {}
    model.predictor.log_odds(training.columns(list(model.bins), rows), effects)
    gaps = {name: max(effect[outcome.bad].mean() - effect[~outcome.bad].mean(), 0) for name, effect in effects.items()}
    names = sorted(gaps, key=lambda name: -gaps[name])
    needed = np.cumsum([gaps[name] for name in names]).searchsorted(_SHARE_NAMED * sum(gaps.values())) + 1
    return names[: min(int(needed), _MOST_NAMED)]


def too_good(model: str, auc: float, suspects: Sequence[str]) -> Message:
    return say(
        "The validation AUC of {model}, {auc:.3f}, is too good to be true: some features may only be known after the "
        "loan is decided. Check {names}, and exclude any such column.",
        model=model,
        auc=auc,
        names=listed(suspects, _MOST_NAMED),
    )
