"""What a model's training rows held, by which scoring tells a doubtful value from an ordinary one."""

from dataclasses import replace
from itertools import chain

import numpy as np

from woeflow.dataset.columns import Ints, Labels, is_blank
from woeflow.dataset.sample import Sample
from woeflow.dataset.shares import with_shares
from woeflow.dataset.typed import type_table
from woeflow.dataset.usual_range import usual_range
from woeflow.models.model import Model

_FEWEST_EMPTY_ROWS = 10


def _most(blanks: Ints, columns: int) -> int:
    """A stray empty row makes no blank form ordinary."""
    empty = blanks == columns
    return int((blanks[~empty] if empty.sum() < min(_FEWEST_EMPTY_ROWS, len(blanks) / 100) else blanks).max())


def with_experience(model: Model, sample: Sample) -> Model:
    """The model with the range and shares of each number, and the most blanks in a row, of the training `sample`."""
    features, counted = {feature.name: feature for feature in model.features}, set(model.blanks_counted)
    blanks = np.zeros(len(sample.outcome), np.int16)
    for name, column in sample.each_column(list(features)):
        set_apart = is_blank(column)
        if name in counted:
            blanks += set_apart
        if not isinstance(column, Labels):
            for special in model.bins[name].special_numbers:
                set_apart |= column == special
            features[name] = replace(
                with_shares(features[name], column),
                usual=usual_range(column[~set_apart] if set_apart.any() else column),
            )
    return replace(model, features=tuple(features.values()), most_blanks=_most(blanks, len(counted)))


def with_blanks_of_sources(model: Model, sample: Sample) -> Model:
    """For a model that has been given its sources, of which some may count among a row's blanks."""
    if not model.sources_counted:
        return model
    sources = [model.needed[name] for name in model.sources_counted]
    typed, blanks = type_table(sample.cells(model.sources_counted), sources), np.zeros(len(sample.outcome), np.int16)
    for _, column in chain(
        sample.each_column(model.blanks_counted), ((name, each.values) for name, each in typed.items())
    ):
        blanks += is_blank(column)
    return replace(model, most_blanks=_most(blanks, len(model.blanks_counted) + len(sources)))
