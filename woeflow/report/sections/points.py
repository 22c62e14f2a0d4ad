"""A card's points, set out so that it can be applied by hand."""

from collections.abc import Iterator
from math import isfinite

from woeflow._utils.messages import Message, Text, joined, listed, say
from woeflow.binning.bins import UNSEEN
from woeflow.dataset.columns import Floats
from woeflow.dataset.schema import Feature
from woeflow.models.additive import Card
from woeflow.models.model import Model
from woeflow.models.policy import Threshold
from woeflow.report.counted_bins import CountedBins
from woeflow.report.document import Format, Table, by_row
from woeflow.report.facts import Facts, is_weighted, labelled
from woeflow.report.ranges import figure
from woeflow.report.sections.choices import formula_text
from woeflow.report.sections.features import too_many_bins

_FLAGGED = say("Flagged")
_SHAPES = {
    "ascending": say("ascending"),
    "descending": say("descending"),
    "peak": say("peak"),
    "valley": say("valley"),
    "none": say("none"),
    "grouped": say("grouped"),
    "manual": say("manual"),
    "flat": say("flat"),
}

Row = tuple[Text, Text, float | None, float | None, float | None]
"""The bin, a remark, its share of rows, its bad rate and its points."""


def _flagged_range(feature: Feature) -> Text:
    low, high = feature.limits
    below = say("under {low}", low=figure(low)) if isfinite(low) else ""
    above = say("over {low}", low=figure(high)) if isfinite(high) else ""
    return say("{first} or {second}", first=below, second=above) if below and above else below or above


def _rows(counted: CountedBins, points: Floats) -> Iterator[Row]:
    """One for every value that an applicant can have, whether training had it or not."""
    bins, train = counted.bins, counted.shown["train"]
    if not counted.labels:
        yield too_many_bins(bins), "", None, None, None
        return
    unmerged = [slot for own, slot in enumerate(bins.routes, bins.ordinary) if slot == own]
    for slot in (*range(bins.ordinary), *unmerged):
        share = train.shares[slot] if train.are_groups[slot] else None
        yield counted.labels[slot], _FLAGGED if bins.untrusted[slot] else "", share, train.bad_rates[slot], points[slot]
    if bins.kind == "category":
        slot, label = bins.slot_of_new(), say("Any value not named") if bins.new_are_rare else UNSEEN
        yield label, _FLAGGED if bins.untrusted[slot] else "", None, None, points[slot]
    elif outside := _flagged_range(counted.feature):
        yield outside, say("Flagged; points of its range"), None, None, None


def _decisions(threshold: Threshold) -> Message:
    cutoff, reach = threshold.score, threshold.steps_above_cutoff
    approved = say("A score of {score:.0f} or more is approved.", score=cutoff + reach)
    if not reach:
        return approved
    return joined(
        [approved, say("One under {score:.0f} is declined, and any other referred.", score=cutoff - reach + 1)]
    )


def points_table(facts: Facts, model: Model, card: Card) -> Table:
    rows: list[tuple[object, ...]] = [(say("Base points"), "", "", "", None, None, card.base)]
    firsts, training = [0], model.training
    points = {term.bins.feature: term.by_slot for term in card.terms}
    for name, counted in facts.bins_of(model).items():
        firsts.append(len(rows))
        heading = (name, _SHAPES.get(training.shapes.get(name, ""), ""))
        rows += [(*(("", "") if at else heading), *row) for at, row in enumerate(_rows(counted, points[name]))]
    weighted = is_weighted(facts.samples["train"].outcome)
    headings: list[tuple[Text, Format]] = [
        (say("Feature"), "text"),
        (say("Shape of risk"), "text"),
        (say("Bin"), "text"),
        (say("Note"), "text"),
        (labelled(say("Share of rows"), weighted), "percent"),
        (labelled(say("Bad rate"), weighted), "percent"),
        (say("Points"), "whole"),
    ]
    feature, shape, label, remark, share, rate, own = by_row(headings, rows)
    # The points stand beside their bins, so that a phone shows both.
    columns = [feature, label, own, remark, share, rate, *([shape] if training.shapes else [])]
    notes: list[Text] = [
        say("Add one row of each feature to the base points."),
        _decisions(model.threshold),
        say(
            "A flagged value turns an approval into a referral, unless the approval would hold with that feature's "
            "fewest points. Unseen is a category that training never had. Shares and bad rates are of the training "
            "rows."
        ),
    ]
    if training.inferred_rows:
        notes.append(say("Those in points.csv differ: they count the declined too, with inferred outcomes."))
    if any(bins.rare and not bins.new_are_rare for bins in model.bins.values()):
        notes.append(say("The model's folder lists the categories that training had, but that are not named here."))
    notes += map(formula_text, model.derived)
    if model.policy.rules or model.policy.refer_within:
        notes.append(say("The policy under Strategy applies as well."))
    if left_out := [say("{name} ({what})", name=name, what=Message(why)) for name, why in training.left_out.items()]:
        notes.append(say("Selected, but not on this card: {names}.", names=listed(left_out, 20)))
    return Table(say("Points: {model}", model=model.name), columns, joined(notes), group_starts=firsts)
