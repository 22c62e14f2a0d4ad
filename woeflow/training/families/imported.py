"""Any scikit-learn classifier, named by its import path. It is measured, but never saved: that would take a pickle."""

import contextlib
import io
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from inspect import Parameter, signature
from typing import Any, Literal, Self

import numpy as np
from sklearn.utils import Tags, TargetTags, get_tags
from sklearn.utils.validation import has_fit_parameter

from woeflow._utils.errors import SettingError, WoeflowError
from woeflow.binning.bins import Bins
from woeflow.dataset.columns import Columns, Floats
from woeflow.models.predictor import Effects
from woeflow.models.scaling import logit
from woeflow.models.trees import SMALLEST_LEAF_RATE, TreeInput, input_matrix, put_category_risk
from woeflow.training.library import Library, check_keys
from woeflow.training.settings import ModelSettings, library_errors
from woeflow.training.steering.riskiest import joined
from woeflow.training.training_set import FamilyFit, TrainingSet, term_matrix, validated
from woeflow.training.trees.inputs import category_risks, scoring_inputs, tree_inputs

_FOR_OWN_TREES = {"search", "monotone", "patience"}


class Options(ModelSettings):
    inputs: Literal["raw", "woe"] | None = None
    """By default raw values if the classifier says that it takes blanks, and otherwise WOE."""


@dataclass(frozen=True)
class Classifier:
    estimator: Any
    matrix_of: Callable[[Columns], Any]
    bins: dict[str, Bins]
    slope: float = 1.0
    shift: float = 0.0

    def log_odds(self, columns: Columns, effects: Effects | None = None) -> Floats:
        matrix = self.matrix_of(columns)
        if hasattr(self.estimator, "predict_proba"):
            chances = np.asarray(self.estimator.predict_proba(matrix), np.float64).reshape(len(matrix), -1)
            raw = logit(chances[:, -1], SMALLEST_LEAF_RATE)
        else:
            raw = np.asarray(self.estimator.decision_function(matrix), np.float64).reshape(len(matrix))
        if not np.isfinite(raw).all():
            raise WoeflowError(
                f"{type(self.estimator).__name__} predicts NaN for some rows. Correct it, or choose another."
            )
        is_of_goods = list(getattr(self.estimator, "classes_", ())) == [1, 0]
        return self.slope * (-raw if is_of_goods else raw) + self.shift

    def calibrated(self, slope: float, shift: float) -> Self:
        return replace(self, slope=slope, shift=shift)


def _raw_matrix(inputs: tuple[TreeInput, ...], risks: dict[int, tuple[float, ...]], columns: Columns) -> Any:
    matrix, positions = input_matrix(inputs, columns)
    put_category_risk(matrix, positions, risks)
    return matrix


def _find_class(name: str, path: str) -> type:
    try:
        found = pkgutil.resolve_name(path)
    except Exception as error:  # A module can fail in any way.
        raise SettingError(
            f"models.{name}: '{path}' cannot be imported ({error}). Write it as module:Class, and add its library to "
            "requirements.txt and install it."
        ) from None
    gives_risk = hasattr(found, "predict_proba") or hasattr(found, "decision_function")
    if not (isinstance(found, type) and hasattr(found, "fit") and gives_risk):
        raise SettingError(
            f"models.{name}: '{path}' is no classifier. Name a class with `fit`, and `predict_proba` or "
            "`decision_function`."
        )
    return found


def _tags(estimator: Any) -> Tags:
    try:
        return get_tags(estimator)
    except AttributeError:  # Not every library has scikit-learn's tags.
        return Tags("classifier", TargetTags(required=True))


def _given(kind: type, name: str, options: Options) -> dict[str, Any]:
    """Only a default of the constructor tells whether a setting is a flag or a number."""
    known, given, section = signature(kind).parameters, dict(options.model_extra or {}), f"models.{name}"
    takes_any = any(each.kind == Parameter.VAR_KEYWORD for each in known.values())
    check_keys(section, given.keys() & _FOR_OWN_TREES if takes_any else given, known, Options.model_fields)
    types = {key: type(known[key].default) if key in known else None for key in given}
    library = Library(
        known=given,
        flags=[key for key in given if types[key] is bool],
        untyped=["verbose", *(key for key in given if types[key] not in (bool, int, float))],
        shares=[key for key in given if types[key] is float and given[key] in (0, 1)],
        weighs_classes=True,
    )
    return library.settings(section, given)


def _arguments(kind: type, loans: TrainingSet, options: Options) -> dict[str, Any]:
    known, given = signature(kind).parameters, _given(kind, loans.name, options)
    example = kind(**given)
    if _tags(example).estimator_type not in ("classifier", None):
        raise SettingError(
            f"models.{loans.name}: {kind.__name__} is no classifier. Name one that learns from the outcome."
        )
    takes_seed = "random_state" in known or "random_state" in getattr(example, "get_params", dict)()
    return {"random_state": loans.seed} | given if takes_seed and not any("seed" in key for key in given) else given


def _fit(make: Callable[[], Any], inputs: str, loans: TrainingSet) -> FamilyFit:
    matrix_of: Callable[[Columns], Any]
    if inputs == "woe":
        terms = loans.before_joining().woe_terms()
        matrix, matrix_of = loans.matrix_of(terms), partial(term_matrix, joined(terms, loans.plan.joiners))
    else:
        raw = tree_inputs(loans.before_joining())
        risks = category_risks(raw, input_matrix(raw, loans.columns)[1], loans.outcome, slice(None))
        matrix = _raw_matrix(raw, risks, loans.columns)
        matrix_of = partial(_raw_matrix, scoring_inputs(loans, raw), risks)
    estimator, outcome = make(), loans.outcome
    weights = {} if outcome.weight is None else {"sample_weight": outcome.effective_weights}
    with contextlib.redirect_stdout(io.StringIO()):  # Some print a line for every tree.
        estimator.fit(matrix, outcome.bad.astype(int), **weights)
    return FamilyFit(Classifier(estimator, matrix_of, {name: loans.bins_of(name) for name in loans.columns}), {})


def fit(loans: TrainingSet, options: Options) -> FamilyFit:
    kind = _find_class(loans.name, str(options.family))
    with library_errors(loans.name, Exception):
        given = _arguments(kind, loans, options)
        example = kind(**given)
        if loans.outcome.weight is not None and not has_fit_parameter(example, "sample_weight"):
            raise SettingError(
                f"models.{loans.name}: {kind.__name__} takes no weights, which data.weight or a table larger than "
                "train.max_rows calls for. Choose another classifier."
            )
        inputs = options.inputs or ("raw" if _tags(example).input_tags.allow_nan else "woe")
        # One fold at a time: the library may use all cores itself, or not be safe in threads.
        fitted = validated(loans, partial(_fit, partial(kind, **given), inputs), threads=1)
    return replace(fitted, settings={"family": options.family, "inputs": inputs} | given)
