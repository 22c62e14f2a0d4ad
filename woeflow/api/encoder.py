"""The binning as a scikit-learn transformer."""

import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import ClassifierTags, Tags, TransformerTags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from woeflow.api.arguments import named_values, weighted_rows
from woeflow.api.series import Values, to_column, to_labels, to_numbers
from woeflow.binning.fit import fit_bins
from woeflow.bins.bins import Bins
from woeflow.bins.settings import BinSettings, Method, PureBins, Trend, Unseen
from woeflow.bins.woe import TABLE_COLUMNS, table_rows, weigh
from woeflow.core.columns import Floats, Ints, find_column, require_columns
from woeflow.core.errors import WoeflowError
from woeflow.core.parallel import on_all_cores
from woeflow.core.settings import Many, Settings, Value

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Below this, threads spend longer passing the interpreter's lock than they save.
_FEWEST_ROWS_FOR_THREADS = 20_000


class _OwnArguments(Settings):
    special_values: dict[str, Many[Value]] | Many[Value]
    pure_bins: PureBins


class WoeEncoder(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Bins each column, and replaces its values by their bin's weight of evidence.

    The arguments are the `bin` settings of params.yaml (docs/parameters.md), and:

    special_values: codes that get a bin each; a list for all columns, or a mapping from column to list.
    pure_bins: `smooth` adds 0.5 to both counts of a bin with no goods or no bads; `zero` gives it WOE 0.
    bad_label: the value of `y` that means default. By default the greater of two numbers.

    After `fit`: `iv_` by feature, `table_` with a row per bin, `bins_` by feature, and `remarks_`.
    """

    def __init__(
        self,
        method: Method = "optimal",
        max_bins: int = 8,
        min_share: float = 0.05,
        trend: Trend = "monotone",
        special_values: Sequence[Value] | Mapping[str, Sequence[Value]] = (),
        pure_bins: PureBins = "smooth",
        *,
        min_bads: float = 0,
        max_p_value: float | None = None,
        min_count: float = 10,
        rare_share: float = 0.01,
        unseen: Unseen = "average",
        overrides: Sequence[Mapping[str, Any]] = (),
        bad_label: Value | None = None,
    ) -> None:
        self.method = method
        self.max_bins = max_bins
        self.min_share = min_share
        self.trend = trend
        self.special_values = special_values
        self.pure_bins = pure_bins
        self.min_bads = min_bads
        self.max_p_value = max_p_value
        self.min_count = min_count
        self.rare_share = rare_share
        self.unseen = unseen
        self.overrides = overrides
        self.bad_label = bad_label

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.required = True
        tags.transformer_tags = TransformerTags(preserves_dtype=[])
        tags.classifier_tags = ClassifierTags(multi_class=False)
        return tags

    def _as_frame(self, X: Any, *, fitting: bool) -> pd.DataFrame:
        if isinstance(X, pd.DataFrame):
            if fitting and X.empty:
                raise WoeflowError("X has no rows or no columns. Pass a table of loans.")
            frame = X
        else:
            array = check_array(np.array(X, object) if isinstance(X, list) else X, dtype=None, ensure_all_finite=False)
            frame = pd.DataFrame(array, columns=[f"x{at}" for at in range(array.shape[1])], copy=False)
        if fitting or not (isinstance(X, pd.DataFrame) and self._fitted_on_frame):
            validate_data(self, X if isinstance(X, pd.DataFrame) else array, reset=fitting, skip_check_array=True)
            if not fitting:
                return frame.set_axis(list(self.bins_), axis=1)
        return frame

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Find the bins. A Series `y` is paired with a DataFrame `X` by index, anything else by position."""
        settings = BinSettings.parse({name: getattr(self, name) for name in BinSettings.model_fields})
        own = _OwnArguments.parse({"special_values": self.special_values, "pure_bins": self.pure_bins})
        frame = self._as_frame(X, fitting=True)
        values, outcome = weighted_rows(frame, y, sample_weight, self.bad_label, by_label=frame is X)
        if isinstance(own.special_values, dict):
            codes = dict.fromkeys(values, ()) | {
                find_column(name, values, "special_values"): listed for name, listed in own.special_values.items()
            }
        else:
            codes = dict.fromkeys(values, own.special_values)
        self.settings_ = settings.by_feature(codes, "overrides")

        def fit_one(name: str) -> Bins:
            return fit_bins(to_column(values[name]), outcome, self.settings_[name], own.pure_bins)

        self._fitted_on_frame = frame is X
        self.bins_ = dict(zip(values, on_all_cores(fit_one, list(values), _threads(len(frame) * 10)), strict=True))
        self._evidence = {name: weigh(bins, own.pure_bins) for name, bins in self.bins_.items()}
        self.iv_ = pd.Series([each.total_iv for each in self._evidence.values()], frame.columns, name="iv")
        self.remarks_ = [f"{name}: {remark}" for name, bins in self.bins_.items() for remark in bins.remarks]
        if self.remarks_:
            more = f" See remarks_ for {len(self.remarks_) - 1} more." if len(self.remarks_) > 1 else ""
            warnings.warn(self.remarks_[0] + more, stacklevel=2)
        return self

    @property
    def table_(self) -> pd.DataFrame:
        check_is_fitted(self)
        rows = [row for name, bins in self.bins_.items() for row in table_rows(bins, self._evidence[name])]
        return pd.DataFrame(rows, columns=list(TABLE_COLUMNS))

    def _fitted_values(self, X: Any) -> tuple[pd.DataFrame, list[Values], pd.Index]:
        check_is_fitted(self)
        frame = self._as_frame(X, fitting=False)
        own_names = require_columns(self.bins_, map(str, frame.columns.tolist()), "X")
        return frame, list(named_values(frame, own_names.values()).values()), self.iv_.index

    def transform(self, X: Any) -> pd.DataFrame:
        """Each value's WOE, in the columns of `fit`. What training never saw follows the `unseen` policy."""
        frame, values, names = self._fitted_values(X)
        woe: Floats = np.empty((len(values), len(frame)))
        fitted = list(self.bins_.values())

        def fill(at: int) -> None:
            bins = fitted[at]
            by_slot = self._evidence[bins.feature].woe
            if bins.kind == "category":
                bins.fill(woe[at], to_labels(values[at]), by_slot)
                return
            numbers = to_numbers(values[at])
            bins.fill(woe[at], numbers.values, by_slot)
            if numbers.unreadable is not None:
                woe[at, numbers.unreadable] = by_slot[-1]

        on_all_cores(fill, range(len(values)), _threads(len(frame)))
        return pd.DataFrame(woe.T, frame.index, names, copy=False)

    def unseen_counts(self, X: Any) -> "pd.Series[int]":
        """For each feature, how many of X's values `transform` gives the `unseen` policy."""
        _, values, names = self._fitted_values(X)
        counts = [
            int(bins.untrusted[_slots(bins, cells)].sum())
            for bins, cells in zip(self.bins_.values(), values, strict=True)
        ]
        return pd.Series(counts, names, name="unseen")

    def plot(self, feature: str) -> "Figure":
        """A chart of the feature's bins: their share of rows, and their bad rate."""
        from woeflow.api.bin_plot import plot_bins

        check_is_fitted(self)
        name = find_column(str(feature), self.bins_, "plot", "a fitted feature")
        return plot_bins(self.bins_[name], self._evidence[name])


def _slots(bins: Bins, values: Values) -> Ints:
    if bins.kind == "category":
        return bins.locate(to_labels(values))
    numbers = to_numbers(values)
    return np.where(
        False if numbers.unreadable is None else numbers.unreadable, bins.size - 1, bins.locate(numbers.values)
    )


def _threads(rows: int) -> int | None:
    return 1 if rows < _FEWEST_ROWS_FOR_THREADS else None
