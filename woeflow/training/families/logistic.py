"""The classic card: logistic regression on WOE, with no coefficient of the wrong sign."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from woeflow._utils.errors import SettingError
from woeflow._utils.messages import code
from woeflow.binning.search.optimal import chi2_limit
from woeflow.dataset.columns import Floats
from woeflow.dataset.outcome import Outcome
from woeflow.metrics.collinearity import inflation_factors
from woeflow.metrics.ranking import two_sided_p
from woeflow.models.additive import Additive, Term
from woeflow.models.model import Coefficient
from woeflow.training.library import Library
from woeflow.training.newton import (
    DenseDesign,
    Offset,
    dense_logistic,
    forward_selection,
    gradients_and_hessians,
    held_at_zero,
    level_shift,
    null_moments,
)
from woeflow.training.settings import library_errors
from woeflow.training.short import ADDS_LITTLE, slight_features
from woeflow.training.steering.by_hand import around, with_unseen
from woeflow.training.steering.plan import ONE_BIN, WRONG_SIGN
from woeflow.training.steering.settings import CardSettings
from woeflow.training.training_set import (
    BEYOND_MAX_FEATURES,
    FamilyFit,
    TrainingSet,
    base_rate_card,
    validated_additive,
    weighted_sum,
)

INTERCEPT = "(intercept)"
_STEPWISE = code("stepwise")
_MOST_P_VALUE = 0.25


class Options(CardSettings):
    max_features: int | None = Field(15, ge=1)
    """None keeps every feature that has the right sign, however little it adds."""
    C: float = Field(10.0, gt=0, allow_inf_nan=True)
    """The inverse of the ridge penalty, as in scikit-learn. The default only guards against separation."""
    stepwise: bool = False
    p_value: float = Field(0.05, gt=0, le=1)

    @model_validator(mode="after")
    def _check_stepwise(self) -> Self:
        if self.stepwise and self.features:
            raise ValueError(
                "the card must keep all of `features`, but stepwise would choose among them. Take one out."
            )
        return self


def _estimates(woe: Floats, loans: TrainingSet, options: Options, offset: Offset) -> Floats:
    """With the intercept last. Settings that only scikit-learn knows hand the fit over to it."""
    if not options.model_extra:
        count = woe.shape[1]
        return np.append(*dense_logistic(woe, loans.outcome, np.zeros(count), np.eye(count) / options.C, offset))
    from sklearn.linear_model import LogisticRegression

    given = options.for_library(loans.name, Library.of(LogisticRegression()))
    library = {"C": options.C, "solver": "newton-cholesky", "tol": 1e-6, "max_iter": 200, "random_state": loans.seed}
    fitted = LogisticRegression(**library | given).fit(woe, loans.outcome.bad, loans.outcome.effective_weights)
    return np.append(fitted.coef_[0], fitted.intercept_)


def _covariance(woe: Floats, estimates: Floats, outcome: Outcome, offset: Offset) -> Floats:
    design = DenseDesign(woe, outcome)
    _, hessians = gradients_and_hessians(design.predict(estimates) + offset, outcome)
    covariance = np.linalg.inv(design.hessian(hessians) + 1e-6 * np.eye(len(estimates)))
    if outcome.weight is not None:  # Sampling weights call for the sandwich estimate.
        covariance = covariance @ design.hessian(hessians * outcome.effective_weights) @ covariance
    return np.asarray(covariance, np.float64)


def _coefficients(
    names: list[str], woe: Floats, estimates: Floats, outcome: Outcome, offset: Offset
) -> tuple[Coefficient, ...]:
    errors = np.sqrt(np.abs(np.diag(_covariance(woe, estimates, outcome, offset)))).tolist()
    vifs = [*inflation_factors(null_moments(woe, outcome)[0]).round(3).tolist(), None]
    return tuple(
        Coefficient(name, round(estimate, 6), round(error, 6), float(f"{two_sided_p(estimate / error):.4g}"), vif)
        for name, estimate, error, vif in zip([*names, INTERCEPT], estimates.tolist(), errors, vifs, strict=True)
    )


def _not_entered(
    woe: Floats, outcome: Outcome, options: Options, places: int | None, kept: list[int]
) -> dict[int, str]:
    """The columns that forward selection, if it is called for, leaves out."""
    count = woe.shape[1]
    most = count if places is None else places
    if count <= most and not options.stepwise:
        return {}
    entered = forward_selection(
        *null_moments(woe, outcome), most, chi2_limit(options.p_value if options.stepwise else None), kept
    )
    reason = _STEPWISE if options.stepwise and len(entered) < most else BEYOND_MAX_FEATURES
    return {at: reason for at in range(count) if at not in entered}


def _to_drop(
    terms: list[Term], estimates: Floats, covariance: Floats, options: Options, kept: set[str]
) -> dict[int, str]:
    """The columns without which the regression must be fitted again: the least significant, or else the slight."""
    dropped: dict[int, str] = {}
    while free := [at for at, term in enumerate(terms) if at not in dropped and term.bins.feature not in kept]:
        left = [at for at in range(len(terms)) if at not in dropped]
        z = {at: estimates[at] / np.sqrt(abs(covariance[at, at])) for at in free}
        least = min(z, key=z.__getitem__)
        if options.stepwise and two_sided_p(z[least]) > options.p_value:
            return {least: _STEPWISE}  # One at a time, as the method is known.
        if not options.max_features or len(left) == 1:
            break
        if two_sided_p(max(z[least], 0)) <= _MOST_P_VALUE:
            slight = slight_features(weighted_sum([terms[at] for at in left], estimates[left], 0).terms, kept)
            if not slight:
                break
            least = min((at for at in free if terms[at].bins.feature in slight), key=z.__getitem__)
        dropped[least] = ADDS_LITTLE
        estimates, covariance = held_at_zero(estimates, covariance, slice(least, least + 1))
    return dropped


@dataclass(frozen=True)
class _Regression:
    model: Additive
    left_out: dict[str, str]
    table: tuple[Coefficient, ...] = ()


def _regression(every_term: list[Term], loans: TrainingSet, options: Options, offset: Offset = 0.0) -> _Regression:
    outcome, kept = loans.outcome, loans.plan.kept
    terms = [term for term in every_term if np.ptp(term.by_slot[term.bins.counts > 0]) > 1e-9]
    left_out = dict.fromkeys(loans.columns.keys() - {term.bins.feature for term in terms}, ONE_BIN)
    woe = loans.matrix_of(terms, np.float64 if options.model_extra else np.float32)

    def leave_out(reasons: dict[int, str]) -> None:
        nonlocal terms, woe
        if reasons:
            left_out.update({terms[at].bins.feature: reason for at, reason in reasons.items()})
            others = [at for at in range(len(terms)) if at not in reasons]
            terms, woe = [terms[at] for at in others], woe[:, others]

    def staying() -> list[int]:
        return [at for at, term in enumerate(terms) if term.bins.feature in kept]

    # A feature with points by hand has its place on the card even where no coefficient is left to fit.
    places = None if options.features else options.max_features and options.max_features - len(kept & left_out.keys())
    leave_out(_not_entered(woe, outcome, options, places, staying()))
    while terms:
        estimates = _estimates(woe, loans, options, offset)
        # The fit holds at 0 what would have the wrong sign, so the other estimates stand without those.
        at_zero = np.flatnonzero(estimates[:-1] == 0)
        leave_out(dict.fromkeys(at_zero.tolist(), WRONG_SIGN))
        estimates = np.delete(estimates, at_zero)
        if estimates[:-1].min(initial=0) < 0:  # scikit-learn has no bounds.
            worst = {int(estimates[:-1].argmin()): WRONG_SIGN}
        elif options.max_features or options.stepwise:
            worst = _to_drop(terms, estimates, _covariance(woe, estimates, outcome, offset), options, kept)
        else:
            break
        if not worst:
            break
        leave_out(worst)
    if not terms:
        return _Regression(
            Additive(level_shift(np.zeros(len(outcome)) + offset, outcome, outcome.bad_rate), ()), left_out
        )
    # Only the fit on all rows, which has the folds, is reported on.
    names = [term.bins.feature for term in terms]
    table = _coefficients(names, woe, estimates, outcome, offset) if loans.folds else ()
    return _Regression(weighted_sum(terms, estimates[:-1], estimates[-1]), left_out, table)


def _around_hand_points(
    unsteered: Additive, every_term: list[Term], loans: TrainingSet, options: Options
) -> _Regression:
    """The regression again, with the points as an offset and WOE only for the other bins."""
    by_hand, before = loans.plan.by_hand, {term.bins.feature: term for term in unsteered.terms}
    terms, offsets = {term.bins.feature: term for term in every_term}, {}
    for name in by_hand.entries:
        bins = terms[name].bins
        woe, offset = around(by_hand.log_odds(bins), terms[name].by_slot[:, None], before.get(name) or Term.flat(bins))
        terms[name], offsets[name] = Term(bins, tuple(woe[:, 0].tolist())), Term(bins, tuple(offset.tolist()))
    given = Additive(0, tuple(offsets.values())).log_odds(loans.columns)
    rest = _regression(list(terms.values()), loans, options, given)
    fitted = {term.bins.feature: term for term in rest.model.terms}
    for name, own in offsets.items():
        values = own.by_slot + (fitted[name].by_slot if name in fitted else 0)
        fitted[name] = with_unseen(Term(own.bins, tuple(values.tolist())), by_hand.log_odds(own.bins))
    model = Additive(rest.model.intercept, tuple(fitted[name] for name in terms if name in fitted))
    return _Regression(model, {name: why for name, why in rest.left_out.items() if name not in fitted}, rest.table)


def _fit(options: Options, loans: TrainingSet) -> FamilyFit:
    terms = loans.woe_terms()
    found = _regression(terms, loans, options)
    if loans.plan.by_hand.entries:
        found = _around_hand_points(found.model, terms, loans, options)
    if not found.model.terms:
        return base_rate_card(loans, found.left_out)
    used = options.recorded("p_value")
    return FamilyFit(found.model, used, is_card=True, coefficients=found.table, left_out=found.left_out)


def fit(loans: TrainingSet, options: Options) -> FamilyFit:
    if options.points and options.model_extra:
        raise SettingError(
            f"{loans.plan.section}.points cannot be used with '{min(options.model_extra)}', which is no key of "
            "woeflow's own solver, and scikit-learn's cannot fit around points. Take one of them out."
        )
    with library_errors(loans.name):
        return validated_additive(loans, partial(_fit, options))
