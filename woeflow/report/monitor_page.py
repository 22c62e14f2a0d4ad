"""The monitoring page."""

from woeflow._utils.messages import Message, Text, joined, listed, say
from woeflow.report.chart import PALETTE, Chart, bars
from woeflow.report.document import (
    Block,
    Column,
    Document,
    Findings,
    Format,
    KeyFigures,
    Panel,
    Paragraph,
    Section,
    Table,
)
from woeflow.report.sections.validation import JEFFREYS_NOTE
from woeflow.validation.lights import Finding, attention, worst_first
from woeflow.validation.monitor import Monitoring, Performance


def outcome_note(found: Monitoring) -> Message:
    target = found.target
    if found.performance is None and not found.other_outcomes:
        return say("Performance was not tested: the batch has no outcomes in a column {name}.", name=target.name)
    values = {"name": target.name, "bad": listed(target.bad), "good": listed(target.good)}
    return say("In {name}, this model takes {bad} for bad and {good} for good.", **values)


def findings_of(found: Monitoring) -> list[Finding]:
    shifted = say("The scores have shifted since development (PSI {psi:.2f}).", psi=found.score_psi)
    findings = attention(found.score_status, shifted)
    for each in found.features:
        values = {"name": each.feature, "psi": each.psi, "points": each.points}
        text = say("{name} has changed: PSI {psi:.2f}, worth {points:+.1f} points on the mean score.", **values)
        if count := each.unseen + each.unreadable:
            text = joined([text, say("{count:,} of its values are unseen or unreadable.", count=count)])
        findings += attention(each.status, text)
    untested = say(
        "Performance was not tested: the batch lacks goods or bads, and has outcomes that training did not. "
        "Check their spelling."
    )
    findings += attention(found.outcome_status, joined([untested, outcome_note(found)]))
    if done := found.performance:
        fallen = say("AUC has fallen from {then:.3f} to {now:.3f}.", then=done.development_auc, now=done.auc or 0)
        if done.auc is not None and done.auc < 0.5:
            fallen = joined([fallen, say("The labels may be the other way round."), outcome_note(found)])
        level = {"pd": done.overall.mean_pd, "rate": done.overall.bad_rate}
        too_low = say("The PDs are too low. They average {pd:.1%}, and {rate:.1%} went bad.", **level)
        findings += attention(done.auc_status, fallen) + attention(done.calibration_status, too_low)
    return worst_first(findings)


def _summary(found: Monitoring) -> list[Block]:
    figures: list[tuple[Text, object, Format]] = [
        (say("Rows"), found.rows, "count"),
        (say("Score PSI"), found.score_psi, "3"),
        (say("Mean PD"), found.mean_pd, "percent"),
        (say("Declined"), found.decline_rate, "percent"),
    ]
    note = say(
        "A finding needs a change that is both over its limit and beyond chance for samples of these sizes. "
        "The limits are woeflow's defaults unless set on the command line."
    )
    heading = Paragraph(say("Findings that need attention"), is_heading=True)
    return [KeyFigures(figures), heading, Findings(findings_of(found)), Paragraph(note)]


def _scores(found: Monitoring) -> Panel:
    numbers, then, now = range(1, len(found.bands) + 1), say("Development"), say("This batch")
    columns: list[Column] = [
        ("#", "whole", numbers),
        (say("Score"), "text", found.bands),
        (then, "percent", found.development_shares),
        (now, "percent", found.batch_shares),
    ]
    series = [bars(then, found.development_shares, PALETTE[0]), bars(now, found.batch_shares, PALETTE[1])]
    chart = Chart("", say("Score band, safest first"), say("Share of rows"), series, list(map(str, numbers)))
    return Panel([Table("", columns), chart])


def _features(found: Monitoring) -> Table:
    features = found.features
    new = [", ".join(f"{name} ({rows:,})" for name, rows in each.new_categories.items()) for each in features]
    columns: list[Column] = [
        (say("Feature"), "text", [each.feature for each in features]),
        ("PSI", "bar", [each.psi for each in features]),
        (say("Status"), "light", [each.status for each in features]),
        (say("Effect in points"), "2", [each.points for each in features]),
        (say("Blanks"), "count", [each.blanks for each in features]),
        (say("Unreadable"), "count", [each.unreadable for each in features]),
        (say("Unseen"), "count", [each.unseen for each in features]),
        (say("New categories"), "text", new),
    ]
    note = say(
        "The effect is the change in the mean score that the feature accounts for. Rare new categories are "
        "counted, but not named."
    )
    return Table("", columns, note)


def _performance(done: Performance | None) -> list[Block]:
    if done is None:
        return [Paragraph(say("The batch has no usable outcomes, so performance was not tested."))]
    figures: list[tuple[Text, object, Format]] = [
        (say("Rows with an outcome"), done.rows, "count"),
        ("AUC", done.auc, "3"),
        (say("Development AUC"), done.development_auc, "3"),
        (say("p-value of the fall"), done.auc_p, "p"),
    ]
    grades = [*done.bands, done.overall]
    columns: list[Column] = [
        (say("Score"), "text", [*(each.band for each in done.bands), say("All")]),
        (say("Rows"), "count", [each.rows for each in grades]),
        (say("Bads"), "count", [each.bads for each in grades]),
        (say("Mean PD"), "rate", [each.mean_pd for each in grades]),
        (say("Bad rate"), "rate", [each.bad_rate for each in grades]),
        (say("Jeffreys p-value"), "p", [each.jeffreys_p for each in grades]),
    ]
    return [KeyFigures(figures), Table("", columns, JEFFREYS_NOTE, [len(done.bands)])]


def monitoring_report(found: Monitoring) -> Document:
    performance = _performance(found.performance)
    if count := found.other_outcomes:
        left_out = say("{count:,} rows have an outcome that is neither bad nor good, and are left out.", count=count)
        performance.append(Paragraph(left_out))
    sections = [
        Section("summary", say("Summary"), _summary(found)),
        Section("scores", say("Scores"), [_scores(found)]),
        Section("features", say("Features"), [_features(found)]),
        Section("performance", say("Performance"), performance),
    ]
    subtitle = say("{file} against the development sample of {model}", file=found.file, model=found.model)
    return Document(say("Monitoring report"), subtitle, sections)
