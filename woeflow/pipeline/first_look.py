"""What `woeflow init` finds in a table, and the settings that it writes down."""

import os
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from woeflow._utils import cluster
from woeflow._utils.errors import listing
from woeflow.dataset.columns import match_column
from woeflow.dataset.identifiers import IDENTIFIER
from woeflow.dataset.names import says_borrower, says_id
from woeflow.io.prepare import describe, summarise
from woeflow.io.settings import DataSettings
from woeflow.io.source import open_table, pieces_of
from woeflow.io.split import SplitSettings
from woeflow.io.survey import survey
from woeflow.pipeline.params import Params


def _labels(values: tuple[Any, ...]) -> Any:
    typed = [int(value) if re.fullmatch(r"-?(0|[1-9]\d*)", str(value)) else value for value in values]
    return typed[0] if len(typed) == 1 else typed or None


def look_at(data: DataSettings) -> tuple[dict[str, Any], str]:
    """The `data` settings that the table calls for, and an account of it."""
    os.environ.pop(cluster.ADDRESS_VARIABLE, None)  # The scratch folder is this machine's own.
    source = open_table(Path(data.path), data, [data.target])
    target = match_column(data.target, source.columns) or data.target
    with TemporaryDirectory() as scratch:
        found = survey(source, pieces_of(source, Path(scratch)), data, SplitSettings(), Params().seed)
    schema = found.schema
    ids = [name for name, reason in schema.set_aside.items() if reason == IDENTIFIER and says_id(name)]
    id_column = schema.origin.id or min(ids, key=lambda name: not says_borrower(name), default=None)
    codes = {
        name: [int(code) if code.is_integer() else code for code in own] for name, own in found.likely_codes.items()
    }
    values = data.model_dump(mode="json") | {
        "target": target,
        "id": id_column,
        "protected": list(schema.protected),
        "special_values": [{"column": name, "values": own} for name, own in codes.items()],
        "bad_label": _labels(data.bad_label),
        "good_label": _labels(data.good_label),
    }
    lines = [describe(schema, summarise(source.path, replace(found, likely_codes={}), Counter(), ""))]
    if schema.protected:
        lines.append(f"data.protected is set to {listing(schema.protected, 30)}. Check the list.")
    if codes:
        each = listing((f"{name} ({listing(own)})" for name, own in codes.items()), 30)
        lines.append(f"data.special_values lists numbers that look like codes, so each gets a bin: {each}. Check them.")
    if id_column and not data.id:
        lines.append(f"data.id is set to {id_column}: rows that share it stay on one side of the split.")
    return values, "\n".join(lines)
