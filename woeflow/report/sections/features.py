"""The champion's own bins, sample beside sample."""

from collections.abc import Iterator, Sequence

import numpy as np

from woeflow._utils.messages import Message, Text, joined, listed, say
from woeflow.binning.bins import Bins
from woeflow.binning.public import FEWEST_BORROWERS
from woeflow.binning.woe import strength, woe_and_iv
from woeflow.dataset.columns import Floats
from woeflow.dataset.typed import in_order_of_use
from woeflow.io.roles import EXCLUDED
from woeflow.models.additive import Card
from woeflow.report.chart import PALE, PALETTE, Chart, bars, rates_by_bin
from woeflow.report.counted_bins import CountedBins
from woeflow.report.document import Block, Column, Panel, Paragraph, Section, Table
from woeflow.report.facts import SAMPLE_NAMES, Facts, is_weighted, labelled
from woeflow.report.sections.choices import formula_text, formulas, overrides
from woeflow.validation.lights import Finding
from woeflow.validation.reversals import Reversal

_ROWS = {"train": say("Train rows"), "test": say("Test rows"), "oot": say("Out-of-time rows")}
_RATES = {"train": say("Train bad rate"), "test": say("Test bad rate"), "oot": say("Out-of-time bad rate")}


def too_many_bins(bins: Bins) -> Message:
    return say("Its {count:,} bins are too many, or too small, to list.", count=bins.ordinary)


def _listed_slots(counted: CountedBins) -> list[int]:
    """Those that training had, and those that only later rows fill."""
    later = [np.flatnonzero(tally.are_groups) for sample, tally in counted.tallies.items() if sample != "train"]
    return sorted({*counted.public.bins.shown, *np.concatenate(later).tolist()})


def bins_table(facts: Facts, counted: CountedBins, points: Floats | None = None) -> tuple[Block, Text]:
    """The table, and a note to go above it."""
    evidence, slots = woe_and_iv(counted.observed, facts.binning.pure_bins), _listed_slots(counted)
    iv = say("IV {iv:.3f} ({strength}).", iv=evidence.total_iv, strength=strength(evidence.total_iv))
    note = joined([iv, *counted.bins.remarks])
    if not counted.labels:
        return Paragraph(too_many_bins(counted.bins)), note
    weighted = is_weighted(facts.samples["train"].outcome)
    columns: list[Column] = [(say("Bin"), "text", [counted.labels[slot] for slot in slots])]
    if points is not None:
        columns.append((say("Points"), "whole", points[slots]))
    is_told = counted.shown["train"].are_groups  # A bin's WOE gives its bad rate.
    woe, iv_by_slot = np.where(is_told, [evidence.woe, evidence.iv], np.nan)
    columns += [("WOE", "3", woe[slots]), ("IV", "3", iv_by_slot[slots])]
    spans: list[Text] = [""] * len(columns)
    for sample, tally in counted.shown.items():
        columns.append((say("Rows"), "count", tally.rows[slots]))
        if sample == "train":
            columns += [(labelled(say("Rows"), True), "count", tally.weight[slots])] if weighted else []
            columns.append((labelled(say("Bads"), weighted), "count", np.where(is_told, tally.bad, np.nan)[slots]))
        columns.append((labelled(say("Bad rate"), weighted), "percent", tally.bad_rates[slots]))
        spans += [SAMPLE_NAMES[sample]] * (len(columns) - len(spans))
    return Table("", columns, spans=spans), note


def _chart(counted: CountedBins) -> Chart:
    slots, series = _listed_slots(counted), []
    for at, (sample, tally) in enumerate(counted.shown.items()):
        series.append(bars(_ROWS[sample], tally.shares[slots], PALE[at]))
    for at, (sample, tally) in enumerate(counted.shown.items()):
        series += rates_by_bin(_RATES[sample], tally.bad_rates[slots], PALETTE[at], counted.bins)
    names = [counted.short_labels[slot] for slot in slots]
    return Chart("", "", say("Share of rows"), series, names, say("Bad rate"), names_each=True)


def _reversal_text(counted: CountedBins, points: Floats, sample: str, found: Reversal) -> Message:
    rates = counted.shown[sample].bad_rates
    return say(
        "{sample}: “{favoured}” earns more points than “{other}” ({more:.0f} against {fewer:.0f}), yet goes bad more "
        "often ({higher:.1%} against {lower:.1%}).",
        sample=SAMPLE_NAMES[sample],
        favoured=counted.labels[found.favoured],
        other=counted.labels[found.other],
        more=points[found.favoured],
        fewer=points[found.other],
        higher=rates[found.favoured],
        lower=rates[found.other],
    )


def _reversal_texts(facts: Facts, points: dict[str, Floats]) -> dict[str, dict[str, Message]]:
    """By sample and feature."""
    counted, settings = facts.champion_bins, facts.champion.training.settings
    strictly = settings.get("follow_bad_rates") != "within_chance"
    sizes = [len(_listed_slots(counted[name])) for name in points]
    pairs = max(sum(size * (size - 1) // 2 for size in sizes), 1)
    return {
        sample: {
            name: _reversal_text(counted[name], own, sample, found[0])
            for name, own in points.items()
            if (found := counted[name].against_the_risk(own, sample, strictly=strictly, pairs=pairs))
        }
        for sample in (*facts.held_back, "train")
    }


def _from_excluded_columns(facts: Facts) -> Iterator[Finding]:
    """A raw date is no feature anyway, so excluding one says nothing of when it is known."""
    champion = facts.champion
    for name in champion.bins:
        needed = in_order_of_use([name], champion.needed.__getitem__)
        sources = [each.name for each in needed if each.kind != "date"]
        if excluded := [each for each in sources if facts.schema.set_aside.get(each) == EXCLUDED]:
            text = say(
                "{name} follows from {columns}, in data.exclude. Check that all of it is known when an applicant is "
                "scored.",
                name=name,
                columns=listed(excluded, len(excluded)),
            )
            yield Finding("amber", text)


def _panel(facts: Facts, counted: CountedBins, points: Floats | None, remarks: Sequence[Text]) -> Panel:
    table, note = bins_table(facts, counted, points)
    whose = say("Bins of {model}.", model=facts.champion.name)
    blocks = [table, _chart(counted)] if counted.labels else [table]
    return Panel(blocks, counted.feature.name, joined([whose, formula_text(counted.feature), note, *remarks]))


def section(facts: Facts) -> Section:
    champion = facts.champion
    terms = champion.predictor.terms if isinstance(champion.predictor, Card) else ()
    points = {term.bins.feature: term.by_slot for term in terms}
    of_card = say("These are the bins and points of the champion, {name}, widest in points first.", name=champion.name)
    of_other = say(
        "The champion, {name}, is no points card. These are the bins that it carries, by which it tells unseen values "
        "and is monitored.",
        name=champion.name,
    )
    how = say(
        "WOE is ln(share of bads / share of goods) on the training rows, so a higher WOE is riskier. The other samples "
        "should repeat the pattern of the training rows. No rate is given for fewer than {count} borrowers.",
        count=FEWEST_BORROWERS,
    )
    against = _reversal_texts(facts, points)
    findings = [
        Finding(
            "amber",
            say(
                "{sample}: points run against the observed risk in {names}.",
                sample=SAMPLE_NAMES[sample],
                names=listed(list(own), len(own)),
            ),
        )
        for sample, own in against.items()
        if own
    ]
    panels = [
        _panel(facts, counted, points.get(name), [own[name] for own in against.values() if name in own])
        for name, counted in facts.champion_bins.items()
    ]
    blocks = [Paragraph(joined([of_card if points else of_other, how])), *formulas(facts), *overrides(facts), *panels]
    return Section("features", say("Features"), blocks, [*_from_excluded_columns(facts), *findings])
