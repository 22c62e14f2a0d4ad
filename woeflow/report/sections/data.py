"""The samples, and what was left out."""

import numpy as np

from woeflow._utils.messages import Message, listed, say
from woeflow.report.chart import PALE, PALETTE, Chart, bars, rate_line
from woeflow.report.document import Block, Column, Panel, Paragraph, Section, Table, by_row
from woeflow.report.facts import SAMPLE_NAMES, Facts, is_weighted, labelled, loan_columns
from woeflow.report.groups import FEWEST_ROWS_PER_GROUP
from woeflow.report.periods import Periods
from woeflow.report.sections.population import population
from woeflow.validation.lights import Finding, attention

_FEW_BADS = 200


def _over_time(facts: Facts, periods: Periods) -> Panel:
    size = len(periods.names)
    tallies = [facts.samples[sample].outcome.tally(of_row, size + 1) for sample, of_row in periods.of_row.items()]
    good, bad = np.sum(tallies, axis=0)[:, :size]
    rows = {sample: np.bincount(of_row, minlength=size + 1)[:size] for sample, of_row in periods.of_row.items()}
    total = np.sum(list(rows.values()), axis=0)
    rates = np.where(total >= FEWEST_ROWS_PER_GROUP, bad / (good + bad), np.nan)
    period, share, rate = (
        say("Period"),
        say("Share of rows"),
        labelled(say("Bad rate"), is_weighted(facts.samples["train"].outcome)),
    )
    counts: list[Column] = [(SAMPLE_NAMES[sample], "count", count) for sample, count in rows.items()]
    note = say("No rate is given for fewer than {rows} rows.", rows=FEWEST_ROWS_PER_GROUP)
    table = Table(say("By period"), [(period, "text", periods.names), *counts, (rate, "percent", rates)], note)
    series = [bars(share, total / total.sum(), PALE[0]), rate_line(rate, rates, PALETTE[1])]
    return Panel([table, Chart(say("Loans and bad rate over time"), period, share, series, periods.names, rate)])


def _samples(facts: Facts) -> Table:
    outcomes, weight = [sample.outcome for sample in facts.samples.values()], facts.schema.origin.weight
    columns: list[Column] = [
        (say("Sample"), "text", [SAMPLE_NAMES[name] for name in facts.samples]),
        *loan_columns(outcomes, "rate"),
    ]
    columns.insert(3, (say("Goods"), "count", [np.count_nonzero(~each.bad) for each in outcomes]))
    weighted = say("Rates and metrics are weighted by {column}.", column=weight)
    counted = say(
        "Each row of the table stands for as many loans as {column} says, and every figure counts those.", column=weight
    )
    return Table(
        say("Samples"),
        columns,
        "" if not weight else counted if facts.schema.origin.weight_kind == "count" else weighted,
    )


def _test_rows_shared(facts: Facts) -> int:
    train, test = facts.borrowers["train"], facts.borrowers["test"]
    return 0 if train is None or test is None else int(np.isin(test, train).sum())


def section(facts: Facts) -> Section:
    summary, target = facts.summary, facts.schema.origin.target
    text = say(
        "A loan is bad where {target} is {bad}. The rows were split before anything was learned: bins, features, "
        "settings, calibration and cutoffs all come from the training rows alone.",
        target=target.name,
        bad=listed(target.bad),
    )
    waterfall, findings = population(facts)
    blocks: list[Block] = [Paragraph(text), *waterfall, _samples(facts)]
    if facts.periods:
        blocks.append(_over_time(facts, facts.periods))
    if aside := [(name, Message(reason)) for name, reason in facts.schema.set_aside.items()]:
        blocks.append(
            Table(say("Columns set aside"), by_row([(say("Column"), "text"), (say("Reason"), "text")], aside))
        )
    blocks += map(Paragraph, summary.remarks)
    if names := list(summary.unreadable):
        title, cells = (
            say("Cells of numeric columns that hold no number, and count as blank"),
            list(summary.unreadable.values()),
        )
        blocks.append(Table(title, [(say("Column"), "text", names), (say("Cells"), "count", cells)]))
        findings += attention(
            "amber", say("Some cells of {names} hold no number, and count as blank.", names=listed(names))
        )
    if (shared := _test_rows_shared(facts)) > summary.samples["test"].rows / 100:
        text = say(
            "{rows:,} test rows share a borrower with training rows, which flatters the test figures. Correct "
            "split.column.",
            rows=shared,
        )
        findings.append(Finding("red" if shared > summary.samples["test"].rows / 10 else "amber", text))
    if (bads := summary.samples["train"].bads) < _FEW_BADS:
        findings += attention(
            "amber", say("Training had only {bads:,} bads, so every figure here is uncertain.", bads=bads)
        )
    return Section("data", say("Data"), blocks, findings)
