"""A later file, read by the schema of the training table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pyarrow as pa

from woeflow.dataset.columns import match_column, require_columns
from woeflow.dataset.inference import choose_mark, clear_mark, spellings
from woeflow.dataset.schema import DecimalMark, Feature, Origin
from woeflow.io.settings import ReadSettings, Trained
from woeflow.io.source import open_table


def renamed(own_names: dict[str, str], table: pa.Table) -> pa.Table:
    return pa.table({name: table[own] for name, own in own_names.items()})


class Applicants:
    def __init__(
        self, path: Path, settings: ReadSettings, features: Sequence[Feature], origin: Origin, *, need_all: bool = True
    ) -> None:
        names = [feature.name for feature in features]
        self.source = open_table(path, settings, names, Trained(features, origin))
        if not need_all:
            features = [each for each in features if match_column(each.name, self.source.columns)]
            names = [feature.name for feature in features]
        self.own_names = require_columns(names, self.source.columns, str(path))
        """The file's own name for each column that is used."""
        for name in filter(None, (origin.id, origin.target.name, origin.weight)):
            if own := match_column(name, self.source.columns):
                self.own_names[name] = own
        self._features, self._decimal = features, settings.decimal
        self._features_here: list[Feature] | None = None

    def batches(self) -> Iterator[pa.Table]:
        """The columns that are used, under the names that they had in training."""
        return map(partial(renamed, self.own_names), self.source.batches())

    def features_in(self, first_batch: pa.Table) -> list[Feature]:
        """The features with this file's decimal mark, where it shows one; else with that of training."""
        if self._features_here is None:
            evidence = {
                each.name: spellings(first_batch[each.name]) for each in self._features if each.kind == "number"
            }
            table_mark = clear_mark(list(evidence.values()))

            def mark(feature: Feature) -> DecimalMark:
                if self._decimal or feature.name not in evidence:
                    return self._decimal or feature.decimal
                # Semicolons hint at a decimal comma, so there a point from training settles nothing.
                trained = None if self.source.separator == ";" and feature.decimal == "." else feature.decimal
                return choose_mark(feature.name, evidence[feature.name], table_mark or trained, self.source.separator)

            self._features_here = [replace(feature, decimal=mark(feature)) for feature in self._features]
        return self._features_here
