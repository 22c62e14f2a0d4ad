"""Penalised logistic regression with bounds, and choosing among correlated inputs."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from woeflow.dataset.columns import Floats, Mask
from woeflow.dataset.outcome import Outcome
from woeflow.models.scaling import probability

_MOST_STEPS = 40
_TOLERANCE = 1e-5
_HESSIAN_DRIFT = 0.2
_CELLS_IN_CACHE = 200_000

Offset = Floats | float
"""The part of each row's log-odds that is given, and not fitted."""


def level_shift(log_odds: Floats, outcome: Outcome, bad_rate: float) -> float:
    """What to add to the log-odds for the mean PD to be `bad_rate`."""
    shift = 0.0
    for _ in range(100):
        chance = probability(log_odds + shift)
        gap = bad_rate - np.average(chance, weights=outcome.weights)
        shift += float(np.clip(gap / np.average(chance * (1 - chance) + 1e-12, weights=outcome.weights), -1, 1))
        if abs(gap) < 1e-12:
            break
    return round(shift, 8)


def bounded_minimum(hessian: Floats, linear: Floats, bounded: Mask) -> Floats:
    """The x that minimises x'Hx/2 - linear'x with the `bounded` entries at 0 or above, by block principal pivoting."""
    free, fewest, patience = np.ones(len(linear), bool), len(linear) + 1, 0
    x = np.zeros(len(linear))
    for _ in range(20 * len(linear) + 20):
        x[:] = 0
        x[free] = np.linalg.solve(hessian[np.ix_(free, free)], linear[free])
        wrong = np.flatnonzero(bounded & np.where(free, x < -1e-12, hessian @ x - linear < -1e-9))
        if not len(wrong):
            break
        fewest, patience = (len(wrong), 3) if len(wrong) < fewest else (fewest, patience - 1)
        free[wrong if patience >= 0 else wrong[-1]] ^= True  # One at a time cannot cycle.
    return np.where(bounded, np.maximum(x, 0), x)


def log_loss(log_odds: Floats, outcome: Outcome) -> float:
    """Summed over the effective rows."""
    # ln(1 + e^z) - y z, in a form that cannot overflow.
    losses = np.log1p(np.exp(-np.abs(log_odds))) + np.maximum(log_odds, 0) - outcome.bad * log_odds
    return float((outcome.effective_weights * losses).sum())


def gradients_and_hessians(log_odds: Floats, outcome: Outcome) -> tuple[Floats, Floats]:
    """Each row's part in the gradient of the log-likelihood, w (y - p), and in the log loss's Hessian, w p (1 - p)."""
    chance = probability(log_odds)
    return outcome.effective_weights * (outcome.bad - chance), outcome.effective_weights * chance * (1 - chance)


class Design(Protocol):
    """The matrix X that takes parameters to each row's log-odds."""

    outcome: Outcome

    def predict(self, parameters: Floats) -> Floats:
        """X b"""

    def gradient(self, by_row: Floats) -> Floats:
        """X' g"""

    def hessian(self, by_row: Floats) -> Floats:
        """X' diag(h) X"""


class Moments:
    """The gradient and the Hessian at given log-odds.

    The Hessian costs the most by far, and only steers the steps, so it is kept while the rows' parts in it move little.
    """

    def __init__(self, design: Design) -> None:
        self._design = design
        self._parts = self._hessian = np.zeros(1)

    def at(self, log_odds: Floats, *, afresh: bool = False) -> tuple[Floats, Floats]:
        gradients, hessians = gradients_and_hessians(log_odds, self._design.outcome)
        if afresh or np.abs(hessians - self._parts).sum() >= _HESSIAN_DRIFT * hessians.sum():
            self._parts, self._hessian = hessians, self._design.hessian(hessians)
        return self._design.gradient(gradients), self._hessian


def newton(
    design: Design, start: Floats, precision: Floats, bounded: Mask, centre: Floats | None = None, offset: Offset = 0.0
) -> Floats:
    """Minimise the log loss plus a Gaussian prior's penalty around `centre`, with the `bounded` at 0 or above."""
    prior_mean = np.zeros(len(start)) if centre is None else centre

    def judged(x: Floats) -> tuple[Floats, Floats, float]:
        log_odds, penalty = design.predict(x) + offset, float((x - prior_mean) @ precision @ (x - prior_mean)) / 2
        return x, log_odds, log_loss(log_odds, design.outcome) + penalty

    (x, log_odds, loss), moments, gained, is_slow = judged(start), Moments(design), np.inf, False
    for _ in range(_MOST_STEPS):
        gradient, hessian = moments.at(log_odds, afresh=is_slow)
        goal = bounded_minimum(hessian + precision, hessian @ x + gradient + precision @ prior_mean, bounded)
        if (goal - x) @ (hessian + precision) @ (goal - x) / 2 < _TOLERANCE:  # About what the step would gain.
            return goal
        tries = (judged(x + (goal - x) / 2**halving) for halving in range(12))
        better = next((each for each in tries if each[2] < loss), None)
        if better is None:
            break
        is_slow, gained = loss - better[2] > gained / 10, loss - better[2]
        x, log_odds, loss = better
    return x


class DenseDesign:
    """The columns of `inputs`, and last an intercept. 32-bit inputs halve the time, and keep six digits."""

    def __init__(self, inputs: Floats, outcome: Outcome, hessian_type: Any = np.float64) -> None:
        self._inputs, self.outcome, self._hessian_type = inputs, outcome, hessian_type

    def predict(self, parameters: Floats) -> Floats:
        return np.add(self._inputs @ parameters[:-1].astype(self._inputs.dtype), parameters[-1], dtype=np.float64)

    def gradient(self, by_row: Floats) -> Floats:
        return np.append(by_row.astype(self._inputs.dtype) @ self._inputs, by_row.sum())

    def hessian(self, by_row: Floats) -> Floats:
        size, roots = self._inputs.shape[1] + 1, np.sqrt(by_row).astype(self._hessian_type)
        total, step = np.zeros((size, size)), max(1000, _CELLS_IN_CACHE // size)
        for start in range(0, len(roots), step):
            rows = slice(start, start + step)
            scaled = np.empty((size, len(roots[rows])), roots.dtype)
            np.multiply(self._inputs[rows].T, roots[rows], out=scaled[:-1])
            scaled[-1] = roots[rows]
            total += scaled @ scaled.T
        return total


def dense_logistic(
    inputs: Floats, outcome: Outcome, centre: Floats, penalty: Floats, offset: Offset = 0.0
) -> tuple[Floats, float]:
    """Non-negative weights for the columns of `inputs`, drawn towards `centre` by `penalty`, and a free intercept."""
    precision = np.pad(penalty, (0, 1)) + 1e-9 * np.eye(len(centre) + 1)
    start = np.append(centre, 0.0 if centre.any() else np.log(outcome.bads / outcome.goods))
    if np.any(offset):
        start[-1] = level_shift(inputs @ centre + offset, outcome, outcome.bad_rate)
    fitted = newton(
        DenseDesign(inputs, outcome, inputs.dtype), start, precision, np.arange(len(start)) < len(centre), start, offset
    )
    return np.round(fitted[:-1], 8), round(float(fitted[-1]), 8)


def forward_selection(
    hessian: Floats, gradient: Floats, most: int, least_gain: float, first: Sequence[int] = ()
) -> list[int]:
    """After the `first`, take the input with the best score test, given those taken, while its effect is positive."""
    remaining, gradient = np.diag(hessian).copy(), gradient.copy()
    floor = 1e-8 * remaining + 1e-9
    taken: list[int] = []
    directions = np.zeros((0, len(gradient)))
    while len(taken) < most:
        gain = np.divide(np.maximum(gradient, 0) ** 2, remaining, out=np.zeros(len(gradient)), where=remaining > floor)
        is_given = len(taken) < len(first)
        best = first[len(taken)] if is_given else int(gain.argmax())
        if not is_given and gain[best] <= least_gain:
            break
        taken.append(best)
        if remaining[best] <= floor[best]:  # It adds nothing to those before it.
            continue
        direction = (hessian[best] - directions[:, best] @ directions) / np.sqrt(remaining[best])
        gradient -= direction * gradient[best] / np.sqrt(remaining[best])
        remaining -= direction**2
        directions = np.vstack([directions, direction])
    return sorted(taken)


def null_moments(inputs: Floats, outcome: Outcome) -> tuple[Floats, Floats]:
    """The Hessian and the gradient at the model with no inputs, from which score tests start."""
    design, weights, rate = DenseDesign(inputs, outcome), outcome.effective_weights, outcome.bad_rate
    hessian = design.hessian(weights * rate * (1 - rate))
    centred = (
        hessian[:-1, :-1] - np.outer(hessian[-1, :-1], hessian[-1, :-1]) / hessian[-1, -1]
    )  # Less the intercept's part.
    return centred, design.gradient(weights * (outcome.bad - rate))[:-1]


def held_at_zero(estimates: Floats, covariance: Floats, which: slice) -> tuple[Floats, Floats]:
    """The estimates and their covariance once some are 0, by the normal distribution's own rule, without a refit."""
    follows = np.linalg.solve(covariance[which, which], covariance[which]).T
    return estimates - follows @ estimates[which], covariance - follows @ covariance[which]
