"""The optimal binning against brute force."""

from itertools import combinations, groupby, pairwise
from math import log

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

from woeflow import WoeEncoder

ALLOWED_MOVES = {"ascending": ["+"], "descending": ["-"], "monotone": ["+", "-"], "peak": ["+-"], "valley": ["-+"]}


class Rules:
    """The constraints and the objective, written straight from docs/method.md."""

    def __init__(self, y, w, limits):
        self.limits, self.total = limits, w.sum()
        self.goods, self.bads = w[y == 0].sum(), w[y == 1].sum()
        self.good_scale, self.bad_scale = (w[y == side].sum() / (w[y == side] ** 2).sum() for side in (0, 1))

    def woe_and_iv(self, good, bad):
        if good == 0 or bad == 0:
            if self.limits["pure_bins"] == "zero":
                return 0, 0
            good, bad = good + 0.5 / self.good_scale, bad + 0.5 / self.bad_scale
        woe = log(bad / self.bads * self.goods / good)
        return woe, woe * (bad / self.bads - good / self.goods)

    def hold(self, bins):
        limits = self.limits
        if len(bins) == 1:
            return True
        if len(bins) > limits["max_bins"]:
            return False
        if any(
            g + b < limits["min_share"] * self.total - 1e-9 or b * self.bad_scale < limits["min_bads"] - 1e-9
            for g, b in bins
        ):
            return False
        moves = []
        for (g0, b0), (g1, b1) in pairwise(bins):
            rise = b1 / (g1 + b1) - b0 / (g0 + b0)
            woe_rise = self.woe_and_iv(g1, b1)[0] - self.woe_and_iv(g0, b0)[0]
            if abs(rise) < 1e-12 or (
                limits["trend"] != "none" and limits["pure_bins"] == "smooth" and rise * woe_rise < -1e-13
            ):
                return False
            table = np.array([[g0, b0], [g1, b1]]) * [self.good_scale, self.bad_scale]
            if limits["max_p_value"] and chi2_contingency(table, correction=False).pvalue > limits["max_p_value"]:
                return False
            moves.append("+" if rise > 0 else "-")
        shape = "".join(move for move, _ in groupby(moves))
        return limits["trend"] == "none" or any(shape in allowed for allowed in ALLOWED_MOVES[limits["trend"]])

    def iv(self, bins):
        return sum(self.woe_and_iv(good, bad)[1] for good, bad in bins)


def counted(x, y, w, cuts):
    edges = [-np.inf, *cuts, np.inf]
    return [tuple(w[(x > low) & (x <= high) & (y == side)].sum() for side in (0, 1)) for low, high in pairwise(edges)]


@pytest.mark.parametrize("trend", [*ALLOWED_MOVES, "none"])
@settings(max_examples=60)
@given(
    seed=st.integers(0, 10**6),
    weighted=st.booleans(),
    blanks=st.booleans(),
    limits=st.fixed_dictionaries(
        {
            "max_bins": st.integers(2, 6),
            "min_share": st.sampled_from([0, 0.05, 0.1, 0.2]),
            "min_bads": st.sampled_from([0, 0, 3]),
            "max_p_value": st.sampled_from([None, None, None, 0.3]),
            "pure_bins": st.sampled_from(["smooth", "zero"]),
        }
    ),
)
def test_the_optimum_is_found_and_every_constraint_holds(trend, seed, weighted, blanks, limits):
    rng = np.random.default_rng(seed)
    rows, values = int(rng.integers(20, 200)), int(rng.integers(2, 9))
    x = rng.integers(0, values, rows).astype(float)
    y = (rng.random(rows) < rng.random(values)[x.astype(int)]).astype(int)
    assume(0 < y.sum() < rows)
    x[rng.random(rows) < 0.2 * blanks] = np.nan
    w = rng.uniform(0.2, 3, rows) if weighted else np.ones(rows)
    rules = Rules(y, w, limits | {"trend": trend})

    places = np.unique(x[~np.isnan(x)])[:-1]
    every = (counted(x, y, w, cuts) for size in range(limits["max_bins"]) for cuts in combinations(places, size))
    best = max(rules.iv(bins) for bins in every if rules.hold(bins))

    encoder = WoeEncoder(trend=trend, **limits).fit(x[:, None], y, w if weighted else None)
    ours = counted(x, y, w, encoder.bins_["x0"].cuts)
    assert rules.hold(ours)
    assert rules.iv(ours) == pytest.approx(best, abs=1e-9)
    assert encoder.table_["iv"][: len(ours)].sum() == pytest.approx(best, abs=1e-9)


def partitions(items):
    if not items:
        yield []
        return
    for rest in partitions(items[1:]):
        yield [[items[0]], *rest]
        for at in range(len(rest)):
            yield [*rest[:at], [items[0], *rest[at]], *rest[at + 1 :]]


@settings(max_examples=25)
@given(seed=st.integers(0, 10**6), max_bins=st.integers(2, 4))
def test_categories_get_the_best_of_all_groupings(seed, max_bins):
    rng = np.random.default_rng(seed)
    level = rng.integers(0, 6, 900)
    y = (rng.random(900) < rng.uniform(0.1, 0.7, 6)[level]).astype(int)
    rules = Rules(y, np.ones(900), {"pure_bins": "smooth"})
    counts = np.array(counted(level, y, np.ones(900), range(5)))
    best = max(
        rules.iv([counts[group].sum(axis=0) for group in groups])
        for groups in partitions(list(range(6)))
        if len(groups) <= max_bins
    )
    assert WoeEncoder(max_bins=max_bins).fit(pd.DataFrame({"x": level.astype(str)}), y).iv_["x"] == pytest.approx(best)


@pytest.mark.parametrize("rows", [1500, 40_000])
@pytest.mark.parametrize("trend", ["monotone", "peak", "valley", "none"])
def test_constraints_hold_on_large_inputs_and_quantile_cuts_never_win(trend, rows):
    rng = np.random.default_rng(rows)
    x = np.where(rng.random(rows) < 0.3, 0, rng.lognormal(size=rows))
    y, w = (rng.random(rows) < 0.1 + 0.2 * np.sin(x) ** 2).astype(int), np.ones(rows)
    limits = {
        "max_bins": 4,
        "min_share": 0.05,
        "min_bads": 0,
        "max_p_value": None,
        "pure_bins": "smooth",
        "trend": trend,
    }
    rules = Rules(y, w, limits)
    ours = counted(x, y, w, WoeEncoder(**limits).fit(x[:, None], y).bins_["x0"].cuts)
    assert rules.hold(ours)
    deciles = np.unique(np.quantile(x, np.arange(1, 10) / 10))
    assert rules.iv(ours) >= max(
        rules.iv(bins)
        for size in range(4)
        for cuts in combinations(deciles, size)
        if rules.hold(bins := counted(x, y, w, cuts))
    )


def turns(encoder):
    rates = encoder.table_.groupby("feature")["bad_rate"]
    return rates.apply(lambda each: not (each.is_monotonic_increasing or each.is_monotonic_decreasing))


@pytest.mark.parametrize(("rows", "min_share"), [(1000, 0.05), (10_000, 0.05), (10_000, 0.01)])
def test_auto_takes_a_turn_from_noise_at_most_one_time_in_twenty(rows, min_share):
    rng = np.random.default_rng(1)
    assert (
        turns(
            WoeEncoder(trend="auto", min_share=min_share).fit(rng.normal(size=(rows, 400)), rng.random(rows) < 0.2)
        ).mean()
        <= 0.05
    )


def test_auto_takes_a_real_peak_or_valley():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(5000, 3)), columns=["valley", "peak", "straight"])
    y = rng.logistic(size=5000) < X["valley"].abs() - X["peak"].abs() + X["straight"] - 1
    assert turns(WoeEncoder(trend="auto").fit(X, y)).to_dict() == {"valley": True, "peak": True, "straight": False}
