"""Fitting the values of all features' bins at once."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag, cho_solve, lapack

from woeflow.binning.bins import Bins
from woeflow.dataset.columns import Floats, Ints, Mask
from woeflow.dataset.outcome import Outcome
from woeflow.training.joint.kernels import FEATURES_AT_ONCE, sum_by_pair, sum_by_row, sum_by_slot
from woeflow.training.newton import Moments, Offset, newton

_LEARNING_ROUNDS = 6
_MOST_PAIRS_FOR_EXACT_HESSIANS = 50_000_000
# How many degrees of freedom of evidence the typical variance of a kind of effect counts for.
_HYPERPRIOR_STRENGTH = 1.0


def centred(basis: Floats, bins: Bins) -> Floats:
    """So that the average applicant gets 0, and so do the slots that are not trusted."""
    weight = np.where(bins.untrusted, 0, bins.counts)
    return np.where(bins.untrusted[:, None], 0, basis - weight @ basis / weight.sum())


class SlotDesign:
    """Rows in slots. A feature's basis turns its parameters into a value for each slot; the intercept comes first."""

    def __init__(self, slots: list[Ints], bases: list[Floats], outcome: Outcome) -> None:
        self.outcome = outcome
        spare = -(len(slots) + 1) % FEATURES_AT_ONCE  # To fill the kernels' last group: one slot, and no parameter.
        self._bases = [np.ones((1, 1)), *bases, *[np.zeros((1, 0))] * spare]
        slot_ends, ends = (np.cumsum([0, *(basis.shape[axis] for basis in self._bases)]) for axis in (0, 1))
        self._slot_spans = list(map(slice, slot_ends[:-1], slot_ends[1:]))
        self._spans = list(map(slice, ends[:-1], ends[1:]))
        self._slots = np.repeat(slot_ends[:-1, None].astype(np.uint32), len(outcome), axis=1)
        for numbered, own in zip(self._slots[1:], slots, strict=False):
            np.add(numbered, own, out=numbered, casting="unsafe")
        self.features, self._slot_count, self.size = len(slots), int(slot_ends[-1]), int(ends[-1])

    def start(self) -> Floats:
        return np.append(np.log(self.outcome.bads / self.outcome.goods), np.zeros(self.size - 1))

    def values(self, parameters: Floats) -> list[Floats]:
        """The intercept, then each feature's value by slot."""
        return self._by_slot(parameters)[: 1 + self.features]

    def _by_slot(self, parameters: Floats) -> list[Floats]:
        return [basis @ parameters[span] for basis, span in zip(self._bases, self._spans, strict=True)]

    def predict(self, parameters: Floats) -> Floats:
        log_odds = np.zeros(len(self.outcome))
        sum_by_row(self._slots, np.concatenate(self._by_slot(parameters)), log_odds)
        return log_odds

    def _project(self, by_slot: Floats) -> Floats:
        return np.concatenate(
            [basis.T @ by_slot[span] for basis, span in zip(self._bases, self._slot_spans, strict=True)]
        )

    def gradient(self, by_row: Floats) -> Floats:
        by_slot = np.zeros(self._slot_count)
        sum_by_slot(self._slots, by_row, by_slot)
        return self._project(by_slot)

    def hessian(self, by_row: Floats) -> Floats:
        by_pair = np.zeros((self._slot_count, self._slot_count))
        sum_by_pair(self._slots, by_row, by_pair)
        by_pair = np.where(np.tri(len(by_pair), dtype=bool), by_pair, by_pair.T)
        return self._project(self._project(by_pair).T)

    def fit(self, start: Floats, precisions: list[Floats], bounded: Mask, offset: Offset = 0.0) -> Floats:
        return newton(self, start, block_diag(0.0, *precisions), np.append(False, bounded), offset=offset)


@dataclass(frozen=True)
class Priors:
    """Parameters come in groups that share a variance; groups of one kind have alike variances."""

    group_of_parameter: Ints
    kind_of_group: Ints
    typical: Floats
    """The variance to expect of each kind, before any data."""


def fit_learning_priors(design: SlotDesign, priors: Priors) -> tuple[Floats, Floats, Floats]:
    """The parameters, their prior variances and the root of their posterior precision, by MacKay's evidence updates.

    A feature whose data show a clear shape gets a loose prior, and one that shows noise a tight one. With the
    gradient g and Hessian H at the parameters b, and D the diagonal matrix of 1 / variance, each round sets

        S = (H + D)^-1                                  the posterior covariance, by Laplace's approximation
        b = S (H b + g)                                 a Newton step
        freedom = sum(1 - S[i, i] D[i, i])              how many of a group's parameters the data determine
        variance = (sum(b[i]^2) + k typical) / (freedom + k)

    where the sums are over a group, and k is `_HYPERPRIOR_STRENGTH`. With k = 0 this is the update of D. J. C.
    MacKay, "Bayesian Interpolation", Neural Computation 4(3), 1992, which scikit-learn's BayesianRidge also uses.
    A kind's typical variance then moves to the geometric mean of its groups' and of the one expected beforehand.
    """
    groups, kinds = priors.group_of_parameter, priors.kind_of_group
    typical, parameters = priors.typical, design.start()
    variance = typical[kinds]
    log_odds, moments = design.predict(parameters), Moments(design)
    # Here H also shapes the variances a little, so it is only spared where it takes long.
    is_small = len(design.outcome) * design.features**2 <= _MOST_PAIRS_FOR_EXACT_HESSIANS
    for step in range(_LEARNING_ROUNDS):
        gradient, hessian = moments.at(log_odds, afresh=is_small)
        precision = np.append(0, 1 / variance[groups])
        root = np.linalg.cholesky(hessian + np.diag(precision)).T
        goal = cho_solve((root, False), hessian @ parameters + gradient, check_finite=False)
        change = design.predict(goal - parameters)
        length = min(1.0, 3 / max(float(np.quantile(np.abs(change), 0.999)), 1e-9))  # Early steps overshoot.
        parameters, log_odds = parameters + (goal - parameters) * length, log_odds + change * length
        if 0 < step < _LEARNING_ROUNDS - 1:
            posterior_variance = np.square(lapack.dtrtri(root, overwrite_c=True)[0]).sum(axis=1)
            freedom = np.bincount(groups, (1 - posterior_variance * precision)[1:], len(kinds))
            squares = np.bincount(groups, goal[1:] ** 2, len(kinds))
            variance = (squares + _HYPERPRIOR_STRENGTH * typical[kinds]) / (freedom + _HYPERPRIOR_STRENGTH)
            evidence = freedom / (freedom + _HYPERPRIOR_STRENGTH)
            logs = np.bincount(kinds, evidence * np.log(variance), len(typical)) + np.log(priors.typical)
            typical = np.exp(logs / (np.bincount(kinds, evidence, len(typical)) + 1))
    return parameters, variance[groups], np.asarray(root, np.float64)
