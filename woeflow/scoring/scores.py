"""From typed columns to PD, score, decision, reasons and flags."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from woeflow.dataset.cells import TypedColumn
from woeflow.dataset.columns import Column, Floats, Ints, Labels, Mask
from woeflow.models.additive import Card
from woeflow.models.model import MOST_REASONS, Model
from woeflow.models.predictor import Effects
from woeflow.models.scaling import probability

Typed = Mapping[str, TypedColumn]


class Flag(NamedTuple):
    feature: str
    fault: Literal["unreadable value", "unseen blank", "unseen category", "unseen value"]

    def __str__(self) -> str:
        return f"{self.feature}: {self.fault}"


@dataclass(frozen=True)
class Scores:
    columns: dict[str, Floats | Ints | Labels]
    flagged: dict[Flag, int]
    """How many rows have each flag."""
    declined: int


def plain_columns(typed: Typed) -> dict[str, Column]:
    return {name: each.values for name, each in typed.items()}


def flags_of(model: Model, typed: Typed) -> dict[Flag, Mask]:
    """The rows that have each flag, for the flags that any row has."""
    flags = {}
    for name, (column, unreadable) in typed.items():
        bins = model.bins[name]
        if unreadable is not None and unreadable.any():
            flags[Flag(name, "unreadable value")] = unreadable
        slots = bins.locate(column)
        untrusted = bins.untrusted.take(slots)
        if np.count_nonzero(untrusted):
            blank = untrusted & (slots == bins.missing_slot)
            flags[Flag(name, "unseen blank")] = blank if unreadable is None else blank & ~unreadable
            flags[Flag(name, "unseen category" if bins.kind == "category" else "unseen value")] = untrusted & ~blank
    return {flag: rows for flag, rows in flags.items() if rows.any()}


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
    log_odds = model.predictor.log_odds(plain_columns(typed), effects)
    chance, score = probability(log_odds), model.scaling.score(log_odds)
    flags, declined = flags_of(model, typed), chance >= model.cutoff
    return Scores(
        {
            "pd": chance,
            "score": score.round().astype(np.int64) if isinstance(model.predictor, Card) else score.round(2),
            "decision": Labels(declined.astype(np.int32), ["approve", "decline"]),
            **{f"reason_{place}": reason for place, reason in enumerate(_reasons(model, effects), 1)},
            "flags": _joined_flags(flags, len(chance)),
        },
        {flag: int(rows.sum()) for flag, rows in flags.items()},
        int(declined.sum()),
    )


def id_heading(name: str, scores: Scores) -> str:
    return f"id_{name}" if name in scores.columns else name
