"""The order of reasons."""

import numpy as np
import pytest

from woeflow.scoring import ranking


@pytest.mark.parametrize("rows", [0, 1, 2, 2100])
@pytest.mark.parametrize("features", [1, 3, 20, 255, 256])
def test_the_largest_shortfalls_come_first_and_ties_go_by_the_model(monkeypatch, features, rows):
    monkeypatch.setattr(ranking, "_CELLS_IN_CACHE", 1)
    shortfalls = np.random.default_rng(0).choice([-2, -1, 0, 0.5, 1, np.nextafter(1, 2)], (features, rows))
    expected = []
    for own in shortfalls.T.tolist():
        ranked = sorted((-cost, at) for at, cost in enumerate(own, 1) if cost > 0)
        expected.append([*(at for _, at in ranked), 0, 0, 0, 0][:4])
    assert ranking.costliest(list(shortfalls), 4).T.tolist() == expected
