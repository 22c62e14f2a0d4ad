"""Whether a model holds old age against an applicant, which 12 CFR 1002.6(b)(2) forbids from 62 years on."""

from collections.abc import Iterator

import numpy as np

from woeflow.dataset.columns import Labels
from woeflow.dataset.sample import Sample
from woeflow.models.model import Model
from woeflow.validation.ages import OLDEST, YOUNGEST, ages_behind

ELDERLY = 62

_ROWS = 200


def elderly_shortfalls(model: Model, training: Sample) -> Iterator[tuple[str, float]]:
    """Each feature of age at which some age of 62 or over earns less than the best younger one, and by how many points.

    The ages are tried on the same applicants, so that this holds for any kind of model.
    """
    for name, bins in model.bins.items():
        if (years := ages_behind(name, model.needed, training)) is None:
            continue
        column = training.columns([name])[name]
        held = np.flatnonzero((years >= YOUNGEST) & (years <= OLDEST) & (bins.locate(column) < bins.ordinary))
        if len(held) < len(column) / 2 or years[held].min() >= ELDERLY:
            continue
        ages, first = np.unique(np.floor(years[held]), return_index=True)
        if ages[-1] < ELDERLY and not isinstance(column, Labels):  # They would be scored as the oldest are.
            ages[-1] = ELDERLY
        if ages[-1] < ELDERLY or ages[0] >= ELDERLY:
            continue
        columns = training.columns(list(model.bins), training.outcome.at_most(_ROWS, 0)[0])
        rows = len(columns[name])
        every = {each: own[np.tile(np.arange(rows), len(ages))] for each, own in columns.items()}
        scores = model.scaling.score(model.predictor.log_odds(every | {name: column[held[first].repeat(rows)]}))
        by_age = scores.reshape(len(ages), rows).mean(axis=1)
        if (shortfall := float(by_age[ages < ELDERLY].max() - by_age[ages >= ELDERLY].min())) >= 0.5:
            yield name, shortfall
