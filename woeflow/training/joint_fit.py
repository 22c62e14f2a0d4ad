"""Fitting the values of all features' bins at once."""

from dataclasses import dataclass

import numpy as np

from woeflow.bins.bins import Bins
from woeflow.core.columns import Flags, Floats, Ints
from woeflow.core.outcome import Outcome
from woeflow.training.gram import add_pairs
from woeflow.training.newton import newton, slopes_and_curvatures

_LEARNING_ROUNDS = 6
_PRIOR_ROUNDS = 2
# How many degrees of freedom of evidence the typical variance of a kind of effect counts for.
_HYPERPRIOR_STRENGTH = 1.0


def block_diagonal(blocks: list[Floats]) -> Floats:
    whole = np.zeros(np.sum([block.shape for block in blocks], axis=0))
    top = left = 0
    for block in blocks:
        whole[top : top + block.shape[0], left : left + block.shape[1]] = block
        top, left = top + block.shape[0], left + block.shape[1]
    return whole


def centred(basis: Floats, bins: Bins) -> Floats:
    """So that the average applicant gets 0, and so do the slots that are not trusted."""
    weight = np.where(bins.untrusted, 0, bins.counts)
    return np.where(bins.untrusted[:, None], 0, basis - weight @ basis / weight.sum())


class Design:
    """Rows in slots. A feature's basis turns its parameters into a value for each slot; the intercept comes first."""

    def __init__(self, slots: list[Ints], bases: list[Floats], outcome: Outcome) -> None:
        self.outcome = outcome
        self._bases = [np.ones((1, 1)), *bases]
        self._slots = [np.zeros(len(outcome), np.uint8), *slots]
        slot_ends, ends = (np.cumsum([0, *(basis.shape[axis] for basis in self._bases)]) for axis in (0, 1))
        self._slot_spans = list(map(slice, slot_ends[:-1], slot_ends[1:]))
        self._spans = list(map(slice, ends[:-1], ends[1:]))
        self._matrix = np.ascontiguousarray(
            (np.array(self._slots, np.uint32) + slot_ends[:-1, None].astype(np.uint32)).T
        )
        self.size = int(ends[-1])

    def start(self) -> Floats:
        return np.append(np.log(self.outcome.bads / self.outcome.goods), np.zeros(self.size - 1))

    def values(self, parameters: Floats) -> list[Floats]:
        """The intercept, then each feature's value by slot."""
        return [basis @ parameters[span] for basis, span in zip(self._bases, self._spans, strict=True)]

    def predict(self, parameters: Floats) -> Floats:
        total = np.zeros(len(self.outcome))
        for values, slots in zip(self.values(parameters), self._slots, strict=True):
            total += values.take(slots)
        return total

    def _project(self, by_slot: Floats) -> Floats:
        return np.concatenate(
            [basis.T @ by_slot[span] for basis, span in zip(self._bases, self._slot_spans, strict=True)]
        )

    def moments(self, slope: Floats, curvature: Floats) -> tuple[Floats, Floats]:
        slots = self._slot_spans[-1].stop
        by_slot, by_pair = np.zeros(slots), np.zeros((slots, slots))
        add_pairs(self._matrix, slope, curvature, by_slot, by_pair)
        by_pair += np.tril(by_pair, -1).T
        return self._project(by_slot), self._project(self._project(by_pair).T)

    def fit(self, precisions: list[Floats], bounded: Flags) -> Floats:
        prior = block_diagonal([np.zeros((1, 1)), *precisions])
        return newton(self.predict, self.moments, self.outcome, self.start(), prior, np.append(False, bounded))


@dataclass(frozen=True)
class Priors:
    """Parameters come in groups that share a variance; groups of one kind have alike variances."""

    group_of_parameter: Ints
    kind_of_group: Ints
    typical: Floats
    """The variance to expect of each kind, before any data."""


def fit_learning_priors(design: Design, priors: Priors) -> tuple[Floats, Floats]:
    """The parameters and their prior variances, which MacKay's evidence updates set in place of a search.

    A feature whose data show a clear shape gets a loose prior, and one that shows noise a tight one.
    """
    groups, kinds = priors.group_of_parameter, priors.kind_of_group
    typical, parameters = priors.typical, design.start()
    variance = typical[kinds]
    for step in range(_LEARNING_ROUNDS):
        gradient, hessian = design.moments(*slopes_and_curvatures(design.predict(parameters), design.outcome))
        pull = hessian @ parameters + gradient
        precision = np.append(0, 1 / variance[groups])
        covariance = np.linalg.inv(hessian + np.diag(precision))
        goal = covariance @ pull
        longest = np.quantile(np.abs(design.predict(goal - parameters)), 0.999)
        parameters = parameters + (goal - parameters) * min(1.0, 3 / max(longest, 1e-9))  # Early steps overshoot.
        if 0 < step < _LEARNING_ROUNDS - 1:
            freedom = np.bincount(groups, (1 - np.diag(covariance) * precision)[1:], len(kinds))
            squares = np.bincount(groups, goal[1:] ** 2, len(kinds))
            variance = (squares + _HYPERPRIOR_STRENGTH * typical[kinds]) / (freedom + _HYPERPRIOR_STRENGTH)
            evidence = freedom / (freedom + _HYPERPRIOR_STRENGTH)
            logs = np.bincount(kinds, evidence * np.log(variance), len(typical)) + np.log(priors.typical)
            typical = np.exp(logs / (np.bincount(kinds, evidence, len(typical)) + 1))
    return parameters, variance[groups]
