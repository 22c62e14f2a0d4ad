"""What a model's training rows held, by which scoring tells a doubtful value from an ordinary one."""

from dataclasses import replace

import numpy as np

from woeflow.dataset.columns import Labels, is_blank
from woeflow.dataset.sample import Sample
from woeflow.dataset.shares import with_shares
from woeflow.dataset.usual_range import usual_range
from woeflow.models.model import Model

_FEWEST_EMPTY_ROWS = 10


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
    empty = blanks == len(counted)
    if empty.sum() < min(_FEWEST_EMPTY_ROWS, len(blanks) / 100):  # A stray empty row makes no blank form ordinary.
        blanks = blanks[~empty]
    return replace(model, features=tuple(features.values()), most_blanks=int(blanks.max()))
