"""The model report, section by section."""

from woeflow._utils.messages import say
from woeflow.models.folder.storage import model_id
from woeflow.report.document import Document, Section
from woeflow.report.facts import Facts
from woeflow.report.notes import note_blocks
from woeflow.report.sections import (
    benchmark,
    cards,
    data,
    fairness,
    features,
    models,
    provenance,
    screening,
    segments,
    selection,
    strategy,
    summary,
    validation,
)


def _notes(facts: Facts) -> Section | None:
    blocks = note_blocks(facts.notes)
    return Section("notes", say("Notes"), blocks) if blocks else None


def build_report(facts: Facts) -> Document:
    parts = (data, selection, features, models, cards, strategy, benchmark, validation, segments, fairness, provenance)
    found = [_notes(facts), *(each.section(facts) for each in parts), screening.section(facts)]
    sections = [each for each in found if each]
    subtitle = say(
        "{model} · model id {id} · {file} · {rows:,} rows · outcome: {target}",
        model=facts.champion.name,
        id=model_id(facts.champion),
        file=facts.summary.file,
        rows=facts.summary.rows,
        target=facts.schema.origin.target.name,
    )
    title = facts.settings.title or say("Credit default model report")
    return Document(title, subtitle, [summary.section(facts, sections), *sections])
