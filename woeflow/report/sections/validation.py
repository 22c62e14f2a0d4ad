"""The champion's calibration, concentration and stability, by the ECB's formulas."""

from typing import Any

import numpy as np

from woeflow.evaluation.calibration_tests import Groups, brier, concentration, equal_groups
from woeflow.evaluation.ranking import Ranking, upper_p
from woeflow.models.scaling import probability
from woeflow.report.document import Block, Finding, Heading, Section, Table, Text, attention
from woeflow.report.facts import Facts
from woeflow.report.sections.stability import by_period, feature_stability, score_psi


def _grade_table(facts: Facts, sample: str, grades: Groups, whole: Groups) -> Table:
    say, edges = facts.words, [0, *facts.grades, 1]

    def row(name: str, low: float | None, high: float | None, groups: Groups, at: int) -> tuple[Any, ...]:
        p_value = groups.jeffreys()[at]
        figures = (
            groups.weight[at],
            groups.weight[at] / whole.weight[0],
            groups.bad[at],
            groups.mean_pd[at],
            groups.bad_rate[at],
        )
        return name, low, high, *figures, p_value, facts.settings.limits.light("p_value", p_value)

    rows = [row(str(at + 1), edges[at], edges[at + 1], grades, at) for at in np.flatnonzero(grades.weight).tolist()]
    return Table(
        say("Rating grades: {sample}", sample=facts.sample_name(sample)),
        [
            *(
                (say("Grade"), "text"),
                (say("PD above"), "rate"),
                (say("PD up to"), "rate"),
                (say("Rows"), "count"),
                (say("Share of rows"), "percent"),
            ),
            *(
                (say("Bads"), "count"),
                (say("Mean PD"), "rate"),
                (say("Bad rate"), "rate"),
                (say("Jeffreys p-value"), "p"),
                (say("Status"), "light"),
            ),
        ],
        [*rows, row(say("All"), None, None, whole, 0)],
        say(
            "A small Jeffreys p-value means that the PD is too low. Even right PDs give a p-value below 0.05 "
            "in one grade out of 20."
        ),
        [len(rows)],
    )


def _auc_checks(facts: Facts, sample: str, grade: Any) -> tuple[list[tuple[Any, ...]], list[Finding]]:
    say, limits, measured = facts.words, facts.settings.limits, facts.results.models[facts.results.champion].samples
    if sample != "oot" or sample not in measured:
        return [], []
    then = Ranking.of(np.searchsorted(facts.grades, facts.pd("test")).astype(float), facts.outcomes["test"])
    now = Ranking.of(grade.astype(float), facts.outcomes[sample])
    z = (then.auc - now.auc) / max(now.auc_error, 1e-12)
    p_value = upper_p(z)
    test, late = (measured[name].metrics["auc"] for name in ("test", sample))
    light = limits.light("auc_gap", test - late)
    rows = [
        (say("AUC lost since the test sample"), test - late, None, light),
        (say("AUC on grades against the test sample (S)"), z, p_value, limits.light("p_value", p_value)),
    ]
    return rows, attention(
        light, say("Out of time, the champion's AUC falls from {test:.3f} to {late:.3f}.", test=test, late=late)
    )


def _checks(facts: Facts, sample: str) -> tuple[list[Block], list[Finding]]:
    say, limits, name = facts.words, facts.settings.limits, facts.sample_name(sample)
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
        (say("PSI of the score against training"), shift, None, shift_light),
        *auc_rows,
    ]
    findings += attention(
        level_light,
        say(
            "{sample}: the PDs are too low. They average {pd:.1%}, and {rate:.1%} went bad.",
            sample=name,
            pd=whole.mean_pd[0],
            rate=outcome.bad_rate,
        ),
    )
    if level_light == "green":
        findings += attention(
            fit_light,
            say(
                "{sample}: in some score bands, PD and bad rate differ by more than chance (Hosmer-Lemeshow).",
                sample=name,
            ),
        )
    findings += attention(
        shift_light, say("{sample}: the scores have shifted since training (PSI {psi:.2f}).", sample=name, psi=shift)
    )
    if sample == "test" and limits.light("concentration", herfindahl) == "red":
        findings.append(
            Finding("amber", say("The loans crowd into few rating grades. Set finer ones in report.grades."))
        )
    columns: list[Heading] = [
        (say("Check"), "text"),
        (say("Value"), "4"),
        (say("p-value"), "p"),
        (say("Status"), "light"),
    ]
    return [
        Table(say("Checks: {sample}", sample=name), columns, rows),
        _grade_table(facts, sample, grades, whole),
    ], findings


def _limits(facts: Facts) -> Table:
    say, limits = facts.words, facts.settings.limits
    names = {
        "auc": say("Test AUC below"),
        "auc_gap": say("AUC lost above"),
        "psi": say("PSI above"),
        "p_value": say("p-value below"),
        "concentration": say("Herfindahl index above"),
        "adverse_impact": say("Adverse impact ratio below"),
    }
    defaults = type(limits)()
    return Table(
        say("Traffic-light limits"),
        [(say("Check"), "text"), (say("Watch"), "2"), (say("Act"), "2"), (say("Set by"), "text")],
        [
            (names[key], *pair, say("woeflow's default") if pair == getattr(defaults, key) else "params.yaml")
            for key, pair in limits
        ],
        say(
            "No regulator sets these limits; change them under report.limits. A PSI that samples of this size "
            "reach by chance stays OK."
        ),
    )


def section(facts: Facts) -> Section:
    say = facts.words
    blocks: list[Block] = [
        Text(say("These checks are of the champion, {name}, on loans that it never saw.", name=facts.champion.name))
    ]
    findings: list[Finding] = []
    if facts.champion.training.population_shift:
        blocks.append(
            Text(
                say(
                    "The PDs are shifted to train.population_bad_rate, so bads are weighted to that rate here, "
                    "in the strategy and in the score bands."
                )
            )
        )
    if "oot" not in facts.samples:
        missing = say(
            "No out-of-time test was done, so nothing shows that the model holds up on later loans. Set "
            "data.date and split.oot_from."
        )
        blocks.append(Text(missing))
        findings.append(Finding("amber", missing))
    for more_blocks, more_findings in (
        *(_checks(facts, sample) for sample in facts.held_back),
        feature_stability(facts),
    ):
        blocks += more_blocks
        findings += more_findings
    return Section("validation", say("Validation"), [*blocks, *by_period(facts), _limits(facts)], findings)
