"""The champion's performance and calibration by segment."""

from woeflow._utils.messages import Text, say
from woeflow.dataset.columns import Column as Values
from woeflow.dataset.schema import Feature
from woeflow.metrics.ranking import upper_p
from woeflow.report.document import Block, Column, Paragraph, Section, Table
from woeflow.report.facts import ROWS_OF, SAMPLE_NAMES, Facts, labelled, loan_columns
from woeflow.report.groups import FEWEST_ROWS_PER_GROUP, groups_of
from woeflow.report.lit_rows import finding_for
from woeflow.validation.lights import Finding, Light, Limits, lit, unless_chance
from woeflow.validation.segments import Segment


def _ranking_light(segment: Segment, overall_auc: float | None, limits: Limits) -> Light | None:
    if segment.auc is None or overall_auc is None:
        return None
    lost = overall_auc - segment.auc
    could_be_chance = limits.light("p_value", upper_p(lost / max(segment.auc_error, 1e-12))) == "green"
    return lit(unless_chance(limits.light("auc_gap", lost), could_be_chance))


def _table(facts: Facts, feature: Feature, values: dict[str, Values], sample: str) -> tuple[Block, list[Finding]]:
    groups = groups_of(feature, values["train"], values[sample], facts.borrowers[sample])
    title = say("By {name}, on {rows}", name=feature.name, rows=ROWS_OF[sample])
    if not groups:
        return Paragraph(say("{what}: too few rows to show.", what=title)), []
    names: list[Text] = [name for name, _ in groups]
    quoted = [say("“{name}”", name=name) for name in names]
    segments, limits = facts.segments(sample, [members for _, members in groups]), facts.settings.limits
    measured = facts.results.models[facts.results.champion].samples.get(sample)
    levels = [limits.light("p_value", each.jeffreys_p) for each in segments]
    rankings = [_ranking_light(each, measured.metrics["auc"] if measured else None, limits) for each in segments]
    weighted = facts.weighting is not None
    columns: list[Column] = [
        (say("Segment"), "text", names),
        *loan_columns([each.outcome for each in segments]),
        (labelled(say("Mean PD"), weighted), "percent", [each.mean_pd for each in segments]),
        (say("Jeffreys p-value"), "p", [each.jeffreys_p for each in segments]),
        (say("PD status"), "light", levels),
        ("Gini", "3", [None if each.auc is None else 2 * each.auc - 1 for each in segments]),
        (say("Gini status"), "light", rankings),
        (labelled(say("Approval rate"), weighted), "percent", [each.approval_rate for each in segments]),
    ]
    where = {"sample": SAMPLE_NAMES[sample], "name": feature.name}
    too_low = finding_for(
        quoted, levels, lambda own: say("{sample}: by {name}, the PDs are too low for {names}.", names=own, **where)
    )
    weaker = finding_for(
        quoted,
        rankings,
        lambda own: say("{sample}: by {name}, risk is ranked less well within {names}.", names=own, **where),
    )
    return Table(title, columns), too_low + weaker


def section(facts: Facts) -> Section | None:
    if not facts.settings.segments:
        return None
    text = say(
        "A small Jeffreys p-value means that a segment's PDs are too low. Its Gini is lit where its AUC is below the "
        "whole sample's by more than the limit and than chance; that is to be expected where the column itself tells "
        "much of the risk. Bands are cut on the training rows, and groups of fewer than {rows} rows are pooled.",
        rows=FEWEST_ROWS_PER_GROUP,
    )
    columns = facts.other_columns(facts.settings.segments, "report.segments")
    parts = [_table(facts, feature, values, sample) for feature, values in columns for sample in facts.held_back]
    blocks = [Paragraph(text), *(block for block, _ in parts)]
    return Section("segments", say("Segments"), blocks, [finding for _, found in parts for finding in found])
