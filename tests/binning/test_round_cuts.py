"""Cuts are as round as costs nothing."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from woeflow import Scorecard, WoeEncoder
from woeflow.binning.search.round_cuts import roundest_cut

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def digits(cut):
    return len(Decimal(repr(cut)).normalize().as_tuple().digits) if cut else 0


@pytest.mark.parametrize(
    ("low", "high", "cut"),
    [
        (47_350, 51_000, 50_000),
        (41_200, 47_350, 45_000),
        (46_350, 48_900, 47_000),
        (47_350, 47_351, 47_350),
        (1, 9, 1),
        (36, 60, 40),
        (-3, 2, 0),
        (-0.00217, -0.0019, -0.002),
        (0.19, float(np.float32(0.2)), 0.19),
        (-np.inf, 3, 0),
        (7, np.inf, 7),
    ],
)
def test_the_roundest_cut_by_hand(low, high, cut):
    assert roundest_cut(low, high, low) == cut


@pytest.mark.parametrize("unit", [1, 1000])
def test_no_number_that_parts_the_same_rows_has_fewer_digits(unit):
    rng = np.random.default_rng(unit)
    for start, gap in zip(rng.integers(-3000, 3000, 400).tolist(), rng.geometric(0.02, 400).tolist(), strict=True):
        between = [each / unit for each in range(start, start + gap)]
        cut = roundest_cut(between[0], (start + gap) / unit, between[rng.integers(gap)])
        assert cut in between
        assert digits(cut) == min(map(digits, between))


def test_rounding_moves_no_training_row():
    x = np.repeat(np.arange(47_000.0, 48_000, 10), 40)
    bad = np.tile(np.arange(40), 100) < np.where(x <= 47_350, 4, 24)
    assert WoeEncoder().fit(pd.DataFrame({"x": x}), bad).bins_["x"].cuts == (47_350,)
    assert WoeEncoder().fit(pd.DataFrame({"x": x + 300 * (x > 47_350)}), bad).bins_["x"].cuts == (47_500,)


@pytest.mark.parametrize(("seed", "scale"), list(enumerate([47_350, 13.37, -0.00217])))
def test_the_joint_card_chooses_among_round_cuts(seed, scale):
    rng = np.random.default_rng(seed)
    z = rng.normal(size=4000)
    table, bad = pd.DataFrame({"x": np.exp(z / 2) * scale}), rng.logistic(size=4000) < z - 1.5
    bins = Scorecard(min_share=0.03).fit(table, bad).model_.model.bins["x"]
    assert len(bins.cuts) > 4
    assert max(map(digits, bins.cuts[1:-1])) <= 3
    assert np.bincount(np.searchsorted(bins.cuts, table["x"])).min() >= 0.03 * 4000
    manual = Scorecard(overrides=[{"feature": "x", "cuts": [1.0001 * scale]}]).fit(table, bad)
    assert manual.model_.model.bins["x"].cuts == (1.0001 * scale,)


@pytest.mark.parametrize("method", ["optimal", "quantile", "width", "distinct", "card"])
@pytest.mark.parametrize("steps", [11, 3000])
def test_no_cut_parts_values_that_differ_by_rounding_noise(method, steps):
    """The noise itself tells the risk here, so any cut that could use it would."""
    rng = np.random.default_rng(0)
    tenths = rng.integers(0, 11, (3, 6000))
    tenths[0, ::2] = rng.integers(0, steps, 3000)
    x, exact = tenths[0] / 10 + tenths[1] / 10 - tenths[2] / 10, (tenths[0] + tenths[1] - tenths[2]) / 10
    table, bad = pd.DataFrame({"x": x}), rng.logistic(size=6000) < 3 * np.sign(x - exact) + np.minimum(exact, 2) - 1
    if method == "card":
        cuts = Scorecard().fit(table, bad).model_.model.bins["x"].cuts
    else:
        cuts = WoeEncoder(method=method).fit(table, bad).bins_["x"].cuts
    assert cuts and pd.Series(np.searchsorted(cuts, x)).groupby(exact).nunique().max() == 1
