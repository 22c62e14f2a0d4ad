"""Whether a model holds old age against an applicant, which 12 CFR 1002.6(b)(2) forbids from 62 years on."""

import re
from collections.abc import Iterator

import numpy as np

from woeflow.dataset.columns import Column, Floats, Labels
from woeflow.dataset.names import says_age
from woeflow.dataset.sample import Sample
from woeflow.models.model import Model

ELDERLY = 62

_ROWS = 200
_YOUNGEST, _OLDEST = 18, 120
_DAYS_IN_A_YEAR = 365.25


def _oldest_in(band: str) -> float:
    numbers = re.findall(r"\d+", band)
    if len(numbers) == 1 and re.search(r"[+>≥]|over|above|older|plus|以上", band, re.IGNORECASE):
        return _OLDEST
    return float(numbers[-1]) if numbers else np.nan


def _in_years(column: Column) -> Floats:
    """From years, days (which some lenders count backwards), years of birth, or bands such as `55-64`."""
    if isinstance(column, Labels):
        return column.spread(map(_oldest_in, column.names), np.nan, np.float64)
    usual = abs(float(np.median(column[~np.isnan(column)]))) if not np.isnan(column).all() else 0
    if usual > _YOUNGEST * _DAYS_IN_A_YEAR:
        return np.abs(column) / _DAYS_IN_A_YEAR
    # The youngest borrower is taken to be 18, so nobody is thought older than they are.
    return column[column < 2100].max() + _YOUNGEST - column if 1900 < usual < 2100 else column


def elderly_shortfalls(model: Model, training: Sample) -> Iterator[tuple[str, float]]:
    """Each feature of age at which some age of 62 or over earns less than the best younger one, and by how many points.

    The ages are tried on the same applicants, so that this holds for any kind of model.
    """
    for name in filter(says_age, model.bins):
        column, bins = training.columns([name])[name], model.bins[name]
        years = _in_years(column)
        held = np.flatnonzero((years >= _YOUNGEST) & (years <= _OLDEST) & (bins.locate(column) < bins.ordinary))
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
