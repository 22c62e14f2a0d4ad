"""Each kept feature's bins, train beside test."""

import numpy as np

from woeflow._utils.messages import Message, joined, say
from woeflow.binning.bins import Bins
from woeflow.binning.public import FEWEST_BORROWERS, PublicBins, public_bins
from woeflow.binning.woe import strength, woe_and_iv
from woeflow.dataset.columns import Floats
from woeflow.report.chart import PALE, PALETTE, Chart, bars, rate_line
from woeflow.report.document import Column, Panel, Paragraph, Section, Table
from woeflow.report.facts import Facts, is_weighted, labelled


def too_many_bins(bins: Bins) -> Message:
    return say("Its {count:,} bins are too many, or too small, to list.", count=bins.ordinary)


def _rates(rows: Floats, bad: Floats) -> Floats:
    return np.divide(bad, rows, out=np.full(len(rows), np.nan), where=rows > 0)


def _panel(facts: Facts, public: PublicBins) -> Panel:
    bins, labels = public.bins, public.labels
    evidence = woe_and_iv(facts.binning.bins[bins.feature], facts.binning.pure_bins)
    iv = say("IV {iv:.3f} ({strength}).", iv=evidence.total_iv, strength=strength(evidence.total_iv))
    note = joined([iv, *bins.remarks])
    if labels is None:
        return Panel([Paragraph(too_many_bins(bins))], bins.feature, note)
    test_good, test_bad = facts.bin_counts["test"][bins.feature]
    tested = facts.samples["test"].columns([bins.feature])[bins.feature]
    real_test_rows = np.bincount(bins.locate(tested), minlength=bins.size)
    slots = [slot for slot in range(bins.size) if slot in bins.shown or real_test_rows[slot] >= FEWEST_BORROWERS]
    rows, bads, test_rows = bins.counts[slots], np.take(bins.bad, slots), (test_good + test_bad)[slots]
    rates, test_rates, numbers = _rates(rows, bads), _rates(test_rows, test_bad[slots]), range(1, len(slots) + 1)
    test_rates[real_test_rows[slots] < FEWEST_BORROWERS] = np.nan
    counted: list[Column] = [(say("Train rows"), "count", public.rows[slots]), (say("Train bads"), "count", bads)]
    if weighted := is_weighted(facts.samples["train"].outcome):
        counted[1:] = [
            (labelled(say("Train rows"), True), "count", rows),
            (labelled(say("Train bads"), True), "count", bads),
        ]
    columns: list[Column] = [
        ("#", "whole", numbers),
        (say("Bin"), "text", [labels[slot] for slot in slots]),
        *counted,
        (labelled(say("Train bad rate"), weighted), "percent", rates),
        ("WOE", "3", evidence.woe[slots]),
        ("IV", "3", evidence.iv[slots]),
        (say("Test rows"), "count", real_test_rows[slots]),
        (labelled(say("Test bad rate"), weighted), "percent", test_rates),
    ]
    series = [
        bars(say("Train rows"), rows / rows.sum(), PALE[0]),
        bars(say("Test rows"), test_rows / test_rows.sum(), PALE[1]),
        rate_line(say("Train bad rate"), rates, PALETTE[0]),
        rate_line(say("Test bad rate"), test_rates, PALETTE[1]),
    ]
    chart = Chart("", say("Bin"), say("Share of rows"), series, list(map(str, numbers)), say("Bad rate"))
    return Panel([Table("", columns), chart], bins.feature, note)


def section(facts: Facts) -> Section:
    text = say(
        "WOE is ln(share of bads / share of goods), so a higher WOE is riskier. A bin includes its right edge. "
        "The test rows should repeat the pattern of the training rows."
    )
    kept = facts.binning.of([each.feature for each in facts.selected]).bins
    panels = [_panel(facts, each) for each in public_bins(kept, facts.samples["train"], for_git=False).values()]
    return Section("features", say("Features"), [Paragraph(text), *panels])
