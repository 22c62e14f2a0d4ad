import numpy as np
import pytest

from woeflow.dataset.outcome import Outcome, even_draws


def test_a_capped_sample_keeps_the_rare_class_and_the_totals():
    outcome = Outcome(np.arange(100_000) % 500 == 0)
    rows, capped = outcome.at_most(5000, 0)
    assert (len(rows), capped.bad.sum()) == (5000, 200)
    assert (capped.bads, capped.goods) == pytest.approx((200, 99_800))


def test_draws_are_stratified():
    bad = np.arange(1000) < 100
    assert (even_draws(bad, None, 0) < 0.3)[bad].sum() == 30
