"""The parts of the validation section that follow scores and features from sample to sample."""

from collections.abc import Sequence

import numpy as np

from woeflow._utils.messages import Text, listed, say
from woeflow.dataset.columns import Floats, sums_by
from woeflow.dataset.outcome import Outcome
from woeflow.metrics.ranking import Ranking
from woeflow.models.scaling import probability
from woeflow.report.chart import PALETTE, Chart, Series, bars
from woeflow.report.document import Block, Column, Panel, Table
from woeflow.report.facts import SAMPLE_NAMES, Facts, is_weighted, labelled, loan_columns
from woeflow.report.groups import FEWEST_ROWS_PER_GROUP
from woeflow.report.lit_rows import finding_for
from woeflow.validation.lights import Finding, Status, lit, psi_and_light, worst

_FEWEST_PER_CLASS = 5


def too_few_rows(names: Sequence[Text]) -> list[Finding]:
    """For figures over their limit by no more than chance: the summary must not give the all-clear."""
    text = say("Too few rows to tell whether these have changed: {names}.", names=listed(names))
    return [Finding("amber", text)] if names else []


def score_psi(facts: Facts, log_odds: Floats, outcome: Outcome, checks: int = 1) -> tuple[float, Status]:
    """One of so many `checks`, which share the 5% chance of a false alarm."""
    baseline, limits = facts.champion.baseline, facts.settings.limits
    # The baseline is of the rows as sampled, so any weighting to a population's bad rate is undone.
    weights = outcome.weights / np.where(outcome.bad, np.exp(facts.champion.training.population_shift), 1)
    rows = Outcome(outcome.bad, weights).effective_rows
    actual = sums_by(baseline.band_of(log_odds), weights, len(baseline.band_shares))
    return psi_and_light(np.array(baseline.band_shares), actual, baseline.effective_rows, rows, limits, 0.05 / checks)


def feature_stability(facts: Facts) -> tuple[list[Block], list[Finding]]:
    names, training_rows = list(facts.champion_bins), facts.samples["train"].outcome.effective_rows

    def shift(sample: str, name: str) -> tuple[float, Status]:
        tallies, rows = facts.champion_bins[name].tallies, facts.samples[sample].outcome.effective_rows
        return psi_and_light(
            tallies["train"].weight, tallies[sample].weight, training_rows, rows, facts.settings.limits
        )

    shifts = {sample: [shift(sample, name) for name in names] for sample in facts.held_back}
    lights = [worst(*(light for _, light in own)) for own in zip(*shifts.values(), strict=True)]
    by_sample: list[Column] = [(SAMPLE_NAMES[sample], "4", [psi for psi, _ in own]) for sample, own in shifts.items()]
    columns: list[Column] = [(say("Feature"), "text", names), *by_sample, (say("Status"), "light", [*map(lit, lights)])]
    unsure = [name for name, light in zip(names, lights, strict=True) if light == "grey"]
    shifted = finding_for(
        names, lights, lambda own: say("These features have shifted since training: {names}.", names=own)
    )
    title = say("PSI of each feature against training, in the champion's bins")
    table = Table(labelled(title, is_weighted(facts.samples["train"].outcome)), columns)
    return [table], shifted + too_few_rows(unsure)


def by_period(facts: Facts) -> tuple[list[Block], list[Finding]]:
    if (periods := facts.periods) is None:
        return [], []
    log_odds = np.concatenate([facts.log_odds(sample) for sample in facts.held_back])
    period = np.concatenate([periods.of_row[sample] for sample in facts.held_back])
    outcomes = [facts.outcomes[sample] for sample in facts.held_back]
    outcome = Outcome(
        np.concatenate([each.bad for each in outcomes]), np.concatenate([each.weights for each in outcomes])
    )
    rows = []
    for at, name in enumerate(periods.names):
        own, risk = outcome[period == at], log_odds[period == at]
        if len(own) >= FEWEST_ROWS_PER_GROUP:
            auc = Ranking.of(risk, own).auc if min(own.bad.sum(), (~own.bad).sum()) >= _FEWEST_PER_CLASS else np.nan
            mean_pd = np.average(probability(risk), weights=own.weights)
            rows.append((name, own, mean_pd, auc, *score_psi(facts, risk, own, len(periods.names))))
    if not rows:
        return [], []
    names, groups, mean_pds, aucs, shifts, lights = zip(*rows, strict=True)
    by_user = is_weighted(facts.samples["test"].outcome)  # A weight on all bads alike moves neither AUC nor PSI.
    columns: list[Column] = [
        (say("Period"), "text", names),
        *loan_columns(groups),
        (labelled(say("Mean PD"), is_weighted(outcome)), "percent", mean_pds),
        (labelled("AUC", by_user), "3", aucs),
        (labelled("PSI", by_user), "3", shifts),
        (say("PSI status"), "light", [*map(lit, lights)]),
    ]
    note = say(
        "Periods with fewer than {rows} such rows are left out. Those without a status have too few rows to tell.",
        rows=FEWEST_ROWS_PER_GROUP,
    )
    series = [bars("PSI", shifts, PALETTE[1]), Series("AUC", aucs, None, PALETTE[0], "marked")]
    chart = Chart(say("AUC and PSI by period"), say("Period"), "AUC, PSI", series, names, y_percent=False)
    shifted = finding_for(
        names, lights, lambda own: say("In these periods the scores differ from training's (PSI): {names}.", names=own)
    )
    return [Panel([Table(say("By period, on test and out-of-time rows"), columns, note), chart])], shifted
