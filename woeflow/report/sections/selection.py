"""Each feature's way through selection, and how the kept ones correlate."""

import numpy as np

from woeflow._utils.messages import Text, say
from woeflow.binning.woe import woe_and_iv
from woeflow.metrics.collinearity import correlations, woe_covariance
from woeflow.report.document import Block, Column, Format, Paragraph, Section, Table, by_row
from woeflow.report.facts import Facts
from woeflow.selection.settings import ForestSettings
from woeflow.validation.lights import Finding

_MOST_IN_MATRIX = 20
_MOST_CORRELATED = 200
_PAIRS = 10
_ROWS_FOR_CORRELATIONS = 200_000


def _correlation_tables(facts: Facts) -> list[Block]:
    train, bins = facts.samples["train"], facts.binning.bins
    names = [each.feature for each in facts.selected[:_MOST_CORRELATED]]
    if len(names) < 2:
        return []
    rows, outcome = train.outcome.at_most(_ROWS_FOR_CORRELATIONS, 0)
    slots = [bins[name].locate(column) for name, column in train.each_column(names, rows)]
    woe = [woe_and_iv(bins[name], facts.binning.pure_bins).woe for name in names]
    matrix, top = correlations(woe_covariance(slots, woe, outcome)).round(6), min(len(names), _MOST_IN_MATRIX)
    heat: list[Column] = [(str(at + 1), "heat", matrix[:top, at]) for at in range(top)]
    grid = Table(
        say("Correlation of WOE among the {count} kept features with the highest IV", count=top),
        [(say("Feature"), "text", [f"{at}. {name}" for at, name in enumerate(names[:top], 1)]), *heat],
        say("On {rows:,} training rows.", rows=len(outcome)),
    )
    first, second = np.triu_indices(len(names), 1)
    closest = np.argsort(-np.abs(matrix[first, second]), kind="stable")[:_PAIRS]
    pairs: list[Column] = [
        (say("Feature"), "text", [names[at] for at in first[closest]]),
        (say("Feature"), "text", [names[at] for at in second[closest]]),
        (say("Correlation"), "2", matrix[first[closest], second[closest]]),
    ]
    return [grid, Table(say("The most correlated pairs among {count} kept features", count=len(names)), pairs)]


def _discovered(facts: Facts) -> list[Block]:
    def users(name: str) -> str:
        return ", ".join(each for each, model in facts.models.items() if name in model.bins)

    rows = [(*each.row().values(), users(each.feature.name)) for each in facts.discovered.found]
    headings: list[tuple[Text, Format]] = [
        (say("Feature"), "text"),
        (say("Formula"), "text"),
        (say("Gain in AUC"), "4"),
        (say("Used by"), "text"),
    ]
    note = say(
        "Found on the training rows, where each adds to a card beyond chance; expect less gain on new loans. To give "
        "one to every model, copy its name and formula into derive."
    )
    return [Table(say("Discovered features"), by_row(headings, rows), note)] if rows else []


def section(facts: Facts) -> Section:
    judged = [each for each in facts.decisions if each.iv is not None]
    judged.sort(key=lambda each: (not each.selected, -(each.iv or 0)))
    text = say(
        "{kept:,} of {count:,} features are kept. Information value (IV) measures how well a feature parts goods "
        "from bads on its own; a random forest's importance also sees what it adds beside the others.",
        kept=len(facts.selected),
        count=len(judged),
    )
    columns: list[Column] = [
        (say("Feature"), "text", [each.feature for each in judged]),
        ("IV", "bar", [each.iv for each in judged]),
        (say("Forest importance"), "bar", [each.rf_importance for each in judged]),
        (say("Kept"), "text", [say("Yes") if each.selected else say("No") for each in judged]),
        (
            say("In the champion"),
            "text",
            [say("Yes") if each.feature in facts.champion.bins else "" for each in judged],
        ),
        (say("Why"), "text", [each.reason for each in judged]),
    ]
    rows, cap = facts.summary.samples["train"].rows, ForestSettings.parse(facts.params["rf_select"]).max_rows
    capped = say(
        "The forest saw a sample of {cap:,} of the {rows:,} training rows (rf_select.max_rows). IV uses them all.",
        cap=cap,
        rows=rows,
    )
    findings = [Finding("red", facts.discovered.leak)] if facts.discovered.leak else []
    for leak in (each for each in judged if each.likely_leak):
        forced = say(
            "{name} predicts too well to be true, and is a likely leak. Check that it is known when a loan is decided.",
            name=leak.feature,
        )
        left_out = say(
            "{name} is left out as a likely leak. If it is known when a loan is decided, name it in "
            "merge_features.include.",
            name=leak.feature,
        )
        findings.append(Finding("red", forced) if leak.selected else Finding("amber", left_out))
    blocks = [
        Paragraph(text),
        Table("", columns, capped if rows > cap else ""),
        *_discovered(facts),
        *_correlation_tables(facts),
    ]
    return Section("selection", say("Selection"), blocks, findings)
