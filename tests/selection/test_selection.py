import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.outliers_influence import variance_inflation_factor

from tests.support import make_loans, run_in, sample
from woeflow import WoeEncoder, WoeflowError, merge_features, select_by_forest, select_by_iv
from woeflow.dataset.columns import Labels
from woeflow.dataset.outcome import Outcome
from woeflow.selection.chance import chance_p

REAL = ["income", "age", "arrears", "purpose", "usage"]


@pytest.mark.parametrize(("rows", "trials", "most"), [(1000, 12, 0.2), (10_000, 6, 0.05)])
def test_few_shuffled_copies_are_selected(tmp_path, rows, trials, most):
    accounts, copies = sample().drop(columns="ID").rename(columns={"default": "bad"}), []
    for trial in range(trials):
        table, rng = accounts.sample(rows, random_state=trial), np.random.default_rng(trial)
        table = table.assign(**{f"copy of {name}": rng.permutation(table[name]) for name in table.columns[:-1]})
        run_in(tmp_path, table, {"seed": trial}, "merge_features")
        selected = pd.read_csv(tmp_path / "reports/features.csv", index_col="feature")["selected"]
        assert selected["PAY_0"]
        copies += selected[selected.index.str.startswith("copy")].tolist()
    assert np.mean(copies) <= most


def test_a_sound_score_is_kept_on_a_table_with_few_bads():
    """A gap of 0.48 between the classes' normal scores is an IV of 0.23."""
    rng, y, kept = np.random.default_rng(0), np.arange(1500) < 123, []
    for _ in range(20):
        X = pd.DataFrame(rng.normal(size=(1500, 15))).add_prefix("x").assign(score=rng.normal(0.48 * y))
        X["arrears"] = rng.poisson(0.5 + y)
        kept += select_by_iv(X, y).query("selected")["feature"].tolist()
    assert kept.count("score") >= 19 and len(kept) - 40 <= 0.2 * 15 * 20


def test_the_p_values_are_those_of_the_g_test_and_the_trend_test():
    counts = np.array([[90, 85, 80, 70], [10, 15, 20, 30]])
    band, bad = np.tile(np.arange(4), 2).repeat(counts.ravel()), np.repeat([False, True], counts.sum(axis=1))
    uneven = stats.chi2_contingency(counts, lambda_="log-likelihood").pvalue
    trend = stats.chi2.sf(400 * stats.pearsonr(band, bad).statistic ** 2, 1)
    assert chance_p(Labels(band, list("abcd")), Outcome(bad)) == pytest.approx(uneven)
    assert chance_p(band.astype(float), Outcome(bad)) == pytest.approx(min(2 * trend, uneven))


def test_an_iv_that_chance_gives_is_not_kept_and_says_so():
    loans = make_loans(1000)
    X, y = loans[["arrears", "noise"]], loans["bad"]
    distinct = WoeEncoder("distinct")
    careful, classic = (
        select_by_iv(X, y, encoder=distinct, beat_chance=rule).set_index("feature") for rule in (True, False)
    )
    assert classic["selected"].tolist() == [True, True]
    assert careful["selected"].tolist() == [True, False]
    assert "chance" in careful["reason"]["noise"]


def test_the_forest_keeps_its_top_and_sees_interactions():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(6000, 5)), columns=["main", "partner", "weak", "noise", "more noise"])
    y = rng.logistic(size=6000) < X["main"] + 1.5 * X["main"] * X["partner"] + 0.3 * X["weak"]
    assert select_by_forest(X, y).query("selected")["feature"].tolist() == ["main", "partner", "weak"]
    assert select_by_forest(X, y, top_k=1).query("selected")["feature"].tolist() == ["main"]
    classic = select_by_forest(X, y, beat_chance=False)
    assert classic["selected"].all()
    assert classic["rf_importance"].sum() == pytest.approx(1, abs=1e-4)


@pytest.fixture(scope="module")
def merge():
    loans, rng = make_loans(4000), np.random.default_rng(1)
    X = loans[REAL].assign(
        twin=loans["income"] * rng.uniform(0.8, 1.2, 4000),
        sparse=loans["arrears"].where(rng.random(4000) < 0.1),
        drifting=loans["age"] + np.where(np.arange(4000) < 2000, 0, 60),
        leak=loans["bad"] ^ (rng.random(4000) < 0.02),
    )
    by_iv, by_forest = (
        select_by_iv(X, loans["bad"]),
        select_by_forest(X.drop(columns="leak").assign(leak=0.0), loans["bad"], top_k=3),
    )

    def merged(**settings):
        return merge_features(X, loans["bad"], by_iv, by_forest, **settings).set_index("feature")

    merged.iv, merged.forest = (set(each.query("selected")["feature"]) - {"leak"} for each in (by_iv, by_forest))
    merged.woe = WoeEncoder().fit_transform(X, loans["bad"])
    return merged


def kept(decisions):
    return set(decisions.index[decisions["selected"]])


def test_each_rule_and_the_forced_lists(merge):
    assert merge.iv != merge.forest
    for how, expected in {
        "union": merge.iv | merge.forest,
        "intersection": merge.iv & merge.forest,
        "iv": merge.iv,
        "rf": merge.forest,
    }.items():
        assert kept(merge(how=how)) == expected
    assert kept(merge(how="rf", include=["sparse"], exclude=["Arrears"])) == merge.forest - {"arrears"} | {"sparse"}
    with pytest.raises(WoeflowError, match="Did you mean 'income'"):
        merge(include=["incme"])


@pytest.mark.parametrize(
    ("setting", "dropped", "reason"),
    [
        ({"max_missing": 0.5}, "sparse", "share of blanks"),
        ({"max_psi": 0.25}, "drifting", "PSI"),
        ({"max_correlation": 0.9}, "twin", "with income"),
    ],
)
def test_each_filter_drops_with_its_reason(merge, setting, dropped, reason):
    decisions = merge(how="all", **setting)
    assert set(decisions.index) - kept(decisions) == {dropped, "leak"}
    assert reason in decisions["reason"][dropped]
    assert dropped in kept(merge(how="all", include=[dropped], **setting))


def test_the_vif_filter_agrees_with_statsmodels(merge):
    decisions, design = merge(how="all", max_vif=3), merge.woe.drop(columns="leak").assign(one=1)
    assert set(decisions.index) - kept(decisions) == {"twin", "leak"}
    assert (
        f"VIF {variance_inflation_factor(design.to_numpy(), list(design).index('twin')):.1f} "
        in decisions["reason"]["twin"]
    )


def test_only_the_leak_is_called_out(merge):
    assert merge()["reason"].str.contains("likely leak").loc[lambda flags: flags].index.tolist() == ["leak"]
