"""The solvers against statsmodels, scipy and scikit-learn."""

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize
from sklearn.linear_model import LogisticRegression

from woeflow.dataset.outcome import Outcome
from woeflow.training.calibration import platt_slope
from woeflow.training.joint.design import SlotDesign
from woeflow.training.newton import bounded_minimum, dense_logistic, level_shift


def test_calibration_is_a_logistic_regression():
    rng = np.random.default_rng(3)
    risk = rng.normal(size=20_000)
    bad = rng.logistic(size=20_000) < risk
    raw = 2.5 * risk + 3
    slope = platt_slope(raw, Outcome(bad))
    assert (slope, level_shift(slope * raw, Outcome(bad), bad.mean())) == pytest.approx(
        sm.Logit(bad, sm.add_constant(raw)).fit(disp=0).params[::-1], abs=1e-3
    )


@settings(max_examples=30)
@given(st.integers(0, 10**6))
def test_the_bounded_minimum_is_scipys(seed):
    rng = np.random.default_rng(seed)
    design, wanted, bounded = (
        rng.normal(size=(30, 12)) + rng.normal(size=(30, 1)) * 3,
        rng.normal(size=30),
        rng.random(12) < 0.8,
    )
    expected = optimize.lsq_linear(design, wanted, (np.where(bounded, 0, -np.inf), np.inf), "bvls").x
    assert bounded_minimum(design.T @ design, design.T @ wanted, bounded) == pytest.approx(expected, abs=1e-7)


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from([np.float32, np.float64]), st.sampled_from([-4, -1, 2]))
def test_a_ridge_regression_is_scikit_learns(seed, dtype, level):
    rng = np.random.default_rng(seed)
    inputs = (rng.normal(size=(4000, 5)) + rng.normal(size=(4000, 1))).astype(dtype)
    bad = rng.logistic(size=4000) < inputs @ rng.uniform(0.5, 2, 5) + level
    expected = LogisticRegression(C=10, solver="newton-cholesky", tol=1e-12).fit(inputs.astype(float), bad)
    weights, intercept = dense_logistic(inputs, Outcome(bad), np.zeros(5), np.eye(5) / 10)
    assert [*weights, intercept] == pytest.approx([*expected.coef_[0], *expected.intercept_], abs=2e-4)


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(1, 9))
def test_the_design_by_slot_is_the_matrix_written_out(seed, features):
    rng = np.random.default_rng(seed)
    bases = [rng.normal(size=(rng.integers(2, 7), rng.integers(1, 4))) for _ in range(features)]
    slots = [rng.integers(0, len(basis), 50).astype(np.uint8) for basis in bases]
    design = SlotDesign(slots, bases, Outcome(np.arange(50) < 9))
    matrix = np.column_stack([np.ones(50), *(basis[own] for basis, own in zip(bases, slots, strict=True))])
    parameters, by_row = rng.normal(size=design.size), rng.random(50)
    assert design.predict(parameters) == pytest.approx(matrix @ parameters)
    assert design.gradient(by_row) == pytest.approx(by_row @ matrix)
    assert design.hessian(by_row) == pytest.approx((matrix.T * by_row) @ matrix)
