"""The model report, section by section."""

from woeflow._utils.messages import say
from woeflow.report.document import Document
from woeflow.report.facts import Facts
from woeflow.report.sections import (
    cards,
    data,
    fairness,
    features,
    models,
    provenance,
    selection,
    strategy,
    summary,
    validation,
)


def build_report(facts: Facts) -> Document:
    parts = (data, selection, features, models, cards, strategy, validation, fairness, provenance)
    sections = [each.section(facts) for each in parts]
    table, target = facts.summary, facts.schema.origin.target.name
    subtitle = say("{file} · {rows:,} rows · outcome: {target}", file=table.file, rows=table.rows, target=target)
    title = facts.settings.title or say("Credit default model report")
    return Document(title, subtitle, [summary.section(facts, sections), *sections])
