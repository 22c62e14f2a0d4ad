"""The parts of the data section that lead from the file's rows to the samples."""

import numpy as np

from woeflow._utils.messages import Message, Text, say
from woeflow.dataset.columns import Floats, sums_by
from woeflow.dataset.schema import Summary
from woeflow.report.document import Block, Column, Paragraph, Table, by_row
from woeflow.report.facts import SAMPLE_NAMES, Facts
from woeflow.report.groups import FEWEST_ROWS_PER_GROUP
from woeflow.report.periods import periods_of
from woeflow.validation.lights import Finding

_MANY_OPEN = 0.1
_FEWEST_OPEN = 10


def _worded(summary: Summary, reason: str) -> Text:
    return reason if reason in summary.own_reasons else Message(reason)


def _waterfall(summary: Summary) -> Table:
    kept = sum(size.rows for size in summary.samples.values())
    left = whole = kept + sum(summary.left_out.values())
    rows: list[tuple[Text, int, float, int | None]] = [(say("Rows in the file"), whole, 1, whole)]
    for reason, count in summary.left_out.items():
        left -= count
        rows.append((say("Left out: {reason}", reason=_worded(summary, reason)), count, count / whole, left))
    rows.append((say("Rows in the samples"), kept, kept / whole, kept))
    rows += [(SAMPLE_NAMES[name], size.rows, size.rows / whole, None) for name, size in summary.samples.items()]
    columns = by_row(
        [(say("Step"), "text"), (say("Rows"), "count"), (say("Share of file"), "percent"), (say("Rows left"), "count")],
        rows,
    )
    note = say("A row counts under the first reason that leaves it out.")
    return Table(say("From the file to the samples"), columns, note, [0, len(summary.left_out) + 1])


def _by_period(facts: Facts) -> tuple[list[Text], Floats, dict[str, Floats], Floats]:
    """The periods, and the rows in each: kept, left out for each reason, and still open. The last is for no date."""
    summary = facts.summary
    by_month = {f"out {reason}": summary.left_out_by_month.get(reason, {}) for reason in summary.left_out}
    by_month["open"] = summary.still_open_by_month
    dates = {key: np.array(list(own), "datetime64[M]") for key, own in by_month.items()}
    periods = periods_of(facts.dates | dates) if facts.dates else None
    names: list[Text] = [*(periods.names if periods else []), say("No date")]

    def spread(key: str, total: int) -> Floats:
        counts = np.zeros(len(names))
        if periods:
            counts += sums_by(periods.of_row[key], np.array([*by_month[key].values()], float), len(names))
        counts[-1] += total - counts.sum()
        return counts

    kept = np.zeros(len(names))
    if periods:
        kept += sum(np.bincount(periods.of_row[sample], minlength=len(kept)) for sample in facts.dates)
    else:
        kept += sum(size.rows for size in summary.samples.values())
    left_out = {reason: spread(f"out {reason}", count) for reason, count in summary.left_out.items()}
    return names, kept, left_out, spread("open", summary.still_open)


def _not_final(names: list[Text], kept: Floats, still_open: Floats) -> list[Finding]:
    """Looks back from the latest period for as long as many loans are open. Periods of a few loans do not stop it."""
    loans, dated, first = kept + still_open, len(names) - 1, None
    for at in reversed(range(dated or 1)):
        if still_open[at] > _MANY_OPEN * loans[at]:
            first = at
        elif loans[at] >= FEWEST_ROWS_PER_GROUP:
            break
    recent = slice(first, dated or 1)
    count = float(still_open[recent].sum())
    if first is None or count < max(_FEWEST_OPEN, _MANY_OPEN * loans[recent].sum()):
        return []
    values = {"count": count, "share": count / float(loans[recent].sum())}
    with_dates = say(
        "From {period} on, {count:,.0f} loans ({share:.0%}) have no outcome yet, and are left out. The bad rate of "
        "these periods is not final: it counts only the loans that ended early.",
        period=names[first],
        **values,
    )
    without = say(
        "{count:,.0f} loans ({share:.0%}) have no outcome yet, and are left out. If they are still running, the bad "
        "rate is not final. Set data.date to see which periods they are from.",
        **values,
    )
    return [Finding("amber", with_dates if dated else without)]


def population(facts: Facts) -> tuple[list[Block], list[Finding]]:
    summary = facts.summary
    if not summary.left_out:
        return [Paragraph(say("No row was left out."))], []
    names, kept, left_out, still_open = _by_period(facts)
    blocks: list[Block] = [_waterfall(summary)]
    if len(names) > 1:
        whole = kept + np.sum(list(left_out.values()), axis=0)
        used = np.flatnonzero(whole)
        columns: list[Column] = [
            (say("Period"), "text", [names[at] for at in used]),
            (say("Rows in the file"), "count", whole[used]),
            *((_worded(summary, reason), "count", counts[used]) for reason, counts in left_out.items()),
            (say("Rows in the samples"), "count", kept[used]),
            (say("Share kept"), "percent", kept[used] / whole[used]),
        ]
        blocks.append(Table(say("Rows left out, by period"), columns))
    idle = [Finding("amber", note) for note in summary.idle_rules]
    return blocks, [*idle, *_not_final(names, kept, still_open)]
