"""The champion's performance and calibration by segment."""

from typing import NamedTuple

import numpy as np

from woeflow._utils.messages import Text, say
from woeflow.dataset.columns import Column as Values
from woeflow.dataset.schema import Feature
from woeflow.report.document import Block, Column, Paragraph, Section, Table
from woeflow.report.facts import ROWS_OF, SAMPLE_NAMES, Facts, labelled, loan_columns
from woeflow.report.groups import FEWEST_ROWS_PER_GROUP, groups_of
from woeflow.report.lit_rows import finding_for
from woeflow.validation.lights import Finding, Light
from woeflow.validation.segments import Segment, ranking_light


class _Part(NamedTuple):
    """One column's segments, in one sample."""

    block: Block
    findings: list[Finding]
    rankings: list[tuple[Text, Light | None]]


def _gini(auc: float | None) -> float | None:
    return None if auc is None else 2 * auc - 1


def _part(facts: Facts, feature: Feature, values: dict[str, Values], sample: str, whole: Segment) -> _Part:
    groups = groups_of(feature, values["train"], values[sample], facts.borrowers[sample])
    title = say("By {name}, on {rows}", name=feature.name, rows=ROWS_OF[sample])
    if not groups:
        return _Part(Paragraph(say("{what}: too few rows to show.", what=title)), [], [])
    names: list[Text] = [name for name, _ in groups]
    quoted = [say("“{name}”", name=name) for name in names]
    segments, limits = facts.segments(sample, [members for _, members in groups]), facts.settings.limits
    levels = [limits.light("p_value", each.jeffreys_p) for each in segments]
    rankings = [ranking_light(each, whole, len(segments), limits) for each in segments]
    weighted = facts.weighting is not None
    columns: list[Column] = [
        (say("Segment"), "text", names),
        *loan_columns([each.outcome for each in segments]),
        (labelled(say("Mean PD"), weighted), "percent", [each.mean_pd for each in segments]),
        (say("Jeffreys p-value"), "p", [each.jeffreys_p for each in segments]),
        (say("PD status"), "light", levels),
        ("Gini", "3", [_gini(each.auc) for each in segments]),
        (say("Expected Gini"), "3", [_gini(each.expected_auc) for each in segments]),
        (say("Gini status"), "light", rankings),
        (labelled(say("Approval rate"), weighted), "percent", [each.approval_rate for each in segments]),
    ]
    where = {"sample": SAMPLE_NAMES[sample], "name": feature.name}
    too_low = finding_for(
        quoted, levels, lambda own: say("{sample}: by {name}, the PDs are too low for {names}.", names=own, **where)
    )
    in_sample = [say("{name} ({what})", name=name, what=SAMPLE_NAMES[sample]) for name in quoted]
    return _Part(Table(title, columns), too_low, list(zip(in_sample, rankings, strict=True)))


def _poorly_ranked(column: str, parts: list[_Part]) -> list[Finding]:
    """One finding at most, for all samples together."""
    rankings = [each for part in parts for each in part.rankings]
    return finding_for(
        [name for name, _ in rankings],
        [light for _, light in rankings],
        lambda own: say("By {name}, risk is ranked poorly within {names}.", name=column, names=own),
    )


def section(facts: Facts) -> Section | None:
    if not facts.settings.segments:
        return None
    text = say(
        "A small Jeffreys p-value means that a segment's PDs are too low. Scores vary less within a segment, so its "
        "Gini is often below the whole sample's: the expected Gini is what its PDs would give if they were right. A "
        "Gini is lit where it falls well short of that, or is near 0. Bands are cut on the training rows, and groups "
        "of fewer than {rows} rows are pooled.",
        rows=FEWEST_ROWS_PER_GROUP,
    )
    wholes = {each: facts.segments(each, [np.ones(len(facts.outcomes[each]), bool)])[0] for each in facts.held_back}
    blocks: list[Block] = [Paragraph(text)]
    findings = []
    for feature, values in facts.other_columns(facts.settings.segments, "report.segments"):
        parts = [_part(facts, feature, values, sample, whole) for sample, whole in wholes.items()]
        blocks += [part.block for part in parts]
        findings += [*(each for part in parts for each in part.findings), *_poorly_ranked(feature.name, parts)]
    return Section("segments", say("Segments"), blocks, findings)
