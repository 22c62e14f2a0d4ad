"""The training rows in memory, with the features of a draft's formulas. No test row is ever read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from woeflow._utils.errors import WoeflowError
from woeflow.binning.search.fit import bin_sample
from woeflow.binning.settings import BinSettings, Override
from woeflow.binning.table import Binning
from woeflow.dataset.cells import AnyCells
from woeflow.dataset.columns import Column, Floats, Ints, Labels
from woeflow.dataset.identifiers import RAW_DATE
from woeflow.dataset.sample import MemorySample
from woeflow.dataset.schema import Feature, Schema
from woeflow.dataset.scope import Derived
from woeflow.dataset.typed import in_order_of_use, inputs_among, type_table
from woeflow.editor.project import Project
from woeflow.io.inputs import barred_from_formulas, scope_of
from woeflow.io.samples import ParquetSample
from woeflow.metrics.stability import later_half
from woeflow.pipeline import paths
from woeflow.pipeline.fitted import load_declined
from woeflow.report.periods import Periods, periods_of
from woeflow.selection.by_forest import judge_by_forest
from woeflow.selection.settings import ForestSettings
from woeflow.selection.verdict import Verdicts
from woeflow.training.discovery.found import Discovered
from woeflow.training.inputs import Declined
from woeflow.training.settings import TrainSettings

_MOST_CELLS_IN_MEMORY = 200_000_000


class Stored:
    """The training sample as `prepare` wrote it. Columns beyond what memory is to hold are read at each use."""

    def __init__(self, names: Sequence[str]) -> None:
        self.sample = sample = ParquetSample(paths.TRAIN)
        self._columns = sample.columns(names[: _MOST_CELLS_IN_MEMORY // len(sample)])
        self.draws, self.borrowers, self.dates = sample.draws(), sample.borrowers(), sample.dates()
        self.is_late = later_half(len(sample), self.dates)
        self.periods: Periods | None = None if self.dates is None else periods_of({"train": self.dates})

    def column(self, name: str) -> Column:
        return self._columns[name] if name in self._columns else self.sample.columns([name])[name]


@dataclass(frozen=True, kw_only=True)
class _TrainingSample(MemorySample):
    stored: Stored

    def draws(self) -> Floats:
        return self.stored.draws

    def dates(self) -> NDArray[np.datetime64] | None:
        return self.stored.dates

    def cells(self, names: Sequence[str], rows: Ints | None = None) -> Mapping[str, AnyCells]:
        return self.stored.sample.cells(names, rows)


def _with_formulas(schema: Schema, derive: Sequence[Derived], training: ParquetSample) -> Schema:
    """As `prepare` would make it with these formulas in place of its own."""
    earlier = {each.name for each in (*schema.features, *schema.sources) if each.formula}
    plain = replace(
        schema,
        columns=tuple(name for name in schema.columns if name not in earlier),
        features=tuple(each for each in schema.features if not each.formula),
        sources=tuple(each for each in schema.sources if not each.formula),
        set_aside={name: why for name, why in schema.set_aside.items() if name not in earlier},
    )
    scope = scope_of(plain, training)
    derived = scope.derive(derive, barred_from_formulas(plain))
    features = (*plain.features, *(each for each in derived if each.kind != "date"))
    names = {each.name for each in features}
    return replace(
        plain,
        columns=(*plain.columns, *(each.name for each in derived)),
        features=features,
        sources=tuple(each for each in scope.needed_for(each.name for each in derived) if each.name not in names),
        set_aside=plain.set_aside | {each.name: RAW_DATE for each in derived if each.kind == "date"},
    )


def _by_name(schema: Schema) -> dict[str, Feature]:
    return {each.name: each for each in (*schema.features, *schema.sources)}


class Rows:
    """For one list of formulas."""

    def __init__(self, project: Project, stored: Stored, derive: tuple[Derived, ...]) -> None:
        self._project, self.stored, self._is_as_run = project, stored, derive == project.as_run.derive
        self.schema = project.schema if self._is_as_run else _with_formulas(project.schema, derive, stored.sample)
        self.features, as_run = _by_name(self.schema), _by_name(project.schema)
        self._new = {
            name
            for name, each in self.features.items()
            if each.formula
            and any(
                part.formula != (as_run[part.name].formula if part.name in as_run else None)
                for part in self._needed([name])
            )
        }
        gone = {name for name, each in as_run.items() if each.formula and name not in self.features}
        if used := (self._new | gone) & {name for rule in project.schema.leave_out for name in rule.columns}:
            raise WoeflowError(
                f"data.leave_out uses '{min(used)}', so it decides which rows there are. Change it in params.yaml, "
                "and run `dvc repro`."
            )
        self._unchanged = project.binning.of([name for name in project.binning.bins if name not in self._new])
        self.pure_bins = project.binning.pure_bins
        self._worked_out = cache(lambda name: self._from_cells(name, stored.sample.cells(self._inputs_of([name]))))
        self.sample = _TrainingSample(
            self._column, stored.sample.outcome, project.params.seed, stored.borrowers, stored=stored
        )

    def _needed(self, names: Sequence[str]) -> list[Feature]:
        return in_order_of_use(names, self.features.__getitem__)

    def _inputs_of(self, names: Sequence[str]) -> list[str]:
        return inputs_among(self._needed(names))

    def _from_cells(self, name: str, cells: Mapping[str, AnyCells]) -> Column:
        values = type_table(cells, self._needed([name]))[name].values
        return values.distinct() if isinstance(values, Labels) else values

    def _column(self, name: str) -> Column:
        return self._worked_out(name) if name in self._new else self.stored.column(name)

    def binning(self, features: Sequence[Feature], overrides: Sequence[Override]) -> Binning:
        settings = BinSettings(**self._unchanged.shared.model_dump(), overrides=tuple(overrides))
        return bin_sample(self.sample, features, settings, self.pure_bins, self._unchanged)

    @cached_property
    def forest(self) -> Verdicts:
        params = self._project.params
        if self._is_as_run:
            return self._project.forest
        settings = params.section("rf_select", ForestSettings)
        return judge_by_forest(self.sample, self.schema.feature_names, settings, params.seed)

    def declined(self, names: Sequence[str], settings: TrainSettings) -> Declined | None:
        new = [name for name in names if name in self._new]
        inputs = self._inputs_of(new)
        if settings.reject_inference != "none" and (absent := set(inputs) - set(self.schema.feature_names)):
            raise WoeflowError(
                f"The declined applicants were prepared without '{min(absent)}', which a new formula uses. Add that "
                "formula to `derive` in params.yaml, and run `dvc repro`."
            )
        stored = list(dict.fromkeys([*(name for name in names if name not in new), *inputs]))
        found = load_declined(Discovered.nothing(self._unchanged), stored, settings, self._project.params.seed)
        if found is None:
            return None
        columns = found.columns | {name: self._from_cells(name, found.columns) for name in new}
        return replace(found, columns={name: columns[name] for name in names})
