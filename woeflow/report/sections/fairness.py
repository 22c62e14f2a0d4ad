"""The champion's decisions and accuracy by protected group."""

import re
from itertools import pairwise

import numpy as np

from woeflow.bins.bins import number_text
from woeflow.core.columns import Flags, Labels
from woeflow.core.files import PLAIN_NUMBER
from woeflow.evaluation.calibration_tests import Groups
from woeflow.evaluation.ranking import Ranking
from woeflow.report.document import Block, Finding, Section, Table, Text, attention
from woeflow.report.facts import FEWEST_ROWS_PER_GROUP, Facts

_MOST_GROUPS = 12
_NUMERIC_BANDS = 5
_ROWS_FOR_REFERENCE = 100


def _banded(labels: Labels) -> Labels:
    """Many numbers, such as ages, as a few bands."""
    if len(labels.names) <= _MOST_GROUPS or not all(re.match(PLAIN_NUMBER, name) for name in labels.names):
        return labels
    values = labels.spread(map(float, labels.names), np.nan, np.float64)
    edges = np.unique(np.nanquantile(values, np.arange(1, _NUMERIC_BANDS) / _NUMERIC_BANDS, method="lower"))
    names = [
        f"({low}, {high}{')' if high == 'inf' else ']'}"
        for low, high in pairwise(["-inf", *map(number_text, edges.tolist()), "inf"])
    ]
    return Labels(np.where(np.isnan(values), -1, edges.searchsorted(values)), names, ordered=True)


def _groups(facts: Facts, labels: Labels) -> dict[str, Flags]:
    """The rows of each group that is large enough to name, then of the rest together."""
    rows = labels.counts()
    named = [
        at for at in np.argsort(-rows[:-1], kind="stable")[:_MOST_GROUPS].tolist() if rows[at] >= FEWEST_ROWS_PER_GROUP
    ]
    groups = {
        labels.names[at]: labels.codes == at
        for at in sorted(named, key=None if labels.ordered else labels.names.__getitem__)
    }
    others = {
        facts.words("Missing"): labels.codes < 0,
        facts.words("Smaller groups"): (labels.codes >= 0) & ~np.isin(labels.codes, named),
    }
    return groups | {name: members for name, members in others.items() if members.sum() >= FEWEST_ROWS_PER_GROUP}


def _table(facts: Facts, column: str, labels: Labels) -> tuple[Block, list[Finding]]:
    say, limits, chance = facts.words, facts.settings.limits, facts.pd("test")
    groups = {
        name: (chance[members], facts.outcomes["test"][members])
        for name, members in _groups(facts, _banded(labels)).items()
    }
    if len(groups) < 2:
        return Text(
            say(
                "{name} has no two groups of {rows} test rows or more to compare.",
                name=column,
                rows=FEWEST_ROWS_PER_GROUP,
            )
        ), []
    approval = {
        name: float(np.average(own < facts.champion.cutoff, weights=outcome.weights))
        for name, (own, outcome) in groups.items()
    }
    # A small group's high rate may be luck, and would make every other group look wronged.
    large = [name for name, (own, _) in groups.items() if len(own) >= _ROWS_FOR_REFERENCE] or list(groups)
    reference = max(large, key=approval.__getitem__)
    ratio = {name: rate / approval[reference] if approval[reference] else 1.0 for name, rate in approval.items()}
    rows = []
    for name, (own, outcome) in groups.items():
        whole, auc = (
            Groups.whole(own, outcome),
            Ranking.of(own, outcome).auc if outcome.bads and outcome.goods else None,
        )
        rows.append(
            (
                name,
                len(own),
                approval[name],
                ratio[name],
                limits.light("adverse_impact", ratio[name]),
                auc,
                whole.mean_pd[0],
                outcome.bad_rate,
                whole.jeffreys()[0],
            )
        )
    table = Table(
        column,
        [
            *(
                (say("Group"), "text"),
                (say("Rows"), "count"),
                (say("Approval rate"), "percent"),
                (say("Adverse impact ratio"), "2"),
                (say("Status"), "light"),
            ),
            *(("AUC", "3"), (say("Mean PD"), "percent"), (say("Bad rate"), "percent"), (say("Jeffreys p-value"), "p")),
        ],
        rows,
    )
    least = min(ratio, key=ratio.__getitem__)
    text = say(
        "By {name}, group {group} is approved {ratio:.0%} as often as group {reference}.",
        name=column,
        group=least,
        ratio=ratio[least],
        reference=reference,
    )
    return table, attention(limits.light("adverse_impact", ratio[least]), text)


def section(facts: Facts) -> Section:
    say = facts.words
    if not facts.schema.protected:
        return Section(
            "fairness", say("Fairness"), [Text(say("No fairness check was done: data.protected names no column."))]
        )
    text = say(
        "Protected columns are never model inputs, but other features can stand in for them. The adverse "
        "impact ratio is a group's approval "
        "rate, at the champion's cutoff on the test rows, over the highest rate of a large group. Groups of "
        "fewer than {rows} rows are not shown.",
        rows=FEWEST_ROWS_PER_GROUP,
    )
    parts = [
        _table(facts, name, labels)
        for name, labels in facts.samples["test"].each_column(facts.schema.protected)
        if isinstance(labels, Labels)
    ]
    return Section(
        "fairness",
        say("Fairness"),
        [Text(text), *(block for block, _ in parts)],
        [finding for _, found in parts for finding in found],
    )
