"""The champion's decisions and accuracy by protected group."""

import re
from collections.abc import Iterator

import numpy as np

from woeflow._utils.files import PLAIN_NUMBER
from woeflow._utils.messages import Text, say
from woeflow.binning.bins import MISSING, interval_labels
from woeflow.dataset.columns import Labels, Mask
from woeflow.metrics.calibration import Groups
from woeflow.metrics.ranking import Ranking
from woeflow.report.document import Block, Column, Paragraph, Section, Table
from woeflow.report.facts import FEWEST_ROWS_PER_GROUP, Facts, labelled, loan_columns
from woeflow.validation.elderly import elderly_shortfalls
from woeflow.validation.lights import Finding, attention

_MOST_GROUPS = 12
_NUMERIC_BANDS = 5
_ROWS_FOR_REFERENCE = 100


def _banded(labels: Labels) -> Labels:
    """Many numbers, such as ages, as a few bands."""
    if len(labels.names) <= _MOST_GROUPS or not all(re.match(PLAIN_NUMBER, name) for name in labels.names):
        return labels
    values = labels.spread(map(float, labels.names), np.nan, np.float64)
    edges = np.unique(np.nanquantile(values, np.arange(1, _NUMERIC_BANDS) / _NUMERIC_BANDS, method="lower"))
    return Labels(np.where(np.isnan(values), -1, edges.searchsorted(values)), interval_labels(edges.tolist()), True)


def _groups(labels: Labels) -> list[tuple[Text, Mask]]:
    """The rows of each group that is large enough to name, then of the rest together."""
    rows = labels.counts()
    largest = np.argsort(-rows[:-1], kind="stable")[:_MOST_GROUPS].tolist()
    named = sorted(
        (at for at in largest if rows[at] >= FEWEST_ROWS_PER_GROUP),
        key=None if labels.ordered else labels.names.__getitem__,
    )
    groups: list[tuple[Text, Mask]] = [(labels.names[at], labels.codes == at) for at in named]
    groups += [
        (MISSING, labels.codes < 0),
        (say("Smaller groups"), (labels.codes >= 0) & ~np.isin(labels.codes, named)),
    ]
    return [(name, members) for name, members in groups if members.sum() >= FEWEST_ROWS_PER_GROUP]


def _table(facts: Facts, column: str, labels: Labels) -> tuple[Block, list[Finding]]:
    groups, chance = _groups(_banded(labels)), facts.pd("test")
    if len(groups) < 2:
        text = say(
            "{name} has no two groups of {rows} test rows or more to compare.", name=column, rows=FEWEST_ROWS_PER_GROUP
        )
        return Paragraph(text), []
    names = [name for name, _ in groups]
    loans = [(chance[members], facts.outcomes["test"][members]) for _, members in groups]
    approval = [float(np.average(own < facts.champion.cutoff, weights=outcome.weights)) for own, outcome in loans]
    # A small group's high rate may be luck, and would make every other group look wronged.
    large = [at for at, (own, _) in enumerate(loans) if len(own) >= _ROWS_FOR_REFERENCE] or range(len(loans))
    reference = max(large, key=approval.__getitem__)
    ratios = [rate / approval[reference] if approval[reference] else 1.0 for rate in approval]
    lights = [facts.settings.limits.light("adverse_impact", ratio) for ratio in ratios]
    wholes = [Groups.whole(own, outcome) for own, outcome in loans]
    weighted = facts.weighting is not None
    columns: list[Column] = [
        (say("Group"), "text", names),
        *loan_columns([outcome for _, outcome in loans]),
        (labelled(say("Approval rate"), weighted), "percent", approval),
        (say("Adverse impact ratio"), "2", ratios),
        (say("Status"), "light", lights),
        ("AUC", "3", [Ranking.of(own, each).auc if each.bads and each.goods else None for own, each in loans]),
        (labelled(say("Mean PD"), weighted), "percent", [whole.mean_pd[0] for whole in wholes]),
        (say("Jeffreys p-value"), "p", [whole.jeffreys()[0] for whole in wholes]),
    ]
    least = int(np.argmin(ratios))
    values = {"name": column, "group": names[least], "ratio": ratios[least], "reference": names[reference]}
    text = say("By {name}, group {group} is approved {ratio:.0%} as often as group {reference}.", **values)
    return Table(column, columns), attention(lights[least], text)


def _against_the_elderly(facts: Facts) -> Iterator[Finding]:
    for model in dict.fromkeys([facts.results.champion, *facts.results.cards]):
        for name, points in elderly_shortfalls(facts.models[model], facts.samples["train"]):
            text = say(
                "In {model}, applicants of 62 and over earn up to {points:.0f} points fewer for {name} than younger "
                "ones. In the United States, 12 CFR 1002.6(b)(2) forbids that: give it the trend descending, or "
                "exclude it.",
                model=model,
                points=max(points, 1),
                name=name,
            )
            yield Finding("amber", text)


def section(facts: Facts) -> Section:
    text = say(
        "Protected columns are never model inputs, but other features can stand in for them. The adverse impact "
        "ratio is a group's approval rate, at the champion's cutoff on the test rows, over the highest rate of a "
        "large group. Groups of fewer than {rows} rows are not shown.",
        rows=FEWEST_ROWS_PER_GROUP,
    )
    not_done = say("No fairness check was done: data.protected names no column.")
    columns = facts.samples["test"].each_column(facts.schema.protected)
    parts = [_table(facts, name, labels) for name, labels in columns if isinstance(labels, Labels)]
    blocks = [Paragraph(text if parts else not_done), *(block for block, _ in parts)]
    findings = [finding for _, found in parts for finding in found]
    return Section("fairness", say("Fairness"), blocks, [*findings, *_against_the_elderly(facts)])
