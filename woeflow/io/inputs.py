"""Any column of the table, from the prepared samples: for policy rules, benchmarks and segments."""

from collections.abc import Mapping, Sequence

import numpy as np

from woeflow._utils.errors import SettingError
from woeflow.dataset.cells import Cells, as_arrow
from woeflow.dataset.columns import Column, Labels, find_column
from woeflow.dataset.inference import rows_to_infer_from
from woeflow.dataset.sample import Sample
from woeflow.dataset.schema import Feature, Schema
from woeflow.dataset.scope import IS_PROTECTED, Scope
from woeflow.dataset.typed import inputs_among, type_table


def _not_kept(schema: Schema) -> dict[str, str]:
    """The columns that the samples do not hold, and why."""
    held = {*schema.feature_names, *schema.kept_raw, *schema.protected, *(each.name for each in schema.sources)}
    return {name: why for name, why in schema.set_aside.items() if name not in held}


def barred_from_rules(schema: Schema) -> dict[str, str]:
    return _not_kept(schema) | dict.fromkeys(schema.protected, IS_PROTECTED) | {schema.origin.target.name: "the target"}


def barred_from_formulas(schema: Schema) -> dict[str, str]:
    """For a formula that is tried on the prepared samples."""
    return barred_from_rules(schema) | dict.fromkeys(schema.benchmarks, "a benchmark score")


def scope_of(schema: Schema, training: Sample) -> Scope:
    rows = rows_to_infer_from(np.ones(len(training.outcome), bool), 1)

    def cells_of(name: str) -> Cells:
        return as_arrow(training.cells([name], rows)[name])

    known = [*schema.features, *schema.sources, *(Feature(name, "category") for name in schema.protected)]
    return Scope([*schema.columns, schema.origin.target.name], known, cells_of, schema.facts)


def typed_columns(
    schema: Schema, samples: Mapping[str, Sample], names: Sequence[str], key: str
) -> dict[str, dict[str, Column]]:
    """For each sample, the columns by the table's own names. Their types are those of the training rows.

    A date is the number yyyymmdd. `scope_of(...).feature(name)` has a column's kind and special values.
    """
    own = [find_column(name, [*schema.columns, schema.origin.target.name], key) for name in names]
    if schema.origin.target.name in own:
        raise SettingError(f"{key} names '{schema.origin.target.name}', which is the target. Take it out.")
    if barred := [name for name in own if name in _not_kept(schema)]:
        raise SettingError(f"{key} names '{barred[0]}', which is {schema.set_aside[barred[0]]}. Take it out.")
    needed, found = scope_of(schema, samples["train"]).needed_for(own), {}
    for sample, rows in samples.items():
        typed = type_table(rows.cells(inputs_among(needed)), needed) if own else {}
        columns = ((name, typed[name].values) for name in own)
        found[sample] = {name: each.distinct() if isinstance(each, Labels) else each for name, each in columns}
    return found
