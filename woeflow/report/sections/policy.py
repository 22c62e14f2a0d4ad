"""The part of the strategy section that says what decides beside the cutoff."""

import numpy as np

from woeflow._utils.messages import Text, say
from woeflow.dataset.columns import Mask
from woeflow.models.policy import Policy
from woeflow.report.document import Block, Column, Paragraph, Table
from woeflow.report.facts import SAMPLE_NAMES, Facts, is_weighted, labelled
from woeflow.scoring.decisions import APPROVE, DECISIONS, DECLINE, NO_RULE, REFER, decided_by

_DECISIONS = {APPROVE: say("Approve"), DECLINE: say("Decline"), REFER: say("Refer")}

Step = tuple[Text, int, Text, Mask]
"""What decides, its decision, the reason that it gives, and the rows that it decides."""


def _steps(facts: Facts, sample: str) -> list[Step]:
    """Each row is in just one: the first that would be enough for its decision."""
    champion, standing, decisions = facts.champion, facts.standings[sample], facts.decided[sample]
    by_score = standing._replace(riskiest=standing.chance, rule=np.full(len(decisions), NO_RULE))
    alone = decided_by(champion.threshold, Policy(champion.policy.refer_within), by_score)
    steps: list[Step] = [(say("Score too low"), DECLINE, "", alone == DECLINE)]
    for at, rule in enumerate(champion.policy.rules):
        steps.append((rule.when.text, DECISIONS.index(rule.decision), rule.reason, standing.rule == at))
    if champion.policy.refer_within:
        steps.append((say("Score near the cutoff"), REFER, "", alone == REFER))
    steps += [(say("A flagged value"), REFER, "", decisions == REFER), (say("All others"), APPROVE, "", alone >= 0)]
    undecided = np.ones(len(decisions), bool)
    for _, decision, _, rows in steps:
        rows &= undecided & (decisions == decision)
        undecided &= ~rows
    return steps


def _table(facts: Facts, sample: str) -> Table:
    names, decisions, reasons, members = zip(*_steps(facts, sample), strict=True)
    outcome = facts.outcomes[sample]
    shares, weighted = [np.average(rows, weights=outcome.weights) for rows in members], is_weighted(outcome)
    rates = [outcome[rows].bad_rate if facts.is_group(sample, rows) else None for rows in members]
    columns: list[Column] = [
        (say("Decided by"), "text", names),
        (say("Decision"), "text", [_DECISIONS[each] for each in decisions]),
        (say("Reason"), "text", reasons),
        (say("Rows"), "count", list(map(np.count_nonzero, members))),
        (labelled(say("Share of rows"), weighted), "percent", shares),
        (labelled(say("Bad rate"), weighted), "percent", rates),
    ]
    if not any(reasons):
        del columns[2]
    note = say("A loan counts in the first row that decides it, so a rule's are those that the score did not decline.")
    return Table(say("Decisions: {sample}", sample=SAMPLE_NAMES[sample]), columns, note if any(reasons) else "")


def policy(facts: Facts) -> list[Block]:
    champion = facts.champion
    blocks: list[Block] = []
    if points := champion.policy.refer_within:
        blocks.append(Paragraph(say("Scores within {points:g} points of the cutoff are referred.", points=points)))
    return [*blocks, *(_table(facts, sample) for sample in facts.held_back)]
