"""Reject inference: training rows for declined applicants, with inferred outcomes."""

from dataclasses import replace

import numpy as np

from woeflow.dataset.columns import Floats, Mask, stacked
from woeflow.dataset.outcome import Outcome
from woeflow.models.scaling import logit, probability
from woeflow.training.inputs import Declined
from woeflow.training.newton import dense_logistic
from woeflow.training.settings import TrainSettings
from woeflow.training.training_set import TrainingSet, weighted_sum

_PARCELS = 10


def _parcelled(own: Floats, accepted: Floats, outcome: Outcome, odds_factor: float, rng: np.random.Generator) -> Mask:
    """Within each score band, mark as bad at random the accepted loans' share, at worse odds."""
    edges = np.unique(np.quantile(accepted, np.arange(1, _PARCELS) / _PARCELS))
    good, bad = outcome.tally(edges.searchsorted(accepted), len(edges) + 1)
    rates = probability(logit((bad + 1e-9) / (good + bad + 2e-9)) + np.log(odds_factor))
    band, is_bad = edges.searchsorted(own), np.zeros(len(own), bool)
    for number, rate in enumerate(rates):
        members = rng.permutation(np.flatnonzero(band == number))
        is_bad[members[: round(rate * len(members))]] = True
    return is_bad


def with_declined(
    loans: TrainingSet, draws: Floats, declined: Declined, settings: TrainSettings
) -> tuple[TrainingSet, Floats]:
    """The loans and their draws, followed by the declined applicants', with the bins fitted again."""
    terms, rng = loans.woe_terms(), np.random.default_rng(loans.seed)
    coefficients, intercept = dense_logistic(
        loans.matrix_of(terms), loans.outcome, np.zeros(len(terms)), np.eye(len(terms))
    )
    on_accepts = weighted_sum(terms, coefficients, intercept)
    log_odds = on_accepts.log_odds(declined.columns)
    rows = np.arange(len(log_odds))
    if settings.reject_inference == "fuzzy":  # Each applicant twice: as a bad, weighted by the PD, and as a good.
        chance = probability(log_odds + np.log(settings.reject_odds))
        rows, bad, shares = np.tile(rows, 2), np.repeat([True, False], len(rows)), np.concatenate([chance, 1 - chance])
    else:
        bad = _parcelled(log_odds, on_accepts.log_odds(loans.columns), loans.outcome, settings.reject_odds, rng)
        shares = np.ones(len(rows))
    columns = {name: stacked(column, declined.columns[name][rows]) for name, column in loans.columns.items()}
    outcome = Outcome(np.append(loans.outcome.bad, bad), np.append(loans.outcome.weights, declined.weight * shares))
    return replace(loans, columns=columns, outcome=outcome).rebinned(), np.append(
        draws, rng.random(len(log_odds))[rows]
    )
