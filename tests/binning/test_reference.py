"""Published and hand-worked values."""

from math import log

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer

from woeflow import WoeEncoder


def from_counts(goods, bads):
    levels = [f"level {at}" for at in range(len(goods))]
    return pd.DataFrame({"x": np.repeat(levels * 2, goods + bads)}), np.repeat([0, 1], [sum(goods), sum(bads)])


def test_eight_rows_in_three_equal_widths():
    X, y = pd.DataFrame({"年龄": [22, 25, 20, 35, 32, 38, 50, 46]}), [1, 1, 0, 0, 1, 0, 0, 1]
    encoder = WoeEncoder("width", max_bins=3).fit(X, y)
    assert encoder.table_["bin"].tolist() == ["(-inf, 30]", "(30, 40]", "(40, inf)"]
    assert encoder.table_["count"].tolist() == [3, 3, 2]
    assert encoder.table_["bad"].tolist() == [2, 1, 1]
    assert encoder.table_["woe"].tolist() == pytest.approx([log(2), -log(2), 0])
    assert encoder.iv_["年龄"] == pytest.approx(0.3465735903, abs=1e-10)


@pytest.mark.parametrize("method", ["distinct", "width"])
@pytest.mark.parametrize(
    ("goods", "bads", "iv"),
    [
        ([139, 164, 49, 348], [135, 105, 14, 46], 0.666011503),
        ([15, 21, 361, 60, 243], [25, 28, 169, 28, 50], 0.293233547),
    ],
    ids=["checking account", "credit history"],
)
def test_german_credit(method, goods, bads, iv):
    assert WoeEncoder(method).fit(*from_counts(goods, bads)).iv_["x"] == pytest.approx(iv, abs=1e-9)


def test_breast_cancer_is_not_behind_optbinning():
    cancer = load_breast_cancer(as_frame=True)
    assert WoeEncoder(max_bins=7).fit(cancer.data[["mean radius"]], cancer.target).iv_.iloc[0] >= 5.04392547


def test_only_pure_bins_are_smoothed_or_zeroed():
    X, y = from_counts([10, 20, 10], [0, 5, 15])
    smooth, zero = (
        WoeEncoder("distinct", pure_bins=rule).fit(X, y).table_["woe"].tolist() for rule in ("smooth", "zero")
    )
    assert smooth == pytest.approx([log((0.5 / 20) / (10.5 / 40)), log(0.5), log(3)])
    assert zero == pytest.approx([0, log(0.5), log(3)])


def test_chimerge_joins_the_most_alike_neighbours():
    # Chi-square between neighbours: 0.05, 21.6, 0.08 and 32.0, so values 0-1 and 2-3 merge.
    x = np.repeat([0, 1, 2, 3, 4] * 2, [90, 89, 60, 58, 19, 10, 11, 40, 42, 81])
    y = np.repeat([0, 1], [316, 184])
    assert WoeEncoder("chimerge", max_bins=3).fit(x[:, None], y).bins_["x0"].cuts == (1, 3)


def test_tree_cuts_are_scikit_learns():
    from sklearn.tree import DecisionTreeClassifier

    rng = np.random.default_rng(0)
    x = rng.integers(0, 300, (2000, 1))
    y = rng.random(2000) < 0.1 + 0.6 * np.sin(x[:, 0] / 60) ** 2
    tree = DecisionTreeClassifier(max_leaf_nodes=6, min_samples_leaf=100).fit(x, y)
    ours = WoeEncoder("tree", max_bins=6).fit(x, y).table_["count"]
    assert sorted(ours) == sorted(np.unique(tree.apply(x), return_counts=True)[1])


def test_quantile_bins_are_pandas():
    x = pd.Series(np.random.default_rng(0).normal(size=1000))
    table = WoeEncoder("quantile", max_bins=5).fit(x.to_frame("x"), x > 1).table_
    assert table["count"].tolist() == pd.qcut(x, 5).value_counts(sort=False).tolist()
