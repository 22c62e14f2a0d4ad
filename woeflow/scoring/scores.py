"""From typed columns to PD, score, decision, reasons and flags."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from woeflow.dataset.columns import Column, Columns, Floats, Ints, Labels, Mask
from woeflow.models.additive import Card
from woeflow.models.model import MOST_REASONS, Model
from woeflow.models.predictor import Effects
from woeflow.models.riskiest import riskiest_log_odds
from woeflow.models.scaling import probability
from woeflow.scoring.flags import Flag, Typed, flags_of

DECISIONS = ("approve", "decline", "refer")


@dataclass(frozen=True)
class Scores:
    columns: dict[str, Floats | Ints | Labels]
    flagged: dict[Flag, int]
    """How many rows have each flag."""
    decided: dict[str, int]
    """How many rows have each decision."""


def plain_columns(typed: Typed) -> dict[str, Column]:
    return {name: each.values for name, each in typed.items()}


def _decisions(model: Model, columns: Columns, chance: Floats, flags: Mapping[Flag, Mask]) -> Ints:
    """An approval must hold with each doubtful value at its riskiest. Otherwise a person must look at it."""
    decisions = (chance >= model.cutoff).astype(np.int32)
    if flags and len(rows := np.flatnonzero(np.any(list(flags.values()), axis=0) & (chance < model.cutoff))):
        doubtful: dict[str, Mask] = {}
        for flag, flagged in flags.items():
            doubtful[flag.feature] = doubtful.get(flag.feature, np.False_) | flagged[rows]
        riskiest = riskiest_log_odds(
            model.predictor, {name: column[rows] for name, column in columns.items()}, doubtful
        )
        decisions[rows[probability(riskiest) >= model.cutoff]] = DECISIONS.index("refer")
    return decisions


def _joined_flags(flags: dict[Flag, Mask], rows: int) -> Labels:
    codes, texts = np.zeros(rows, np.int32), [""]
    for flag, flagged in flags.items():
        before, inverse = np.unique(codes[flagged], return_inverse=True)
        codes[flagged] = len(texts) + inverse
        texts += [f"{texts[code]}; {flag}" if code else str(flag) for code in before.tolist()]
    return Labels(codes, texts)


def _reasons(model: Model, effects: Effects) -> list[Labels]:
    """The features that cost the most against the average applicant. Of two that tie, the first in the model."""
    shortfalls = np.array(list(effects.values())).T.copy()
    rows, texts = np.arange(len(shortfalls)), ["", *map(model.reason_for, effects)]
    reasons = []
    for _ in range(MOST_REASONS):
        worst = shortfalls.argmax(axis=1)
        reasons.append(Labels((worst + 1) * (shortfalls[rows, worst] > 0), texts))
        shortfalls[rows, worst] = 0
    return reasons


def score_typed(model: Model, typed: Typed) -> Scores:
    effects: Effects = {}
    columns = plain_columns(typed)
    log_odds = model.predictor.log_odds(columns, effects)
    chance, score = probability(log_odds), model.scaling.score(log_odds)
    flags = flags_of(model, typed)
    decisions = _decisions(model, columns, chance, flags)
    return Scores(
        {
            "pd": chance,
            "score": score.round().astype(np.int64) if isinstance(model.predictor, Card) else score.round(2),
            "decision": Labels(decisions, list(DECISIONS)),
            **{f"reason_{place}": reason for place, reason in enumerate(_reasons(model, effects), 1)},
            "flags": _joined_flags(flags, len(chance)),
        },
        {flag: int(rows.sum()) for flag, rows in flags.items()},
        dict(zip(DECISIONS, np.bincount(decisions, minlength=len(DECISIONS)).tolist(), strict=True)),
    )


def id_heading(name: str, scores: Scores) -> str:
    return f"id_{name}" if name in scores.columns else name
