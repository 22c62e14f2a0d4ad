"""Training one entry of `models`: fit, validate, calibrate, and predict every prepared row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import pyarrow.parquet as pq
from threadpoolctl import threadpool_limits

from woeflow.bins.binning import Binning
from woeflow.core.columns import Floats, find_column, require_columns
from woeflow.core.errors import WoeflowError
from woeflow.core.parallel import in_threads, share_out
from woeflow.core.params import in_params_file
from woeflow.core.samples import Sample, read_part, scored_samples
from woeflow.core.schema import Schema
from woeflow.evaluation.predictions import Predictions
from woeflow.evaluation.ranking import Ranking
from woeflow.models.additive import Additive, Card
from woeflow.models.model import Model, Predictor, Training
from woeflow.models.scaling import Scaling
from woeflow.models.trees import Trees
from woeflow.training.calibration import baseline_of, choose_cutoff, platt, population_shift
from woeflow.training.folds import make_folds
from woeflow.training.job import Job
from woeflow.training.rejects import Augmented, augment
from woeflow.training.settings import TrainSettings, family_of


@dataclass(frozen=True)
class Inputs:
    samples: Path
    schema: Schema
    binning: Binning
    selected: Sequence[str]


def _module_of(family: str) -> ModuleType:
    """Imported one by one, since each library takes a second or more to load."""
    match family:
        case "logistic":
            from woeflow.training import logistic as module
        case "scorecard":
            from woeflow.training import scorecard as module  # type: ignore[no-redef]
        case "svm":
            from woeflow.training import svm as module  # type: ignore[no-redef]
        case "decision_tree":
            from woeflow.training import decision_tree as module  # type: ignore[no-redef]
        case "random_forest":
            from woeflow.training import random_forest as module  # type: ignore[no-redef]
        case "gbdt":
            from woeflow.training import gbdt as module  # type: ignore[no-redef]
        case "xgboost":
            from woeflow.training import xgboost as module  # type: ignore[no-redef]
        case _:
            from woeflow.training import lightgbm as module  # type: ignore[no-redef]
    return module


def _with_declined(job: Job, draws: Floats, inputs: Inputs, train: Sample, settings: TrainSettings) -> Augmented:
    if settings.reject_inference == "none":
        return Augmented(job, draws, np.zeros(len(draws), bool))
    declined = Sample(inputs.samples / "declined")
    if not len(declined):
        raise WoeflowError(
            "train.reject_inference needs declined applicants. Put their file in data/declined/, or set it to none."
        )
    for part in declined.parts:
        require_columns(inputs.selected, pq.read_schema(part).names, "A file in data/declined/")
    rows = np.sort(np.random.default_rng(job.seed).permutation(len(declined))[: settings.max_rows // 2])
    # Only part of the accepted loans are training rows; the declined are scaled to keep their true proportion.
    training_share = len(train) / (len(train) + len(Sample(inputs.samples / "test")))
    weight = float(train.outcome.weights.mean()) * training_share * len(declined) / len(rows)
    return augment(job, draws, declined.columns(inputs.selected, rows), weight, settings)


_ROWS_PER_TASK = 16_384


def _predict_part(predictor: Predictor, names: Sequence[str], threads: int | None, part: Path) -> Floats:
    columns = read_part(part, names)
    stretches = [slice(start, start + _ROWS_PER_TASK) for start in range(0, len(columns[names[0]]), _ROWS_PER_TASK)]
    return np.concatenate(
        list(
            in_threads(
                lambda rows: predictor.log_odds({name: columns[name][rows] for name in names}), stretches, threads
            )
        )
    )


def _predict_samples(predictor: Predictor, samples: dict[str, Sample]) -> dict[str, Floats]:
    parts = [part for sample in samples.values() for part in sample.parts]
    task = partial(_predict_part, predictor, list(predictor.bins), 1 if len(parts) > 8 else None)
    results = iter(share_out(task, parts, "Predicting"))
    return {name: np.concatenate([next(results) for _ in sample.parts]) for name, sample in samples.items()}


def train_model(
    name: str, entry: Any, inputs: Inputs, settings: TrainSettings, scaling: Scaling, seed: int
) -> tuple[Model, Predictions]:
    family = family_of(name, entry)
    module = _module_of(family)
    options = in_params_file(module.Options, entry, f"models.{name}")
    wording = {
        find_column(each.feature, inputs.schema.columns, "train.reasons"): each.text for each in settings.reasons
    }
    samples = scored_samples(inputs.samples)
    train = samples["train"]
    rows, outcome = train.outcome.at_most(settings.max_rows, seed)
    accepted = Job(name, train.columns(inputs.selected, rows), outcome, inputs.binning, [], seed)

    with threadpool_limits(1, "blas"):  # The folds fill the cores, and sums come out the same on any number of them.
        augmented = _with_declined(accepted, train.draws(rows), inputs, train, settings)
        job = replace(
            augmented.job,
            folds=make_folds(augmented.draws, augmented.job.outcome.bad, settings.folds, settings.validation_rows),
        )
        if any(
            not (part.bads and part.goods)
            for fold in job.folds
            for part in (job.outcome[fold.fitted], job.outcome[fold.held_out])
        ):
            raise WoeflowError(
                "Too few bads for each validation fold to have some. Lower train.folds, or use more loans."
            )
        fitted = module.fit(job, options)
        seen = ~np.isnan(fitted.held_out)
        slope, shift = platt(fitted.held_out[seen], job.outcome[seen])
    to_population = population_shift(job.outcome.bad_rate, settings.population_bad_rate)
    shift += to_population
    held_out = np.round(slope * fitted.held_out + shift, 9)
    predictor = fitted.predictor.calibrated(slope, shift)
    if fitted.is_card and isinstance(predictor, Additive):
        predictor = Card.rounded(predictor, scaling)
    if not predictor.bins:
        raise WoeflowError(
            f"No selected feature earns a point in models.{name}. Select stronger features, or remove the model."
        )

    predictions = Predictions(_predict_samples(predictor, samples), held_out[~augmented.inferred])
    real = seen & ~augmented.inferred
    validation = Ranking.of(held_out[real], job.outcome[real])
    # Ensembles of trees spread the rows that they were grown on more widely than they will spread new ones.
    is_ensemble = isinstance(predictor, Trees) and len(predictor.members[0].nodes.roots) > 1
    spread = validation if is_ensemble else Ranking.of(predictions.by_sample["train"], train.outcome)
    left_out = {
        feature: fitted.left_out.get(feature, "no effect")
        for feature in inputs.selected
        if feature not in predictor.bins
    }
    shapes = {feature: shape for feature, shape in fitted.shapes.items() if feature in predictor.bins}
    model = Model(
        name,
        inputs.schema.origin,
        tuple(feature for feature in inputs.schema.features if feature.name in predictor.bins),
        scaling,
        choose_cutoff(options.cutoff or settings.cutoff, held_out[seen], job.outcome[seen]),
        wording,
        baseline_of(spread, validation),
        Training(
            family,
            len(outcome),
            fitted.settings,
            fitted.coefficients,
            left_out,
            shapes,
            slope,
            int(augmented.inferred.sum()),
            to_population,
        ),
        predictor,
    )
    return model, predictions
