"""The blend: other models' log-odds, weighted by what their held-out predictions earn."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from woeflow.dataset.columns import Floats
from woeflow.dataset.outcome import Outcome
from woeflow.dataset.sample import Sample
from woeflow.metrics.ranking import Ranking
from woeflow.models.blend import Blend
from woeflow.models.model import Model, Training
from woeflow.training.calibration import baseline_of, ks_cutoff
from woeflow.training.experience import with_experience
from woeflow.training.newton import dense_logistic
from woeflow.training.predictions import Predictions
from woeflow.training.settings import BLEND, TrainSettings

_FOLDS = 5
_SMALLEST_WEIGHT = 0.03
# Weights fitted on a few hundred bads are noisy, so they are drawn towards equal. Their sum is left free.
_PULL_TO_EQUAL = 200.0
# Each of these is a plainer form of another family, and beside it adds only noise to the weights.
_PLAINER_FORMS = {"logistic": "scorecard", "svm": "scorecard", "decision_tree": "random_forest"}


def _weights(members: Floats, outcome: Outcome) -> tuple[Floats, float]:
    count = members.shape[1]
    return dense_logistic(members, outcome, np.full(count, 1 / count), _PULL_TO_EQUAL * (np.eye(count) - 1 / count))


def _stack(members: Floats, outcome: Outcome) -> tuple[Floats, float]:
    """A member whose weight is too small to matter is left out, which spares scoring it."""
    weights, _ = _weights(members, outcome)
    kept = weights >= min(_SMALLEST_WEIGHT, weights.max())
    weights[~kept] = 0
    weights[kept], shift = _weights(members[:, kept], outcome)
    return weights, shift


def _cross_fitted(members: Floats, outcome: Outcome, draws: Floats) -> Floats:
    """Each row's weighted mean of the members, by weights that were fitted without it.

    The slope and the level are not fitted by fold. No other model's are, and their noise would count against the blend.
    """
    fold_of_row = np.argsort(np.argsort(draws, kind="stable")) * _FOLDS // len(members)
    means = np.zeros(len(members))
    for held_out in (fold_of_row == fold for fold in range(_FOLDS)):
        weights, _ = _stack(members[~held_out], outcome[~held_out])
        means[held_out] = np.average(members[held_out], axis=1, weights=weights if weights.any() else None)
    return means


def blend_models(
    models: Mapping[str, Model],
    predictions: Mapping[str, Predictions],
    sample: Sample,
    settings: TrainSettings,
    seed: int,
) -> tuple[Model, Predictions]:
    """`sample` holds the training rows."""
    families = {model.training.family for model in models.values()}
    distinct = {
        name: model for name, model in models.items() if _PLAINER_FORMS.get(model.training.family) not in families
    }
    models = distinct if len(distinct) > 1 else models
    seen = ~np.isnan(sum(predictions[name].held_out for name in models))
    _, used_outcome, draws = sample.at_most(settings.max_rows, seed)
    held_out_outcome = used_outcome[seen]
    members = np.column_stack([predictions[name].held_out[seen] for name in models])
    # Inferred rows and a stated population rate set the members' level on purpose; the blend keeps that level.
    level = np.mean(members, axis=1)
    keeps_level = settings.population_bad_rate is not None or settings.reject_inference != "none"

    weights, shift = _stack(members, held_out_outcome)
    if keeps_level:
        shift = round(float(np.mean(level - members @ weights)), 8)
    cross_fitted = np.round(_cross_fitted(members, held_out_outcome, draws[seen]) * weights.sum() + shift, 9)
    used = {name: float(weight) for name, weight in zip(models, weights, strict=True) if weight > 0} or dict.fromkeys(
        models, 0.0
    )
    blend = Blend({name: models[name].predictor for name in used}, tuple(used.values()), shift)
    by_sample = {
        part: blend.combine(predictions[name].by_sample[part] for name in used)
        for part in predictions[next(iter(used))].by_sample
    }
    held_out = np.full(len(seen), np.nan)
    held_out[seen] = cross_fitted
    first, validation = models[next(iter(used))], Ranking.of(cross_fitted, held_out_outcome)
    model = replace(
        first,
        name=BLEND,
        features=tuple({feature.name: feature for name in used for feature in models[name].features}.values()),
        cutoff=ks_cutoff(validation),
        baseline=baseline_of(blend, Ranking.of(by_sample["train"], sample.outcome), validation),
        training=Training(
            family=BLEND,
            rows=first.training.rows,
            settings={name: round(weight, 4) for name, weight in used.items()},
            inferred_rows=first.training.inferred_rows,
            population_shift=first.training.population_shift,
        ),
        predictor=blend,
    )
    return with_experience(model, sample), Predictions(by_sample, held_out)
