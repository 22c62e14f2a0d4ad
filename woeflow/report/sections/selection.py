"""Each feature's way through selection, and how the kept ones correlate."""

import numpy as np

from woeflow.bins.woe import weigh
from woeflow.evaluation.collinearity import correlations, woe_covariance
from woeflow.report.document import Block, Finding, Format, Section, Table, Text
from woeflow.report.facts import Facts

_MOST_IN_MATRIX = 20
_MOST_CORRELATED = 200
_PAIRS = 10
_ROWS_FOR_CORRELATIONS = 200_000


def _correlation_tables(facts: Facts) -> list[Block]:
    say, train = facts.words, facts.samples["train"]
    names = [each.feature for each in facts.selected[:_MOST_CORRELATED]]
    if len(names) < 2:
        return []
    rows, outcome = train.outcome.at_most(_ROWS_FOR_CORRELATIONS, 0)
    bins = facts.binning.bins
    slots = [bins[name].locate(column) for name, column in train.each_column(names, rows)]
    matrix = correlations(
        woe_covariance(slots, [weigh(bins[name], facts.binning.pure_bins).woe for name in names], outcome)
    ).round(6)
    top = min(len(names), _MOST_IN_MATRIX)
    heat: Format = "heat"
    first, second = np.triu_indices(len(names), 1)
    closest = np.argsort(-np.abs(matrix[first, second]), kind="stable")[:_PAIRS]
    return [
        Table(
            say("Correlation of WOE among the {count} kept features with the highest IV", count=top),
            [("#", "whole"), (say("Feature"), "text"), *((str(at), heat) for at in range(1, top + 1))],
            [(at + 1, names[at], *matrix[at, :top].tolist()) for at in range(top)],
            say("On {rows:,} training rows.", rows=len(outcome)),
        ),
        Table(
            say("The most correlated pairs among {count} kept features", count=len(names)),
            [(say("Feature"), "text"), (say("Feature"), "text"), (say("Correlation"), "2")],
            [(names[first[at]], names[second[at]], matrix[first[at], second[at]]) for at in closest],
        ),
    ]


def section(facts: Facts) -> Section:
    say = facts.words
    judged = sorted(
        (each for each in facts.decisions if each.iv is not None), key=lambda each: (not each.selected, -(each.iv or 0))
    )
    text = say(
        "{kept:,} of {count:,} features are kept. Information value (IV) measures how well a feature parts "
        "goods from bads on its own; "
        "a random forest's importance also sees what it adds beside the others.",
        kept=len(facts.selected),
        count=len(judged),
    )
    rows, cap = facts.summary.samples["train"].rows, (facts.params["rf_select"] or {}).get("max_rows", 100_000)
    table = Table(
        "",
        [
            (say("Feature"), "text"),
            ("IV", "bar"),
            (say("Forest importance"), "bar"),
            (say("Kept"), "text"),
            (say("Why"), "text"),
        ],
        [
            (
                each.feature,
                each.iv,
                each.rf_importance,
                say("Yes") if each.selected else say("No"),
                say.reasons(each.reason),
            )
            for each in judged
        ],
        say(
            "The forest saw a sample of {cap:,} of the {rows:,} training rows (rf_select.max_rows). IV uses them all.",
            cap=cap,
            rows=rows,
        )
        if rows > cap
        else "",
    )
    findings = [
        Finding(
            "red" if each.selected else "amber",
            say(
                "{name} predicts too well to be true, and is a likely leak. Check that it is known when a loan "
                "is decided.",
                name=each.feature,
            ),
        )
        for each in judged
        if each.likely_leak
    ]
    return Section("selection", say("Selection"), [Text(text), table, *_correlation_tables(facts)], findings)
