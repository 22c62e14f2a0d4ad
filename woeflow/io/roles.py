"""Matching the column names in params.yaml to the table's own."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from fnmatch import fnmatchcase

from woeflow._utils.errors import WoeflowError, did_you_mean
from woeflow._utils.messages import code
from woeflow.dataset.columns import find_column, match_column
from woeflow.dataset.protected import PROTECTED
from woeflow.dataset.schema import Kind
from woeflow.io.problems import Problems
from woeflow.io.samples import BAD, BORROWER, DATE, DRAW, WEIGHT
from woeflow.io.settings import ColumnCodes, DataSettings
from woeflow.io.source import Source
from woeflow.io.split import SplitSettings

EXCLUDED = code("listed in data.exclude")
BENCHMARK = code("a benchmark score: never a model input")
_WILDCARD = re.compile(r"[*?\[]")
_INSTEAD_OF_DERIVED = {
    "data.categorical": "To make it a category, have its formula give text: CASE WHEN ... THEN 'low' ELSE 'high' END.",
    "data.numeric": "To make it numeric, have its formula give numbers.",
    "data.special_values": "List the codes of the columns that it follows from, or have its formula give NULL.",
    "data.protected": "Name the columns that it follows from, and take the formula out.",
    "data.exclude": "To keep it out of the models, list it in merge_features.exclude.",
}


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
    benchmarks: tuple[str, ...] = ()

    @property
    def keys(self) -> list[str]:
        """The columns that decide where a row goes."""
        return list(dict.fromkeys(filter(None, (self.target, self.id, self.date, self.weight, self.split))))


def _is_pattern(name: str, columns: list[str]) -> bool:
    return bool(_WILDCARD.search(name)) and match_column(name, columns) is None


def matching(pattern: str, columns: list[str]) -> list[str]:
    return [name for name in columns if fnmatchcase(name.casefold(), pattern.casefold())]


def _matches(pattern: str, source: Source) -> list[str]:
    if found := matching(pattern, source.columns):
        return found
    stem = _WILDCARD.sub("", pattern)
    # A pattern is often much shorter than the names that it is meant for, so their starts are tried too.
    starts = {name[: len(stem)]: name for name in reversed(source.columns)}
    nearest = [name for start, name in starts.items() if did_you_mean(stem, [start])]
    hint = did_you_mean(stem, source.columns) or (f" Did you mean '{nearest[-1]}'?" if nearest else " Correct it.")
    raise WoeflowError(f"data.exclude has the pattern '{pattern}', which matches no column of {source.path}.{hint}")


def resolve_roles(source: Source, data: DataSettings, split: SplitSettings, derived: Collection[str] = ()) -> Roles:
    """One error lists every name that does not fit."""
    if taken := {BAD, BORROWER, DATE, DRAW, WEIGHT}.intersection(source.columns):
        raise WoeflowError(f"{source.path} has a column '{taken.pop()}', a name that woeflow uses. Rename it.")
    problems = Problems()

    def find(name: str, key: str) -> str:
        if match_column(name, derived) and not match_column(name, source.columns):
            remedy = _INSTEAD_OF_DERIVED.get(key, "Add it to the table as a column.")
            problems.found.append(f"{key} takes only the table's own columns, and '{name}' is derived. {remedy}")
            return name
        with problems.noted():
            return find_column(name, source.columns, key, f"a column of {source.path}")
        return name

    def optional(name: str | None, key: str) -> str | None:
        return None if name is None else find(name, key)

    target = find(data.target, "data.target")
    id_, date, weight = (optional(getattr(data, role), f"data.{role}") for role in ("id", "date", "weight"))
    split_column = optional(split.column, "split.column")
    protected = tuple(dict.fromkeys(find(name, "data.protected") for name in data.protected))
    benchmarks = tuple(dict.fromkeys(find(name, "data.benchmark") for name in data.benchmark))
    set_aside: dict[str, str] = {}
    for name in data.exclude:
        if _is_pattern(name, source.columns):
            with problems.noted():
                set_aside |= {column: EXCLUDED for column in _matches(name, source) if column != target}
        else:
            set_aside[find(name, "data.exclude")] = EXCLUDED
    set_aside |= dict.fromkeys(benchmarks, BENCHMARK)
    reasons = {
        id_: code("the id column"),
        date: code("the date column"),
        weight: code("the weight column"),
        split_column: code("the split column"),
    }
    set_aside |= {name: reason for name, reason in reasons.items() if name is not None}
    set_aside |= dict.fromkeys(protected, PROTECTED)
    if target in benchmarks:
        problems.found.append(f"'{target}' is data.target, and also in data.benchmark. Give it one role.")
    elif target in set_aside:
        problems.found.append(f"'{target}' is data.target, and also {set_aside[target]}. Give it one role.")
    kinds: dict[str, Kind] = {find(name, "data.numeric"): "number" for name in data.numeric}
    for name in data.categorical:
        if kinds.setdefault(find(name, "data.categorical"), "category") != "category":
            problems.found.append(f"'{name}' is in both data.numeric and data.categorical. Keep it in one.")
    own_codes = [
        (find(each.column, "data.special_values"), each.values)
        for each in data.special_values
        if isinstance(each, ColumnCodes)
    ]
    problems.raise_any()
    shared = tuple(each for each in data.special_values if not isinstance(each, ColumnCodes))
    special_values = dict.fromkeys(source.columns, shared)
    for name, values in own_codes:
        special_values[name] += values
    return Roles(target, id_, date, weight, split_column, protected, set_aside, kinds, special_values, benchmarks)
