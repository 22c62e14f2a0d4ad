"""The selection steps on a DataFrame, for use from Python."""

from typing import Any

import pandas as pd
from sklearn.base import clone

from woeflow.binning.settings import IvSettings
from woeflow.dataset.sample import Sample
from woeflow.estimators.arguments import as_frame, weighted_rows
from woeflow.estimators.encoder import WoeEncoder, sample_by_dtype
from woeflow.selection.by_forest import judge_by_forest
from woeflow.selection.by_iv import judge_by_iv
from woeflow.selection.merge import decide
from woeflow.selection.settings import ForestSettings, MergeSettings
from woeflow.selection.verdict import Verdict, Verdicts


def _sample(X: Any, y: Any, sample_weight: Any, bad_label: Any, seed: int = 0) -> tuple[Sample, list[str]]:
    values, outcome = weighted_rows(X, as_frame(X), y, sample_weight, bad_label)
    return sample_by_dtype(values, outcome, seed), list(values)


def _as_frame(verdicts: Verdicts, figure: str) -> pd.DataFrame:
    rows = [(name, each.figure, each.kept, str(each.reason)) for name, each in verdicts.items()]
    return pd.DataFrame(rows, columns=["feature", figure, "selected", "reason"])


def _as_verdicts(frame: pd.DataFrame, figure: str) -> Verdicts:
    rows = frame[["feature", figure, "selected", "reason"]].to_numpy()
    return {name: Verdict(value, bool(kept), reason) for name, value, kept, reason in rows}


def select_by_iv(
    X: Any, y: Any, sample_weight: Any = None, *, encoder: WoeEncoder | None = None, seed: int = 2019, **settings: Any
) -> pd.DataFrame:
    """Each feature's `iv`, `selected` and `reason`. `encoder` says how to bin; `settings` are those of `woe_iv`.

    Examples
    --------
    >>> from woeflow import example_loans, select_by_iv
    >>> X, y = example_loans()
    >>> select_by_iv(X, y, threshold=0.1)[["feature", "selected"]]
       feature  selected
    0  arrears      True
    1   branch     False
    """
    encoder = encoder or WoeEncoder()
    limits = IvSettings.parse({"pure_bins": encoder.pure_bins} | settings)
    sample, names = _sample(X, y, sample_weight, encoder.bad_label, seed)
    binning = clone(encoder).set_params(pure_bins=limits.pure_bins)._bin(sample, names)
    return _as_frame(judge_by_iv(sample, binning, limits), "iv")


def select_by_forest(
    X: Any, y: Any, sample_weight: Any = None, *, bad_label: Any = None, seed: int = 2019, **settings: Any
) -> pd.DataFrame:
    """Each feature's `rf_importance`, `selected` and `reason`. `settings` are those of `rf_select`.

    Examples
    --------
    >>> from woeflow import example_loans, select_by_forest
    >>> X, y = example_loans()
    >>> select_by_forest(X, y, top_k=1)["reason"].tolist()
    ['forest rank 1 is in the top 1', 'forest rank 2 is outside the top 1']
    """
    sample, names = _sample(X, y, sample_weight, bad_label, seed)
    return _as_frame(judge_by_forest(sample, names, ForestSettings.parse(settings), seed), "rf_importance")


def merge_features(
    X: Any,
    y: Any,
    by_iv: pd.DataFrame,
    by_forest: pd.DataFrame,
    sample_weight: Any = None,
    *,
    encoder: WoeEncoder | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """The rows of reports/features.csv, from the two selections. `settings` are those of `merge_features`.

    Examples
    --------
    >>> from woeflow import example_loans, merge_features, select_by_forest, select_by_iv
    >>> X, y = example_loans()
    >>> by_iv, by_forest = select_by_iv(X, y), select_by_forest(X, y)
    >>> merge_features(X, y, by_iv, by_forest, include=["branch"])["selected"].tolist()
    [True, True]
    """
    encoder = encoder or WoeEncoder()
    sample, names = _sample(X, y, sample_weight, encoder.bad_label)
    verdicts = _as_verdicts(by_iv, "iv"), _as_verdicts(by_forest, "rf_importance")
    decisions = decide(sample, encoder._bin(sample, names), *verdicts, MergeSettings.parse(settings), {})
    return pd.DataFrame([decision.row() for decision in decisions.values()])
