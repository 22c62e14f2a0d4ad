"""The classic card: logistic regression on WOE, with no coefficient of the wrong sign."""

from functools import partial

import numpy as np
from pydantic import Field

from woeflow._utils.messages import code
from woeflow.binning.search.optimal import chi2_limit
from woeflow.dataset.columns import Floats, Ints
from woeflow.dataset.outcome import Outcome
from woeflow.metrics.collinearity import inflation_factors
from woeflow.metrics.ranking import two_sided_p
from woeflow.models.model import Coefficient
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


class Options(ModelSettings):
    C: float = Field(10.0, gt=0)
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

    given = options.for_library(loans.name, LogisticRegression().get_params())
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


def _fit(options: Options, loans: TrainingSet) -> FamilyFit:
    terms, names, left_out = loans.woe_terms(), list(loans.columns), dict[str, str]()
    woe = loans.matrix_of(terms, np.float64 if options.model_extra else np.float32)
    kept: Ints = np.arange(len(names))

    def woe_of(positions: Ints) -> Floats:
        return woe if len(positions) == len(names) else woe[:, positions]

    def leave_out(positions: Ints, reason: str) -> Ints:
        left_out.update({names[at]: reason for at in positions})
        return np.setdiff1d(kept, positions)

    kept = leave_out(
        np.flatnonzero([np.ptp(term.by_slot[term.bins.counts > 0]) < 1e-9 for term in terms]), code("one bin")
    )
    if options.stepwise or len(kept) > (options.max_features or len(kept)):
        least_gain = chi2_limit(options.p_value) if options.stepwise else 0
        entered = forward_selection(*null_moments(woe, loans.outcome), options.max_features or len(names), least_gain)
        full = len(entered) == options.max_features or not options.stepwise
        kept = leave_out(np.setdiff1d(kept, entered), BEYOND_MAX_FEATURES if full else code("stepwise"))
    while len(kept):
        estimates = _estimates(woe_of(kept), loans, options)
        # The fit holds at 0 what would have the wrong sign, so the other estimates stand without them.
        kept, estimates = (
            leave_out(kept[estimates[:-1] == 0], code("wrong sign")),
            estimates[np.append(estimates[:-1] != 0, True)],
        )
        if not len(kept):
            break
        if estimates[:-1].min() < 0:  # scikit-learn has no bounds.
            kept = leave_out(kept[[estimates[:-1].argmin()]], code("wrong sign"))
            continue
        if options.stepwise:
            z = (estimates / _standard_errors(woe_of(kept), estimates, loans.outcome))[:-1]
            if two_sided_p(z.min()) > options.p_value:
                kept = leave_out(kept[[z.argmin()]], code("stepwise"))
                continue
        # Only the fit on all rows, which has the folds, is reported on.
        table = _coefficients([names[at] for at in kept], woe_of(kept), estimates, loans.outcome) if loans.folds else ()
        model = weighted_sum([terms[at] for at in kept], estimates[:-1], estimates[-1])
        used = options.model_dump(exclude={"family", "cutoff", "p_value"}, exclude_none=True)
        return FamilyFit(model, used, is_card=True, coefficients=table, left_out=left_out)
    return base_rate_card(loans, left_out)


def fit(loans: TrainingSet, options: Options) -> FamilyFit:
    with library_errors(loans.name):
        return validated(loans, partial(_fit, options))
