"""The columns that formulas may use, each typed when it is first needed."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np
from pydantic import Field

from woeflow._utils.errors import SettingError
from woeflow._utils.settings import Settings
from woeflow.dataset.cells import Cells
from woeflow.dataset.columns import Column, Labels, are_whole, is_blank, match_column
from woeflow.dataset.formulas.tree import Formula
from woeflow.dataset.inference import input_type
from woeflow.dataset.never_true import refuse_tests_of_codes
from woeflow.dataset.protected import is_protected
from woeflow.dataset.schema import Feature, TableFacts
from woeflow.dataset.shares import with_shares
from woeflow.dataset.typed import Typed, in_order_of_use, inputs_among, type_table

IS_PROTECTED = "a protected column"
_MOST_CATEGORIES = 200


class Derived(Settings):
    name: str = Field(min_length=1)
    formula: str


def _every_category(column: Labels) -> tuple[str, ...]:
    """None, if so many are held just once that any fresh sample will bring new ones."""
    rows = column.counts()[:-1]
    is_open = np.count_nonzero(rows) > _MOST_CATEGORIES or np.count_nonzero(rows == 1) > 0.002 * len(column)
    return () if is_open else tuple(sorted(name for name, count in zip(column.names, rows, strict=True) if count))


def as_source(feature: Feature, column: Column) -> Feature:
    """With what scoring needs, in place of bins, to tell a value that training never had."""
    words = _every_category(column.distinct()) if isinstance(column, Labels) else feature.words
    return replace(with_shares(feature, column), blank_share=round(float(is_blank(column).mean()), 6), words=words)


class Scope:
    def __init__(
        self,
        columns: Iterable[str],
        known: Iterable[Feature],
        cells_of: Callable[[str], Cells],
        table: TableFacts,
    ) -> None:
        """`cells_of` gives a sample of a column's cells, of the same rows each time. The `known` are typed already."""
        self.columns, self._cells_of, self._table = list(columns), cache(cells_of), table
        self._features = {feature.name: feature for feature in known}
        self._declared: dict[str, Callable[[], Formula]] = {}

    def feature(self, name: str) -> Feature:
        if name in self._features:
            return self._features[name]
        if name in self._declared:
            formula = self._declared[name]()
            found = Feature(name, "number" if formula.kind == "boolean" else formula.kind, formula=formula)
        else:
            found = input_type(name, self._cells_of(name), self._table)
        return self._features.setdefault(name, found)

    def needed_for(self, names: Iterable[str]) -> list[Feature]:
        """The named columns and all that they follow from, in order of use."""
        return in_order_of_use(names, self.feature)

    def _typed(self, features: Sequence[Feature]) -> Typed:
        return type_table({name: self._cells_of(name) for name in inputs_among(features)}, features)

    def with_experience(self, features: Sequence[Feature]) -> list[Feature]:
        typed = self._typed([feature for feature in features if not feature.formula])
        return [each if each.formula else as_source(each, typed[each.name].values) for each in features]

    def parse(self, text: str, key: str, forbidden: Mapping[str, str], not_yet: Collection[str] = ()) -> Formula:
        from woeflow.dataset.formulas.parse import parse_formula  # Only now, since it imports sqlglot.

        def parsed(barred: Mapping[str, str]) -> Formula:
            columns = [name for name in self.columns if name not in not_yet]
            return parse_formula(text, key, columns, lambda name: self.feature(name).kind, barred, not_yet)

        formula = parsed(forbidden)
        if not formula.columns:
            raise SettingError(f"{key} uses no column, so it is the same for every row. Correct it, or take it out.")
        refuse_tests_of_codes(formula, key, self.feature)
        # A column that was excluded, or is read before the split, has not been looked at for this yet.
        raw = (name for name in formula.columns if not self.feature(name).formula and name not in self._table.kinds)
        protected = {name: IS_PROTECTED for name in raw if is_protected(name, self._cells_of(name))}
        return parsed(protected) if protected else formula

    def condition(self, text: str, key: str, forbidden: Mapping[str, str]) -> Formula:
        formula = self.parse(text, key, forbidden)
        if formula.kind != "boolean":
            raise SettingError(
                f"{key} is `{text}`, which is not true or false. Write a comparison, such as `dti > 50`."
            )
        return formula

    def _check_name(self, name: str, key: str) -> None:
        if not name or name.startswith("__"):
            raise SettingError(f"{key} is '{name}', but a name may not be blank or start with __. Choose another.")
        if taken := match_column(name, self.columns):
            owner = "An earlier formula is named" if taken in self._declared else "The table already has a column"
            raise SettingError(f"{key}: {owner} '{taken}'. Give this formula another name.")

    def declare(self, definitions: Sequence[Derived], forbidden: Mapping[str, str]) -> list[str]:
        """Add their names. Each is parsed when it is first needed, and may use those before it."""
        names = [" ".join(definition.name.split()) for definition in definitions]
        for at, (name, definition) in enumerate(zip(names, definitions, strict=True)):
            self._check_name(name, f"derive[{at}].name")
            key = f"derive[{at}].formula"
            self._declared[name] = partial(self.parse, definition.formula, key, forbidden, names[at:])
            self.columns.append(name)
        return names

    def derive(self, definitions: Sequence[Derived], forbidden: Mapping[str, str]) -> list[Feature]:
        """Declare them, and try each on the sample."""
        derived = self.declare(definitions, forbidden)
        typed = self._typed(self.needed_for(derived))
        for name in derived:
            if not isinstance(values := typed[name].values, Labels):
                self._features[name] = replace(self._features[name], whole=are_whole(values))
        return [self._features[name] for name in derived]
