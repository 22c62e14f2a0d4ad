"""Approve, decline or refer: by the cutoff and its band, the lender's rules, and the doubt in flagged values."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from woeflow.dataset.columns import Floats, Ints, Mask
from woeflow.dataset.sample import Sample
from woeflow.dataset.typed import Typed, holds, in_order_of_use, inputs_among, type_table
from woeflow.models.model import Model
from woeflow.models.policy import Policy, Rule, Threshold
from woeflow.models.riskiest import riskiest_log_odds
from woeflow.models.scaling import probability
from woeflow.scoring.flags import Flag, flags_of

DECISIONS = ("approve", "decline", "refer")
APPROVE, DECLINE, REFER = range(3)
NO_RULE = -1


class Standing(NamedTuple):
    """All that deciding needs to know of each row, whatever the cutoff."""

    chance: Floats
    riskiest: Floats
    """The PD with each doubtful value at its riskiest; 1 if such a value could make a rule hold."""
    rule: Ints
    """The first of the policy's rules that holds."""


def first_rules(model: Model, typed: Typed, rows: int) -> Ints:
    first = np.full(rows, NO_RULE, np.int32)
    for at, rule in reversed(list(enumerate(model.policy.rules))):
        first[holds(rule.when, typed, model.needed)] = at
    return first


def typed_for_rules(model: Model, sample: Sample, rules: Sequence[Rule]) -> Typed:
    needed = in_order_of_use((name for rule in rules for name in rule.when.columns), model.needed.__getitem__)
    return type_table(sample.cells(inputs_among(needed)), needed)


def rules_in(model: Model, sample: Sample) -> Ints:
    """The first rule that holds for each row."""
    if not model.policy.rules:
        return np.full(len(sample.outcome), NO_RULE, np.int32)
    return first_rules(model, typed_for_rules(model, sample, model.policy.rules), len(sample.outcome))


def _doubtful(model: Model, flags: Mapping[Flag, Mask], rows: Ints) -> dict[str, Mask]:
    """Whatever follows from a flagged value is in doubt too."""
    doubtful: dict[str, Mask] = {}
    for flag, flagged in flags.items():
        doubtful[flag.feature] = doubtful.get(flag.feature, np.False_) | flagged[rows]
    for each in model.derived:
        names = [each.name, *(each.formula.columns if each.formula else ())]
        if masks := [doubtful[name] for name in names if name in doubtful]:
            doubtful[each.name] = np.any(masks, axis=0)
    return doubtful


def _riskiest(model: Model, typed: Typed, chance: Floats, flags: Mapping[Flag, Mask], below: float = np.inf) -> Floats:
    riskiest = chance
    if flags and len(rows := np.flatnonzero(np.any(list(flags.values()), axis=0) & (chance < below))):
        doubtful, riskiest = _doubtful(model, flags, rows), chance.copy()
        columns = {name: typed[name].values[rows] for name in model.bins}
        riskiest[rows] = probability(riskiest_log_odds(model.predictor, columns, doubtful))
        for name in {name for rule in model.policy.rules for name in rule.when.columns} & doubtful.keys():
            riskiest[rows[doubtful[name]]] = 1.0
    return riskiest


def standing(model: Model, typed: Typed, chance: Floats, flags: Mapping[Flag, Mask], below: float = np.inf) -> Standing:
    """Only for a PD `below` a limit is the riskiest one worked out."""
    return Standing(chance, _riskiest(model, typed, chance, flags, below), first_rules(model, typed, len(chance)))


def riskiest_in(model: Model, sample: Sample, chance: Floats) -> Floats:
    """`Standing.riskiest` of a prepared sample."""
    needed, parts, start = list(model.needed.values()), [], 0
    for cells in sample.cells_by_part(inputs_among(needed)):
        typed = type_table(cells, needed)
        end = start + len(typed[needed[0].name].values)
        parts.append(_riskiest(model, typed, chance[start:end], flags_of(model, typed)))
        start = end
    return np.concatenate(parts)


def standing_of(model: Model, sample: Sample, log_odds: Floats) -> Standing:
    """Of a prepared sample, whose `log_odds` are known."""
    chance = probability(log_odds)
    return Standing(chance, riskiest_in(model, sample, chance), rules_in(model, sample))


def decided_by(threshold: Threshold, policy: Policy, rows: Standing) -> Ints:
    """An approval must hold with each doubtful value at its riskiest. Otherwise a person must look at it."""
    approve_below, decline_from = threshold.limits
    decisions = np.where(np.maximum(rows.chance, rows.riskiest) >= approve_below, REFER, APPROVE).astype(np.int32)
    if policy.rules:
        by_rule = np.array([*(DECISIONS.index(rule.decision) for rule in policy.rules), APPROVE]).take(rows.rule)
        decisions = np.where(by_rule == APPROVE, decisions, by_rule).astype(np.int32)
    decisions[rows.chance >= decline_from] = DECLINE
    return decisions


def decide(model: Model, rows: Standing) -> Ints:
    """Positions in `DECISIONS`."""
    return decided_by(model.threshold, model.policy, rows)
