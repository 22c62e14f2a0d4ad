"""The points cards."""

from itertools import pairwise

import numpy as np
from matplotlib.ticker import MaxNLocator

from woeflow.bins.woe import public_labels
from woeflow.core.columns import Floats
from woeflow.evaluation.calibration_tests import Groups, equal_groups
from woeflow.models.additive import Card
from woeflow.models.model import Model
from woeflow.models.scaling import probability
from woeflow.report.chart import PALETTE, Chart, Series
from woeflow.report.document import Block, Heading, Panel, Section, Table, Text
from woeflow.report.facts import Facts


def _points(facts: Facts, model: Model, card: Card) -> Table:
    say = facts.words
    rows: list[tuple[object, ...]] = [(say("Base points"), "", "", None, None, card.base)]
    firsts = [0]
    for term in sorted(card.terms, key=lambda term: -np.ptp(term.by_slot)):
        bins, labels = term.bins, public_labels(term.bins)
        firsts.append(len(rows))
        shape = say.message((model.training.shapes or {}).get(bins.feature, ""))
        if labels is None:
            rows.append(
                (
                    bins.feature,
                    shape,
                    say("Its {count:,} bins are too many, or too small, to list.", count=bins.ordinary),
                    None,
                    None,
                    None,
                )
            )
        for at, slot in enumerate([*bins.shown, bins.size - 1] if labels else ()):
            count, label = bins.counts[slot], say.bin_label((labels or [])[slot])
            figures = (count / bins.counts.sum(), bins.bad[slot] / count) if count else (None, None)
            rows.append((*(("", "") if at else (bins.feature, shape)), label, *figures, term.values[slot]))
    columns: list[Heading] = [
        (say("Feature"), "text"),
        (say("Shape of risk"), "text"),
        (say("Bin"), "text"),
        (say("Share of rows"), "percent"),
        (say("Bad rate"), "percent"),
        (say("Points"), "whole"),
    ]
    if not model.training.shapes:
        columns, rows = [columns[0], *columns[2:]], [(row[0], *row[2:]) for row in rows]
    left_out = [
        say("{name} ({what})", name=name, what=say.message(why))
        for name, why in (model.training.left_out or {}).items()
    ]
    note = say("Shares and bad rates are of the training rows. Unseen stands for any value without a row of its own.")
    note += " " + say("Selected, but not on this card: {names}.", names=say.listing(left_out, 20)) if left_out else ""
    return Table(say("Points"), columns, rows, note, firsts)


def _coefficients(facts: Facts, model: Model) -> Table:
    say = facts.words
    return Table(
        say("Coefficients on WOE"),
        [
            (say("Feature"), "text"),
            (say("Estimate"), "4"),
            (say("Standard error"), "4"),
            (say("p-value"), "p"),
            ("VIF", "2"),
        ],
        [
            (
                say("Intercept") if each.vif is None else each.feature,
                each.estimate,
                each.standard_error,
                each.p_value,
                each.vif,
            )
            for each in model.training.coefficients
        ],
        say(
            "Before calibration, which multiplies them by {slope:.3f}. The bins were chosen on the same rows, "
            "so the p-values are on the low side.",
            slope=model.training.calibration_slope,
        ),
    )


def _distribution(facts: Facts, score: Floats) -> Chart:
    say, outcome = facts.words, facts.outcomes["test"]
    edges = np.asarray(MaxNLocator(24, integer=True).tick_values(*np.quantile(score, [0.002, 0.998])))
    good, bad = outcome.tally(np.clip(edges.searchsorted(score, "right") - 1, 0, len(edges) - 1), len(edges))
    series = [
        Series(say("Goods"), (good / good.sum()).tolist(), None, PALETTE[0], "bars"),
        Series(say("Bads"), (bad / bad.sum()).tolist(), None, PALETTE[1], "bars"),
    ]
    return Chart(
        say("Scores of the test rows"),
        say("Score from"),
        say("Share of each class"),
        series,
        [f"{edge:.0f}" for edge in edges],
    )


def _bands(facts: Facts, score: Floats, chance: Floats) -> Table:
    say, outcome = facts.words, facts.outcomes["test"]
    band, edges = equal_groups(score, outcome, 10)
    groups = Groups.of(band, len(edges) + 1, chance, outcome)
    bads, goods = np.cumsum(groups.bad) / outcome.bads, np.cumsum(groups.weight - groups.bad) / outcome.goods
    names = [f"≤ {edge:.0f}" for edge in edges[:1]] + [f"{low + 1:.0f} – {high:.0f}" for low, high in pairwise(edges)]
    names.append(f"≥ {edges[-1] + 1:.0f}" if len(edges) else say("All"))
    return Table(
        say("Score bands on the test rows"),
        [
            *(
                (say("Score"), "text"),
                (say("Rows"), "count"),
                (say("Bads"), "count"),
                (say("Bad rate"), "percent"),
                (say("Mean PD"), "percent"),
            ),
            *((say("Lift"), "2"), (say("Bads captured"), "percent"), (say("Goods captured"), "percent"), ("KS", "3")),
        ],
        list(
            zip(
                names,
                groups.weight,
                groups.bad,
                groups.bad_rate,
                groups.mean_pd,
                groups.bad_rate / outcome.bad_rate,
                bads,
                goods,
                np.abs(bads - goods),
                strict=True,
            )
        ),
        say("KS here is at the bands' edges; the leaderboard's is the highest at any score."),
    )


def section(facts: Facts) -> Section:
    say, scaling = facts.words, facts.champion.scaling
    text = say(
        "A card's points add up to the score, and the PD follows from that sum. A higher score is safer: "
        "{score:g} points mean {odds:g} goods "
        "to one bad, and every {pdo:g} more double those odds.",
        score=scaling.base_score,
        odds=scaling.base_odds,
        pdo=scaling.pdo,
    )
    blocks: list[Block] = [
        Text(
            text if facts.results.cards else say("No points card was trained. Add `scorecard` to `models` to get one.")
        )
    ]
    for name in facts.results.cards:
        model, log_odds = facts.models[name], facts.log_odds("test", name)
        score = scaling.score(log_odds).round()
        blocks.append(Panel([_bands(facts, score, probability(log_odds)), _distribution(facts, score)], name))
        if model.training.coefficients:
            blocks.append(_coefficients(facts, model))
        if isinstance(model.predictor, Card):
            blocks.append(_points(facts, model, model.predictor))
    return Section("cards", say("Scorecards"), blocks)
