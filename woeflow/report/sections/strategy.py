"""What each cutoff approves, loses and earns."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from woeflow._utils.messages import Text, joined, say
from woeflow.dataset.columns import Floats, Ints, number_text
from woeflow.dataset.outcome import Outcome
from woeflow.metrics.ranking import Ranking
from woeflow.models.scaling import logit
from woeflow.report.chart import Chart, Series, colour
from woeflow.report.document import Block, Column, Format, KeyFigures, Panel, Paragraph, Section, Table
from woeflow.report.facts import ROWS_OF, SAMPLE_NAMES, Facts, is_weighted, labelled
from woeflow.report.sections.policy import policy
from woeflow.report.settings import ReportSettings
from woeflow.scoring.decisions import APPROVE, REFER, decide
from woeflow.validation.lights import Finding

_APPROVAL_RATES = np.arange(5, 101, 5) / 100


@dataclass(frozen=True)
class Book:
    """What a set of decisions comes to. A referral is no approval."""

    approval_rate: float
    referral_rate: float
    bad_rate: float
    """Of the approved; NaN if there are none."""
    profit: float
    """Per applicant."""

    @classmethod
    def of(cls, decisions: Ints, outcome: Outcome, settings: ReportSettings) -> "Book":
        (good, bad), total = outcome.tally(decisions, REFER + 1), outcome.goods + outcome.bads
        rows, profit = good + bad, settings.gain_per_good * good[APPROVE] - settings.loss_per_bad * bad[APPROVE]
        bad_rate = bad[APPROVE] / rows[APPROVE] if rows[APPROVE] else np.nan
        return cls(rows[APPROVE] / total, rows[REFER] / total, bad_rate, profit / total)


def _approved(ranking: Ranking, rates: Floats) -> tuple[Floats, Floats]:
    """Approved goods and bads as shares of all applicants."""
    goods, bads = ranking.at_decline_rates(1 - rates)
    return (1 - goods) * (1 - ranking.outcome.bad_rate), (1 - bads) * ranking.outcome.bad_rate


def bad_rate_at(log_odds: Floats, approval_rate: float, outcome: Outcome) -> float:
    """By score alone."""
    _, bads = _approved(Ranking.of(log_odds, outcome), np.array([approval_rate]))
    return float(bads[0]) / approval_rate if approval_rate else 0.0


def cutoff_figures(facts: Facts) -> list[tuple[Text, object, Format]]:
    outcome = facts.outcomes[facts.lead]
    book, weighted = Book.of(facts.decided[facts.lead], outcome, facts.settings), is_weighted(outcome)
    figures: list[tuple[Text, object, Format]] = [
        (say("Cutoff score"), facts.champion.cutoff_score, "score"),
        (labelled(say("Approval rate"), weighted), book.approval_rate, "percent"),
    ]
    if book.referral_rate:
        figures.append((labelled(say("Referral rate"), weighted), book.referral_rate, "percent"))
    return figures


def _cutoffs(facts: Facts, break_even: float) -> dict[float, Text]:
    """The scores to offer, highest first, each with what is special about it."""
    champion = facts.champion
    deciles = np.quantile(champion.scaling.score(facts.log_odds("train")), np.arange(1, 10) / 10).round()
    notes: dict[float, list[Text]] = {score: [] for score in deciles.tolist()}
    notes.setdefault(champion.cutoff_score, []).append(say("The model's cutoff"))
    if 0 < break_even < 1:
        notes.setdefault(ceil(float(champion.scaling.score(logit(np.array(break_even))))), []).append(say("Break-even"))
    return {score: joined(notes[score], say(", ")) if notes[score] else "" for score in sorted(notes, reverse=True)}


def _cutoff_as_setting(facts: Facts) -> str:
    name = facts.champion.name
    key = f"models.{name}.cutoff" if "cutoff" in (facts.params["models"].get(name) or {}) else "train.cutoff"
    return f"{key}: {{score: {number_text(float(facts.champion.cutoff_score))}}}"


def _cutoff_table(facts: Facts, sample: str, cutoffs: dict[float, Text]) -> Table:
    as_weighted, standing = facts.outcomes[sample], facts.standings[sample]
    decisions = [decide(facts.champion.at_score(score), standing) for score in cutoffs]
    decisions.append(np.full(len(as_weighted), APPROVE))
    are_told = [facts.is_group(sample, each == APPROVE) or not (each == APPROVE).any() for each in decisions]

    def figures(outcome: Outcome) -> list[Column]:
        books, weighted = [Book.of(each, outcome, facts.settings) for each in decisions], is_weighted(outcome)
        referrals, bad_rates = [each.referral_rate for each in books], [each.bad_rate for each in books]
        profits = [each.profit for each in books]
        referred: list[Column] = [(labelled(say("Referral rate"), weighted), "percent", referrals)]
        return [
            (labelled(say("Approval rate"), weighted), "percent", [each.approval_rate for each in books]),
            *(referred if any(referrals) else []),
            (labelled(say("Bad rate of approved"), weighted), "rate", np.where(are_told, bad_rates, np.nan)),
            (labelled(say("Profit per applicant"), weighted), "3", np.where(are_told, profits, np.nan)),
        ]

    notes = [*cutoffs.values(), say("Approve all")]
    columns: list[Column] = [
        (say("Cutoff score"), "score", [*cutoffs, None]),
        *figures(Outcome(as_weighted.bad)),
        *(figures(as_weighted) if is_weighted(as_weighted) else []),
        ("", "text", notes),
    ]
    note = say(
        "A cutoff is the lowest score that it approves, before any rule or referral. To get a row's decisions, put its "
        "score in params.yaml, as in {example}. The cutoffs on offer are the tenths of the training rows.",
        example=_cutoff_as_setting(facts),
    )
    title = say("The champion at each cutoff, on {rows}", rows=ROWS_OF[sample])
    return Table(title, columns, note, [at for at, each in enumerate(notes) if each])


def _charts(facts: Facts) -> Panel:
    gain, loss, outcome = facts.settings.gain_per_good, facts.settings.loss_per_bad, facts.outcomes[facts.lead]
    risk, profit = [], []
    for at, name in enumerate([facts.champion.name, *facts.rivals]):
        goods, bads = _approved(Ranking.of(facts.log_odds(facts.lead, name), outcome), _APPROVAL_RATES)
        risk.append(Series(name, (bads / _APPROVAL_RATES).tolist(), _APPROVAL_RATES.tolist(), colour(at)))
        profit.append(Series(name, (gain * goods - loss * bads).tolist(), _APPROVAL_RATES.tolist(), colour(at)))
    weighted, across = is_weighted(outcome), say("Approval rate")
    charts = [
        Chart(labelled(say("Approval rate against bad rate"), weighted), across, say("Bad rate of approved"), risk),
        Chart(labelled(say("Expected profit"), weighted), across, say("Profit per applicant"), profit, y_percent=False),
    ]
    return Panel(charts, say("By score alone, on {rows}", rows=ROWS_OF[facts.lead]))


def _losses(facts: Facts, break_even: float) -> list[Finding]:
    weighting = say("The loans are weighted by {keys}.", keys=facts.weighting) if facts.weighting else ""

    def losing(sample: str) -> Text:
        return say(
            "{sample}: at the stated gain and loss, the model's cutoff loses money. Break-even is at a PD of {pd:.1%}.",
            sample=SAMPLE_NAMES[sample],
            pd=break_even,
        )

    books = {each: Book.of(facts.decided[each], facts.outcomes[each], facts.settings) for each in facts.held_back}
    return [Finding("amber", joined([losing(each), weighting])) for each, book in books.items() if book.profit < 0]


def section(facts: Facts) -> Section:
    gain, loss = facts.settings.gain_per_good, facts.settings.loss_per_bad
    break_even = gain / (gain + loss) if gain + loss else 0.5
    text = say(
        "With a gain of {gain:g} per good loan and a loss of {loss:g} per bad one (report.gain_per_good and "
        "report.loss_per_bad), a loan breaks even at a PD of {pd:.1%}. The figures hold for applicants like those in "
        "the table, who were all once approved.",
        gain=gain,
        loss=loss,
        pd=break_even,
    )
    cutoffs = _cutoffs(facts, break_even)
    blocks: list[Block] = [
        Paragraph(say("The champion, {name}, on {rows}:", name=facts.champion.name, rows=ROWS_OF[facts.lead])),
        KeyFigures(cutoff_figures(facts)),
        *policy(facts),
        Paragraph(say("Other cutoffs"), is_heading=True),
        Paragraph(text),
        *(_cutoff_table(facts, sample, cutoffs) for sample in facts.held_back),
        _charts(facts),
    ]
    idle = [Finding("amber", note) for note in facts.results.idle_rules]
    return Section("strategy", say("Strategy"), blocks, [*idle, *_losses(facts, break_even)])
