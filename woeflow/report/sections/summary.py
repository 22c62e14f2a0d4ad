"""What a manager needs, in a minute."""

from collections.abc import Sequence

from woeflow._utils.messages import Message, Text, joined, say
from woeflow.report.document import Block, Findings, Format, KeyFigures, Paragraph, Section
from woeflow.report.facts import Facts
from woeflow.report.sections.cards import NO_CARD
from woeflow.report.sections.strategy import bad_rate_at, operating_point
from woeflow.validation.lights import worst_first


def _card_text(facts: Facts, approval_rate: float) -> Message:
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
        "The best points card is {card}, with a test AUC of {auc:.3f}. {cost}, {certainty}. At the same approval rate, "
        "{own:.2%} of its approved loans go bad, against {best:.2%} for the champion.",
        card=card,
        auc=own.metrics["auc"],
        cost=cost,
        certainty=say("which is more than chance") if (own.p_value or 0) < 0.05 else say("which is within chance"),
        own=bad_rate_at(facts, card, approval_rate),
        best=bad_rate_at(facts, results.champion, approval_rate),
    )


def section(facts: Facts, others: Sequence[Section]) -> Section:
    champion = facts.champion
    test = facts.results.models[champion.name].samples["test"].metrics
    approval_rate, bad_rate = operating_point(facts)
    name: Text = champion.name
    if champion.training.family == "blend":
        what = say("a weighted mix of {count} of the other models", count=len(champion.training.settings))
        name = say("{name} ({what})", name=name, what=what)
    figures: list[tuple[Text, object, Format]] = [
        (say("Champion"), champion.name, "text"),
        (say("Test AUC"), test["auc"], "3"),
        (say("Test Gini"), 2 * test["auc"] - 1, "3"),
        (say("Test KS"), test["ks"], "3"),
        (say("Features used"), len(champion.features), "count"),
    ]
    text = say(
        "Of {count} models, {champion} ranks risk best in validation. On loans that it never saw, it scores a bad "
        "loan as riskier than a good one {auc:.0%} of the time. At its cutoff it approves {approved:.0%} of them, and "
        "the bad rate falls from {before:.1%} to {after:.1%}.",
        count=len(facts.models),
        champion=name,
        auc=test["auc"],
        approved=approval_rate,
        before=facts.outcomes["test"].bad_rate,
        after=bad_rate,
    )
    if (best := next(iter(facts.results.models))) != champion.name:
        text = joined(
            [text, say("{name} does better in validation, but is only measured and cannot be shipped.", name=best)]
        )
    blocks: list[Block] = [
        KeyFigures(figures),
        Paragraph(text),
        Paragraph(_card_text(facts, approval_rate)),
        Paragraph(say("Findings that need attention"), is_heading=True),
        Findings(worst_first(finding for other in others for finding in other.findings)),
    ]
    return Section("summary", say("Summary"), blocks)
