"""The champion's decisions and accuracy by protected group."""

from collections.abc import Iterator

from woeflow._utils.messages import listed, say
from woeflow.dataset.columns import Labels
from woeflow.dataset.schema import Feature
from woeflow.report.document import Block, Column, Paragraph, Section, Table
from woeflow.report.facts import ROWS_OF, SAMPLE_NAMES, Facts, labelled, loan_columns
from woeflow.report.groups import FEWEST_ROWS_PER_GROUP, as_numbers_if_many, groups_of
from woeflow.report.lit_rows import finding_for
from woeflow.validation.elderly import elderly_shortfalls
from woeflow.validation.lights import Finding

_ROWS_FOR_REFERENCE = 100


def _table(facts: Facts, column: str, training: Labels, labels: Labels, sample: str) -> tuple[Block, list[Finding]]:
    groups = groups_of(Feature(column, "category"), *as_numbers_if_many(training, labels), facts.borrowers[sample])
    title = say("By {name}, on {rows}", name=column, rows=ROWS_OF[sample])
    if len(groups) < 2:
        text = say("{what}: no two groups of {rows} rows or more to compare.", what=title, rows=FEWEST_ROWS_PER_GROUP)
        return Paragraph(text), []
    names, segments = [name for name, _ in groups], facts.segments(sample, [members for _, members in groups])
    approval = [each.approval_rate for each in segments]
    # A small group's high rate may be luck, and would make every other group look wronged.
    large = [at for at, each in enumerate(segments) if len(each.outcome) >= _ROWS_FOR_REFERENCE] or range(len(names))
    reference = max(large, key=approval.__getitem__)
    ratios = [rate / approval[reference] if approval[reference] else 1.0 for rate in approval]
    lights = [facts.settings.limits.light("adverse_impact", ratio) for ratio in ratios]
    weighted = facts.weighting is not None
    columns: list[Column] = [
        (say("Group"), "text", names),
        *loan_columns([each.outcome for each in segments]),
        (labelled(say("Approval rate"), weighted), "percent", approval),
        (say("Adverse impact ratio"), "2", ratios),
        (say("Status"), "light", lights),
        ("AUC", "3", [each.auc for each in segments]),
        (labelled(say("Mean PD"), weighted), "percent", [each.mean_pd for each in segments]),
        (say("Jeffreys p-value"), "p", [each.jeffreys_p for each in segments]),
    ]
    shares = [
        say("group {name} (ratio {ratio:.2f})", name=name, ratio=ratio)
        for name, ratio in zip(names, ratios, strict=True)
    ]
    values = {"sample": SAMPLE_NAMES[sample], "name": column, "reference": names[reference]}
    return Table(title, columns), finding_for(
        shares,
        lights,
        lambda own: say(
            "{sample}: by {name}, the approval rate is low against that of group {reference} for {names}.",
            names=own,
            **values,
        ),
    )


def _against_the_elderly(facts: Facts) -> Iterator[Finding]:
    shortfalls: dict[str, dict[str, float]] = {}
    for model in dict.fromkeys([facts.results.champion, *facts.results.cards]):
        for name, points in elderly_shortfalls(facts.models[model], facts.samples["train"]):
            shortfalls.setdefault(name, {})[model] = points
    for name, by_model in shortfalls.items():
        text = say(
            "In {model}, applicants of 62 and over earn up to {points:.0f} points fewer for {name} than younger "
            "ones. In the United States, 12 CFR 1002.6(b)(2) forbids that: give it the trend descending, or "
            "exclude it.",
            model=listed(list(by_model)),
            points=max(*by_model.values(), 1),
            name=name,
        )
        yield Finding("amber", text)


def section(facts: Facts) -> Section:
    text = say(
        "Protected columns are never model inputs, but other features can stand in for them. The adverse impact "
        "ratio is a group's approval rate, by the champion's cutoff and policy, over the highest rate of a "
        "large group. Groups of fewer than {rows} rows are pooled.",
        rows=FEWEST_ROWS_PER_GROUP,
    )
    not_done = say("No fairness check was done: data.protected names no column.")
    columns = {name: sample.columns(facts.schema.protected) for name, sample in facts.samples.items()}
    parts = [
        _table(facts, name, training, labels, sample)
        for name, training in columns["train"].items()
        for sample in facts.held_back
        if isinstance(training, Labels) and isinstance(labels := columns[sample][name], Labels)
    ]
    blocks = [Paragraph(text if parts else not_done), *(block for block, _ in parts)]
    findings = [finding for _, found in parts for finding in found]
    return Section("fairness", say("Fairness"), blocks, [*findings, *_against_the_elderly(facts)])
