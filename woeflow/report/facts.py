"""What the earlier stages left, as the report's sections need it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from woeflow._utils.messages import Message, Text, joined, say
from woeflow.binning.table import Binning
from woeflow.dataset.columns import Column as Values
from woeflow.dataset.columns import Floats, Ints, Mask
from woeflow.dataset.outcome import Outcome
from woeflow.dataset.sample import Sample
from woeflow.dataset.schema import Feature, Schema, Summary
from woeflow.io.inputs import scope_of, typed_columns
from woeflow.models.additive import Card
from woeflow.models.model import Model
from woeflow.models.scaling import probability
from woeflow.report.counted_bins import CountedBins, count_bins
from woeflow.report.document import Column, Format
from woeflow.report.groups import without_codes
from woeflow.report.periods import Dates, Periods, periods_of
from woeflow.report.privacy import is_group
from woeflow.report.settings import ReportSettings
from woeflow.scoring.decisions import APPROVE, Standing, decide, standing_of
from woeflow.selection.verdict import Decision
from woeflow.training.discovery.found import Discovered
from woeflow.training.predictions import Predictions
from woeflow.validation.benchmark import Benchmark, Reading, match
from woeflow.validation.comparison import Results
from woeflow.validation.segments import Segment

SAMPLE_NAMES = {"train": say("Train"), "test": say("Test"), "oot": say("Out-of-time")}
ROWS_OF = {"test": say("the test rows"), "oot": say("the out-of-time rows")}
_GRADES = 8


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


@dataclass(frozen=True, kw_only=True)
class Facts:
    settings: ReportSettings
    params: dict[str, Any]
    schema: Schema
    summary: Summary
    binning: Binning
    decisions: list[Decision]
    discovered: Discovered
    results: Results
    models: dict[str, Model]
    """Those that are saved."""
    predictions: dict[str, Predictions]
    samples: Mapping[str, Sample]
    notes: str = ""
    """The analyst's, in Markdown."""

    @property
    def champion(self) -> Model:
        return self.models[self.results.champion]

    @property
    def held_back(self) -> list[str]:
        """The samples that nothing was learned from, the latest first."""
        return [sample for sample in ("oot", "test") if sample in self.samples]

    @property
    def measured(self) -> list[str]:
        """Those of them that hold goods and bads."""
        return [sample for sample in self.held_back if sample in self.results.models[self.results.champion].samples]

    @property
    def lead(self) -> str:
        """The sample whose figures come first."""
        return self.measured[0]

    @cached_property
    def rivals(self) -> list[str]:
        """The best other model by validation that could be shipped and, unless the champion is one, the best card."""
        results = self.results
        others = [name for name in results.models if name in self.models and name != results.champion]
        return list(dict.fromkeys([*others[:1], *([] if results.champion in results.cards else results.cards[:1])]))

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
        return {name: sample.outcome.shifted(shift) for name, sample in self.samples.items()}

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
    def dates(self) -> dict[str, Dates]:
        return {name: dates for name, sample in self.samples.items() if (dates := sample.dates()) is not None}

    @cached_property
    def periods(self) -> Periods | None:
        return periods_of(self.dates) if self.dates else None

    @cached_property
    def borrowers(self) -> dict[str, Ints | None]:
        return {name: sample.borrowers() for name, sample in self.samples.items()}

    def is_group(self, sample: str, members: Mask) -> bool:
        return is_group(members, self.borrowers[sample])

    @cached_property
    def standings(self) -> dict[str, Standing]:
        return {name: standing_of(self.champion, self.samples[name], self.log_odds(name)) for name in self.held_back}

    @cached_property
    def decided(self) -> dict[str, Ints]:
        """The champion's decisions on each held-back sample, as scoring would make them."""
        return {name: decide(self.champion, standing) for name, standing in self.standings.items()}

    def segments(self, sample: str, groups: Sequence[Mask]) -> list[Segment]:
        log_odds, approved, outcome = self.log_odds(sample), self.decided[sample] == APPROVE, self.outcomes[sample]
        return [Segment.of(log_odds[rows], approved[rows], outcome[rows]) for rows in groups]

    def _counted(self, model: Model, samples: Mapping[str, Sample]) -> dict[str, CountedBins]:
        bins = model.bins
        if isinstance(model.predictor, Card):
            terms = sorted(model.predictor.terms, key=lambda term: -np.ptp(term.by_slot))
            bins = {term.bins.feature: term.bins for term in terms}
        return count_bins(bins, model.needed, samples)

    @cached_property
    def champion_bins(self) -> dict[str, CountedBins]:
        return self._counted(self.champion, self.samples)

    def bins_of(self, model: Model) -> dict[str, CountedBins]:
        """A card's come widest in points first. Only the champion's are counted beyond the training rows."""
        return self.champion_bins if model is self.champion else self._counted(model, {"train": self.samples["train"]})

    def other_columns(self, names: Sequence[str], key: str) -> list[tuple[Feature, dict[str, Values]]]:
        """Any columns of the table, each by sample."""
        found = typed_columns(self.schema, self.samples, names, key)
        scope = scope_of(self.schema, self.samples["train"])
        return [(scope.feature(name), {sample: found[sample][name] for sample in found}) for name in found["train"]]

    @cached_property
    def benchmarks(self) -> list[Benchmark]:
        def compared(feature: Feature, values: dict[str, Values]) -> Benchmark:
            scores = {sample: without_codes(column, feature) for sample, column in values.items()}
            reading = Reading.learn(scores["train"], self.samples["train"].outcome)
            matches = {
                sample: match(
                    reading.risk(scores[sample]), self.log_odds(sample), own == APPROVE, self.outcomes[sample]
                )
                for sample, own in self.decided.items()
            }
            return Benchmark(feature.name, reading, matches)

        names = self.schema.benchmarks
        return [compared(*each) for each in self.other_columns(names, "data.benchmark")] if names else []
