"""The selection steps on a DataFrame, for use from Python."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd
from sklearn.base import clone

from woeflow.api.arguments import weighted_rows
from woeflow.api.encoder import WoeEncoder
from woeflow.api.series import to_column
from woeflow.bins.settings import IvSettings
from woeflow.bins.woe import weigh
from woeflow.core.columns import Column
from woeflow.core.outcome import even_draws
from woeflow.core.parallel import on_all_cores
from woeflow.selection.by_forest import ForestSettings, judge_by_forest
from woeflow.selection.by_iv import chance_iv, iv_verdict, needs_shuffling
from woeflow.selection.merge import MergeSettings, TrainingRows, decide
from woeflow.selection.verdict import FEATURE_COLUMNS, Verdict, Verdicts


class _Table:
    def __init__(self, X: Any, y: Any, sample_weight: Any, encoder: WoeEncoder | None) -> None:
        self.frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X).add_prefix("x")
        self._encoder, self._labels = encoder or WoeEncoder(), (y, sample_weight)
        self.values, self.outcome = weighted_rows(
            self.frame, y, sample_weight, self._encoder.bad_label, by_label=self.frame is X
        )
        self._X = X

    def fitted_encoder(self) -> WoeEncoder:
        encoder: WoeEncoder = clone(self._encoder)
        return encoder.fit(self._X, *self._labels)

    def columns(self, names: Sequence[str]) -> Iterator[tuple[str, Column]]:
        return ((name, to_column(self.values[name])) for name in names)


def _as_frame(verdicts: Verdicts, figure: str) -> pd.DataFrame:
    rows = [(name, each.figure, each.kept, each.reason) for name, each in verdicts.items()]
    return pd.DataFrame(rows, columns=["feature", figure, "selected", "reason"])


def _as_verdicts(frame: pd.DataFrame, figure: str) -> Verdicts:
    return {
        name: Verdict(value, bool(kept), reason)
        for name, value, kept, reason in frame[["feature", figure, "selected", "reason"]].to_numpy()
    }


def select_by_iv(
    X: Any, y: Any, sample_weight: Any = None, *, encoder: WoeEncoder | None = None, seed: int = 2019, **settings: Any
) -> pd.DataFrame:
    """Each feature's `iv`, `selected` and `reason`. `encoder` says how to bin; `settings` are those of `woe_iv`."""
    table = _Table(X, y, sample_weight, encoder)
    fitted = table.fitted_encoder()
    limits = IvSettings.parse({"pure_bins": fitted.pure_bins} | settings)

    def judge(name: str) -> Verdict:
        bins, by_chance = fitted.bins_[name], None
        if needs_shuffling(bins, limits):
            iv = weigh(bins, limits.pure_bins).total_iv
            by_chance = chance_iv(
                to_column(table.values[name]), table.outcome, fitted.settings_[name], limits.pure_bins, iv, seed
            )
        return iv_verdict(bins, limits, by_chance)

    return _as_frame(dict(zip(fitted.bins_, on_all_cores(judge, list(fitted.bins_)), strict=True)), "iv")


def select_by_forest(
    X: Any, y: Any, sample_weight: Any = None, *, bad_label: Any = None, seed: int = 2019, **settings: Any
) -> pd.DataFrame:
    """Each feature's `rf_importance`, `selected` and `reason`. `settings` are those of `rf_select`."""
    table, limits = _Table(X, y, sample_weight, WoeEncoder(bad_label=bad_label)), ForestSettings.parse(settings)
    rows, outcome = table.outcome.at_most(limits.max_rows, seed)
    columns = ((name, column if rows is None else column[rows]) for name, column in table.columns(list(table.values)))
    return _as_frame(
        judge_by_forest(columns, outcome, even_draws(outcome.bad, None, seed), limits, seed), "rf_importance"
    )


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
    """The rows of reports/features.csv, from the two selections. `settings` are those of `merge_features`."""
    table = _Table(X, y, sample_weight, encoder)
    fitted, rows = table.fitted_encoder(), TrainingRows(table.columns, lambda: table.outcome, lambda: None)
    verdicts = _as_verdicts(by_iv, "iv"), _as_verdicts(by_forest, "rf_importance")
    decisions = decide(*verdicts, fitted.bins_, fitted.pure_bins, rows, MergeSettings.parse(settings), {})
    return pd.DataFrame(map(asdict, decisions.values()))[list(FEATURE_COLUMNS)]
