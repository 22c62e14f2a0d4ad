"""Keeping a card short, and what each further feature gains it."""

from collections.abc import Collection, Sequence

import numpy as np

from woeflow._utils.messages import code
from woeflow.dataset.columns import Columns, Floats
from woeflow.dataset.outcome import Outcome
from woeflow.metrics.ranking import Ranking
from woeflow.models.additive import Additive, Term
from woeflow.training.newton import DenseDesign, gradients_and_hessians, held_at_zero
from woeflow.training.training_set import TrainingSet, term_matrix

ADDS_LITTLE = code("adds too little beside the others")

_MOST_ROWS = 100_000
_LEAST_SHARE = 0.004
_LEAST_RANGE = 0.14
"""In log-odds: four points, where 20 double the odds."""


def _range(term: Term) -> float:
    counts = term.bins.counts
    is_common = counts >= min(_LEAST_SHARE * counts.sum(), counts.max())
    return float(np.ptp(term.by_slot[is_common]))


def slight_features(terms: Sequence[Term], kept: Collection[str]) -> set[str]:
    """Those that would be on the card for a point or two, or for a handful of rows. The strongest stays."""
    ranges = {term.bins.feature: _range(term) for term in terms}
    strongest = max(ranges, key=ranges.__getitem__)
    return {name for name, size in ranges.items() if size < _LEAST_RANGE} - {strongest, *kept}


def with_fewer_features(card: Additive, fitted: Columns, outcome: Outcome, held_out: Columns) -> list[Floats]:
    """The held-out log-odds of the card with 1 feature, with 2, and so on up to all of its own.

    The feature that adds least goes first. Each of the others is then scaled to make up for it, as well as least
    squares on the `fitted` rows can, weighted by p (1 - p).
    """
    design, scored = DenseDesign(term_matrix(card.terms, fitted), outcome), term_matrix(card.terms, held_out)
    hessian = design.hessian(gradients_and_hessians(card.log_odds(fitted), outcome)[1])
    covariance = np.asarray(np.linalg.inv(hessian + 1e-6 * np.eye(len(hessian))), np.float64)
    scales, left, found = np.append(np.ones(len(card.terms)), card.intercept), list(range(len(card.terms))), []
    while left:
        found.append(np.round(scored @ scales[:-1] + scales[-1], 9))
        left.remove(least := min(left, key=lambda at: round(scales[at] ** 2 / covariance[at, at], 6)))
        scales, covariance = held_at_zero(scales, covariance, slice(least, least + 1))
    return found[::-1]


def aucs_by_length(
    loans: TrainingSet, real_rows: int, fold_cards: Sequence[Additive], features: int
) -> tuple[float, ...]:
    """The validation AUC with 1 feature, with 2, and so on. The last is that of each fold's whole card."""
    by_length = np.full((features, len(loans.outcome)), np.nan, np.float32)
    for number, (fold, card) in enumerate(zip(loans.folds, fold_cards, strict=True)):
        rows = fold.fitted[:: 1 + len(fold.fitted) // _MOST_ROWS]
        fitted, held_out = ({name: loans.columns[name][own] for name in card.bins} for own in (rows, fold.held_out))
        found = with_fewer_features(card, fitted, loans.outcome_in(number)[rows], held_out)
        by_length[:, fold.held_out] = [*found[: features - 1], *found[-1:] * features][:features]
    real = ~np.isnan(by_length[0]) & (np.arange(len(loans.outcome)) < real_rows)
    return tuple(round(Ranking.of(each[real].astype(np.float64), loans.outcome[real]).auc, 6) for each in by_length)
