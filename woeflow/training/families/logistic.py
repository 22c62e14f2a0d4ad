"""The classic card: logistic regression on WOE, with no coefficient of the wrong sign."""

from functools import partial

import numpy as np
from pydantic import Field

from woeflow._utils.messages import code
from woeflow.binning.search.optimal import chi2_limit
from woeflow.dataset.columns import Floats
from woeflow.dataset.outcome import Outcome
from woeflow.metrics.collinearity import inflation_factors
from woeflow.metrics.ranking import two_sided_p
from woeflow.models.model import Coefficient
from woeflow.training.library import Library
from woeflow.training.newton import DenseDesign, dense_logistic, forward_selection, gradients_and_hessians, null_moments
from woeflow.training.settings import ModelSettings, library_errors
from woeflow.training.training_set import (
    BEYOND_MAX_FEATURES,
    FamilyFit,
    TrainingSet,
    base_rate_card,
    validated,
    weighted_sum,
)

INTERCEPT = "(intercept)"
_STEPWISE = code("stepwise")
_WRONG_SIGN = code("wrong sign")


class Options(ModelSettings):
    C: float = Field(10.0, gt=0, allow_inf_nan=True)
    """The inverse of the ridge penalty, as in scikit-learn. The default only guards against separation."""
    max_features: int | None = Field(None, ge=1)
    stepwise: bool = False
    p_value: float = Field(0.05, gt=0, le=1)


def _estimates(woe: Floats, loans: TrainingSet, options: Options) -> Floats:
    """With the intercept last. Settings that only scikit-learn knows hand the fit over to it."""
    if not options.model_extra:
        count = woe.shape[1]
        return np.append(*dense_logistic(woe, loans.outcome, np.zeros(count), np.eye(count) / options.C))
    from sklearn.linear_model import LogisticRegression

    given = options.for_library(loans.name, Library.of(LogisticRegression()))
    library = {"C": options.C, "solver": "newton-cholesky", "tol": 1e-6, "max_iter": 200, "random_state": loans.seed}
    fitted = LogisticRegression(**library | given).fit(woe, loans.outcome.bad, loans.outcome.effective_weights)
    return np.append(fitted.coef_[0], fitted.intercept_)


def _standard_errors(woe: Floats, estimates: Floats, outcome: Outcome) -> Floats:
    design = DenseDesign(woe, outcome)
    _, hessians = gradients_and_hessians(design.predict(estimates), outcome)
    covariance = np.linalg.inv(design.hessian(hessians) + 1e-6 * np.eye(len(estimates)))
    if outcome.weight is not None:  # Sampling weights call for the sandwich estimate.
        covariance = covariance @ design.hessian(hessians * outcome.effective_weights) @ covariance
    return np.sqrt(np.abs(np.diag(covariance)))


def _coefficients(names: list[str], woe: Floats, estimates: Floats, outcome: Outcome) -> tuple[Coefficient, ...]:
    errors = _standard_errors(woe, estimates, outcome).tolist()
    vifs = [*inflation_factors(null_moments(woe, outcome)[0]).round(3).tolist(), None]
    return tuple(
        Coefficient(name, round(estimate, 6), round(error, 6), float(f"{two_sided_p(estimate / error):.4g}"), vif)
        for name, estimate, error, vif in zip([*names, INTERCEPT], estimates.tolist(), errors, vifs, strict=True)
    )


def _not_entered(woe: Floats, outcome: Outcome, options: Options) -> dict[int, str]:
    """The columns that forward selection, if it is called for, leaves out."""
    count = woe.shape[1]
    most = options.max_features or count
    if count <= most and not options.stepwise:
        return {}
    entered = forward_selection(
        *null_moments(woe, outcome), most, chi2_limit(options.p_value if options.stepwise else None)
    )
    reason = _STEPWISE if options.stepwise and len(entered) < most else BEYOND_MAX_FEATURES
    return {at: reason for at in range(count) if at not in entered}


def _to_drop(woe: Floats, estimates: Floats, outcome: Outcome, options: Options) -> tuple[int, str] | None:
    """The column without which the regression must be fitted again, if there is one."""
    if estimates[:-1].min() < 0:  # scikit-learn has no bounds.
        return int(estimates[:-1].argmin()), _WRONG_SIGN
    if options.stepwise:
        z = (estimates / _standard_errors(woe, estimates, outcome))[:-1]
        if two_sided_p(z.min()) > options.p_value:
            return int(z.argmin()), _STEPWISE
    return None


def _fit(options: Options, loans: TrainingSet) -> FamilyFit:
    every_term, outcome = loans.woe_terms(), loans.outcome
    terms = [term for term in every_term if np.ptp(term.by_slot[term.bins.counts > 0]) > 1e-9]
    left_out = dict.fromkeys(loans.columns.keys() - {term.bins.feature for term in terms}, code("one bin"))
    woe = loans.matrix_of(terms, np.float64 if options.model_extra else np.float32)

    def leave_out(reasons: dict[int, str]) -> None:
        nonlocal terms, woe
        if reasons:
            left_out.update({terms[at].bins.feature: reason for at, reason in reasons.items()})
            kept = [at for at in range(len(terms)) if at not in reasons]
            terms, woe = [terms[at] for at in kept], woe[:, kept]

    leave_out(_not_entered(woe, outcome, options))
    while terms:
        estimates = _estimates(woe, loans, options)
        # The fit holds at 0 what would have the wrong sign, so the other estimates stand without those.
        at_zero = np.flatnonzero(estimates[:-1] == 0)
        leave_out(dict.fromkeys(at_zero.tolist(), _WRONG_SIGN))
        estimates = np.delete(estimates, at_zero)
        if not terms or not (worst := _to_drop(woe, estimates, outcome, options)):
            break
        leave_out(dict([worst]))
    if not terms:
        return base_rate_card(loans, left_out)
    # Only the fit on all rows, which has the folds, is reported on.
    table = _coefficients([term.bins.feature for term in terms], woe, estimates, outcome) if loans.folds else ()
    used = options.model_dump(exclude={"family", "cutoff", "p_value"}, exclude_none=True)
    model = weighted_sum(terms, estimates[:-1], estimates[-1])
    return FamilyFit(model, used, is_card=True, coefficients=table, left_out=left_out)


def fit(loans: TrainingSet, options: Options) -> FamilyFit:
    with library_errors(loans.name):
        return validated(loans, partial(_fit, options))
