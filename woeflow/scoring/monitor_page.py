"""The monitoring page."""

from woeflow.report.chart import PALETTE, Chart, Series
from woeflow.report.document import (
    Block,
    Document,
    Finding,
    Findings,
    KeyFigures,
    Panel,
    Section,
    Table,
    Text,
    attention,
)
from woeflow.report.language import Words
from woeflow.scoring.monitor import Monitoring


def findings_of(found: Monitoring, say: Words) -> list[Finding]:
    findings = attention(
        found.score_status, say("The scores have shifted since development (PSI {psi:.2f}).", psi=found.score_psi)
    )
    for each in found.features:
        text = say(
            "{name} has changed: PSI {psi:.2f}, worth {points:+.1f} points on the mean score.",
            name=each.feature,
            psi=each.psi,
            points=each.points,
        )
        if each.unseen + each.unreadable:
            text += " " + say("{count:,} of its values are unseen or unreadable.", count=each.unseen + each.unreadable)
        findings += attention(each.status, text)
    untested = say(
        "Performance was not tested: the batch lacks goods or bads, and has outcomes that training did not. "
        "Check their spelling."
    )
    findings += attention(found.outcome_status, untested)
    if done := found.performance:
        findings += attention(
            done.auc_status,
            say("AUC has fallen from {then:.3f} to {now:.3f}.", then=done.development_auc, now=done.auc or 0),
        )
        too_low = say(
            "The PDs are too low. They average {pd:.1%}, and {rate:.1%} went bad.",
            pd=done.overall.mean_pd,
            rate=done.overall.bad_rate,
        )
        findings += attention(done.calibration_status, too_low)
    return sorted(findings, key=lambda finding: finding.light != "red") or [
        Finding("green", say("None: every check is within its limit."))
    ]


def _scores(found: Monitoring, say: Words) -> Section:
    numbers = range(1, len(found.bands) + 1)
    table = Table(
        "",
        [("#", "whole"), (say("Score"), "text"), (say("Development"), "percent"), (say("This batch"), "percent")],
        list(zip(numbers, found.bands, found.development_shares, found.batch_shares, strict=True)),
    )
    series = [
        Series(say("Development"), found.development_shares, None, PALETTE[0], "bars"),
        Series(say("This batch"), found.batch_shares, None, PALETTE[1], "bars"),
    ]
    return Section(
        "scores",
        say("Scores"),
        [
            Panel(
                [
                    table,
                    Chart("", say("Score band, safest first"), say("Share of rows"), series, list(map(str, numbers))),
                ]
            )
        ],
    )


def _features(found: Monitoring, say: Words) -> Section:
    table = Table(
        "",
        [
            *(
                (say("Feature"), "text"),
                ("PSI", "bar"),
                (say("Status"), "light"),
                (say("Effect in points"), "2"),
                (say("Blanks"), "count"),
            ),
            *((say("Unreadable"), "count"), (say("Unseen"), "count"), (say("New categories"), "text")),
        ],
        [
            (
                each.feature,
                each.psi,
                each.status,
                each.points,
                each.blanks,
                each.unreadable,
                each.unseen,
                ", ".join(f"{name} ({rows:,})" for name, rows in each.new_categories.items()),
            )
            for each in found.features
        ],
        say(
            "The effect is the change in the mean score that the feature accounts for. Rare new categories are "
            "counted, but not named."
        ),
    )
    return Section("features", say("Features"), [table])


def _performance(found: Monitoring, say: Words) -> Section:
    done = found.performance
    blocks: list[Block] = [Text(say("The batch has no usable outcomes, so performance was not tested."))]
    if done:
        figures = KeyFigures(
            [
                (say("Rows with an outcome"), done.rows, "count"),
                ("AUC", done.auc, "3"),
                (say("Development AUC"), done.development_auc, "3"),
                (say("p-value of the fall"), done.auc_p, "p"),
            ]
        )
        table = Table(
            "",
            [
                (say("Score"), "text"),
                (say("Rows"), "count"),
                (say("Bads"), "count"),
                (say("Mean PD"), "rate"),
                (say("Bad rate"), "rate"),
                (say("Jeffreys p-value"), "p"),
            ],
            [
                (
                    say("All") if each is done.overall else each.band,
                    each.rows,
                    each.bads,
                    each.mean_pd,
                    each.bad_rate,
                    each.jeffreys_p,
                )
                for each in (*done.bands, done.overall)
            ],
            say(
                "A small Jeffreys p-value means that the PD is too low. Even right PDs give a p-value below "
                "0.05 in one grade out of 20."
            ),
            [len(done.bands)],
        )
        blocks = [figures, table]
    if found.other_outcomes:
        blocks.append(
            Text(
                say(
                    "{count:,} rows have an outcome that is neither bad nor good, and are left out.",
                    count=found.other_outcomes,
                )
            )
        )
    return Section("performance", say("Performance"), blocks)


def monitoring_report(found: Monitoring, say: Words) -> Document:
    figures = KeyFigures(
        [
            (say("Rows"), found.rows, "count"),
            (say("Score PSI"), found.score_psi, "3"),
            (say("Mean PD"), found.mean_pd, "percent"),
            (say("Declined"), found.decline_rate, "percent"),
        ]
    )
    note = say(
        "A finding needs a change that is both over its limit and beyond chance for samples of these sizes. "
        "The limits are woeflow's defaults unless set on the command line."
    )
    summary = Section(
        "summary",
        say("Summary"),
        [
            figures,
            Text(say("Findings that need attention"), is_heading=True),
            Findings(findings_of(found, say)),
            Text(note),
        ],
    )
    subtitle = say("{file} against the development sample of {model}", file=found.file, model=found.model)
    return Document(
        say("Monitoring report"),
        subtitle,
        [summary, _scores(found, say), _features(found, say), _performance(found, say)],
        say,
    )
