"""Penalised logistic regression with bounds, and choosing among correlated inputs."""

from collections.abc import Callable

import numpy as np

from woeflow.core.columns import Flags, Floats
from woeflow.core.outcome import Outcome
from woeflow.models.scaling import probability

_MOST_STEPS = 30
_TOLERANCE = 1e-3


def bounded_minimum(curvature: Floats, pull: Floats, bounded: Flags) -> Floats:
    """The x that minimises x'Cx/2 - pull'x with the `bounded` entries at 0 or above, by block pivoting."""
    free, fewest, patience = np.ones(len(pull), bool), len(pull) + 1, 0
    x = np.zeros(len(pull))
    for _ in range(20 * len(pull) + 20):
        x[:] = 0
        x[free] = np.linalg.solve(curvature[np.ix_(free, free)], pull[free])
        wrong = np.flatnonzero(bounded & np.where(free, x < -1e-12, curvature @ x - pull < -1e-9))
        if not len(wrong):
            break
        fewest, patience = (len(wrong), 3) if len(wrong) < fewest else (fewest, patience - 1)
        free[wrong if patience >= 0 else wrong[-1]] ^= True  # One at a time cannot cycle.
    return np.where(bounded, np.maximum(x, 0), x)


def log_loss(log_odds: Floats, outcome: Outcome) -> float:
    """Summed over the effective rows."""
    return float((outcome.effective_weights * np.logaddexp(0, np.where(outcome.bad, -log_odds, log_odds))).sum())


def slopes_and_curvatures(log_odds: Floats, outcome: Outcome) -> tuple[Floats, Floats]:
    chance = probability(log_odds)
    return outcome.effective_weights * (outcome.bad - chance), outcome.effective_weights * chance * (1 - chance)


def newton(
    predict: Callable[[Floats], Floats],
    moments: Callable[[Floats, Floats], tuple[Floats, Floats]],
    outcome: Outcome,
    start: Floats,
    precision: Floats,
    bounded: Flags,
    centre: Floats | None = None,
) -> Floats:
    """Minimise the log loss of `predict(x)` plus a Gaussian prior's penalty around `centre`.

    `moments` turns the rows' slopes and curvatures into the gradient and the Hessian.
    """
    prior_mean = np.zeros(len(start)) if centre is None else centre

    def judged(x: Floats) -> tuple[Floats, Floats, float]:
        log_odds = predict(x)
        return x, log_odds, log_loss(log_odds, outcome) + float((x - prior_mean) @ precision @ (x - prior_mean)) / 2

    x, log_odds, loss = judged(start)
    for _ in range(_MOST_STEPS):
        gradient, hessian = moments(*slopes_and_curvatures(log_odds, outcome))
        goal = bounded_minimum(hessian + precision, hessian @ x + gradient + precision @ prior_mean, bounded)
        tries = (judged(x + (goal - x) / 2**halving) for halving in range(12))
        better = next((each for each in tries if each[2] <= loss), None)
        if better is None:
            break
        gained = loss - better[2]
        x, log_odds, loss = better
        if gained < _TOLERANCE:
            break
    return x


def dense_logistic(inputs: Floats, outcome: Outcome, centre: Floats, penalty: Floats) -> tuple[Floats, float]:
    """Non-negative weights for the columns of `inputs`, drawn towards `centre` by `penalty`, and a free intercept."""
    design = np.column_stack([inputs, np.ones(len(inputs))])
    precision = np.pad(penalty, (0, 1)) + 1e-9 * np.eye(len(centre) + 1)
    start = np.append(centre, 0.0)
    fitted = newton(
        lambda x: design @ x,
        lambda slope, curvature: (slope @ design, (design.T * curvature) @ design),
        outcome,
        start,
        precision,
        np.arange(len(start)) < len(centre),
        start,
    )
    return np.round(fitted[:-1], 8), round(float(fitted[-1]), 8)


def forward_selection(curvature: Floats, pull: Floats, most: int, least_gain: float) -> list[int]:
    """Greedily take the input with the best score test, given those taken, while its effect is positive."""
    remaining, pull = np.diag(curvature).copy(), pull.copy()
    floor = 1e-8 * remaining
    taken: list[int] = []
    directions = np.zeros((0, len(pull)))
    while len(taken) < most:
        gain = np.divide(np.maximum(pull, 0) ** 2, remaining, out=np.zeros(len(pull)), where=remaining > floor)
        best = int(gain.argmax())
        if gain[best] <= least_gain:
            break
        direction = (curvature[best] - directions[:, best] @ directions) / np.sqrt(remaining[best])
        pull -= direction * pull[best] / np.sqrt(remaining[best])
        remaining -= direction**2
        directions = np.vstack([directions, direction])
        taken.append(best)
    return sorted(taken)


def first_step(inputs: Floats, outcome: Outcome) -> tuple[Floats, Floats]:
    """The curvature and pull of the log loss at the model with no inputs."""
    weights, rate = outcome.effective_weights, outcome.bad_rate
    centred = inputs - weights @ inputs / weights.sum()
    pull = (weights * (outcome.bad - rate)) @ centred
    centred *= np.sqrt(weights * rate * (1 - rate))[:, None]
    return centred.T @ centred, pull
