"""The samples, and what was left out."""

import numpy as np

from woeflow.report.chart import PALE, PALETTE, Chart, Series
from woeflow.report.document import Block, Finding, Panel, Section, Table, Text
from woeflow.report.facts import FEWEST_ROWS_PER_GROUP, Facts, Periods

_FEW_BADS = 200


def _over_time(facts: Facts, periods: Periods) -> Panel:
    say, size = facts.words, len(periods.names)
    tallies = [facts.samples[sample].outcome.tally(of_row, size + 1) for sample, of_row in periods.of_row.items()]
    good, bad = np.sum(tallies, axis=0)[:, :size]
    rows = {sample: np.bincount(of_row, minlength=size + 1)[:size] for sample, of_row in periods.of_row.items()}
    total = np.sum(list(rows.values()), axis=0)
    rates = np.where(total >= FEWEST_ROWS_PER_GROUP, bad / (good + bad), np.nan).tolist()
    table = Table(
        say("By period"),
        [
            (say("Period"), "text"),
            *((facts.sample_name(sample), "count") for sample in rows),
            (say("Bad rate"), "percent"),
        ],
        list(zip(periods.names, *rows.values(), rates, strict=True)),
        say("No rate is given for fewer than {rows} rows.", rows=FEWEST_ROWS_PER_GROUP),
    )
    series = [
        Series(say("Share of rows"), (total / total.sum()).tolist(), None, PALE[0], "bars"),
        Series(say("Bad rate"), rates, None, PALETTE[1], "marked", True),
    ]
    return Panel(
        [
            table,
            Chart(
                say("Loans and bad rate over time"),
                say("Period"),
                say("Share of rows"),
                series,
                periods.names,
                say("Bad rate"),
            ),
        ]
    )


def section(facts: Facts) -> Section:
    say, summary, origin = facts.words, facts.summary, facts.schema.origin
    weighted = say("Rates and metrics are weighted by {column}.", column=origin.weight) if origin.weight else ""
    blocks: list[Block] = [
        Text(
            say(
                "A loan is bad where {target} is {bad}. The rows were split before anything was learned: bins, "
                "features, settings, "
                "calibration, cutoffs and the champion all come from the training rows alone.",
                target=origin.target.name,
                bad=say.listing(list(origin.target.bad)),
            )
        ),
        Table(
            say("Samples"),
            [
                (say("Sample"), "text"),
                (say("Rows"), "count"),
                (say("Bads"), "count"),
                (say("Goods"), "count"),
                (say("Bad rate"), "rate"),
            ],
            [
                (facts.sample_name(name), size.rows, size.bads, size.rows - size.bads, size.bad_rate)
                for name, size in summary.samples.items()
            ],
            weighted,
        ),
    ]
    if facts.periods:
        blocks.append(_over_time(facts, facts.periods))
    rows_left_out = [(say.message(reason), rows) for reason, rows in summary.left_out.items()]
    blocks.append(
        Table(say("Rows left out"), [(say("Reason"), "text"), (say("Rows"), "count")], rows_left_out)
        if rows_left_out
        else Text(say("No row was left out."))
    )
    if set_aside := [(name, say.message(reason)) for name, reason in facts.schema.set_aside.items()]:
        blocks.append(Table(say("Columns set aside"), [(say("Column"), "text"), (say("Reason"), "text")], set_aside))
    blocks += [Text(say.message(remark)) for remark in summary.remarks]
    findings = []
    if summary.unreadable:
        blocks.append(
            Table(
                say("Cells of numeric columns that hold no number, and count as blank"),
                [(say("Column"), "text"), (say("Cells"), "count")],
                list(summary.unreadable.items()),
            )
        )
        findings.append(
            Finding(
                "amber",
                say(
                    "Some cells of {names} hold no number, and count as blank.",
                    names=say.listing(list(summary.unreadable)),
                ),
            )
        )
    if summary.samples["train"].bads < _FEW_BADS:
        findings.append(
            Finding(
                "amber",
                say(
                    "Training had only {bads:,} bads, so every figure here is uncertain.",
                    bads=summary.samples["train"].bads,
                ),
            )
        )
    return Section("data", say("Data"), blocks, findings)
