"""Reading a benchmark, testing it against a model, and swap sets."""

import numpy as np
import pytest
from scipy import stats

from woeflow.dataset.columns import Labels
from woeflow.dataset.outcome import Outcome
from woeflow.validation.benchmark import Reading, match


def graded(rates):
    """200 loans of each grade, with its bad rate."""
    bad = np.concatenate([np.arange(200) < 200 * rate for rate in rates.values()])
    return Labels(np.repeat(np.arange(len(rates), dtype=np.int32), 200), list(rates)), Outcome(bad)


@pytest.mark.parametrize(
    ("rates", "safest_first"),
    [
        ({"A1": 0.05, "A2": 0.04, "B1": 0.2, "C5": 0.4}, "A1 A2 A3 B1 C5"),
        ({"AAA": 0.01, "AA+": 0.02, "A": 0.05, "BBB-": 0.1, "B": 0.3}, "AAA AA+ AA A BBB- B"),
        ({"R1": 0.4, "R2": 0.3, "R10": 0.1}, "R10 R9 R2 R1"),
        ({"H": 0.5, "L": 0.05, "M": 0.25}, "L M H"),
        ({"fair": 0.2, "good": 0.1, "poor": 0.4}, "good fair poor"),
    ],
)
def test_grades_keep_their_written_order_unless_the_loans_belie_it(rates, safest_first):
    names = safest_first.split()
    risk = Reading.learn(*graded(rates)).risk(Labels(np.arange(len(names), dtype=np.int32), names))
    assert (np.diff(risk) > 0).all()


def test_the_direction_is_the_training_rows_even_where_later_rows_reverse_it():
    score, bad = np.arange(6.0), np.arange(6) < 3
    reading = Reading.learn(score, Outcome(bad))
    assert match(reading.risk(score), score, bad, Outcome(~bad)).auc == 0


def test_without_training_rows_the_direction_is_only_assumed():
    outcome = Outcome(np.arange(6) < 3)
    assert Reading.learn(np.full(6, np.nan), outcome).is_assumed
    assert not Reading.learn(np.arange(6.0), outcome).is_assumed


def test_the_paired_test_against_all_pairs():
    rng = np.random.default_rng(0)
    bad = rng.random(300) < 0.3
    model, risk = bad + rng.normal(size=300), np.round(0.5 * bad + rng.normal(size=300))
    wins = [(np.sign(each[bad][:, None] - each[~bad]) + 1) / 2 for each in (model, risk)]
    gaps = wins[0] - wins[1]
    error = np.sqrt(gaps.mean(1).var(ddof=1) / bad.sum() + gaps.mean(0).var(ddof=1) / (~bad).sum())
    found = match(risk, model, model < 0, Outcome(bad))
    assert (found.model_auc, found.auc) == pytest.approx([each.mean() for each in wins])
    assert found.p_value == pytest.approx(2 * stats.norm.sf(abs(gaps.mean()) / error))


def test_swap_sets_share_out_a_tie():
    """The model approves three of the six with a score. So the benchmark takes grade 1, and a third of grade 2."""
    risk, approved = np.array([1, 1, 2, 2, 2, 3, np.nan]), np.array([1, 0, 1, 0, 0, 1, 1], bool)
    swaps = match(risk, np.arange(7.0), approved, Outcome(np.array([0, 1, 0, 1, 0, 1, 1], bool))).swaps
    found = [(each.rows, each.bads) for each in (swaps.both, swaps.model_only, swaps.benchmark_only, swaps.neither)]
    np.testing.assert_allclose(found, np.array([(4, 0), (5, 3), (5, 4), (4, 2)]) / 3)


def test_a_score_that_only_goods_have_cannot_be_compared():
    bad = np.array([False, False, True])
    assert match(np.array([1, 2, np.nan]), np.arange(3.0), ~bad, Outcome(bad)) is None
