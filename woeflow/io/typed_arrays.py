"""A table's features, as the arrays that the samples store."""

from collections import Counter
from collections.abc import Collection, Sequence

import pyarrow as pa

from woeflow.dataset.columns import Labels
from woeflow.dataset.schema import Feature, Schema
from woeflow.dataset.typed import in_order_of_use, inputs_among, type_table


def needed_for_features(schema: Schema) -> list[Feature]:
    by_name = {each.name: each for each in (*schema.features, *schema.sources)}
    return in_order_of_use(schema.feature_names, by_name.__getitem__)


def typed_arrays(
    table: pa.Table, needed: Sequence[Feature], stored: Collection[str]
) -> tuple[dict[str, pa.Array], Counter[str]]:
    """The `stored` columns, and how many cells of each needed one hold no number."""
    arrays, unreadable = {}, Counter[str]()
    for name, (values, no_number) in type_table({name: table[name] for name in inputs_among(needed)}, needed).items():
        if name in stored:
            arrays[name] = values.to_arrow() if isinstance(values, Labels) else pa.array(values)
        unreadable[name] = 0 if no_number is None else int(no_number.sum())
    return arrays, +unreadable
