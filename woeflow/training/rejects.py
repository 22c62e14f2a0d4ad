"""Reject inference: training rows for declined applicants, with inferred outcomes."""

from dataclasses import replace

import numpy as np

from woeflow._utils.parallel import in_threads
from woeflow.dataset.columns import Floats, Mask, stacked
from woeflow.dataset.folds import Fold, make_folds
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


def _inferred(accepted: TrainingSet, declined: Declined, settings: TrainSettings) -> Outcome:
    """The declined applicants' outcomes, by a regression on these accepted loans alone."""
    terms, rng = accepted.woe_terms(), np.random.default_rng([accepted.seed, 1])
    coefficients, intercept = dense_logistic(
        accepted.matrix_of(terms), accepted.outcome, np.zeros(len(terms)), np.eye(len(terms))
    )
    on_accepts = weighted_sum(terms, coefficients, intercept)
    log_odds = on_accepts.log_odds(declined.columns)
    if settings.reject_inference == "fuzzy":  # Each applicant twice: as a bad, weighted by the PD, and as a good.
        chance = probability(log_odds + np.log(settings.reject_odds))
        return Outcome(np.repeat([True, False], len(chance)), declined.weight * np.append(chance, 1 - chance))
    bad = _parcelled(log_odds, on_accepts.log_odds(accepted.columns), accepted.outcome, settings.reject_odds, rng)
    return Outcome(bad, np.full(len(bad), declined.weight))


def with_declined(loans: TrainingSet, draws: Floats, declined: Declined, settings: TrainSettings) -> TrainingSet:
    """The loans followed by the declined applicants, in folds, with the bins fitted again.

    Inferred rows carry what the regression learned of the real outcomes, noise and all. So each fold infers its own,
    or it would be validated on outcomes that it had been told of.
    """

    def outcome_by(accepted: TrainingSet) -> Outcome:
        inferred = _inferred(accepted, declined, settings)
        return Outcome(np.append(loans.outcome.bad, inferred.bad), np.append(loans.outcome.weights, inferred.weights))

    outcome, applicants = outcome_by(loans), len(next(iter(declined.columns.values())))
    rows = np.arange(len(outcome) - len(draws)) % applicants
    draws = np.append(draws, np.random.default_rng(loans.seed).random(applicants)[rows])
    folds = make_folds(draws, outcome.bad, settings.folds, settings.validation_rows)

    def outcome_within(fold: Fold) -> Outcome:
        accepted = loans.on(fold.fitted[fold.fitted < len(loans.outcome)]).rebinned()
        return outcome_by(accepted) if accepted.outcome.bads and accepted.outcome.goods else outcome

    return replace(
        loans,
        columns={name: stacked(column, declined.columns[name][rows]) for name, column in loans.columns.items()},
        outcome=outcome,
        folds=folds,
        outcomes_by_fold=dict(enumerate(in_threads(outcome_within, folds))),
    ).rebinned()
