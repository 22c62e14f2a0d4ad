"""What each of a table's columns is, by a sample of the training rows."""

from collections.abc import Sequence
from typing import NamedTuple

from woeflow._utils.errors import WoeflowError
from woeflow.dataset.cells import Cells, read_numbers
from woeflow.dataset.columns import Ints, Mask
from woeflow.dataset.identifiers import IDENTIFIER, RAW_DATE
from woeflow.dataset.inference import ALWAYS_BLANK, CONSTANT, ColumnType, infer_types, input_type, rows_to_infer_from
from woeflow.dataset.names import says_id
from woeflow.dataset.protected import PROTECTED
from woeflow.dataset.schema import Origin, Schema, TableFacts
from woeflow.dataset.scope import IS_PROTECTED, Derived, Scope
from woeflow.dataset.special_codes import likely_codes
from woeflow.dataset.typed import inputs_among
from woeflow.io.leave_out import barred_from_features
from woeflow.io.roles import EXCLUDED, Roles
from woeflow.io.table import Table

_OF_GROUPS = (RAW_DATE, CONSTANT, ALWAYS_BLANK)


class Look(NamedTuple):
    """At a sample of the training rows."""

    rows: Ints
    cells: dict[str, Cells]
    types: dict[str, ColumnType]
    facts: TableFacts


def look_at_columns(table: Table, training: Mask, roles: Roles, facts: TableFacts) -> Look:
    names = [name for name in table.source.columns if name != roles.target and name not in roles.set_aside]
    # An id that the user has excluded still says whose row it is.
    excluded_ids = [name for name, why in roles.set_aside.items() if why == EXCLUDED and says_id(name)]
    rows = rows_to_infer_from(training, max(len(names), 1))
    cells = table.read([*names, *excluded_ids], rows) if names or excluded_ids else {}
    types, facts = infer_types({name: cells[name] for name in names}, facts, roles.kinds)
    return Look(rows, cells, types | dict.fromkeys(excluded_ids, ColumnType(set_aside=IDENTIFIER)), facts)


def schema_of(table: Table, origin: Origin, roles: Roles, look: Look, derive: Sequence[Derived]) -> Schema:
    def cells_of(name: str) -> Cells:
        return look.cells[name] if name in look.cells else table.read([name], look.rows)[name]

    found_aside = {name: found.set_aside for name, found in look.types.items() if found.set_aside}
    protected = tuple(
        dict.fromkeys([*roles.protected, *(name for name in found_aside if found_aside[name] == PROTECTED)])
    )
    features = [found.feature for found in look.types.values() if found.feature]
    scope = Scope(table.source.columns, features, cells_of, look.facts)
    derived = scope.derive(derive, barred_from_features(roles) | dict.fromkeys(protected, IS_PROTECTED))
    features += [each for each in derived if each.kind != "date"]
    if not features:
        raise WoeflowError(
            f"{table.source.path} has no column that can be a feature. Check data.exclude and data.separator."
        )
    reasons = found_aside | roles.set_aside | {each.name: RAW_DATE for each in derived if each.kind == "date"}
    columns = tuple(name for name in scope.columns if name != roles.target)
    names = {feature.name for feature in features}
    sources = tuple(each for each in scope.needed_for(each.name for each in derived) if each.name not in names)
    # What tells borrowers apart is of no use to a rule or a segment, and stays out of the samples.
    private = {roles.id, roles.weight, roles.split, *protected} | {
        name for name, why in found_aside.items() if why not in _OF_GROUPS
    }
    set_aside = {name: reasons[name] for name in columns if name in reasons}
    kept_raw = {name for name in set_aside if name in table.source.columns and name not in private} | {
        *inputs_among(sources)
    }
    return Schema(
        origin,
        columns,
        tuple(features),
        set_aside,
        protected,
        roles.benchmarks,
        sources,
        tuple(sorted(kept_raw)),
        look.facts,
    )


def unlisted_codes(table: Table, schema: Schema, look: Look) -> dict[str, tuple[float, ...]]:
    """Numbers that look like special values: in the features, and in the other columns that are read as amounts."""
    codes = {name: found.codes for name, found in look.types.items()}
    sources = inputs_among(each for each in schema.sources if each.kind == "number")
    others = list(dict.fromkeys([*schema.benchmarks, *sources]))
    for name, cells in table.read(others, look.rows).items() if others else ():
        if (feature := input_type(name, cells, look.facts)).kind == "number":
            codes[name] = likely_codes(read_numbers(cells, feature.decimal).values, feature.special_values)
    return {name: own for name, own in codes.items() if own}
