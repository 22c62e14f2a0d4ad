"""Every statistic against an independent library, brute force or hand arithmetic."""

from math import log, sqrt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from woeflow.dataset.outcome import Outcome
from woeflow.metrics.calibration import Groups, brier, concentration, psi_by_chance
from woeflow.metrics.ranking import Ranking, delong_error
from woeflow.metrics.stability import psi
from woeflow.models.scaling import Scaling, probability
from woeflow.validation.comparison import metrics_of


def scored(seed, rows=300):
    rng = np.random.default_rng(seed)
    risk = np.round(rng.normal(size=rows), 1)
    return risk, rng.logistic(size=rows) < risk, rng.uniform(0.1, 4, rows)


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.booleans())
def test_metrics_are_scikit_learns(seed, weighted):
    risk, bad, weights = scored(seed)
    weights = weights if weighted else None
    declined, by = probability(risk) >= 0.43, {"sample_weight": weights}
    false_positive, true_positive, _ = metrics.roc_curve(bad, risk, **by)
    expected = {
        name: getattr(metrics, f"{name}_score")(bad, declined, **by)
        for name in ("accuracy", "precision", "recall", "f1")
    }
    expected |= {"auc": metrics.roc_auc_score(bad, risk, **by), "ks": np.abs(true_positive - false_positive).max()}
    expected["gini"] = 2 * expected["auc"] - 1
    assert metrics_of(Ranking.of(risk, Outcome(bad, weights)), 0.43) == pytest.approx(expected, abs=1e-6)
    assert brier(probability(risk), Outcome(bad, weights)) == pytest.approx(
        metrics.brier_score_loss(bad, probability(risk), **by)
    )


def test_ks_is_scipys_and_its_cutoff_reaches_it():
    risk, bad, _ = scored(1)
    ranking = Ranking.of(risk, Outcome(bad))
    declined = risk >= ranking.best_ks_cutoff()
    assert ranking.ks == pytest.approx(stats.ks_2samp(risk[bad], risk[~bad]).statistic)
    assert declined[bad].mean() - declined[~bad].mean() == pytest.approx(ranking.ks)


def test_delong_against_all_pairs():
    first, bad, other = scored(2)
    second, outcome = first + other, Outcome(bad)
    wins = [(np.sign(risk[bad][:, None] - risk[~bad]) + 1) / 2 for risk in (first, second)]
    covariance = (
        np.cov([each.mean(axis=1) for each in wins]) / bad.sum()
        + np.cov([each.mean(axis=0) for each in wins]) / (~bad).sum()
    )
    one, two = Ranking.of(first, outcome), Ranking.of(second, outcome)
    assert one.auc_error == pytest.approx(sqrt(covariance[0, 0]))
    assert delong_error(one.placements() - two.placements(), outcome) == pytest.approx(
        sqrt(covariance[0, 0] + covariance[1, 1] - 2 * covariance[0, 1])
    )


@pytest.mark.parametrize("weight", [None, 7.5])
def test_jeffreys_and_hosmer_lemeshow_by_hand(weight):
    grade, chance = np.repeat([0, 1], [200, 100]), np.repeat([0.02, 0.2], [200, 100])
    bad = np.concatenate([np.arange(200) < 9, np.arange(100) < 15])
    groups = Groups.of(grade, 2, chance, Outcome(bad, weight and np.full(300, weight)))
    assert groups.jeffreys() == pytest.approx([stats.beta.cdf(0.02, 9.5, 191.5), stats.beta.cdf(0.2, 15.5, 85.5)])
    statistic = 25 / 4 + 25 / 196 + 25 / 20 + 25 / 80
    assert groups.hosmer_lemeshow() == pytest.approx((statistic, stats.chi2.sf(statistic, 2)))


def test_concentration_by_hand():
    assert concentration(np.array([5.0, 5, 5, 5])) == pytest.approx((0, 0))
    assert concentration(np.array([20.0, 0, 0, 0])) == pytest.approx((sqrt(3), 1))
    assert concentration(np.array([3.0, 1])) == pytest.approx((0.5, 1 + log(0.625) / log(2)))


def test_psi_by_hand_with_a_level_in_one_sample_only():
    assert psi(np.array([50.0, 50]), np.array([25.0, 75]), 100, 100) == pytest.approx(0.25 * log(2) + 0.25 * log(1.5))
    assert psi(np.array([100.0, 0, 0]), np.array([80.0, 20, 0]), 100, 100) == pytest.approx(
        0.2 * log(1.25) + 0.195 * log(40)
    )
    assert psi_by_chance(10, 1000, 500) == pytest.approx(16.919 * 0.003, rel=1e-4)


def test_scaling_reference():
    scaling = Scaling()
    assert (scaling.factor, scaling.offset) == pytest.approx((28.853901, 501.862188), abs=1e-6)
    assert scaling.score(np.log([1 / 30, 1 / 60])) == pytest.approx([600, 620])
