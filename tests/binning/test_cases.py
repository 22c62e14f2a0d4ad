"""The inputs that trip up binning tools."""

from decimal import Decimal
from math import log

import numpy as np
import pandas as pd
import pytest

from tests.support import make_loans
from woeflow import WoeEncoder, WoeflowError

METHODS = ["optimal", "quantile", "width", "distinct", "chimerge", "tree"]


def groups(*parts):
    """From (value, rows, bads) for each group."""
    x = [value for value, rows, _ in parts for _ in range(rows)]
    return pd.DataFrame({"x": x}), np.concatenate([np.arange(rows) < bads for _, rows, bads in parts]).astype(int)


def woe_of(encoder, *values):
    return encoder.transform(pd.DataFrame({"x": pd.Series(values, dtype=object)}))["x"].tolist()


def by_bin(encoder, column="woe"):
    return encoder.table_.set_index("bin")[column].to_dict()


def features():
    loans = make_loans(2000)
    return loans[["income", "age", "arrears", "purpose", "usage"]], loans["bad"]


@pytest.mark.parametrize("method", METHODS)
def test_the_table_counts_what_its_labels_and_the_transform_say(method):
    X, y = features()
    encoder = WoeEncoder(method).fit(X, y)
    woe = encoder.transform(X)
    for name, table in encoder.table_.groupby("feature"):
        assert table.groupby("woe")["count"].sum().to_dict() == woe[name].value_counts().to_dict()
        assert method == "distinct" or (table["bin"] != "Missing").sum() <= 8
        assert method in ("distinct", "width") or table["count"].min() >= 100
    table = encoder.table_.query("feature == 'usage' and bin != 'Missing'")
    edges = [-np.inf, *(float(label[:-1].split(", ")[1]) for label in table["bin"])]
    assert pd.cut(X["usage"], edges).value_counts(sort=False).tolist() == table["count"].tolist()


def test_close_cuts_show_whole_and_a_value_on_a_cut_goes_left():
    X, y = groups((0.011, 100, 10), (0.014, 100, 30), (0.0141, 100, 60))
    encoder = WoeEncoder(overrides=[{"feature": "x", "cuts": [0.011, 0.014]}]).fit(X, y)
    assert by_bin(encoder, "bad") == {"(-inf, 0.011]": 10, "(0.011, 0.014]": 30, "(0.014, inf)": 60}
    assert woe_of(encoder, 0.011, 0.014) == pytest.approx([log(0.1 / 0.45), log(0.3 / 0.35)])


def test_values_beyond_training_take_the_outer_bins():
    encoder = WoeEncoder().fit(*groups((20, 100, 10), (90, 100, 50)))
    assert woe_of(encoder, 500, np.inf, -np.inf) == woe_of(encoder, 90, 90, 20)


@pytest.mark.parametrize("method", METHODS)
def test_infinities_in_training_get_finite_cuts(method):
    encoder = WoeEncoder(method).fit(*groups((-np.inf, 100, 5), (-3.5, 100, 20), (2.0, 100, 40), (np.inf, 100, 70)))
    assert np.isfinite(encoder.bins_["x"].cuts).all()
    assert woe_of(encoder, -np.inf)[0] < woe_of(encoder, np.inf)[0]


@pytest.mark.parametrize("method", ["optimal", "quantile", "chimerge"])
def test_a_common_zero_stands_alone(method):
    rng = np.random.default_rng(0)
    x = np.where(rng.random(50_000) < 0.8, 0, rng.lognormal(size=50_000))
    table = WoeEncoder(method).fit(x[:, None], rng.random(50_000) < np.where(x == 0, 0.05, 0.3)).table_
    assert (table["bin"][0], table["count"][0]) == ("(-inf, 0]", (x == 0).sum())


def test_equal_width_leaves_no_empty_bin():
    assert WoeEncoder("width").fit(*groups((1, 10, 2), (2, 10, 3), (100, 10, 5))).table_["count"].tolist() == [20, 10]


def test_blanks_get_their_own_woe_apart_from_minus_one():
    encoder = WoeEncoder().fit(*groups((np.nan, 100, 60), (-1, 100, 10), (5, 100, 30)))
    assert woe_of(encoder, None, -1, 5) == pytest.approx([log(0.6 / 0.2), log(0.1 / 0.45), log(0.3 / 0.35)])


def test_special_values_get_a_bin_each_beside_blanks():
    X, y = groups((-9, 100, 70), (-7, 100, 5), (np.nan, 100, 30), (1, 300, 30), (2, 300, 90))
    encoder = WoeEncoder(special_values=[-7, -9]).fit(X, y)
    assert by_bin(encoder, "bad") == {"(-inf, 1]": 30, "(1, inf)": 90, "Special -7": 5, "Special -9": 70, "Missing": 30}
    assert woe_of(encoder, -7, -9, -8) == [
        by_bin(encoder)[label] for label in ("Special -7", "Special -9", "(-inf, 1]")
    ]


def test_special_values_can_be_set_for_one_column_and_be_categories():
    X, y = groups(("refused", 100, 70), ("a", 100, 5), ("b", 100, 30))
    table = WoeEncoder(special_values={"x": ["Refused"]}).fit(X.assign(other=X["x"]), y).table_
    assert table["bin"].tolist() == ["a", "b", "Special Refused", "a", "b", "refused"]


@pytest.mark.parametrize(("policy", "expected"), [("average", 0), ("riskiest", log((50 / 60) / (50 / 140)))])
def test_the_unseen_follow_the_policy_and_are_counted(policy, expected):
    encoder = WoeEncoder(unseen=policy).fit(*groups(("a", 100, 10), ("b", 100, 50)))
    assert woe_of(encoder, "new", None) == pytest.approx([expected] * 2)
    assert encoder.unseen_counts(pd.DataFrame({"x": ["a", "new", None]}))["x"] == 2


def test_three_blanks_are_not_trusted_but_can_be_merged():
    X, y = groups((np.nan, 3, 0), (1, 5000, 200), (2, 4997, 900))
    assert by_bin(WoeEncoder().fit(X, y))["Missing"] == 0
    merged = WoeEncoder(overrides=[{"feature": "x", "missing_with": 2}]).fit(X, y)
    assert by_bin(merged, "count") == {"(-inf, 1]": 5000, "(1, inf) or Missing": 5000}
    assert woe_of(merged, None) == woe_of(merged, 2)


def test_a_special_value_can_be_merged():
    X, y = groups((-7, 5, 0), (1, 500, 20), (2, 500, 90))
    encoder = WoeEncoder(
        special_values=[-7], overrides=[{"feature": "x", "specials_with": [{"code": -7, "value": 2}]}]
    ).fit(X, y)
    assert by_bin(encoder, "count") == {"(-inf, 1]": 500, "(1, inf) or Special -7": 505}


def test_a_small_risky_category_is_not_lost_in_silence():
    X, y = groups(("a", 4900, 400), ("b", 4900, 600), ("risky", 200, 140))
    with pytest.warns(UserWarning, match=r"'risky' \(2.0% of rows, 70% bad\)"):
        WoeEncoder().fit(X, y)
    assert by_bin(WoeEncoder(overrides=[{"feature": "x", "min_share": 0.01}]).fit(X, y), "count")["risky"] == 200


@pytest.mark.parametrize("levels", [300, 6000])
def test_rare_categories_are_pooled_unnamed_before_the_label_is_seen(levels):
    X = pd.DataFrame({"x": [f"name {row % levels}" for row in range(6000)]})
    encoder = WoeEncoder().fit(X, np.random.default_rng(0).random(6000) < 0.2)
    assert by_bin(encoder, "iv") == {f"{levels:,} rare categories": pytest.approx(0)}


def test_ordered_categories_merge_only_with_neighbours():
    X, y = groups(("low", 100, 10), ("mid", 100, 50), ("high", 100, 12))
    order = ["low", "mid", "high"]
    by_type = WoeEncoder(trend="ascending").fit(X.astype(pd.CategoricalDtype(order, ordered=True)), y)
    by_override = WoeEncoder(trend="ascending", overrides=[{"feature": "x", "order": order}]).fit(X, y)
    assert list(by_bin(by_type)) == list(by_bin(by_override)) == ["low", "mid, high"]


def test_manual_bins_are_applied_as_written():
    X, y = groups((1, 100, 10), (2, 100, 50), (3, 100, 12))
    with pytest.warns(UserWarning, match="break the trend"):
        assert WoeEncoder(overrides=[{"feature": "x", "cuts": [1, 2]}]).fit(X, y).bins_["x"].cuts == (1, 2)
    with pytest.raises(WoeflowError, match="out of order"):
        WoeEncoder(overrides=[{"feature": "x", "cuts": [2, 1]}]).fit(X, y)
    encoder = WoeEncoder(overrides=[{"feature": "x", "groups": [[2, 1]]}]).fit(X.astype(str), y)
    assert by_bin(encoder, "count") == {"2, 1": 200, "all other values": 100}


@pytest.mark.parametrize("method", METHODS)
def test_weights_act_as_repeated_rows_and_their_scale_does_not_matter(method):
    X, y = features()
    X, weights = (
        X.drop(columns=["income", "usage"] if method in ("distinct", "chimerge") else []),
        np.random.default_rng(0).integers(0, 4, len(X)),
    )
    weighted = WoeEncoder(method).fit(X, y, weights).table_
    if method != "chimerge":  # Its tests use effective rows, which repeating would inflate.
        repeated = (
            WoeEncoder(method)
            .fit(X.loc[X.index.repeat(weights)].reset_index(drop=True), np.repeat(y.to_numpy(), weights))
            .table_
        )
        pd.testing.assert_frame_equal(weighted.drop(columns=["woe", "iv"]), repeated.drop(columns=["woe", "iv"]))
    rescaled = WoeEncoder(method, min_bads=0).fit(X, y, weights * 0.0013).table_
    pd.testing.assert_frame_equal(*(table.drop(columns=["count", "bad", "good"]) for table in (weighted, rescaled)))


def test_one_thread_gives_what_two_do(monkeypatch):
    X, y = features()
    weights = np.random.default_rng(0).random(len(X))
    two = WoeEncoder().fit(X, y, weights).table_
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    pd.testing.assert_frame_equal(WoeEncoder().fit(X, y, weights).table_, two, check_exact=True)


def test_spellings_of_one_value_score_alike():
    flags = WoeEncoder().fit(*groups((True, 100, 50), (False, 100, 10)))
    assert len(set(woe_of(flags, True, "true", " TRUE", 1))) == 1
    for training in ((1, 2), ("1", "2")):
        encoder = WoeEncoder().fit(*groups((training[0], 100, 50), (training[1], 100, 10)))
        assert woe_of(encoder, 1, 1.0, "1", "1.0") == pytest.approx([log((50 / 60) / (50 / 140))] * 4)


def test_an_accent_matches_however_it_is_composed():
    encoder = WoeEncoder().fit(*groups(("caf\u00e9", 100, 50), ("tea", 100, 10)))
    assert woe_of(encoder, "cafe\u0301") == pytest.approx([log((50 / 60) / (50 / 140))])


def test_one_row_alone_is_as_in_a_batch():
    X, y = features()
    encoder = WoeEncoder(special_values=[0]).fit(X, y)
    pd.testing.assert_frame_equal(
        pd.concat(encoder.transform(X[row : row + 1]) for row in range(40)), encoder.transform(X[:40])
    )


def test_text_labels_are_matched_exactly():
    X, y = groups((1, 100, 10), (2, 100, 50))
    labels = np.where(y, "late", "not late")
    assert WoeEncoder(bad_label="late").fit(X, labels).table_["bad"].tolist() == [10, 50]
    with pytest.raises(WoeflowError, match="bad_label"):
        WoeEncoder().fit(X, labels)


def test_a_series_is_paired_by_index_or_refused():
    X, y = features()
    assert WoeEncoder().fit(X, y.sample(frac=1, random_state=0)).iv_.equals(WoeEncoder().fit(X, y).iv_)
    with pytest.raises(WoeflowError, match="different indexes"):
        WoeEncoder().fit(X, y.set_axis(y.index + 1))


@pytest.mark.parametrize(
    "convert",
    [
        *(
            lambda x, dtype=dtype: x.astype(dtype)
            for dtype in ("int8", "float32", "Int64", "Float64", "boolean", "category", "str", object, "int64[pyarrow]")
        ),
        lambda x: x.astype(str).astype(object),
        lambda x: x.astype(pd.SparseDtype(float)),
        lambda x: x.map(Decimal),
        lambda x: x.map(lambda value: [value]),
        lambda x: pd.to_datetime(x, unit="D", utc=True),
        lambda x: pd.to_timedelta(x, unit="D"),
        lambda x: pd.to_datetime(x, unit="D").dt.to_period("D"),
        lambda x: pd.cut(x, 2),
    ],
)
def test_every_dtype(convert):
    X, y = groups((0, 100, 10), (1, 100, 50))
    woe = WoeEncoder().fit_transform(convert(X["x"]).to_frame("x"), y)["x"]
    assert woe.tolist() == pytest.approx([log((10 / 60) / (90 / 140))] * 100 + [log((50 / 60) / (50 / 140))] * 100)


@pytest.mark.parametrize("method", METHODS)
def test_blank_and_constant_columns_have_no_iv(method):
    X = pd.DataFrame({"blank": np.nan, "constant": 1.0, "no text": pd.array([None] * 50, "str"), "one": "a"})
    encoder = WoeEncoder(method).fit(X, np.arange(50) % 2, np.ones(50))
    assert encoder.iv_.tolist() == [0] * 4
    assert not encoder.transform(X).to_numpy().any()
