"""A linear support vector machine on WOE. Calibration turns its margin into a PD."""

from contextlib import nullcontext
from functools import partial
from threading import Lock
from typing import Any

import numpy as np
from sklearn.svm import LinearSVC

from woeflow.training.library import Library
from woeflow.training.settings import ModelSettings, library_errors
from woeflow.training.training_set import FamilyFit, TrainingSet, validated_additive, weighted_sum

Options = ModelSettings

# liblinear has one random generator for the whole process, which all but its default solver draw from.
_ONE_AT_A_TIME = Lock()


def _fit(library: dict[str, Any], loans: TrainingSet) -> FamilyFit:
    terms, outcome = loans.woe_terms(), loans.outcome
    # Equal classes keep the margin where the goods and the bads meet, however rare the bads.
    balance = np.where(outcome.bad, 0.5 / outcome.bad_rate, 0.5 / (1 - outcome.bad_rate))
    weights = outcome.effective_weights * (1 if "class_weight" in library else balance)
    machine = LinearSVC(**library)
    default_solver = machine.penalty == "l2" and machine.loss == "squared_hinge" and machine.dual is False
    with nullcontext() if default_solver else _ONE_AT_A_TIME:
        machine.fit(loans.matrix_of(terms), outcome.bad, weights)
    return FamilyFit(weighted_sum(terms, machine.coef_[0], np.ravel(machine.intercept_)[0]), library)


def fit(loans: TrainingSet, options: Options) -> FamilyFit:
    given = options.for_library(loans.name, Library.of(LinearSVC(), weighs_classes=True))
    library = {"C": 0.02, "dual": given.get("loss") == "hinge", "random_state": loans.seed} | given
    with library_errors(loans.name):
        return validated_additive(loans, partial(_fit, library))
