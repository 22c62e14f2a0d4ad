"""What a manager needs, in a minute."""

from collections.abc import Sequence

from woeflow._utils.messages import Message, Text, joined, say
from woeflow.dataset.outcome import Outcome
from woeflow.metrics.ranking import Ranking
from woeflow.report.document import Block, Findings, Format, KeyFigures, Paragraph, Section
from woeflow.report.facts import Facts, is_weighted, labelled
from woeflow.report.sections.cards import NO_CARD
from woeflow.report.sections.strategy import bad_rate_at, operating_point
from woeflow.validation.lights import worst_first


def _approved_bad_rate(facts: Facts, model: str) -> Text:
    """At the champion's approval rate."""
    as_weighted = facts.outcomes["test"]
    real, weighted = (
        bad_rate_at(facts, model, operating_point(facts, outcome)[0], outcome)
        for outcome in (Outcome(as_weighted.bad), as_weighted)
    )
    if not is_weighted(as_weighted):
        return f"{real:.2%}"
    return say("{real:.2%} ({weighted:.2%} weighted)", real=real, weighted=weighted)


def _at_work(facts: Facts, outcome: Outcome) -> dict[str, float]:
    approved, after = operating_point(facts, outcome)
    auc = Ranking.of(facts.log_odds("test"), outcome).auc
    return {"auc": auc, "approved": approved, "before": outcome.bad_rate, "after": after}


def _card_text(facts: Facts) -> Message:
    results = facts.results
    if not results.cards:
        return NO_CARD
    card = results.cards[0]
    if card == results.champion:
        return say(
            "The champion is itself a points card, so a model that can be read and explained costs no accuracy here."
        )
    best, own = (results.models[name].samples["test"] for name in (results.champion, card))
    gap = best.metrics["auc"] - own.metrics["auc"]
    cost = (
        say("Choosing it costs {gap:.3f} of AUC", gap=gap)
        if gap > 0
        else say("On the test rows it is {gap:.3f} of AUC ahead", gap=-gap)
    )
    return say(
        "The best points card is {card}, with a test AUC of {auc}. {cost}, {certainty}. At the same approval rate, "
        "{own} of its approved loans go bad, against {best} for the champion.",
        card=card,
        auc=labelled(f"{own.metrics['auc']:.3f}", is_weighted(facts.samples["test"].outcome)),
        cost=cost,
        certainty=say("which is more than chance") if (own.p_value or 0) < 0.05 else say("which is within chance"),
        own=_approved_bad_rate(facts, card),
        best=_approved_bad_rate(facts, results.champion),
    )


def section(facts: Facts, others: Sequence[Section]) -> Section:
    champion = facts.champion
    test = facts.results.models[champion.name].samples["test"].metrics
    outcome, by_user = facts.outcomes["test"], is_weighted(facts.samples["test"].outcome)
    name: Text = champion.name
    if champion.training.family == "blend":
        what = say("a weighted mix of {count} of the other models", count=len(champion.training.settings))
        name = say("{name} ({what})", name=name, what=what)
    figures: list[tuple[Text, object, Format]] = [
        (say("Champion"), champion.name, "text"),
        (labelled(say("Test AUC"), by_user), test["auc"], "3"),
        (labelled(say("Test Gini"), by_user), 2 * test["auc"] - 1, "3"),
        (labelled(say("Test KS"), by_user), test["ks"], "3"),
        (say("Features used"), len(champion.features), "count"),
    ]
    text = say(
        "Of {count} models, {champion} ranks risk best in validation. On loans that it never saw, it scores a bad "
        "loan as riskier than a good one {auc:.0%} of the time. At its cutoff it approves {approved:.0%} of them, and "
        "the bad rate falls from {before:.1%} to {after:.1%}.",
        count=len(facts.models),
        champion=name,
        **_at_work(facts, Outcome(outcome.bad)),
    )
    if facts.weighting:
        weighted = say(
            "Weighted by {keys}, its AUC is {auc:.3f}, it approves {approved:.0%}, and the bad rate falls from "
            "{before:.1%} to {after:.1%}.",
            keys=facts.weighting,
            **_at_work(facts, outcome),
        )
        text = joined([text, weighted])
    if (best := next(iter(facts.results.models))) != champion.name:
        text = joined(
            [text, say("{name} does better in validation, but is only measured and cannot be shipped.", name=best)]
        )
    blocks: list[Block] = [
        KeyFigures(figures),
        Paragraph(text),
        Paragraph(_card_text(facts)),
        Paragraph(say("Findings that need attention"), is_heading=True),
        Findings(worst_first(finding for other in others for finding in other.findings)),
    ]
    return Section("summary", say("Summary"), blocks)
