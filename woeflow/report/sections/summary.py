"""What a manager needs, in a minute."""

from collections.abc import Sequence

from woeflow._utils.messages import Message, Text, joined, say
from woeflow.dataset.columns import number_text
from woeflow.dataset.outcome import Outcome
from woeflow.metrics.ranking import Ranking
from woeflow.report.document import Block, Findings, Format, KeyFigures, Link, Paragraph, Section
from woeflow.report.facts import ROWS_OF, SAMPLE_NAMES, Facts, is_weighted, labelled
from woeflow.report.sections.benchmark import beyond_chance, verdict
from woeflow.report.sections.cards import NO_CARD
from woeflow.report.sections.strategy import Book, bad_rate_at, cutoff_figures
from woeflow.scoring.decisions import APPROVE
from woeflow.validation.lights import worst_first


def _approved_bad_rate(facts: Facts, model: str) -> Text:
    """At the champion's approval rate."""
    as_weighted, log_odds = facts.outcomes[facts.lead], facts.log_odds(facts.lead, model)
    real, weighted = (
        bad_rate_at(log_odds, Book.of(facts.decided[facts.lead], outcome, facts.settings).approval_rate, outcome)
        for outcome in (Outcome(as_weighted.bad), as_weighted)
    )
    if not is_weighted(as_weighted):
        return f"{real:.2%}"
    return say("{real:.2%} ({weighted:.2%} weighted)", real=real, weighted=weighted)


def _at_work(facts: Facts, outcome: Outcome) -> dict[str, float]:
    book = Book.of(facts.decided[facts.lead], outcome, facts.settings)
    auc = Ranking.of(facts.log_odds(facts.lead), outcome).auc
    return {"auc": auc, "approved": book.approval_rate, "before": outcome.bad_rate, "after": book.bad_rate}


def _described(facts: Facts, name: str) -> Text:
    training = facts.models[name].training
    if training.family != "blend":
        return name
    what = say("a weighted mix of {count} of the other models", count=len(training.settings))
    return say("{name} ({what})", name=name, what=what)


def _choice(facts: Facts) -> Message:
    results, name = facts.results, _described(facts, facts.results.champion)
    aucs = {each: result.validation_auc for each, result in results.models.items()}
    if len(facts.models) == 1:
        text = say("The champion is {champion}.", champion=name)
    elif aucs[results.champion] == max(aucs[each] for each in facts.models):
        text = say(
            "Of {count} models, {champion} ranks risk best in validation.", count=len(facts.models), champion=name
        )
    else:
        text = say("The champion is {champion}, chosen in evaluate.champion.", champion=name)
    best = next(iter(results.models))
    measured = say("{name} does better in validation, but is only measured and cannot be shipped.", name=best)
    return joined([text, "" if best in facts.models else measured])


def _champion_text(facts: Facts) -> Message:
    outcome, score = facts.outcomes[facts.lead], number_text(float(facts.champion.cutoff_score))
    if not facts.is_group(facts.lead, facts.decided[facts.lead] == APPROVE):
        return joined([_choice(facts), say("With a cutoff of {score} it approves next to nobody.", score=score)])
    text = say(
        "On {rows}, which it never saw, the champion scores a bad loan as riskier than a good one {auc:.0%} of the "
        "time. With a cutoff of {score} it approves {approved:.0%} of them, and the bad rate falls from {before:.1%} "
        "to {after:.1%}.",
        rows=ROWS_OF[facts.lead],
        score=score,
        **_at_work(facts, Outcome(outcome.bad)),
    )
    if not facts.weighting:
        return joined([_choice(facts), text])
    weighted = say(
        "Weighted by {keys}, its AUC is {auc:.3f}, it approves {approved:.0%}, and the bad rate falls from "
        "{before:.1%} to {after:.1%}.",
        keys=facts.weighting,
        **_at_work(facts, outcome),
    )
    return joined([_choice(facts), text, weighted])


def _rival_text(facts: Facts, rival: str) -> Message:
    results, name = facts.results, _described(facts, rival)
    champion, own = (results.models[each].samples[facts.lead] for each in (results.champion, rival))
    gap = own.metrics["gini"] - champion.metrics["gini"]
    is_challenger = rival == facts.rivals[0]
    who = (
        say("The best challenger is {name}.", name=name)
        if is_challenger
        else say("The best card is {name}.", name=name)
    )
    gain = say("gain {gap:.3f} of Gini", gap=gap) if gap >= 0 else say("lose {gap:.3f} of Gini", gap=-gap)
    text = say(
        "On {rows} it would {gain}, which is {certainty}. By score alone at the same approval rate, {own} of its "
        "approved loans go bad, against {best} for the champion.",
        rows=labelled(ROWS_OF[facts.lead], is_weighted(facts.samples[facts.lead].outcome)),
        gain=gain,
        certainty=beyond_chance(own.p_value or 0),
        own=_approved_bad_rate(facts, rival),
        best=_approved_bad_rate(facts, results.champion),
    )
    return joined([who, text])


def _figures(facts: Facts) -> KeyFigures:
    champion, by_user = facts.champion, is_weighted(facts.samples["test"].outcome)
    measured = facts.results.models[champion.name].samples
    shown = [(facts.lead, "Gini"), (facts.lead, "AUC"), (facts.lead, "KS"), ("test", "Gini")]
    figures: list[tuple[Text, object, Format]] = [(say("Champion"), champion.name, "text")]
    for sample, metric in dict.fromkeys(shown):
        name = say("{sample} {metric}", sample=SAMPLE_NAMES[sample], metric=metric)
        figures.append((labelled(name, by_user), measured[sample].metrics[metric.lower()], "3"))
    return KeyFigures([*figures, *cutoff_figures(facts), (say("Features used"), len(champion.features), "count")])


def _findings(sections: Sequence[Section]) -> Findings:
    found = [(finding, Link(each.key, each.title)) for each in sections for finding in each.findings]
    found.sort(key=lambda pair: pair[0].light != "red")
    return Findings(worst_first(finding for finding, _ in found), [link for _, link in found])


def section(facts: Facts, others: Sequence[Section]) -> Section:
    texts = [
        _champion_text(facts),
        *(_rival_text(facts, rival) for rival in facts.rivals),
        *([] if facts.results.cards else [NO_CARD]),
        *(verdict(facts, benchmark) for benchmark in facts.benchmarks),
    ]
    blocks: list[Block] = [
        _figures(facts),
        *map(Paragraph, texts),
        Paragraph(say("Findings that need attention"), is_heading=True),
        _findings(others),
    ]
    return Section("summary", say("Summary"), blocks)
