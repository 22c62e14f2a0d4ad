"""What the search found, and samples that work out those features as they are read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from woeflow._utils.messages import Message
from woeflow._utils.parallel import in_threads
from woeflow.binning.table import Binning
from woeflow.dataset.cells import AnyCells, TypedColumn
from woeflow.dataset.columns import Column, Columns, Floats, Ints, Labels, match_column
from woeflow.dataset.formulas.tree import Formula
from woeflow.dataset.outcome import Outcome
from woeflow.dataset.sample import ColumnTask, R, RowTask, Sample
from woeflow.dataset.schema import Feature, Schema
from woeflow.dataset.scope import as_source
from woeflow.dataset.typed import value_of
from woeflow.models.model import Model
from woeflow.models.wording import BinWording
from woeflow.training.experience import with_blanks_of_sources
from woeflow.training.inputs import ModelInputs
from woeflow.training.steering.settings import CardSettings

DISCOVERED_COLUMNS = ("name", "formula", "gain")


def column_of(formula: Formula, stored: Columns, sources: Mapping[str, Feature]) -> Column:
    column = value_of(formula, {name: TypedColumn(stored[name]) for name in formula.columns}, sources)
    return column.distinct() if isinstance(column, Labels) else column


@dataclass(frozen=True)
class Discovery:
    feature: Feature
    gain: float
    """In AUC on the rows of the search, beside the features and the discoveries before it."""
    outside: str = ""
    """What a blank stands for, in a term that counts only within a segment."""

    def row(self) -> dict[str, object]:
        assert self.feature.formula
        return dict(zip(DISCOVERED_COLUMNS, (self.feature.name, self.feature.formula.text, self.gain), strict=True))


@dataclass(frozen=True)
class Discovered:
    found: tuple[Discovery, ...]
    sources: tuple[Feature, ...]
    """The features that their formulas name."""
    binning: Binning
    leak: Message | None = None
    """Of two columns that give the outcome away together. The search built nothing more on them."""

    @classmethod
    def nothing(cls, binning: Binning) -> "Discovered":
        return cls((), (), binning.of([]))

    @property
    def features(self) -> list[Feature]:
        return [each.feature for each in self.found]

    @cached_property
    def _formulas(self) -> dict[str, Formula]:
        return {each.name: each.formula for each in self.features if each.formula}

    def stored_for(self, names: Sequence[str]) -> list[str]:
        """The columns from which the named ones follow."""
        by_name = (self._formulas[name].columns if name in self._formulas else [name] for name in names)
        return list(dict.fromkeys(each for columns in by_name for each in columns))

    def worked_out(self, names: Sequence[str], stored: Columns) -> dict[str, Column]:
        sources = {each.name: each for each in self.sources}
        return {
            name: column_of(self._formulas[name], stored, sources) if name in self._formulas else stored[name]
            for name in names
        }

    def in_schema(self, schema: Schema) -> Schema:
        return replace(schema, columns=(*schema.columns, *self._formulas), features=(*schema.features, *self.features))

    def in_inputs(self, inputs: ModelInputs, options: Mapping[str, Any]) -> ModelInputs:
        """Less any discovery that would undo what the analyst has fixed on this model for one of its columns."""
        by_hand = (each.feature for each in CardSettings.parse({"points": options.get("points") or ()}).points)
        steered = {*inputs.binning.overridden, *(match_column(name, inputs.names) for name in by_hand)}
        names = [name for name, formula in self._formulas.items() if steered.isdisjoint(formula.columns)]
        features = (*inputs.features, *(each for each in self.features if each.name in names))
        return replace(inputs, features=features, binning=inputs.binning.beside(self.binning.of(names)))

    def worded(self, model: Model) -> Model:
        """Those outside a segment are not told of a feature that did not count for them."""
        own = (each for each in self.found if each.outside and each.feature.name in model.bins)
        return replace(model, bin_wording=tuple(BinWording(each.feature.name, None, each.outside) for each in own))

    def with_sources(self, model: Model, training: Sample) -> Model:
        """For a model that has no other formulas, and no rules."""
        named = set(self.stored_for(list(model.bins))) - model.bins.keys()
        columns = training.columns([each.name for each in self.sources if each.name in named])
        sources = tuple(as_source(each, columns[each.name]) for each in self.sources if each.name in named)
        return with_blanks_of_sources(replace(model, sources=sources), training)

    def added_to(self, sample: Sample) -> Sample:
        return _WithDiscovered(sample, self) if self.found else sample


def _on_worked_out(discovered: Discovered, task: RowTask, names: Sequence[str], stored: Columns) -> Floats:
    return task(discovered.worked_out(names, stored))


@dataclass(frozen=True)
class _WithDiscovered(Sample):
    sample: Sample
    discovered: Discovered

    @cached_property
    def outcome(self) -> Outcome:
        return self.sample.outcome

    def draws(self) -> Floats:
        return self.sample.draws()

    def borrowers(self) -> Ints | None:
        return self.sample.borrowers()

    def dates(self) -> NDArray[np.datetime64] | None:
        return self.sample.dates()

    def cells(self, names: Sequence[str], rows: Ints | None = None) -> Mapping[str, AnyCells]:
        return self.sample.cells(names, rows)

    def cells_by_part(self, names: Sequence[str]) -> Iterator[Mapping[str, AnyCells]]:
        return self.sample.cells_by_part(names)

    def each_column(self, names: Sequence[str], rows: Ints | None = None) -> Iterator[tuple[str, Column]]:
        new = {each.name for each in self.discovered.features}
        stored = self.sample.each_column([name for name in names if name not in new], rows)
        for name in names:
            if name in new:
                sources = self.sample.columns(self.discovered.stored_for([name]), rows)
                yield name, self.discovered.worked_out([name], sources)[name]
            else:
                yield next(stored)

    def map_columns(self, task: ColumnTask[R], names: Sequence[str], doing: str) -> dict[str, R]:
        results = in_threads(lambda named: task(*named, self.outcome), self.each_column(names))
        return dict(zip(names, results, strict=True))

    def map_rows(self, task: RowTask, names: Sequence[str], doing: str) -> Floats:
        on_stored = partial(_on_worked_out, self.discovered, task, names)
        return self.sample.map_rows(on_stored, self.discovered.stored_for(names), doing)
