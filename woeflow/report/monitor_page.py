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
from woeflow.report.facts import labelled, rate_text
from woeflow.report.sections.validation import JEFFREYS_NOTE
from woeflow.validation.lights import Finding, Status, attention, lit, worst_first
from woeflow.validation.monitor import Monitoring
from woeflow.validation.performance import Performance


def outcome_note(found: Monitoring) -> Message:
    target = found.target
    if found.performance is None and not found.other_outcomes:
        return say("Performance was not tested: the batch has no outcomes in a column {name}.", name=target.name)
    values = {"name": target.name, "bad": listed(target.bad), "good": listed(target.good)}
    return say("In {name}, this model takes {bad} for bad and {good} for good.", **values)


def _not_tested(found: Monitoring) -> list[Message]:
    if found.performance is not None:
        return []
    if found.outcome_status == "green" and not found.other_outcomes:
        return [outcome_note(found)]
    return [say("Performance was not tested: the batch has no usable outcomes.")]


def _too_few(found: Monitoring) -> list[Message]:
    """The checks that give neither an alarm nor the all-clear."""
    shifts: list[tuple[Status, Text, float]] = [(found.score_status, say("Score"), found.score_psi)]
    shifts += [(each.status, each.feature, each.psi) for each in found.features]
    checks: list[tuple[Status, Text]] = [
        (status, say("{name} (PSI {psi:.2f})", name=name, psi=psi)) for status, name, psi in shifts
    ]
    if done := found.performance:
        checks += [(done.auc_status, "AUC"), (done.calibration_status, say("Bad rate"))]
    names = [name for status, name in checks if status == "grey"]
    return [say("Too few rows to tell whether these have changed: {names}.", names=listed(names))] if names else []


def _sampling(found: Monitoring) -> list[Message]:
    notes = {
        "population": say("The development sample is weighted to train.population_bad_rate for this comparison."),
        "development": say(
            "The scores suggest that this batch samples bads as the development sample did. So to test the PDs, its "
            "bads are weighted as train.population_bad_rate weights that sample's."
        ),
    }
    return [notes[found.drawn_like]] if found.drawn_like else []


def _level(done: Performance) -> Message:
    overall = done.overall
    values = {
        "pd": labelled(f"{overall.mean_pd:.1%}", done.is_weighted),
        "rate": rate_text(overall.bads / overall.rows, overall.bad_rate if done.is_weighted else None),
    }
    if overall.bad_rate > overall.mean_pd:
        return say("The PDs are too low. They average {pd}, and {rate} went bad.", **values)
    return say(
        "The PDs are too high. They average {pd}, and {rate} went bad. Check that the loans are old enough to have "
        "gone bad, and that every bad is marked.",
        **values,
    )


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
    left_out = say(
        "{count:,} rows have an outcome that training did not, and are left out. If any are bads, the figures flatter "
        "the model: spell them as training did.",
        count=found.new_outcomes,
    )
    findings += attention(
        found.outcome_status, joined([left_out if found.performance else untested, outcome_note(found)])
    )
    if done := found.performance:
        fallen = say("AUC has fallen from {then:.3f} to {now:.3f}.", then=done.development_auc, now=done.auc or 0)
        if done.auc is not None and done.auc < 0.5:
            fallen = joined([fallen, say("The labels may be the other way round."), outcome_note(found)])
        findings += attention(done.auc_status, fallen) + attention(done.calibration_status, _level(done))
    return worst_first(findings) if findings else []


def console_lines(found: Monitoring) -> list[str]:
    """The verdict comes first, unless performance was not tested, which must not be overlooked."""
    status = "too few rows to tell" if found.status == "grey" else found.status
    scope = "" if found.performance else ", on scores and features alone"
    return [
        *map(str, _not_tested(found)),
        f"{found.rows:,} rows against {found.model}{scope}: {status}, score PSI {found.score_psi:.3f}.",
        *(f"  {finding.light}: {finding.text}" for finding in findings_of(found)),
        *(f"  {note}" for note in (*_too_few(found), *_sampling(found))),
    ]


def _summary(found: Monitoring) -> list[Block]:
    figures: list[tuple[Text, object, Format]] = [
        (say("Rows"), found.rows, "count"),
        (say("Score PSI"), found.score_psi, "3"),
        (labelled(say("Mean PD"), found.is_weighted), found.mean_pd, "percent"),
        (labelled(say("Declined"), found.is_weighted), found.decline_rate, "percent"),
    ]
    note = say(
        "A finding needs a change that is both over its limit and beyond chance for samples of these sizes. "
        "The limits are woeflow's defaults unless set on the command line."
    )
    heading = Paragraph(say("Findings that need attention"), is_heading=True)
    findings = findings_of(found)
    if found.status == "green":
        findings = [Finding("green", say("None among the checks that were made."))]
    return [
        *map(Paragraph, _not_tested(found)),
        KeyFigures(figures),
        heading,
        *([Findings(findings)] if findings else []),
        *map(Paragraph, [*_too_few(found), *_sampling(found), note]),
    ]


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
        (say("Status"), "light", [lit(each.status) for each in features]),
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
        (labelled("AUC", done.is_weighted), done.auc, "3"),
        (say("Development AUC"), done.development_auc, "3"),
        (say("p-value of the fall"), done.auc_p, "p"),
    ]
    grades = [*done.bands, done.overall]
    weighted: list[Column] = [
        (labelled(say("Rows"), True), "count", [each.weighted_rows for each in grades]),
        (labelled(say("Bads"), True), "count", [each.weighted_bads for each in grades]),
        (labelled(say("Bad rate"), True), "rate", [each.bad_rate for each in grades]),
    ]
    columns: list[Column] = [
        (say("Score"), "text", [*(each.band for each in done.bands), say("All")]),
        (say("Rows"), "count", [each.rows for each in grades]),
        (say("Bads"), "count", [each.bads for each in grades]),
        (say("Bad rate"), "rate", [each.bads / each.rows for each in grades]),
        *(weighted if done.is_weighted else []),
        (labelled(say("Mean PD"), done.is_weighted), "rate", [each.mean_pd for each in grades]),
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
