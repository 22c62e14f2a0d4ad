"""A linear support vector machine on WOE. Calibration turns its margin into a PD."""

from functools import partial
from threading import Lock
from typing import Any

import numpy as np
from sklearn.svm import LinearSVC

from woeflow.training.job import Fitted, Job, library_errors, validated, weighted_sum
from woeflow.training.settings import ModelSettings

Options = ModelSettings

# liblinear has one random generator for the whole process, which all but its default solver draw from.
_ONE_AT_A_TIME = Lock()


def _fit(library: dict[str, Any], job: Job) -> Fitted:
    terms, outcome = job.woe_terms(), job.outcome
    # Equal classes keep the margin where the goods and the bads meet, however rare the bads.
    balance = np.where(outcome.bad, 0.5 / outcome.bad_rate, 0.5 / (1 - outcome.bad_rate))
    weights = outcome.effective_weights * (1 if "class_weight" in library else balance)
    machine = LinearSVC(**library)
    with (
        Lock()
        if machine.penalty == "l2" and machine.loss == "squared_hinge" and machine.dual is False
        else _ONE_AT_A_TIME
    ):
        machine.fit(job.matrix_of(terms), outcome.bad, weights)
    return Fitted(weighted_sum(terms, machine.coef_[0], np.ravel(machine.intercept_)[0]), library)


def fit(job: Job, options: Options) -> Fitted:
    given = options.for_library(job.name, LinearSVC().get_params())
    library = {"C": 0.02, "dual": given.get("loss") == "hinge", "random_state": job.seed} | given
    with library_errors(job.name):
        return validated(job, partial(_fit, library))
