"""From typed columns to PD, score, decision, reasons and flags."""

from dataclasses import dataclass

import numpy as np

from woeflow.dataset.columns import Column, Floats, Ints, Labels, Mask
from woeflow.dataset.typed import Typed
from woeflow.models.additive import Card
from woeflow.models.model import MOST_REASONS, Model
from woeflow.models.policy import Policy
from woeflow.models.predictor import Effects
from woeflow.models.scaling import probability
from woeflow.scoring.decisions import DECISIONS, decide, standing
from woeflow.scoring.flags import Flag, flags_of
from woeflow.scoring.ranking import costliest


@dataclass(frozen=True)
class Scores:
    columns: dict[str, Floats | Ints | Labels]
    flagged: dict[Flag, int]
    """How many rows have each flag."""
    decided: dict[str, int]
    """How many rows have each decision."""


def plain_columns(typed: Typed) -> dict[str, Column]:
    return {name: each.values for name, each in typed.items()}


def _joined_flags(flags: dict[Flag, Mask], rows: int) -> Labels:
    codes, texts = np.zeros(rows, np.int32), [""]
    for flag, flagged in flags.items():
        before, inverse = np.unique(codes[flagged], return_inverse=True)
        codes[flagged] = len(texts) + inverse
        texts += [f"{texts[code]}; {flag}" if code else str(flag) for code in before.tolist()]
    return Labels(codes, texts)


def _any_unreadable(typed: Typed, names: list[str]) -> Mask:
    masks = [mask for name in names if (mask := typed[name].unreadable) is not None]
    return np.asarray(np.any(masks, axis=0))


def _reasons(model: Model, typed: Typed, effects: Effects) -> list[Labels]:
    """The features that cost the most against the average applicant. Of two that tie, the first in the model."""
    texts, places = ["", *map(model.reason_for, effects)], costliest(list(effects.values()), MOST_REASONS)
    for at, name in enumerate(effects, 1):
        if any(each.feature == name for each in model.bin_wording):
            worded = model.reason_of(name, typed[name].values, _any_unreadable(typed, model.inputs_of(name)))
            places = np.where(places == at, worded.codes + len(texts), places)
            texts += worded.names
    return [Labels(codes, texts) for codes in places]


def _after_rules(reasons: list[Labels], policy: Policy, rule: Ints, decisions: Ints) -> list[Labels]:
    """A rule's reason comes first where the decision is the rule's."""
    own = np.array([*(DECISIONS.index(each.decision) for each in policy.rules), -1]).take(rule) == decisions
    texts = [*reasons[0].names, *(each.reason for each in policy.rules)]
    shifted = [rule + len(reasons[0].names), *(reason.codes for reason in reasons)]
    return [Labels(np.where(own, codes, reason.codes), texts) for codes, reason in zip(shifted, reasons, strict=False)]


def score_typed(model: Model, typed: Typed) -> Scores:
    effects: Effects = {}
    log_odds = model.predictor.log_odds(plain_columns(typed), effects)
    chance, score = probability(log_odds), model.scaling.score(log_odds)
    flags = flags_of(model, typed)
    rows = standing(model, typed, chance, flags, below=model.threshold.limits[0])
    decisions, reasons = decide(model, rows), _reasons(model, typed, effects)
    if model.policy.rules:
        reasons = _after_rules(reasons, model.policy, rows.rule, decisions)
    return Scores(
        {
            "pd": chance,
            "score": score.round().astype(np.int64) if isinstance(model.predictor, Card) else score.round(2),
            "decision": Labels(decisions, list(DECISIONS)),
            **{f"reason_{place}": reason for place, reason in enumerate(reasons, 1)},
            "flags": _joined_flags(flags, len(chance)),
        },
        {flag: int(rows.sum()) for flag, rows in flags.items()},
        dict(zip(DECISIONS, np.bincount(decisions, minlength=len(DECISIONS)).tolist(), strict=True)),
    )


def id_heading(name: str, scores: Scores) -> str:
    return f"id_{name}" if name in scores.columns else name
