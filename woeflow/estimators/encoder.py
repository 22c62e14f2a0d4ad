"""The binning as a scikit-learn transformer."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import ClassifierTags, Tags, TransformerTags
from sklearn.utils.validation import check_is_fitted

from woeflow._utils.parallel import on_all_cores
from woeflow._utils.settings import Value
from woeflow.binning.bins import UNSEEN, Bins
from woeflow.binning.search.fit import bin_sample
from woeflow.binning.settings import BinSettings, Method, PureBins, Trend, Unseen
from woeflow.binning.table import Binning
from woeflow.binning.woe import TABLE_COLUMNS, table_rows, woe_and_iv
from woeflow.dataset.cells import TypedColumn, type_cells
from woeflow.dataset.columns import Column, Floats, Ints, Labels, find_column, require_columns
from woeflow.dataset.outcome import Outcome
from woeflow.dataset.sample import MemorySample, Sample
from woeflow.dataset.schema import Feature, Kind
from woeflow.estimators.arguments import Shared, frame_to_apply, frame_to_fit, warn_of, weighted_rows
from woeflow.estimators.frames import Values, cells_of, holds_numbers, named_values, text_array

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Below this, threads spend longer passing the interpreter's lock than they save.
_FEWEST_ROWS_FOR_THREADS = 20_000


class _Arguments(Shared):
    output: Literal["woe", "bin"]


def _typed(values: Values, kind: Kind) -> TypedColumn:
    """Dates and durations count in days."""
    if kind == "number" and values.dtype.kind in "mM":
        times = pd.Series(values)
        elapsed = times if values.dtype.kind == "m" else pd.to_datetime(times, utc=True) - pd.Timestamp(0, tz="UTC")
        values = (elapsed / pd.Timedelta(days=1)).to_numpy(np.float64, na_value=np.nan)
    return type_cells(cells_of(values), Feature("", kind))


def sample_by_dtype(values: Mapping[str, Values], outcome: Outcome, seed: int = 0) -> Sample:
    def column(name: str) -> Column:
        is_number = holds_numbers(values[name]) or values[name].dtype.kind in "mM"
        typed = _typed(values[name], "number" if is_number else "category").values
        return typed.distinct() if isinstance(typed, Labels) else typed

    return MemorySample(column, outcome, seed)


def _slots(bins: Bins, values: Values) -> Ints:
    column, unreadable = _typed(values, bins.kind)
    return bins.locate(column) if unreadable is None else np.where(unreadable, bins.unseen_slot, bins.locate(column))


def _table_labels(bins: Bins) -> list[str]:
    """What has no row in the table is unseen."""
    shown = set(bins.shown)
    return [str(label if slot in shown else UNSEEN) for slot, label in enumerate(bins.labels)]


class WoeEncoder(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Bins each column, and replaces its values by their bin's weight of evidence (WOE), or by its label.

    Parameters
    ----------
    method, max_bins, min_share, trend, min_bads, max_p_value, min_count, rare_share, unseen, overrides
        As under `bin` in params.yaml.
    special_values
        Codes that get a bin each: a list for all columns, or a mapping from column to list.
    pure_bins
        `smooth` adds 0.5 to both counts of a bin with no goods or no bads; `zero` gives it WOE 0.
    bad_label
        The value of `y` that means default. By default the greater of two numbers.
    output
        `woe`, or `bin` for the bins' labels.

    Attributes
    ----------
    iv_, bins_
        Each feature's information value, and its bins.
    table_
        A row for each bin.
    remarks_
        What `fit` warned of.

    Examples
    --------
    >>> import pandas as pd
    >>> from woeflow import WoeEncoder
    >>> X = pd.DataFrame({"age": [22, 25, 20, 35, 32, 38, 50, 46]})
    >>> y = [1, 1, 0, 0, 1, 0, 0, 1]
    >>> encoder = WoeEncoder("width", max_bins=3).fit(X, y)
    >>> encoder.table_[["bin", "count", "bad", "woe"]].round(3)
              bin  count  bad    woe
    0  (-inf, 30]    3.0  2.0  0.693
    1    (30, 40]    3.0  1.0 -0.693
    2   (40, inf)    2.0  1.0  0.000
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
        output: Literal["woe", "bin"] = "woe",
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
        self.output = output

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.required = True
        tags.transformer_tags = TransformerTags(preserves_dtype=[])
        tags.classifier_tags = ClassifierTags(multi_class=False)
        return tags

    def _arguments(self) -> _Arguments:
        return _Arguments.parse({name: getattr(self, name) for name in _Arguments.model_fields})

    def _bin(self, sample: Sample, names: Sequence[str]) -> Binning:
        settings, own = (
            BinSettings.parse({name: getattr(self, name) for name in BinSettings.model_fields}),
            self._arguments(),
        )
        # A column's dtype decides its kind, so that of these features is never read.
        features = [Feature(name, "number", special_values=codes) for name, codes in own.codes_by_column(names).items()]
        return bin_sample(sample, features, settings, own.pure_bins)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Find the bins. A Series `y` is paired with a DataFrame `X` by index, anything else by position.

        >>> from woeflow import WoeEncoder, example_loans
        >>> X, y = example_loans()
        >>> WoeEncoder().fit(X, y).iv_.round(3).to_dict()  # (0.8 - 0.4) ln(2) + (0.2 - 0.6) ln(1 / 3)
        {'arrears': 0.717, 'branch': 0.0}
        """
        frame = frame_to_fit(self, X)
        values, outcome = weighted_rows(X, frame, y, sample_weight, self.bad_label)
        binning = self._bin(sample_by_dtype(values, outcome), list(values))
        self.bins_, self.settings_ = binning.bins, binning.settings
        self._evidence = {name: woe_and_iv(bins, binning.pure_bins) for name, bins in self.bins_.items()}
        self.iv_ = pd.Series([each.total_iv for each in self._evidence.values()], frame.columns, name="iv")
        self.remarks_ = [f"{name}: {remark}" for name, bins in self.bins_.items() for remark in bins.remarks]
        warn_of(self.remarks_)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "bins_")

    @property
    def table_(self) -> pd.DataFrame:
        """A row for each bin, as in reports/bins.csv.

        >>> from woeflow import WoeEncoder, example_loans
        >>> X, y = example_loans()
        >>> WoeEncoder().fit(X, y).table_["bad"].tolist()
        [50.0, 200.0, 250.0]
        """
        check_is_fitted(self)
        rows = [row for name, bins in self.bins_.items() for row in table_rows(bins, self._evidence[name])]
        return pd.DataFrame(rows, columns=list(TABLE_COLUMNS))

    def _with_bins(self, frame: pd.DataFrame) -> list[tuple[Bins, Values]]:
        own_names = require_columns(self.bins_, map(str, frame.columns.tolist()), "X")
        return list(zip(self.bins_.values(), named_values(frame, own_names.values()).values(), strict=True))

    def transform(self, X: Any) -> pd.DataFrame:
        """Each value's WOE or bin, in the columns of `fit`. What training never saw follows the `unseen` policy.

        >>> from woeflow import WoeEncoder, example_loans
        >>> X, y = example_loans()
        >>> WoeEncoder(output="bin").fit(X, y).transform(X[499:501])["arrears"].tolist()
        ['(-inf, 0]', '(0, inf)']
        """
        frame = frame_to_apply(self, X)
        columns = self._with_bins(frame)
        if self.output == "bin":
            labels = (Labels(_slots(bins, values), _table_labels(bins)) for bins, values in columns)
            return pd.DataFrame(dict(zip(self.iv_.index, map(text_array, labels), strict=True)), frame.index)
        woe: Floats = np.empty((len(columns), len(frame)))

        def fill(at: int) -> None:
            bins, values = columns[at]
            (column, unreadable), by_slot = _typed(values, bins.kind), self._evidence[bins.feature].woe
            bins.fill(woe[at], column, by_slot)
            if unreadable is not None:
                woe[at, unreadable] = by_slot[bins.unseen_slot]

        on_all_cores(fill, range(len(columns)), 1 if len(frame) < _FEWEST_ROWS_FOR_THREADS else None)
        return pd.DataFrame(woe.T, frame.index, self.iv_.index, copy=False)

    def unseen_counts(self, X: Any) -> "pd.Series[int]":
        """For each feature, how many of X's values `transform` gives the `unseen` policy.

        >>> from woeflow import WoeEncoder, example_loans
        >>> X, y = example_loans()
        >>> WoeEncoder().fit(X, y).unseen_counts(X[:3].assign(branch="east")).to_dict()
        {'arrears': 0, 'branch': 3}
        """
        columns = self._with_bins(frame_to_apply(self, X))
        counts = [int(bins.untrusted[_slots(bins, values)].sum()) for bins, values in columns]
        return pd.Series(counts, self.iv_.index, name="unseen")

    def plot(self, feature: str) -> "Figure":
        """A matplotlib figure of the feature's bins: their share of rows, and their bad rate.

        >>> from woeflow import WoeEncoder, example_loans
        >>> X, y = example_loans()
        >>> WoeEncoder().fit(X, y).plot("arrears").axes[0].get_title("left")
        'arrears: IV 0.717'
        """
        from woeflow.report.bin_plot import plot_bins

        check_is_fitted(self)
        name = find_column(str(feature), self.bins_, "plot", "a fitted feature")
        return plot_bins(self.bins_[name], self._evidence[name])
