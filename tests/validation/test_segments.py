"""A segment's ranking is judged by what the spread of its own scores allows."""

import numpy as np
import pytest

from woeflow.dataset.formulas.tree import Formula, Node
from woeflow.dataset.outcome import Outcome
from woeflow.dataset.schema import Feature
from woeflow.report.groups import groups_of
from woeflow.validation.lights import Limits
from woeflow.validation.segments import Segment, expected_auc, ranking_light


def test_the_expected_auc_by_hand():
    """With PDs of 0.2 and 0.8, 64% of the pairs of a bad and a good are in order, and 32% tie."""
    assert expected_auc(np.log([0.25, 4]), Outcome(np.array([False, True]))) == pytest.approx(0.64 + 0.32 / 2)


@pytest.mark.parametrize(
    ("spread", "true_share", "light"), [(0.5, 1, "green"), (1.5, 0.3, "red"), (0.05, 1, "amber")], ids=str
)
def test_a_narrow_segment_is_lit_only_if_it_has_next_to_no_ranking(spread, true_share, light):
    rng, inside = np.random.default_rng(0), np.arange(30_000) < 3000
    log_odds = rng.normal(size=30_000) * np.where(inside, spread, 1.5)
    outcome = Outcome(rng.logistic(size=30_000) < log_odds * np.where(inside, true_share, 1))
    whole, segment = (Segment.of(log_odds[rows], inside[rows], outcome[rows]) for rows in (slice(None), inside))
    assert segment.auc < whole.auc - 0.1
    assert ranking_light(segment, whole, 2, Limits()) == light


def test_rounding_noise_makes_no_segment_of_its_own():
    sums = np.repeat([0.6 + 0.7, 0.5 + 0.8, 0.1 + 0.2, 0.1 + 0.2 - 0.3], 40)
    groups = groups_of(Feature("s", "number", formula=Formula("c + e", "number", Node("+"))), sums, sums, None)
    assert [(name, rows.sum()) for name, rows in groups] == [("0", 40), ("0.3", 40), ("1.3", 80)]
