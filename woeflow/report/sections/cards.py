"""The points cards."""

from itertools import pairwise

import numpy as np
from matplotlib.ticker import MaxNLocator

from woeflow._utils.messages import Text, joined, say
from woeflow.dataset.columns import Floats
from woeflow.dataset.outcome import Outcome
from woeflow.metrics.calibration import Groups, equal_groups
from woeflow.models.additive import Card
from woeflow.models.model import Training
from woeflow.models.scaling import probability
from woeflow.report.chart import PALETTE, Chart, Series, bars, colour
from woeflow.report.document import Block, Column, Panel, Paragraph, Section, Table
from woeflow.report.facts import ROWS_OF, Facts, is_weighted, labelled, loan_columns
from woeflow.report.sections.choices import points_by_hand
from woeflow.report.sections.points import points_table

NO_CARD = say("No points card was trained. Add `scorecard` to `models` to get one.")


def _coefficients(name: str, training: Training) -> Table:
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
    return Table(say("Coefficients on WOE: {model}", model=name), columns, note)


def _distribution(title: Text, score: Floats, outcome: Outcome) -> Chart:
    edges = np.asarray(MaxNLocator(24, integer=True).tick_values(*np.quantile(score, [0.002, 0.998])))
    good, bad = outcome.tally(np.clip(edges.searchsorted(score, "right") - 1, 0, len(edges) - 1), len(edges))
    series = [bars(say("Goods"), good / good.sum(), PALETTE[0]), bars(say("Bads"), bad / bad.sum(), PALETTE[1])]
    names = [f"{edge:.0f}" for edge in edges]
    return Chart(title, say("Score from"), say("Share of each class"), series, names)


def _bands(title: Text, score: Floats, chance: Floats, outcome: Outcome) -> Table:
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
    return Table(title, columns, note)


def _by_length(facts: Facts) -> list[Block]:
    curves = {name: facts.predictions[name].aucs_by_length for name in facts.results.cards}
    longest = max(map(len, curves.values()), default=0)
    if longest < 2:
        return []
    padded = {name: [*aucs, *[np.nan] * (longest - len(aucs))] for name, aucs in curves.items() if aucs}
    series = [Series(name, aucs, None, colour(at), "marked") for at, (name, aucs) in enumerate(padded.items())]
    lengths, title = [str(length) for length in range(1, longest + 1)], say("Validation AUC by number of features")
    chart = Chart(title, say("Features"), say("Validation AUC"), series, lengths, y_percent=False, from_zero=False)
    table = Table("", [(say("Features"), "text", lengths), *((name, "4", aucs) for name, aucs in padded.items())])
    note = say(
        "Each fold's card loses the feature that adds least, again and again, and its other points are scaled to make "
        "up for it. To shorten or lengthen a card, set its max_features."
    )
    return [Panel([chart, table], note=note)]


def section(facts: Facts) -> Section:
    scaling, outcome = facts.champion.scaling, facts.outcomes[facts.lead]
    text = say(
        "A card's points add up to the score, and the PD follows from that sum. A higher score is safer: "
        "{score:g} points mean {odds:g} goods to one bad, and every {pdo:g} more double those odds.",
        score=scaling.base_score,
        odds=scaling.base_odds,
        pdo=scaling.pdo,
    )
    blocks: list[Block] = [Paragraph(text if facts.results.cards else NO_CARD), *_by_length(facts)]
    for name in sorted(facts.results.cards, key=lambda name: name != facts.results.champion):
        model, log_odds = facts.models[name], facts.log_odds(facts.lead, name)
        role = say("champion") if model is facts.champion else say("challenger")
        blocks.append(Paragraph(say("{name} ({what})", name=name, what=role), is_heading=True))
        if isinstance(model.predictor, Card):
            blocks += [points_table(facts, model, model.predictor), *points_by_hand(facts, name)]
        if model.training.coefficients:
            blocks.append(_coefficients(name, model.training))
        score, where = scaling.score(log_odds).round(), {"model": name, "rows": ROWS_OF[facts.lead]}
        bands = _bands(say("Score bands: {model}, on {rows}", **where), score, probability(log_odds), outcome)
        blocks.append(Panel([bands, _distribution(say("Scores: {model}, on {rows}", **where), score, outcome)]))
    return Section("cards", say("Scorecards"), blocks)
