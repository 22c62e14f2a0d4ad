"""The model report, section by section."""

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
    say = facts.words
    sections = [
        each.section(facts)
        for each in (data, selection, features, models, cards, strategy, validation, fairness, provenance)
    ]
    subtitle = say(
        "{file} · {rows:,} rows · outcome: {target}",
        file=facts.summary.file,
        rows=facts.summary.rows,
        target=facts.schema.origin.target.name,
    )
    title = facts.settings.title or say("Credit default model report")
    return Document(title, subtitle, [summary.section(facts, sections), *sections], say)
