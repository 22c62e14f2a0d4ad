"""The parts of the validation section that follow scores and features from sample to sample."""

import numpy as np

from woeflow.core.columns import Floats, sums_by
from woeflow.core.outcome import Outcome
from woeflow.evaluation.ranking import Ranking
from woeflow.models.scaling import probability
from woeflow.report.chart import PALETTE, Chart, Series
from woeflow.report.document import Block, Finding, Format, Panel, Table
from woeflow.report.facts import FEWEST_ROWS_PER_GROUP, Facts
from woeflow.report.lights import psi_and_light
from woeflow.report.settings import Light, worst

_FEWEST_PER_CLASS = 5


def score_psi(facts: Facts, log_odds: Floats, outcome: Outcome) -> tuple[float, Light]:
    baseline = facts.champion.baseline
    # The baseline is of the rows as sampled, so any weighting to a population's bad rate is undone.
    weights = outcome.weights / np.where(outcome.bad, np.exp(facts.champion.training.population_shift), 1)
    actual = sums_by(baseline.band_of(log_odds), weights, len(baseline.band_shares))
    return psi_and_light(
        np.array(baseline.band_shares), actual, baseline.effective_rows, outcome.effective_rows, facts.settings.limits
    )


def feature_stability(facts: Facts) -> tuple[list[Block], list[Finding]]:
    say, training_rows = facts.words, facts.samples["train"].outcome.effective_rows
    rows, lights = [], {}
    for name in (each.feature for each in facts.selected):
        shifts = [
            psi_and_light(
                facts.binning.bins[name].counts,
                np.add(*facts.bin_counts[sample][name]),
                training_rows,
                facts.samples[sample].outcome.effective_rows,
                facts.settings.limits,
            )
            for sample in facts.held_back
        ]
        lights[name] = worst(*(light for _, light in shifts))
        rows.append((name, *(shift for shift, _ in shifts), lights[name]))
    four: Format = "4"
    table = Table(
        say("PSI of each kept feature against training"),
        [
            (say("Feature"), "text"),
            *((facts.sample_name(sample), four) for sample in facts.held_back),
            (say("Status"), "light"),
        ],
        rows,
    )
    shifted = [name for name, light in lights.items() if light != "green"]
    return [table], [
        Finding(
            worst(*lights.values()),
            say("These features have shifted since training: {names}.", names=say.listing(shifted)),
        )
    ] * bool(shifted)


def by_period(facts: Facts) -> list[Block]:
    say, periods = facts.words, facts.periods
    if periods is None:
        return []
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
            rows.append(
                (
                    name,
                    len(own),
                    np.average(probability(risk), weights=own.weights),
                    own.bad_rate,
                    auc,
                    *score_psi(facts, risk, own),
                )
            )
    if not rows:
        return []
    table = Table(
        say("By period, on test and out-of-time rows"),
        [
            (say("Period"), "text"),
            (say("Rows"), "count"),
            (say("Mean PD"), "percent"),
            (say("Bad rate"), "percent"),
            ("AUC", "3"),
            ("PSI", "3"),
            (say("PSI status"), "light"),
        ],
        rows,
        say("Periods with fewer than {rows} such rows are left out.", rows=FEWEST_ROWS_PER_GROUP),
    )
    series = [
        Series("AUC", [row[4] for row in rows], None, PALETTE[0], "marked"),
        Series("PSI", [row[5] for row in rows], None, PALETTE[1], "bars"),
    ]
    return [
        Panel(
            [
                table,
                Chart(
                    say("AUC and PSI by period"),
                    say("Period"),
                    "AUC, PSI",
                    series[::-1],
                    [row[0] for row in rows],
                    y_percent=False,
                ),
            ]
        )
    ]
