"""The champion's calibration, concentration and stability, by the ECB's formulas."""

from typing import Any

import numpy as np

from woeflow._utils.messages import joined, say
from woeflow.binning.public import FEWEST_BORROWERS
from woeflow.dataset.columns import Ints
from woeflow.metrics.calibration import Groups, brier, concentration, equal_groups
from woeflow.metrics.ranking import Ranking, auc_fall_z, upper_p
from woeflow.models.scaling import probability
from woeflow.report.document import Block, Column, Paragraph, Section, Table, by_row
from woeflow.report.facts import SAMPLE_NAMES, Facts, is_weighted, labelled, loan_columns, rate_text
from woeflow.report.lit_rows import finding_for
from woeflow.report.sections.stability import by_period, feature_stability, score_psi, too_few_rows
from woeflow.validation.lights import Finding, attention, lit, unless_chance

JEFFREYS_NOTE = say(
    "A small Jeffreys p-value means that the PD is too low. Even right PDs give a p-value below 0.05 in one grade "
    "out of 20."
)


def _grade_table(facts: Facts, sample: str, grade: Ints, grades: Groups, whole: Groups) -> tuple[Table, list[Finding]]:
    held, edges = np.flatnonzero(grades.weight), np.array([0, *facts.grades, 1])
    used = held[[facts.is_group(sample, grade == each) for each in held]]
    outcome, p_values = facts.outcomes[sample], [*grades.jeffreys()[used], *whole.jeffreys()]
    weighted, lights = is_weighted(outcome), [facts.settings.limits.light("p_value", each) for each in p_values]
    columns: list[Column] = [
        (say("Grade"), "text", [*map(str, used + 1), say("All")]),
        (say("PD above"), "rate", [*edges[used], None]),
        (say("PD up to"), "rate", [*edges[used + 1], None]),
        (labelled(say("Share of rows"), weighted), "percent", [*grades.weight[used] / whole.weight, 1]),
        *loan_columns([*(outcome[grade == each] for each in used), outcome], "rate"),
        (labelled(say("Mean PD"), weighted), "rate", [*grades.mean_pd[used], *whole.mean_pd]),
        (say("Jeffreys p-value"), "p", p_values),
        (say("Status"), "light", lights),
    ]
    name = SAMPLE_NAMES[sample]
    too_low = finding_for(  # The last row is the test of the mean PD, which has a finding of its own.
        [*map(str, used + 1)],
        lights[:-1],
        lambda own: say("{sample}: the PDs are too low in these rating grades: {names}.", sample=name, names=own),
    )
    few = say("Grades of fewer than {count} borrowers count only under All.", count=FEWEST_BORROWERS)
    note = joined([JEFFREYS_NOTE, few if len(used) < len(held) else ""])
    return Table(say("Rating grades: {sample}", sample=name), columns, note, [len(used)]), too_low


def _auc_checks(facts: Facts, sample: str, grade: Ints) -> tuple[list[tuple[Any, ...]], list[Finding]]:
    limits, measured = facts.settings.limits, facts.results.models[facts.results.champion].samples
    if sample != "oot" or sample not in measured:
        return [], []
    then = Ranking.of(np.searchsorted(facts.grades, facts.pd("test")).astype(float), facts.outcomes["test"])
    now = Ranking.of(grade.astype(float), facts.outcomes[sample])
    z = auc_fall_z(then, now)
    p_value = upper_p(z)
    test, late = (measured[name].metrics["auc"] for name in ("test", sample))
    light = unless_chance(limits.light("auc_gap", test - late), limits.light("p_value", p_value) == "green")
    rows = [
        (say("AUC lost since the test sample"), test - late, None, lit(light)),
        (say("AUC on grades against the test sample (S)"), z, p_value, limits.light("p_value", p_value)),
    ]
    fallen = say("Out of time, the champion's AUC falls from {test:.3f} to {late:.3f}.", test=test, late=late)
    unsure = [say("AUC out of time ({test:.3f} to {late:.3f})", test=test, late=late)] if light == "grey" else []
    on_grades = say("Out of time, the AUC on rating grades is below the test sample's by more than chance.")
    findings = attention(light, fallen) + attention(limits.light("p_value", p_value), on_grades)
    return rows, findings + too_few_rows(unsure)


def _checks(facts: Facts, sample: str) -> tuple[list[Block], list[Finding]]:
    limits, name = facts.settings.limits, SAMPLE_NAMES[sample]
    log_odds, outcome = facts.log_odds(sample), facts.outcomes[sample]
    chance = probability(log_odds)
    grade = np.searchsorted(facts.grades, chance)
    grades, whole = Groups.of(grade, len(facts.grades) + 1, chance, outcome), Groups.whole(chance, outcome)
    tenth, edges = equal_groups(chance, outcome, 10)
    statistic, fit_p = Groups.of(tenth, len(edges) + 1, chance, outcome).hosmer_lemeshow()
    variation, herfindahl = concentration(grades.weight)
    shift, shift_light = score_psi(facts, log_odds, outcome)
    auc_rows, findings = _auc_checks(facts, sample, grade)
    level_p = whole.jeffreys()[0]
    level_light, fit_light = limits.light("p_value", level_p), limits.light("p_value", fit_p)
    rows = [
        (say("Jeffreys test of the mean PD"), None, level_p, level_light),
        (say("Hosmer-Lemeshow, by tenth of PD"), statistic, fit_p, fit_light),
        (say("Brier score"), brier(chance, outcome), None, None),
        (say("Brier score of a constant PD"), outcome.bad_rate * (1 - outcome.bad_rate), None, None),
        (say("Concentration in grades: coefficient of variation"), variation, None, None),
        (say("Concentration in grades: Herfindahl index"), herfindahl, None, limits.light("concentration", herfindahl)),
        (say("PSI of the score against training"), shift, None, lit(shift_light)),
        *auc_rows,
    ]
    weighted = is_weighted(outcome)
    too_low = say(
        "{sample}: the PDs are too low. They average {pd}, and {rate} went bad.",
        sample=name,
        pd=labelled(f"{whole.mean_pd[0]:.1%}", weighted),
        rate=rate_text(outcome.bad.mean(), outcome.bad_rate if weighted else None),
    )
    uneven = say(
        "{sample}: in some score bands, PD and bad rate differ by more than chance (Hosmer-Lemeshow).", sample=name
    )
    shifted = say("{sample}: the scores have shifted since training (PSI {psi:.2f}).", sample=name, psi=shift)
    grade_table, by_grade = _grade_table(facts, sample, grade, grades, whole)
    findings += attention(level_light, too_low) + by_grade + attention(fit_light, uneven)
    findings += attention(shift_light, shifted)
    if shift_light == "grey":
        findings += too_few_rows([say("{sample} scores (PSI {psi:.2f})", sample=name, psi=shift)])
    crowded = say("{sample}: the loans crowd into few rating grades. Set finer ones in report.grades.", sample=name)
    findings += attention(limits.light("concentration", herfindahl), crowded)
    columns = by_row(
        [(say("Check"), "text"), (say("Value"), "4"), (say("p-value"), "p"), (say("Status"), "light")], rows
    )
    title = labelled(say("Checks: {sample}", sample=name), weighted)
    return [Table(title, columns), grade_table], findings


def _limits(facts: Facts) -> Table:
    names = {
        "auc": say("Test AUC below"),
        "auc_gap": say("AUC lost above"),
        "psi": say("PSI above"),
        "p_value": say("p-value below"),
        "concentration": say("Herfindahl index above"),
        "adverse_impact": say("Adverse impact ratio below"),
    }
    defaults = type(facts.settings.limits)()
    rows = [
        (names[key], *pair, say("woeflow's default") if pair == getattr(defaults, key) else "params.yaml")
        for key, pair in facts.settings.limits
    ]
    columns = by_row([(say("Check"), "text"), (say("Watch"), "2"), (say("Act"), "2"), (say("Set by"), "text")], rows)
    note = say(
        "No regulator sets these limits; change them under report.limits. A PSI or a loss of AUC that is over its "
        "limit, but that samples of this size reach by chance, has no status: there are too few rows to tell."
    )
    return Table(say("Traffic-light limits"), columns, note)


def section(facts: Facts) -> Section:
    texts = [say("These checks are of the champion, {name}, on loans that it never saw.", name=facts.champion.name)]
    findings: list[Finding] = []
    if facts.weighting:
        texts.append(
            say("The tests, and the figures marked as weighted, are weighted by {keys}.", keys=facts.weighting)
        )
    if "oot" not in facts.samples:
        missing = say(
            "No out-of-time test was done, so nothing shows that the model holds up on later loans. Set "
            "data.date and split.oot_from."
        )
        texts.append(missing)
        findings.append(Finding("amber", missing))
    blocks: list[Block] = [*map(Paragraph, texts)]
    checks = [_checks(facts, each) for each in facts.held_back]
    for more_blocks, more_findings in (*checks, feature_stability(facts), by_period(facts)):
        blocks += more_blocks
        findings += more_findings
    return Section("validation", say("Validation"), [*blocks, _limits(facts)], findings)
