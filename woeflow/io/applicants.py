"""A later file, read by the schema of the training table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pyarrow as pa

from woeflow.dataset.columns import match_column, require_columns
from woeflow.dataset.schema import DecimalMark, Feature, Origin
from woeflow.dataset.typed import inputs_among
from woeflow.io.settings import ReadSettings, Trained
from woeflow.io.source import open_table


def renamed(own_names: dict[str, str], table: pa.Table) -> pa.Table:
    return pa.table({name: table[own] for name, own in own_names.items()})


def _in_this_file(feature: Feature, decimal: DecimalMark | None, separator: str | None, origin: Origin) -> Feature:
    """The decimal mark is the one given, or else training's. No cell has a say, or it could change another."""
    if decimal:
        return replace(feature, decimal=decimal, whole=False)  # So that 45.000 needs no guess.
    # Semicolons hint at a decimal comma, and any other separator but a tab at a point.
    hinted = feature.decimal if separator in (None, "\t") else "," if separator == ";" else "."
    has_shown_its_mark = separator == origin.separator and not feature.whole
    return replace(feature, either_mark=hinted != feature.decimal and not has_shown_its_mark)


class Applicants:
    def __init__(
        self, path: Path, settings: ReadSettings, features: Sequence[Feature], origin: Origin, *, need_all: bool = True
    ) -> None:
        """`features` are in order of use. Without `need_all`, those that the file cannot give are left out."""
        names = inputs_among(features)
        self.source = open_table(
            path, settings, names, Trained([each for each in features if not each.formula], origin)
        )
        if not need_all:
            present = {name for name in names if match_column(name, self.source.columns)}
            for each in features:
                present |= {each.name} if each.formula and present.issuperset(each.formula.columns) else set()
            features = [each for each in features if each.name in present]
            names = inputs_among(features)
        self.own_names = require_columns(names, self.source.columns, str(path))
        """The file's own name for each column that is used."""
        for name in filter(None, (origin.id, origin.target.name, origin.weight)):
            if own := match_column(name, self.source.columns):
                self.own_names[name] = own
        self.in_this_file = partial(
            _in_this_file, decimal=settings.decimal, separator=self.source.separator, origin=origin
        )
        self.features = list(map(self.in_this_file, features))

    def batches(self) -> Iterator[pa.Table]:
        """The columns that are used, under the names that they had in training."""
        return map(partial(renamed, self.own_names), self.source.batches())
