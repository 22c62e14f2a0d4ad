"""Fitting one model: the pipeline's stage and `Scorecard` both call `fit_model`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from woeflow._utils.errors import WoeflowError
from woeflow._utils.messages import code
from woeflow.dataset.columns import Floats
from woeflow.dataset.folds import make_folds
from woeflow.dataset.outcome import Outcome
from woeflow.dataset.sample import Sample
from woeflow.metrics.ranking import Ranking
from woeflow.models.additive import Additive, Card
from woeflow.models.model import Model, Training
from woeflow.models.scaling import Scaling
from woeflow.training.calibration import baseline_of, ks_cutoff, platt_slope, population_shift
from woeflow.training.experience import with_experience
from woeflow.training.families import family_of, module_of
from woeflow.training.inputs import Declined, ModelInputs
from woeflow.training.newton import level_shift
from woeflow.training.predictions import Predictions, predict
from woeflow.training.rejects import with_declined
from woeflow.training.settings import ModelSettings, TrainSettings
from woeflow.training.short import aucs_by_length
from woeflow.training.steering.plan import NO_EFFECT, Plan
from woeflow.training.training_set import FamilyFit, TrainingSet, base_rate_card

_TOO_FEW_LOANS = code("too few goods or bads for each validation fold to have some")


@dataclass(frozen=True, kw_only=True)
class FitSettings:
    name: str
    options: Mapping[str, Any]
    """The model's own, with its `family` unless that is its name."""
    train: TrainSettings
    scaling: Scaling
    seed: int
    on_cluster: bool = False
    by_length: bool = False
    """Whether to validate a card with fewer features too."""


def _fit_family(loans: TrainingSet, family: str, options: ModelSettings) -> FamilyFit:
    parts = (loans.outcome[rows] for fold in loans.folds for rows in fold)
    if not all(part.bads and part.goods for part in parts):
        return base_rate_card(loans, dict.fromkeys(loans.columns, _TOO_FEW_LOANS))
    fitted: FamilyFit = module_of(family).fit(loans, options)
    return fitted


def _calibration(fitted: FamilyFit, outcome: Outcome) -> tuple[float, float, Floats]:
    """The slope, the shift, and the held-out log-odds at that slope."""
    raw = np.asarray(fitted.held_out)
    seen = ~np.isnan(raw)
    by_hand, given = (
        np.zeros(len(raw)) if part is None else part for part in (fitted.held_out_by_hand, fitted.held_out_given)
    )
    # The slope is judged on the fitted part alone, or it would stretch every feature to undo the points set by hand.
    slope = platt_slope((raw - given)[seen], outcome[seen], given[seen])
    unshifted = slope * (raw - by_hand) + by_hand
    return slope, level_shift(unshifted[seen], outcome[seen], outcome[seen].bad_rate), unshifted


def _levelled(card: Card, loans: TrainingSet, to_population: float) -> Card:
    """The folds' bins give points by hand to other rows than the card's do, so their level is not quite the card's."""
    shift = level_shift(card.log_odds(loans.columns) - to_population, loans.outcome, loans.outcome.bad_rate)
    return replace(card, base=card.base - round(card.scaling.factor * shift))


def fit_model(
    sample: Sample, inputs: ModelInputs, settings: FitSettings, declined: Declined | None = None
) -> tuple[Model, Predictions]:
    """Fit, validate and calibrate a model on the training `sample`, and predict its rows.

    The model's cutoff is at the best KS, and its reasons are the features' names; `with_policy` changes both.
    """
    family, train, names = family_of(settings.name, settings.options), settings.train, inputs.names
    section = f"models.{settings.name}"
    options = module_of(family).Options.parse(settings.options, section)
    plan = Plan.of(section, options, inputs.binning, settings.scaling)
    rows, outcome, draws = sample.at_most(train.max_rows, settings.seed)
    loans = TrainingSet(
        name=settings.name,
        columns=sample.columns(names, rows),
        outcome=outcome,
        binning=inputs.binning,
        seed=settings.seed,
        on_cluster=settings.on_cluster,
        plan=plan,
    )
    with threadpool_limits(1, "blas"):  # The folds fill the cores, and sums come out the same on any number of them.
        if declined is None:
            loans = replace(loans, folds=make_folds(draws, outcome.bad, train.folds, train.validation_rows))
        else:  # Their rows come after the real ones.
            loans = with_declined(loans, draws, declined, train)
        fitted = _fit_family(loans, family, options)
        slope, shift, unshifted = _calibration(fitted, loans.outcome)
    to_population = population_shift(loans.outcome.bad_rate, train.population_bad_rate)
    shift += to_population
    held_out, seen = np.round(unshifted + shift, 9), ~np.isnan(unshifted)
    predictor = fitted.predictor.calibrated(slope, shift)
    if fitted.is_card and isinstance(predictor, Additive):
        predictor = plan.card(predictor, settings.scaling, fitted.left_out)
        if plan.by_hand.entries:
            predictor = _levelled(predictor, loans, to_population)

    lengths: tuple[float, ...] = ()
    if settings.by_length and fitted.fold_cards:
        lengths = aucs_by_length(loans, len(outcome), fitted.fold_cards, len(predictor.bins))
    predictions = Predictions({"train": predict(predictor, sample)}, held_out[: len(outcome)], lengths)
    real = seen[: len(outcome)]
    validation = Ranking.of(predictions.held_out[real], outcome[real])
    used = predictor.bins
    training = Training(
        family=family,
        rows=len(outcome),
        settings=fitted.settings,
        coefficients=fitted.coefficients,
        left_out={name: NO_EFFECT for name in names if name not in used} | fitted.left_out,
        shapes={name: shape for name, shape in fitted.shapes.items() if name in used},
        calibration_slope=slope,
        inferred_rows=len(loans.outcome) - len(outcome),
        population_shift=to_population,
    )
    model = Model(
        name=settings.name,
        origin=inputs.origin,
        features=tuple(feature for feature in inputs.features if feature.name in used),
        scaling=settings.scaling,
        cutoff=ks_cutoff(validation if declined is None else Ranking.of(held_out[seen], loans.outcome[seen])),
        baseline=baseline_of(predictor, Ranking.of(predictions.by_sample["train"], sample.outcome), validation),
        training=training,
        predictor=predictor,
    )
    return with_experience(model, sample), predictions


def refuse_card_without_points(model: Model) -> None:
    if isinstance(model.predictor, Card) and not model.predictor.has_points:
        raise WoeflowError(
            f"{no_points(model)} in models.{model.name}. Use more loans or fewer train.folds, select stronger "
            "features, or remove the model."
        )


def no_points(model: Model) -> str:
    """For a card that has only its base points."""
    return f"No feature earns a point ({', '.join(dict.fromkeys(model.training.left_out.values())) or 'no effect'})"
