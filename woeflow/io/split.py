"""Giving each row to train, test or out-of-time, before anything is learned."""

from datetime import date
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from woeflow._utils.errors import WoeflowError
from woeflow._utils.settings import Settings
from woeflow.dataset.columns import Ints, Labels, Mask, key_of
from woeflow.dataset.outcome import even_draws
from woeflow.io.samples import SCORED_SAMPLES

TRAIN, TEST, OOT = range(3)
LEFT_OUT = -1


class SplitSettings(Settings):
    test_size: float = Field(0.3, gt=0, lt=1)
    column: str | None = None
    oot_from: str | None = None

    @model_validator(mode="after")
    def _check_date(self) -> Self:
        if self.oot_from is not None:
            try:
                date.fromisoformat(self.oot_from)
            except ValueError:
                raise ValueError(
                    f"oot_from is '{self.oot_from}'. Write it as year-month-day in quotes: \"2024-01-31\"."
                ) from None
        return self


def _named_samples(column: str, labels: Labels, kept: Mask) -> Ints:
    code = {name: at for at, name in enumerate(SCORED_SAMPLES)}
    sample = labels.spread((code.get(key_of(name), LEFT_OUT) for name in labels.names), LEFT_OUT, np.int8)
    if (wrong := kept & (sample == LEFT_OUT)).any():
        raise WoeflowError(
            f"split.column '{column}' holds something other than train, test or oot in data row "
            f"{wrong.argmax() + 1:,}. "
            "Correct that row, or set split.column to null."
        )
    return sample


def _check_both_sides(oot_from: str, dates: NDArray[np.datetime64], late: Mask, kept: Mask) -> None:
    sides = {"from that day on": late, "before that day": ~late & ~np.isnat(dates)}
    if not all(rows.any() for rows in sides.values()):
        raise WoeflowError(
            f"split.oot_from is {oot_from}, but the dates run from {np.nanmin(dates)} to {np.nanmax(dates)}. "
            "Choose a day between them."
        )
    for side, rows in sides.items():
        if not (rows & kept).any():
            raise WoeflowError(
                f"split.oot_from is {oot_from}, but all {rows.sum():,} rows {side} are left out, by data.leave_out "
                f"or for lack of an outcome or a weight. The rows that stay run from {dates[kept].min()} to "
                f"{dates[kept].max()}: choose a day between them, or loosen the rules."
            )


def assign_samples(
    settings: SplitSettings,
    kept: Mask,
    bad: Mask,
    ids: Ints | None,
    dates: NDArray[np.datetime64] | None,
    named: Labels | None,
    seed: int,
) -> Ints:
    """TRAIN, TEST, OOT or LEFT_OUT for each row."""
    sample = np.full(len(kept), TRAIN, np.int8) if named is None else _named_samples(str(settings.column), named, kept)
    if settings.oot_from is not None:
        if dates is None:
            raise WoeflowError("split.oot_from needs dates. Set data.date to the column that holds them.")
        late = dates >= np.datetime64(date.fromisoformat(settings.oot_from))
        _check_both_sides(settings.oot_from, dates, late, kept)
        sample[late] = OOT
    sample[~kept] = LEFT_OUT
    if named is None:
        rows = np.flatnonzero(sample == TRAIN)
        draws = even_draws(bad[rows], None if ids is None else ids[rows], seed)
        sample[rows[draws < settings.test_size]] = TEST
    return sample
