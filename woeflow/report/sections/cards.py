"""The points cards."""

from itertools import pairwise

import numpy as np
from matplotlib.ticker import MaxNLocator

from woeflow._utils.messages import Message, joined, listed, say
from woeflow.binning.public import public_bins
from woeflow.dataset.columns import Floats
from woeflow.dataset.outcome import Outcome
from woeflow.dataset.sample import Sample
from woeflow.metrics.calibration import Groups, equal_groups
from woeflow.models.additive import Card
from woeflow.models.model import Training
from woeflow.models.scaling import probability
from woeflow.report.chart import PALETTE, Chart, bars
from woeflow.report.document import Block, Column, Panel, Paragraph, Section, Table
from woeflow.report.facts import Facts, is_weighted, labelled, loan_columns
from woeflow.report.sections.features import too_many_bins

NO_CARD = say("No points card was trained. Add `scorecard` to `models` to get one.")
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


def _points(card: Card, training: Training, sample: Sample) -> Table:
    rows: list[tuple[object, ...]] = [(say("Base points"), "", "", None, None, card.base)]
    firsts, public = [0], public_bins(card.bins, sample, for_git=False)
    for term in sorted(card.terms, key=lambda term: -np.ptp(term.by_slot)):
        bins = term.bins
        firsts.append(len(rows))
        heading = (bins.feature, _SHAPES.get(training.shapes.get(bins.feature, ""), ""))
        own: list[tuple[object, ...]] = [*term.rows(public[bins.feature])] or [(too_many_bins(bins), None, None, None)]
        rows += [(*(("", "") if at else heading), *row) for at, row in enumerate(own)]
    features, shapes, names, shares, rates, points = zip(*rows, strict=True)
    columns: list[Column] = [
        (say("Feature"), "text", features),
        (say("Shape of risk"), "text", shapes),
        (say("Bin"), "text", names),
        (labelled(say("Share of rows"), is_weighted(sample.outcome)), "percent", shares),
        (labelled(say("Bad rate"), is_weighted(sample.outcome)), "percent", rates),
        (say("Points"), "whole", points),
    ]
    if not training.shapes:
        del columns[1]
    notes = [
        say("Shares and bad rates are of the training rows. Unseen stands for any value without a row of its own.")
    ]
    if left_out := [say("{name} ({what})", name=name, what=Message(why)) for name, why in training.left_out.items()]:
        notes.append(say("Selected, but not on this card: {names}.", names=listed(left_out, 20)))
    return Table(say("Points"), columns, joined(notes), firsts)


def _coefficients(training: Training) -> Table:
    rows = training.coefficients
    columns: list[Column] = [
        (say("Feature"), "text", [say("Intercept") if each.vif is None else each.feature for each in rows]),
        (say("Estimate"), "4", [each.estimate for each in rows]),
        (say("Standard error"), "4", [each.standard_error for each in rows]),
        (say("p-value"), "p", [each.p_value for each in rows]),
        ("VIF", "2", [each.vif for each in rows]),
    ]
    note = say(
        "Before calibration, which multiplies them by {slope:.3f}. The bins were chosen on the same rows, "
        "so the p-values are on the low side.",
        slope=training.calibration_slope,
    )
    return Table(say("Coefficients on WOE"), columns, note)


def _distribution(score: Floats, outcome: Outcome) -> Chart:
    edges = np.asarray(MaxNLocator(24, integer=True).tick_values(*np.quantile(score, [0.002, 0.998])))
    good, bad = outcome.tally(np.clip(edges.searchsorted(score, "right") - 1, 0, len(edges) - 1), len(edges))
    series = [bars(say("Goods"), good / good.sum(), PALETTE[0]), bars(say("Bads"), bad / bad.sum(), PALETTE[1])]
    names = [f"{edge:.0f}" for edge in edges]
    return Chart(say("Scores of the test rows"), say("Score from"), say("Share of each class"), series, names)


def _bands(score: Floats, chance: Floats, outcome: Outcome) -> Table:
    band, edges = equal_groups(score, outcome, 10)
    groups = Groups.of(band, len(edges) + 1, chance, outcome)
    bads, goods = np.cumsum(groups.bad) / outcome.bads, np.cumsum(groups.weight - groups.bad) / outcome.goods
    inner = [f"{low + 1:.0f} – {high:.0f}" for low, high in pairwise(edges)]
    columns: list[Column] = [
        (say("Score"), "text", [f"≤ {edges[0]:.0f}", *inner, f"≥ {edges[-1] + 1:.0f}"] if len(edges) else [say("All")]),
        *loan_columns([outcome[band == at] for at in range(len(edges) + 1)]),
        (labelled(say("Mean PD"), is_weighted(outcome)), "percent", groups.mean_pd),
        (say("Lift"), "2", groups.bad_rate / outcome.bad_rate),
        (say("Bads captured"), "percent", bads),
        (say("Goods captured"), "percent", goods),
        ("KS", "3", np.abs(bads - goods)),
    ]
    note = say("KS here is at the bands' edges; the leaderboard's is the highest at any score.")
    note = joined([note, say("Lift, the shares captured and KS are weighted.")]) if is_weighted(outcome) else note
    return Table(say("Score bands on the test rows"), columns, note)


def section(facts: Facts) -> Section:
    scaling, outcome = facts.champion.scaling, facts.outcomes["test"]
    text = say(
        "A card's points add up to the score, and the PD follows from that sum. A higher score is safer: "
        "{score:g} points mean {odds:g} goods to one bad, and every {pdo:g} more double those odds.",
        score=scaling.base_score,
        odds=scaling.base_odds,
        pdo=scaling.pdo,
    )
    blocks: list[Block] = [Paragraph(text if facts.results.cards else NO_CARD)]
    for name in facts.results.cards:
        model, log_odds = facts.models[name], facts.log_odds("test", name)
        score = scaling.score(log_odds).round()
        blocks.append(Panel([_bands(score, probability(log_odds), outcome), _distribution(score, outcome)], name))
        if model.training.coefficients:
            blocks.append(_coefficients(model.training))
        if isinstance(model.predictor, Card):
            blocks.append(_points(model.predictor, model.training, facts.samples["train"]))
    return Section("cards", say("Scorecards"), blocks)
