"""The classic card: logistic regression on WOE, with no coefficient of the wrong sign."""

from functools import partial
from typing import Any

import numpy as np
from pydantic import Field
from sklearn.linear_model import LogisticRegression

from woeflow.binning.optimal import chi2_limit
from woeflow.core.columns import Floats
from woeflow.core.outcome import Outcome
from woeflow.evaluation.collinearity import inflation_factors
from woeflow.evaluation.ranking import two_sided_p
from woeflow.models.additive import Additive
from woeflow.models.model import Coefficient
from woeflow.training.job import Fitted, Job, library_errors, validated, weighted_sum
from woeflow.training.newton import bounded_minimum, first_step, forward_selection, slopes_and_curvatures
from woeflow.training.settings import ModelSettings

INTERCEPT = "(intercept)"
_DEFAULTS = {"C": 10.0, "solver": "newton-cholesky", "tol": 1e-6, "max_iter": 200}


class Options(ModelSettings):
    stepwise: bool = False
    p_value: float = Field(0.05, gt=0, le=1)


def _information(design: Floats, weights: Floats) -> Floats:
    scaled = design * np.sqrt(weights)[:, None]
    return np.asarray(scaled.T @ scaled)


def _regress(woe: Floats, outcome: Outcome, library: dict[str, Any]) -> tuple[Floats, Floats, Floats]:
    """The estimates, with the intercept last; their information matrix; and their standard errors."""
    fitted = LogisticRegression(**library).fit(woe, outcome.bad, outcome.effective_weights)
    design, estimates = np.column_stack([woe, np.ones(len(woe))]), np.append(fitted.coef_[0], fitted.intercept_)
    _, curvature = slopes_and_curvatures(design @ estimates, outcome)
    information = _information(design, curvature) + 1e-6 * np.eye(len(estimates))
    covariance = np.linalg.inv(information)
    if outcome.weight is not None:  # Sampling weights call for the sandwich estimate.
        covariance = covariance @ _information(design, curvature * outcome.effective_weights) @ covariance
    return estimates, information, np.sqrt(np.abs(np.diag(covariance)))


def _fit(options: Options, library: dict[str, Any], job: Job) -> Fitted:
    terms = job.woe_terms()
    names, woe = list(job.columns), job.matrix_of(terms)
    curvature, pull = first_step(woe, job.outcome)
    kept = np.flatnonzero(np.diag(curvature) > 1e-9)
    left_out = {names[at]: "one bin" for at in range(len(names)) if at not in kept}

    def leave_out(positions: Any, reason: str) -> Any:
        left_out.update({names[at]: reason for at in positions})
        return np.setdiff1d(kept, positions)

    if options.stepwise:
        kept = leave_out(
            np.setdiff1d(kept, forward_selection(curvature, pull, len(names), chi2_limit(options.p_value))), "stepwise"
        )
    while len(kept):
        estimates, information, errors = _regress(woe[:, kept], job.outcome, library)
        z = estimates[:-1] / errors[:-1]
        if z.min() < 0:  # Those that a sign-constrained fit holds at zero, as far as the curvature tells.
            at_zero = (
                bounded_minimum(information, information @ estimates, np.arange(len(estimates)) < len(kept))[:-1] == 0
            )
            kept = leave_out(kept[at_zero] if at_zero.any() else kept[[z.argmin()]], "wrong sign")
        elif options.stepwise and two_sided_p(z.min()) > options.p_value:
            kept = leave_out(kept[[z.argmin()]], "stepwise")
        else:
            break
    else:
        return Fitted(
            Additive(float(np.log(job.outcome.bads / job.outcome.goods)), ()), library, is_card=True, left_out=left_out
        )

    vifs = [*inflation_factors(curvature[np.ix_(kept, kept)]).tolist(), None]
    table = tuple(
        Coefficient(
            name,
            round(estimate, 6),
            round(error, 6),
            float(f"{two_sided_p(estimate / error):.4g}"),
            vif and round(vif, 3),
        )
        for name, estimate, error, vif in zip(
            [*(names[at] for at in kept), INTERCEPT], estimates.tolist(), errors.tolist(), vifs, strict=True
        )
    )
    model = weighted_sum([terms[at] for at in kept], estimates[:-1], estimates[-1])
    return Fitted(model, library | {"stepwise": options.stepwise}, is_card=True, coefficients=table, left_out=left_out)


def fit(job: Job, options: Options) -> Fitted:
    library = _DEFAULTS | {"random_state": job.seed} | options.for_library(job.name, LogisticRegression().get_params())
    with library_errors(job.name):
        return validated(job, partial(_fit, options, library))
