"""Whether a model holds old age against an applicant, which 12 CFR 1002.6(b)(2) forbids from 62 years on."""

from collections.abc import Iterator

import numpy as np

from woeflow.dataset.columns import Labels
from woeflow.dataset.names import says_age
from woeflow.dataset.sample import Sample
from woeflow.models.model import Model

ELDERLY = 62

_ROWS = 200


def elderly_shortfalls(model: Model, training: Sample) -> Iterator[tuple[str, float]]:
    """Each feature of age at which some age of 62 or over earns less than the best younger one, and by how many points.

    The ages are tried on the same applicants, so that this holds for any kind of model.
    """
    for name in filter(says_age, model.bins):
        ages = training.columns([name])[name]
        if isinstance(ages, Labels):
            continue
        ages = ages[(ages >= 18) & (ages <= 120) & ~np.isin(ages, model.bins[name].special_numbers)]
        if len(ages) < len(training.outcome) / 2 or ages.min() >= ELDERLY:
            continue
        tried = np.arange(np.floor(ages.min()), max(ages.max(), ELDERLY) + 1)
        columns = training.columns(list(model.bins), training.outcome.at_most(_ROWS, 0)[0])
        rows = len(columns[name])
        every = {each: column[np.tile(np.arange(rows), len(tried))] for each, column in columns.items()}
        scores = model.scaling.score(model.predictor.log_odds(every | {name: np.repeat(tried, rows)}))
        by_age = scores.reshape(len(tried), rows).mean(axis=1)
        if (shortfall := float(by_age[tried < ELDERLY].max() - by_age[tried >= ELDERLY].min())) >= 0.5:
            yield name, shortfall
