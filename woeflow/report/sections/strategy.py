"""What each cutoff approves, loses and earns."""

import numpy as np

from woeflow._utils.messages import Text, joined, say
from woeflow.dataset.columns import Floats
from woeflow.dataset.outcome import Outcome
from woeflow.metrics.ranking import Ranking
from woeflow.models.scaling import logit, probability
from woeflow.report.chart import Chart, Series, colour
from woeflow.report.document import Column, Panel, Paragraph, Section, Table
from woeflow.report.facts import Facts, is_weighted, labelled
from woeflow.validation.lights import attention

_APPROVAL_RATES = np.arange(5, 101, 5) / 100


def _approved(ranking: Ranking, rates: Floats) -> tuple[Floats, Floats]:
    """Approved goods and bads as shares of all applicants."""
    goods, bads = ranking.at_decline_rates(1 - rates)
    return (1 - goods) * (1 - ranking.outcome.bad_rate), (1 - bads) * ranking.outcome.bad_rate


def bad_rate_at(facts: Facts, model: str, approval_rate: float, outcome: Outcome) -> float:
    _, bads = _approved(Ranking.of(facts.log_odds("test", model), outcome), np.array([approval_rate]))
    return float(bads[0]) / approval_rate if approval_rate else 0.0


def _at_cutoff(facts: Facts, cutoff: float, outcome: Outcome) -> tuple[float, float, float]:
    """The champion's approval rate, the bad rate of the approved, and the profit per applicant."""
    settings = facts.settings
    approved, total = outcome[facts.pd("test") < cutoff], outcome.goods + outcome.bads
    profit = (settings.gain_per_good * approved.goods - settings.loss_per_bad * approved.bads) / total
    return (approved.goods + approved.bads) / total, approved.bad_rate if len(approved) else 0.0, profit


def operating_point(facts: Facts, outcome: Outcome) -> tuple[float, float]:
    return _at_cutoff(facts, facts.champion.cutoff, outcome)[:2]


def _cutoff_table(facts: Facts, break_even: float) -> Table:
    scaling = facts.champion.scaling
    whole_scores = np.unique(np.quantile(scaling.score(facts.log_odds("test")), np.arange(1, 10) / 10).round())
    cutoffs: list[tuple[float, Text]] = [
        (chance, "") for chance in probability(scaling.log_odds(whole_scores)).tolist()
    ]
    cutoffs += [
        (facts.champion.cutoff, say("The model's cutoff")),
        (break_even, say("Break-even")),
        (1.0, say("Approve all")),
    ]
    chances, notes = zip(*sorted(cutoffs, key=lambda cutoff: cutoff[0]), strict=True)
    as_weighted = facts.outcomes["test"]

    def figures(outcome: Outcome) -> list[Column]:
        approval, bad_rate, profit = zip(*(_at_cutoff(facts, chance, outcome) for chance in chances), strict=True)
        weighted = is_weighted(outcome)
        return [
            (labelled(say("Approval rate"), weighted), "percent", approval),
            (labelled(say("Bad rate of approved"), weighted), "rate", bad_rate),
            (labelled(say("Profit per applicant"), weighted), "3", profit),
        ]

    scores = np.where(np.less(chances, 1), scaling.score(logit(np.array(chances))), np.nan)
    columns: list[Column] = [
        (say("Approve above score"), "1", scores),
        (say("Decline from PD"), "rate", chances),
        *figures(Outcome(as_weighted.bad)),
        *(figures(as_weighted) if is_weighted(as_weighted) else []),
        ("", "text", notes),
    ]
    named = [at for at, note in enumerate(notes) if note]
    return Table(say("The champion at each cutoff, on the test rows"), columns, strong_rows=named)


def section(facts: Facts) -> Section:
    champion, gain, loss = facts.champion, facts.settings.gain_per_good, facts.settings.loss_per_bad
    risk, profit = [], []
    for at, name in enumerate(dict.fromkeys([champion.name, *facts.results.cards[:1]])):
        goods, bads = _approved(Ranking.of(facts.log_odds("test", name), facts.outcomes["test"]), _APPROVAL_RATES)
        risk.append(Series(name, (bads / _APPROVAL_RATES).tolist(), _APPROVAL_RATES.tolist(), colour(at)))
        profit.append(Series(name, (gain * goods - loss * bads).tolist(), _APPROVAL_RATES.tolist(), colour(at)))
    break_even = gain / (gain + loss) if gain + loss else 0.5
    text = say(
        "With a gain of {gain:g} per good loan and a loss of {loss:g} per bad one (report.gain_per_good and "
        "report.loss_per_bad), a loan breaks even at a PD of {pd:.1%}. The figures hold for applicants like those in "
        "the table, who were all once approved.",
        gain=gain,
        loss=loss,
        pd=break_even,
    )
    weighted = is_weighted(facts.outcomes["test"])
    charts = [
        Chart(
            labelled(say("Approval rate against bad rate"), weighted),
            say("Approval rate"),
            say("Bad rate of approved"),
            risk,
        ),
        Chart(
            labelled(say("Expected profit"), weighted),
            say("Approval rate"),
            say("Profit per applicant"),
            profit,
            y_percent=False,
        ),
    ]
    losing = say(
        "At the stated gain and loss, the model's cutoff loses money. Break-even is at a PD of {pd:.1%}.", pd=break_even
    )
    if facts.weighting:
        losing = joined([losing, say("The loans are weighted by {keys}.", keys=facts.weighting)])
    findings = attention(
        "amber" if _at_cutoff(facts, champion.cutoff, facts.outcomes["test"])[2] < 0 else "green", losing
    )
    return Section(
        "strategy", say("Strategy"), [Paragraph(text), Panel(charts), _cutoff_table(facts, break_even)], findings
    )
