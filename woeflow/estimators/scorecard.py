"""The points cards as a scikit-learn classifier."""

import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, estimator_html_repr
from sklearn.utils.validation import check_is_fitted

from woeflow._utils.errors import SettingError, WoeflowError, listing
from woeflow._utils.settings import Many, Value
from woeflow.binning.search.fit import bin_sample
from woeflow.binning.settings import BinSettings, Method, PureBins, Trend, Unseen
from woeflow.dataset.columns import Floats, find_column
from woeflow.dataset.sample import MemorySample, Sample
from woeflow.dataset.schema import DecimalMark, Origin
from woeflow.estimators.arguments import Shared, frame_to_apply, frame_to_fit, warn_of, weighted_rows
from woeflow.estimators.classes import classes_of
from woeflow.estimators.scorer import Scorer
from woeflow.estimators.screening import discovered_in, leaks_among
from woeflow.estimators.typed_table import typed_table
from woeflow.export.rules import card_of
from woeflow.models.scaling import Scaling, probability
from woeflow.scoring.flags import flags_of
from woeflow.scoring.scores import plain_columns
from woeflow.training.discovery.found import DISCOVERED_COLUMNS
from woeflow.training.families import module_of
from woeflow.training.fit import FitSettings, fit_model, no_points
from woeflow.training.inputs import ModelInputs
from woeflow.training.policy import with_policy
from woeflow.training.settings import TrainSettings
from woeflow.training.steering.barred import barred_columns
from woeflow.training.steering.settings import CardSettings
from woeflow.validation.too_good import TOO_GOOD_AUC, suspects_of, too_good

_DOUBTFUL_SHARE = 0.2
_FAMILIES = {"joint": "scorecard", "logistic": "logistic"}
# For each method, the arguments that are keys of its entry in `models`, and those that are keys of `bin`.
_OPTIONS = {
    "joint": ("features", "points", "max_features", "max_bins", "min_share", "shape", "follow_bad_rates"),
    "logistic": ("features", "points", "max_features", "stepwise", "p_value", "C"),
}
_BINNING = {"joint": (), "logistic": ("bin_method", "max_bins", "min_share", "trend", "min_bads", "max_p_value")}
_ALWAYS_BINNING = ("min_count", "rare_share", "unseen", "overrides")
_TRAINING = ("cutoff", "folds", "validation_rows", "max_rows", "population_bad_rate", "reasons")
_SECTIONS = (
    r"\b(data|train)\.(?=numeric|categorical|decimal|reasons|folds)| \(--decimal\)"
    r"|\bmodels\.\w+\.(?=features|points)|\bbin\.(?=overrides)|\bmerge_features\.(?=include)| and in no other role"
)


class _Arguments(Shared):
    method: Literal["joint", "logistic"]
    discover: int = Field(ge=0, le=50)
    bin_method: Method | None
    categorical: Many[str]
    numeric: Many[str]
    include: Many[str]
    decimal: DecimalMark | None
    seed: int = Field(ge=0, lt=2**31)


@contextmanager
def _in_terms_of_arguments() -> Iterator[None]:
    """The library names a setting as in params.yaml, with its section."""
    try:
        yield
    except WoeflowError as error:
        raise type(error)(re.sub(_SECTIONS, "", str(error))) from None


class Scorecard(ClassifierMixin, BaseEstimator):
    """A points card: the pipeline's `scorecard` or `logistic`, fitted on all the columns that can be features.

    Every argument is the key of that name in params.yaml, and None stands for the default there.

    Parameters
    ----------
    method
        `joint` fits all points at once, with cuts of its own. `logistic` is the regression on WOE.
    features
        The card takes exactly these columns and keeps them all, or says why it cannot.
    points
        Points set by hand, such as `[{"feature": "dti", "value": None, "points": 0}]`. The rest is fitted around them.
    max_features
        Beyond this many, it takes those that add most to the others. By default 15.
    discover
        How many ratios, differences and two-feature terms it may find and use, as `discover.max_features`.
    max_bins, min_share
        Limits on each feature's bins: by default 10 and 0.01, or 8 and 0.03 for `logistic`.
    shape, follow_bad_rates
        For `joint`: `monotone` allows no peak or valley, and `within_chance` lets points stray a little from bad rates.
    bin_method, trend, min_bads, max_p_value, stepwise, p_value, C
        For `logistic`: how to bin (`bin_method` is `bin.method`), and how to regress.
    special_values
        Codes that get a bin each: a list for all columns, or a mapping from column to list. By default, the
        numbers that look like codes, as `init` finds them.
    overrides, min_count, rare_share, unseen, pure_bins
        Bins for single features, and what to do with small and unseen ones.
    categorical, numeric, decimal
        How to read columns, where their values leave a doubt. A column that is listed is never set aside as protected.
    include
        Columns to use although they look like leaks.
    cutoff
        `"ks"`, a PD to decline from, `{"score": 540}` to approve from that score up, or `{"approve": 0.7}`.
    reasons
        Their wording, such as `[{"feature": "dti", "text": "High debt"}]`. With `"blank": True` or a `"value"`, an
        entry is for one bin.
    folds, validation_rows, max_rows, population_bad_rate
        As under `train`.
    base_score, base_odds, pdo
        From PD to score.
    bad_label
        The value of `y` that means default. By default the greater of two numbers, or the rarer of two texts.
    seed
        Seeds the validation folds.

    Attributes
    ----------
    model_
        The fitted model, as `load_model` returns one: it scores, saves and exports.
    validation_auc_
        The AUC on rows that each fold held out.
    set_aside_
        The columns that are no features, such as ids, dates, protected ones and likely leaks, each with the reason.
    discovered_
        The name, formula and gain of each discovered feature, whether or not the card took it.
    remarks_
        What `fit` warned of.

    Examples
    --------
    >>> from woeflow import Scorecard, example_loans
    >>> X, y = example_loans()
    >>> card = Scorecard().fit(X, y)
    >>> card.model_.score(X[499:501])[["pd", "decision"]].round(1)
          pd decision
    499  0.1  approve
    500  0.4  decline
    """

    def __init__(
        self,
        method: Literal["joint", "logistic"] = "joint",
        *,
        features: Sequence[str] | None = None,
        points: Sequence[Mapping[str, Any]] | None = None,
        max_features: int | None = None,
        discover: int = 0,
        max_bins: int | None = None,
        min_share: float | None = None,
        shape: Literal["auto", "monotone"] | None = None,
        follow_bad_rates: Literal["strictly", "within_chance"] | None = None,
        bin_method: Method | None = None,
        trend: Trend | None = None,
        min_bads: float | None = None,
        max_p_value: float | None = None,
        stepwise: bool | None = None,
        p_value: float | None = None,
        C: float | None = None,
        special_values: Sequence[Value] | Mapping[str, Sequence[Value]] | None = None,
        overrides: Sequence[Mapping[str, Any]] = (),
        min_count: float = 10,
        rare_share: float = 0.01,
        unseen: Unseen = "average",
        pure_bins: PureBins = "smooth",
        categorical: Sequence[str] = (),
        numeric: Sequence[str] = (),
        include: Sequence[str] = (),
        decimal: DecimalMark | None = None,
        cutoff: float | Literal["ks"] | Mapping[str, float] = "ks",
        reasons: Sequence[Mapping[str, Any]] = (),
        folds: int = 4,
        validation_rows: int = 100_000,
        max_rows: int = 1_000_000,
        population_bad_rate: float | None = None,
        base_score: float = 600,
        base_odds: float = 30,
        pdo: float = 20,
        bad_label: Value | None = None,
        seed: int = 2019,
    ) -> None:
        self.method = method
        self.features = features
        self.points = points
        self.max_features = max_features
        self.discover = discover
        self.max_bins = max_bins
        self.min_share = min_share
        self.shape = shape
        self.follow_bad_rates = follow_bad_rates
        self.bin_method = bin_method
        self.trend = trend
        self.min_bads = min_bads
        self.max_p_value = max_p_value
        self.stepwise = stepwise
        self.p_value = p_value
        self.C = C
        self.special_values = special_values
        self.overrides = overrides
        self.min_count = min_count
        self.rare_share = rare_share
        self.unseen = unseen
        self.pure_bins = pure_bins
        self.categorical = categorical
        self.numeric = numeric
        self.include = include
        self.decimal = decimal
        self.cutoff = cutoff
        self.reasons = reasons
        self.folds = folds
        self.validation_rows = validation_rows
        self.max_rows = max_rows
        self.population_bad_rate = population_bad_rate
        self.base_score = base_score
        self.base_odds = base_odds
        self.pdo = pdo
        self.bad_label = bad_label
        self.seed = seed

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.classifier_tags.multi_class = False
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def _given(self, names: Sequence[str]) -> dict[str, Any]:
        return {name.removeprefix("bin_"): getattr(self, name) for name in names if getattr(self, name) is not None}

    def _settings(self, own: _Arguments) -> tuple[BinSettings, FitSettings]:
        other = "joint" if own.method == "logistic" else "logistic"
        for name in {*_OPTIONS[other], *_BINNING[other]} - {*_OPTIONS[own.method], *_BINNING[own.method]}:
            if getattr(self, name) is not None:
                raise SettingError(f"{name} is for method='{other}'. Leave it out, or change the method.")
        family, options = _FAMILIES[own.method], self._given(_OPTIONS[own.method])
        if own.discover and self.features:
            raise SettingError("The card takes exactly `features`, so it cannot discover others. Leave one out.")
        module_of(family).Options.parse(options)  # Here, so that an error names the argument alone.
        train = TrainSettings.parse(self._given(_TRAINING))
        scaling = Scaling.parse(self._given([*Scaling.model_fields]))
        binning = BinSettings.parse(self._given([*_BINNING[own.method], *_ALWAYS_BINNING]))
        return binning, FitSettings(name=family, options=options, train=train, scaling=scaling, seed=own.seed)

    @_in_terms_of_arguments()
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Bin, fit, validate and calibrate. A Series `y` is paired with a DataFrame `X` by index.

        >>> from woeflow import Scorecard, example_loans
        >>> X, y = example_loans()
        >>> Scorecard("logistic", pdo=40).fit(X, y).model_.features
        ['arrears']
        """
        frame = frame_to_fit(self, X)
        given = {name: getattr(self, name) for name in _Arguments.model_fields}
        own = _Arguments.parse(given | {"special_values": ()} if self.special_values is None else given)
        bin_settings, settings = self._settings(own)
        classes = classes_of(y, X, frame, self.bad_label)
        values, outcome = weighted_rows(X, frame, classes.is_bad, sample_weight, None)
        codes = None if self.special_values is None else own.codes_by_column(values)
        table = typed_table(values, own.categorical, own.numeric, own.decimal, codes, outcome.bad)
        features = tuple(table.features)
        sample: Sample = MemorySample(table.columns.__getitem__, outcome, own.seed, table.borrowers)
        binning = bin_sample(sample, features, bin_settings, own.pure_bins)
        leaks = leaks_among(sample, binning, [find_column(name, values, "include") for name in own.include])
        sound = [feature.name for feature in features if feature.name not in leaks]
        names = CardSettings.parse(settings.options).taken(
            f"models.{settings.name}", sound, sound, barred_columns(table.set_aside, leaks)
        )
        features, binning = tuple(feature for feature in features if feature.name in names), binning.of(names)
        inputs = ModelInputs(Origin(classes.target), features, binning)
        discovered = discovered_in(sample, inputs, list(values), own.discover, own.seed)
        sample = discovered.added_to(sample)
        model, predictions = fit_model(sample, discovered.in_inputs(inputs, settings.options), settings)
        model = discovered.worded(discovered.with_sources(model, sample))
        self.discovered_ = pd.DataFrame([each.row() for each in discovered.found], columns=list(DISCOVERED_COLUMNS))

        self.model_ = Scorer(
            with_policy(model, settings.train, sample, predictions, [*values, *discovered.binning.bins])
        )
        self.classes_, self._bad_is_second = classes.labels, classes.bad_is_second
        self.validation_auc_, self.set_aside_ = model.baseline.auc, table.set_aside | leaks
        self.remarks_ = [f"'{name}' is set aside, unless it is in include: {why}." for name, why in leaks.items()]
        self.remarks_ += [*classes.remarks, *table.remarks, *([str(discovered.leak)] if discovered.leak else [])]
        if model.baseline.auc >= TOO_GOOD_AUC:
            self.remarks_.append(str(too_good(model.name, model.baseline.auc, suspects_of(model, sample))))
        for name, bins in binning.bins.items():
            if own.method == "logistic" or binning.settings[name].is_manual:  # Else the card has bins of its own.
                self.remarks_ += [f"{name}: {remark}" for remark in bins.remarks]
        if not card_of(model).has_points:
            self.remarks_.insert(0, f"{no_points(model)}, so everyone gets the base points.")
        warn_of(self.remarks_, depth=3)
        return self

    def decision_function(self, X: Any) -> Floats:
        """The log-odds of the second of `classes_`.

        >>> from woeflow import Scorecard, example_loans
        >>> X, y = example_loans()
        >>> Scorecard().fit(X, y).decision_function(X[499:501]).round(1).tolist()
        [-2.2, -0.4]
        """
        frame = frame_to_apply(self, X)
        typed = self.model_._typed(self.model_._values(frame))
        if doubtful := [
            flag for flag, rows in flags_of(self.model_.model, typed).items() if rows.mean() > _DOUBTFUL_SHARE
        ]:
            warnings.warn(f"Many rows have {listing(doubtful)}. `model_.score` flags each one.", stacklevel=2)
        log_odds = self.model_.model.predictor.log_odds(plain_columns(typed))
        return log_odds if self._bad_is_second else -log_odds

    def predict_proba(self, X: Any) -> Floats:
        """A column for each of `classes_`. That of the bad label is the PD, which follows from the whole points.

        >>> from woeflow import Scorecard, example_loans
        >>> X, y = example_loans()
        >>> Scorecard().fit(X, y).predict_proba(X[499:501]).round(1).tolist()
        [[0.9, 0.1], [0.6, 0.4]]
        """
        log_odds = self.decision_function(X)
        return np.column_stack([probability(-log_odds), probability(log_odds)])

    def predict(self, X: Any) -> Any:
        """The likelier class, as scikit-learn asks. For the decision at the card's cutoff, use `model_.score`.

        >>> from woeflow import Scorecard, example_loans
        >>> X, y = example_loans()
        >>> Scorecard().fit(X, y).predict(X[499:501]).tolist()
        [0, 0]
        """
        is_second = self.decision_function(X) > 0
        return self.classes_[is_second.astype(int)]

    def card(self) -> pd.DataFrame:
        """The points of each bin, after a first row with the base points.

        >>> from woeflow import Scorecard, example_loans
        >>> X, y = example_loans()
        >>> Scorecard().fit(X, y).card()["bin"].tolist()
        ['', '(-inf, 0]', '(0, inf)', 'Unseen']
        """
        check_is_fitted(self)
        return self.model_.card()

    def _repr_html_(self) -> str | None:
        return self.model_._repr_html_() if hasattr(self, "model_") else estimator_html_repr(self)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}
