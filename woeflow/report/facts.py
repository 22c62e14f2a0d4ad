"""What the earlier stages left, as the report's sections need it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import exp
from typing import Any

import numpy as np
from numpy.typing import NDArray

from woeflow._utils.messages import Message, Text, joined, say
from woeflow.binning.table import Binning
from woeflow.dataset.columns import Floats, Ints
from woeflow.dataset.outcome import Outcome
from woeflow.dataset.sample import Sample
from woeflow.dataset.schema import Schema, Summary
from woeflow.models.model import Model
from woeflow.models.scaling import probability
from woeflow.report.document import Column, Format
from woeflow.report.settings import ReportSettings
from woeflow.selection.verdict import Decision
from woeflow.training.predictions import Predictions
from woeflow.validation.comparison import Results

FEWEST_ROWS_PER_GROUP = 30
SAMPLE_NAMES = {"train": say("Train"), "test": say("Test"), "oot": say("Out-of-time")}
_GRADES = 8
_MOST_PERIODS = 18


def is_weighted(outcome: Outcome) -> bool:
    return outcome.weight is not None and bool((outcome.weight != 1).any())


def labelled(heading: Text, weighted: bool) -> Text:
    return say("{what}, weighted", what=heading) if weighted else heading


def rate_text(real: float, weighted: float | None) -> Text:
    return (
        f"{real:.1%}" if weighted is None else say("{real:.1%} ({weighted:.1%} weighted)", real=real, weighted=weighted)
    )


def loan_columns(groups: Sequence[Outcome], rate_format: Format = "percent") -> list[Column]:
    """The real rows, bads and bad rate of each group, and beside them the weighted ones if there are weights."""

    def columns(outcomes: Sequence[Outcome], weighted: bool) -> list[Column]:
        rows = [each.goods + each.bads for each in outcomes]
        rates = [each.bad_rate if total else None for each, total in zip(outcomes, rows, strict=True)]
        return [
            (labelled(say("Rows"), weighted), "count", rows),
            (labelled(say("Bads"), weighted), "count", [each.bads for each in outcomes]),
            (labelled(say("Bad rate"), weighted), rate_format, rates),
        ]

    real = columns([Outcome(each.bad) for each in groups], False)
    return real + columns(groups, True) if any(map(is_weighted, groups)) else real


@dataclass(frozen=True)
class Periods:
    names: list[str]
    of_row: dict[str, Ints]
    """For each sample; rows without a date are in a last period that has no name."""


def _periods(dates: dict[str, NDArray[np.datetime64]]) -> Periods | None:
    """Months, quarters, years or longer: the shortest of which there are few enough."""
    months = {sample: each.astype("datetime64[M]") for sample, each in dates.items()}
    known = np.unique(np.concatenate([np.unique(each[~np.isnat(each)]) for each in months.values()])).astype(int)
    if not len(known):
        return None
    length = next(
        length for length in (1, 3, 12, 24, 60, 120, 12_000) if len(np.unique(known // length)) <= _MOST_PERIODS
    )
    starts = np.unique(known // length) * length

    def name(start: int) -> str:
        year, month = 1970 + start // 12, start % 12
        return {1: f"{year}-{month + 1:02}", 3: f"{year} Q{month // 3 + 1}", 12: str(year)}.get(
            length, f"{year}–{year + length // 12 - 1}"
        )

    of_row = {
        sample: np.where(np.isnat(each), len(starts), starts.searchsorted(each.astype(int), "right") - 1)
        for sample, each in months.items()
    }
    return Periods([name(start) for start in starts.tolist()], of_row)


@dataclass(frozen=True, kw_only=True)
class Facts:
    settings: ReportSettings
    params: dict[str, Any]
    schema: Schema
    summary: Summary
    binning: Binning
    decisions: list[Decision]
    results: Results
    models: dict[str, Model]
    """Those that are saved."""
    predictions: dict[str, Predictions]
    samples: Mapping[str, Sample]

    @property
    def champion(self) -> Model:
        return self.models[self.results.champion]

    @property
    def held_back(self) -> list[str]:
        """The samples that nothing was learned from."""
        return [sample for sample in self.samples if sample != "train"]

    @cached_property
    def selected(self) -> list[Decision]:
        return sorted((each for each in self.decisions if each.selected), key=lambda each: -(each.iv or 0))

    def log_odds(self, sample: str, model: str | None = None) -> Floats:
        return self.predictions[model or self.results.champion].by_sample[sample]

    def pd(self, sample: str) -> Floats:
        return probability(self.log_odds(sample))

    @cached_property
    def outcomes(self) -> dict[str, Outcome]:
        """With the bads weighted to train.population_bad_rate, if set: the PDs are then for that population."""
        shift = self.champion.training.population_shift
        as_sampled = {name: sample.outcome for name, sample in self.samples.items()}
        return {
            name: Outcome(each.bad, each.weights * np.where(each.bad, exp(shift), 1)) if shift else each
            for name, each in as_sampled.items()
        }

    @property
    def weighting(self) -> Message | None:
        """What `outcomes` are weighted by, if anything."""
        keys = {
            "data.weight": any(is_weighted(sample.outcome) for sample in self.samples.values()),
            "train.population_bad_rate": bool(self.champion.training.population_shift),
        }
        return joined([key for key, is_set in keys.items() if is_set], say(", ")) if any(keys.values()) else None

    @cached_property
    def grades(self) -> tuple[float, ...]:
        """The PDs that part the rating grades: the user's, or even steps of log-odds over the training rows."""
        low, high = np.quantile(self.log_odds("train"), [0.05, 0.95]).tolist()
        edges = probability(np.linspace(low, high, _GRADES - 1))
        return self.settings.grades or tuple(sorted({min(float(f"{edge:.2g}"), 0.99) for edge in edges}))

    @cached_property
    def periods(self) -> Periods | None:
        dates = {name: dates for name, sample in self.samples.items() if (dates := sample.dates()) is not None}
        return _periods(dates) if dates else None

    @cached_property
    def bin_counts(self) -> dict[str, dict[str, tuple[Floats, Floats]]]:
        """For each held-back sample and selected feature, the goods and bads in each slot."""

        def counted(sample: Sample) -> Iterator[tuple[str, tuple[Floats, Floats]]]:
            for name, column in sample.each_column([each.feature for each in self.selected]):
                bins = self.binning.bins[name]
                yield name, sample.outcome.tally(bins.locate(column), bins.size)

        return {name: dict(counted(self.samples[name])) for name in self.held_back}
