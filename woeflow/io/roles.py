"""Matching the column names in params.yaml to the table's own."""

from dataclasses import dataclass

from woeflow._utils.errors import WoeflowError
from woeflow._utils.messages import code
from woeflow.dataset.columns import find_column
from woeflow.dataset.protected import PROTECTED
from woeflow.dataset.schema import Kind
from woeflow.io.samples import BAD, BORROWER, DATE, DRAW, WEIGHT
from woeflow.io.settings import ColumnCodes, DataSettings
from woeflow.io.source import Source
from woeflow.io.split import SplitSettings

EXCLUDED = code("listed in data.exclude")


@dataclass(frozen=True)
class Roles:
    target: str
    id: str | None
    date: str | None
    weight: str | None
    split: str | None
    protected: tuple[str, ...]
    set_aside: dict[str, str]
    kinds: dict[str, Kind]
    special_values: dict[str, tuple[float | str, ...]]

    @property
    def keys(self) -> list[str]:
        """The columns that decide where a row goes."""
        return list(dict.fromkeys(filter(None, (self.target, self.id, self.date, self.weight, self.split))))


def resolve_roles(source: Source, data: DataSettings, split: SplitSettings) -> Roles:
    if taken := {BAD, BORROWER, DATE, DRAW, WEIGHT}.intersection(source.columns):
        raise WoeflowError(f"{source.path} has a column '{taken.pop()}', a name that woeflow uses. Rename it.")

    def find(name: str, key: str) -> str:
        return find_column(name, source.columns, key, f"a column of {source.path}")

    def optional(name: str | None, key: str) -> str | None:
        return None if name is None else find(name, key)

    target = find(data.target, "data.target")
    id_, date, weight = (optional(getattr(data, role), f"data.{role}") for role in ("id", "date", "weight"))
    split_column = optional(split.column, "split.column")
    protected = tuple(dict.fromkeys(find(name, "data.protected") for name in data.protected))
    set_aside = {find(name, "data.exclude"): EXCLUDED for name in data.exclude}
    reasons = {
        id_: code("the id column"),
        date: code("the date column"),
        weight: code("the weight column"),
        split_column: code("the split column"),
    }
    set_aside |= {name: reason for name, reason in reasons.items() if name is not None}
    set_aside |= dict.fromkeys(protected, PROTECTED)
    if target in set_aside:
        raise WoeflowError(f"'{target}' is data.target, and also {set_aside[target]}. Give it one role.")
    kinds: dict[str, Kind] = {find(name, "data.numeric"): "number" for name in data.numeric}
    for name in data.categorical:
        if kinds.setdefault(find(name, "data.categorical"), "category") != "category":
            raise WoeflowError(f"'{name}' is in both data.numeric and data.categorical. Keep it in one.")
    shared = tuple(each for each in data.special_values if not isinstance(each, ColumnCodes))
    special_values = dict.fromkeys(source.columns, shared)
    for codes in data.special_values:
        if isinstance(codes, ColumnCodes):
            special_values[find(codes.column, "data.special_values")] += codes.values
    return Roles(target, id_, date, weight, split_column, protected, set_aside, kinds, special_values)
