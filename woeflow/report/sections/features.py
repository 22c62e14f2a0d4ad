"""Each kept feature's bins, train beside test."""

import numpy as np

from woeflow.bins.bins import Bins
from woeflow.bins.woe import public_labels, strength, weigh
from woeflow.core.columns import Floats
from woeflow.report.chart import PALE, PALETTE, Chart, Series
from woeflow.report.document import Block, Panel, Section, Table, Text
from woeflow.report.facts import Facts


def _shares_and_rates(good: Floats, bad: Floats, slots: list[int]) -> tuple[list[float], list[float]]:
    rows = good + bad
    return (rows / rows.sum())[slots].tolist(), np.divide(bad, rows, out=np.full(len(rows), np.nan), where=rows > 0)[
        slots
    ].tolist()


def _panel(facts: Facts, bins: Bins) -> Panel:
    say, evidence, labels = facts.words, weigh(bins, facts.binning.pure_bins), public_labels(bins)
    note = " ".join(
        [
            say("IV {iv:.3f} ({strength}).", iv=evidence.total_iv, strength=say.message(strength(evidence.total_iv))),
            *map(say.message, bins.remarks),
        ]
    )
    if labels is None:
        return Panel(
            [Text(say("Its {count:,} bins are too many, or too small, to list.", count=bins.ordinary))],
            bins.feature,
            note,
        )
    test_good, test_bad = facts.bin_counts["test"][bins.feature]
    slots = [slot for slot in range(bins.size) if slot in bins.shown or test_good[slot] + test_bad[slot]]
    shares, rates = _shares_and_rates(np.array(bins.good), np.array(bins.bad), slots)
    test_shares, test_rates = _shares_and_rates(test_good, test_bad, slots)
    table = Table(
        "",
        [
            *(
                ("#", "whole"),
                (say("Bin"), "text"),
                (say("Train rows"), "count"),
                (say("Train bads"), "count"),
                (say("Train bad rate"), "percent"),
            ),
            *(("WOE", "3"), ("IV", "3"), (say("Test rows"), "count"), (say("Test bad rate"), "percent")),
        ],
        [
            (
                at + 1,
                say.bin_label(labels[slot]),
                bins.counts[slot],
                bins.bad[slot],
                rates[at],
                evidence.woe[slot],
                evidence.iv[slot],
                test_good[slot] + test_bad[slot],
                test_rates[at],
            )
            for at, slot in enumerate(slots)
        ],
    )
    series = [
        Series(say("Train rows"), shares, None, PALE[0], "bars"),
        Series(say("Test rows"), test_shares, None, PALE[1], "bars"),
        Series(say("Train bad rate"), rates, None, PALETTE[0], "marked", True),
        Series(say("Test bad rate"), test_rates, None, PALETTE[1], "marked", True),
    ]
    numbers = [str(at + 1) for at in range(len(slots))]
    return Panel(
        [table, Chart("", say("Bin"), say("Share of rows"), series, numbers, say("Bad rate"))], bins.feature, note
    )


def section(facts: Facts) -> Section:
    say = facts.words
    text = say(
        "WOE is ln(share of bads / share of goods), so a higher WOE is riskier. A bin includes its right edge. "
        "The test rows should repeat the pattern of the training rows."
    )
    blocks: list[Block] = [Text(text), *(_panel(facts, facts.binning.bins[each.feature]) for each in facts.selected)]
    return Section("features", say("Features"), blocks)
