"""`WoeEncoder` as a scikit-learn transformer."""

import pickle

import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import parametrize_with_checks

from woeflow import WoeEncoder, WoeflowError

NAMES = ["income", "age", "purpose", "usage"]
DIFFERS_ON_PURPOSE = {
    "check_sample_weight_equivalence_on_dense_data": "pure bins are smoothed by effective rows",
}


@parametrize_with_checks([WoeEncoder()], expected_failed_checks=lambda _: DIFFERS_ON_PURPOSE)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_in_a_grid_search(loans):
    search = GridSearchCV(
        make_pipeline(WoeEncoder(), LogisticRegression()), {"woeencoder__max_bins": [1, 6]}, scoring="roc_auc", cv=3
    )
    search.fit(loans[NAMES], loans["bad"])
    assert search.best_params_ == {"woeencoder__max_bins": 6}
    assert search.best_estimator_[0].get_feature_names_out().tolist() == NAMES


def test_the_transform_keeps_names_and_index_and_survives_pickling(loans):
    X = loans[NAMES].rename(columns={"income": "收入[元]", "age": 7}).set_axis(loans["loan_id"])
    X.columns = X.columns.map(str)
    encoder = WoeEncoder().fit(X, loans["bad"].to_numpy())
    woe = pickle.loads(pickle.dumps(encoder)).transform(X[X.columns[::-1]].assign(extra=1))
    assert woe.columns.equals(X.columns) and woe.index.equals(X.index)
    pd.testing.assert_frame_equal(woe, encoder.transform(X))
    with pytest.raises(WoeflowError, match="lacks the column 'purpose'"):
        encoder.transform(X.drop(columns="purpose"))


def test_the_plot_shows_each_bin(loans):
    encoder = WoeEncoder().fit(loans[NAMES], loans["bad"])
    bars, line = encoder.plot("usage").axes
    table = encoder.table_.query("feature == 'usage'")
    assert [label.get_text() for label in bars.get_xticklabels()] == table["bin"].tolist()
    *of_ranges, of_blanks = table["bad_rate"]
    drawn = [pd.Series(each.get_ydata()).dropna().tolist() for each in line.lines]
    assert drawn == [of_ranges, [of_blanks]]  # No line joins Missing to a range.


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"trend": "up"}, "trend is 'up'"),
        ({"output": "bins"}, "output is 'bins'"),
        ({"max_bins": 0}, "max_bins is 0"),
        ({"overrides": [{"feature": "agee"}]}, "Did you mean 'age'"),
    ],
)
def test_bad_arguments_are_named(loans, arguments, message):
    with pytest.raises(WoeflowError, match=message):
        WoeEncoder(**arguments).fit(loans[NAMES], loans["bad"])


def test_bin_labels_are_the_tables_and_feed_a_one_hot_encoder(loans):
    encoder = WoeEncoder(output="bin", special_values={"age": [18]}).fit(loans[NAMES], loans["bad"])
    labels = encoder.transform(loans[NAMES][::-1])
    assert labels.index.equals(loans.index[::-1])
    for name, table in encoder.table_.groupby("feature"):
        assert labels[name].value_counts().to_dict() == dict(zip(table["bin"], table["count"], strict=True))
    odd = encoder.transform(loans[NAMES][:1].assign(income="lots", age=18, purpose="yacht", usage=None))
    assert odd.iloc[0].tolist() == ["Unseen", "Special 18", "Unseen", "Missing"]
    assert make_pipeline(encoder, OneHotEncoder()).fit_transform(loans[NAMES], loans["bad"]).shape[1] == len(
        encoder.table_
    )


@pytest.mark.parametrize(
    ("training", "labels"),
    [
        (["Missing", "Unseen", None], ['"Missing"', '"Unseen"', "Missing", "Unseen"]),
        (["Missing", "Unseen", "a"], ["Missing", '"Unseen"', "Unseen", "Unseen"]),
    ],
)
def test_a_category_never_shares_its_label_with_blanks_or_the_unseen(training, labels):
    encoder = WoeEncoder("distinct", output="bin").fit(pd.DataFrame({"x": training * 40}), [0, 1] * 60)
    assert encoder.transform(pd.DataFrame({"x": ["Missing", "Unseen", None, "new"]}))["x"].tolist() == labels
