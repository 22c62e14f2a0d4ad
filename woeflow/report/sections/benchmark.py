"""The champion against the scores that are in use today."""

from collections.abc import Iterator
from typing import Any

from woeflow._utils.messages import Message, Text, joined, say
from woeflow.binning.public import FEWEST_BORROWERS
from woeflow.report.document import Block, Column, Format, Paragraph, Section, Table, by_row
from woeflow.report.facts import ROWS_OF, SAMPLE_NAMES, Facts, is_weighted, labelled
from woeflow.validation.benchmark import Benchmark, Loans, Match
from woeflow.validation.lights import Finding, Light, attention

CSV_COLUMNS = ("benchmark", "sample", "auc", "champion_auc", "p_value")


def csv_rows(facts: Facts) -> Iterator[dict[str, Any]]:
    for benchmark in facts.benchmarks:
        for sample in reversed(facts.held_back):
            found = benchmark.matches[sample]
            figures = (round(found.auc, 6), round(found.model_auc, 6), float(f"{found.p_value:.4g}")) if found else ()
            yield dict(zip(CSV_COLUMNS, (benchmark.name, sample, *(figures or [None] * 3)), strict=True))


def _light(facts: Facts, found: Match) -> Light:
    return facts.settings.limits.light("p_value", found.p_value) if found.auc > found.model_auc else "green"


def beyond_chance(p_value: float) -> Message:
    return say("beyond chance") if p_value < 0.05 else say("within chance")


def verdict(facts: Facts, benchmark: Benchmark) -> Message:
    """On the latest sample that can tell."""
    sample, found = next(((sample, found) for sample, found in benchmark.matches.items() if found), ("", None))
    if found is None:
        return say("{name} cannot be compared: no sample has goods and bads with that score.", name=benchmark.name)
    swaps = found.swaps
    own, other = swaps.both + swaps.model_only, swaps.both + swaps.benchmark_only
    ranking = say(
        "On {rows}, the champion's Gini is {own:.3f} and that of {name} {other:.3f}: a difference {certainty}.",
        name=benchmark.name,
        rows=labelled(ROWS_OF[sample], facts.weighting is not None),
        own=2 * found.model_auc - 1,
        other=2 * found.auc - 1,
        certainty=beyond_chance(found.p_value),
    )
    approving = say(
        "At equal approval, {own:.1%} of the champion's loans go bad, against {other:.1%} for {name}.",
        name=benchmark.name,
        own=own.bad_rate,
        other=other.bad_rate,
    )
    return joined([ranking, approving if own.rows >= FEWEST_BORROWERS else ""])


def _how_read(benchmark: Benchmark) -> Message:
    reading = benchmark.reading
    if reading.is_assumed:
        return say(
            "The training rows cannot tell which way {name} runs, so a higher value is taken as riskier. If its Gini "
            "is negative, it runs the other way, and this comparison does not hold.",
            name=benchmark.name,
        )
    if reading.is_by_bad_rate:
        return say("Its grades are ranked by their bad rates in the training rows; any other grade does not count.")
    if reading.scale:
        rising = say("Its grades are taken in their own order, and later ones as riskier, as in the training rows.")
        falling = say("Its grades are taken in their own order, and later ones as safer, as in the training rows.")
    else:
        rising = say("A higher value is taken as riskier, as in the training rows.")
        falling = say("A higher value is taken as safer, as in the training rows.")
    return rising if reading.higher_is_riskier else falling


def _ranking_table(facts: Facts, name: str, matches: dict[str, Match]) -> Table:
    rows = [
        (
            SAMPLE_NAMES[sample],
            each.rows,
            each.rows / len(facts.outcomes[sample]),
            2 * each.model_auc - 1,
            2 * each.auc - 1,
            2 * (each.model_auc - each.auc),
            each.p_value,
            _light(facts, each),
        )
        for sample, each in matches.items()
    ]
    headings: list[tuple[Text, Format]] = [
        (say("Sample"), "text"),
        (say("Rows with the score"), "count"),
        (say("Share of rows"), "percent"),
        (say("Champion's Gini"), "3"),
        (say("Benchmark's Gini"), "3"),
        (say("Champion's lead"), "3"),
        (say("Paired p-value"), "p"),
        (say("Status"), "light"),
    ]
    title = labelled(say("Ranking: {name}", name=name), is_weighted(facts.samples["test"].outcome))
    return Table(title, by_row(headings, rows))


def _swap_table(facts: Facts, name: str, sample: str, found: Match) -> Table:
    swaps, weighted = found.swaps, facts.weighting is not None
    sets: list[tuple[Text, Loans]] = [
        (say("Both"), swaps.both),
        (say("The champion only (swap in)"), swaps.model_only),
        (say("The benchmark only (swap out)"), swaps.benchmark_only),
        (say("Neither"), swaps.neither),
        (say("The champion, in all"), swaps.both + swaps.model_only),
        (say("The benchmark, in all"), swaps.both + swaps.benchmark_only),
    ]
    total = sum(loans.weight for _, loans in sets[:4])
    told = [loans if loans.rows >= FEWEST_BORROWERS else None for _, loans in sets]
    if any(1e-6 < loans.rows < FEWEST_BORROWERS for _, loans in sets[:4]):
        told[:4] = [None] * 4  # The totals, less the other sets, would give a small one away.
    columns: list[Column] = [
        (say("Approved by"), "text", [label for label, _ in sets]),
        (say("Rows"), "count", [loans.rows for _, loans in sets]),
        (labelled(say("Share of rows"), weighted), "percent", [loans.weight / total for _, loans in sets]),
        (labelled(say("Bads"), weighted), "count", [loans and loans.bads for loans in told]),
        (labelled(say("Bad rate"), weighted), "rate", [loans and loans.bad_rate for loans in told]),
    ]
    title = say("Swap sets: {name}, on {rows}", name=name, rows=ROWS_OF[sample])
    return Table(title, columns, strong_rows=[4, 5])


def section(facts: Facts) -> Section | None:
    if not facts.benchmarks:
        return None
    text = say(
        "Each benchmark is compared with the champion on the rows that have it: blanks and special values do not "
        "count. The paired test is DeLong's. For the swap sets, the benchmark approves as many of those rows as the "
        "champion does with its cutoff and policy. Loans that tie at the benchmark's cutoff each count in part."
    )
    blocks: list[Block] = [Paragraph(text)]
    findings: list[Finding] = []
    for benchmark in facts.benchmarks:
        name, matches = benchmark.name, {sample: each for sample, each in benchmark.matches.items() if each}
        blocks.append(Paragraph(name, is_heading=True))
        blocks.append(Paragraph(joined([verdict(facts, benchmark), _how_read(benchmark) if matches else ""])))
        blocks += [_ranking_table(facts, name, matches)] if matches else []
        if matches and benchmark.reading.is_assumed:
            findings.append(Finding("amber", _how_read(benchmark)))
        for sample, found in matches.items():
            blocks.append(_swap_table(facts, name, sample, found))
            behind = say(
                "{sample}: {name} ranks risk better than the champion (Gini {other:.3f} against {own:.3f}).",
                sample=SAMPLE_NAMES[sample],
                name=name,
                other=2 * found.auc - 1,
                own=2 * found.model_auc - 1,
            )
            findings += attention(_light(facts, found), behind)
    return Section("benchmark", say("Benchmark"), blocks, findings)
