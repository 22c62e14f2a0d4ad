"""What `woeflow init` finds in a table, and the settings that it writes down."""

import os
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from woeflow._utils import cluster
from woeflow._utils.errors import WoeflowError, listing
from woeflow.dataset.columns import match_column
from woeflow.dataset.identifiers import IDENTIFIER
from woeflow.dataset.names import says_borrower, says_id
from woeflow.io.prepare import describe, summarise
from woeflow.io.problems import Problems
from woeflow.io.settings import DataSettings
from woeflow.io.source import Source, open_table, pieces_of
from woeflow.io.split import SplitSettings
from woeflow.io.statistical_file import StatisticalFile
from woeflow.io.survey import Survey, survey
from woeflow.pipeline.faults import note_faults, with_options
from woeflow.pipeline.params import Params


def _labels(values: tuple[Any, ...]) -> Any:
    typed = [int(value) if re.fullmatch(r"-?(0|[1-9]\d*)", str(value)) else value for value in values]
    return typed[0] if len(typed) == 1 else typed or None


def _surveyed(data: DataSettings, split: SplitSettings) -> tuple[Source, Survey]:
    source = open_table(Path(data.path), data, [data.target])
    with TemporaryDirectory() as scratch:
        pieces = pieces_of(source, Path(scratch))
        problems = Problems()
        with problems.noted():
            return source, survey(source, pieces, data, split, Params().seed)
        # The survey stops at the first fault. The others are looked for only now, so a good table is read once.
        note_faults(problems, source, pieces, data, split)
    raise problems.error()


def look_at(data: DataSettings, split: SplitSettings) -> tuple[dict[str, Any], str]:
    """The `data` settings that the table calls for, and an account of it."""
    os.environ.pop(cluster.ADDRESS_VARIABLE, None)  # The scratch folder is this machine's own.
    try:
        source, found = _surveyed(data, split)
        # Only features are listed, since the list would bring back a column that is protected or set aside.
        numeric = [each.name for each in found.schema.features if each.kind == "number"]
        if coded := source.coded_columns(numeric) if isinstance(source, StatisticalFile) else []:
            data = data.model_copy(update={"categorical": (*data.categorical, *coded)})
            source, found = _surveyed(data, split)
    except WoeflowError as error:
        raise WoeflowError(with_options(str(error))) from None

    def spelt(name: str | None) -> str | None:
        return name and (match_column(name, source.columns) or name)

    schema = found.schema
    ids = [name for name, reason in schema.set_aside.items() if reason == IDENTIFIER and says_id(name)]
    id_column = schema.origin.id or min(ids, key=lambda name: not says_borrower(name), default=None)
    declared = source.missing_codes() if isinstance(source, StatisticalFile) else {}
    codes = {
        name: [int(code) if code.is_integer() else code for code in own]
        for name in (*schema.feature_names, *schema.benchmarks)
        if (own := dict.fromkeys([*found.likely_codes.get(name, ()), *declared.get(name, ())]))
    }
    values = data.model_dump(mode="json") | {
        "target": spelt(data.target),
        "date": spelt(data.date),
        "weight": spelt(data.weight),
        "exclude": list(map(spelt, data.exclude)),
        "benchmark": list(map(spelt, data.benchmark)),
        "id": id_column,
        "protected": list(schema.protected),
        "special_values": [{"column": name, "values": own} for name, own in codes.items()],
        "bad_label": _labels(data.bad_label),
        "good_label": _labels(data.good_label),
    }
    lines = [describe(schema, summarise(source.path, replace(found, likely_codes={}), Counter(), ""))]
    if schema.protected:
        lines.append(f"data.protected is set to {listing(schema.protected, 30)}. Check the list.")
    if coded:
        lines.append(
            f"data.categorical is set to {listing(coded, 30)}: a SAS format of your own and a few whole numbers look "
            "like codes, not amounts. Check the list."
        )
    if codes:
        each = listing((f"{name} ({listing(own)})" for name, own in codes.items()), 30)
        lines.append(f"data.special_values lists numbers that look like codes, not amounts: {each}. Check them.")
    if id_column and not data.id:
        lines.append(f"data.id is set to {id_column}: rows that share it stay on one side of the split.")
    return values, "\n".join(lines)
