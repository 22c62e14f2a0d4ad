"""Writing the declined applicants, for reject inference. They are held to the same population as the loans."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from woeflow._utils.errors import WoeflowError
from woeflow._utils.messages import Message, say
from woeflow.dataset.schema import Feature, Schema
from woeflow.dataset.typed import holds, type_table
from woeflow.io.applicants import Applicants
from woeflow.io.leave_out import LeaveOutRule
from woeflow.io.population import Waterfall
from woeflow.io.samples import write_part
from woeflow.io.settings import DataSettings, ReadSettings
from woeflow.io.typed_arrays import needed_for_features, typed_arrays


def _open(file: Path, data: DataSettings, schema: Schema, wanted: Sequence[Feature]) -> Applicants:
    """With the table's own settings, unless the file shows more of the `wanted` without them."""
    as_the_table = ReadSettings(**data.model_dump(include={"encoding", "separator", "header_row", "decimal"}))
    opened, refusals = [], []
    for settings in dict.fromkeys([as_the_table, ReadSettings(decimal=data.decimal)]):
        try:
            opened.append(Applicants(file, settings, wanted, schema.origin, need_all=False))
        except WoeflowError as refusal:
            refusals.append(refusal)
    if not opened:
        raise refusals[0]
    return max(opened, key=lambda applicants: len(applicants.features))


def _waterfall(table: pa.Table, rules: Sequence[LeaveOutRule], applicants: Applicants) -> Waterfall:
    waterfall = Waterfall(np.ones(len(table), bool))
    for rule in rules:
        needed = list(map(applicants.in_this_file, rule.needed.values()))
        typed = type_table({name: table[name] for name in rule.inputs}, needed)
        waterfall.leave_out(rule.reason, holds(rule.when, typed, rule.needed), list_if_none=True)
    return waterfall


def _write_file(
    file: Path, data: DataSettings, schema: Schema, rules: Sequence[LeaveOutRule], stem: Path
) -> list[Message]:
    of_features = {each.name: each for each in needed_for_features(schema)}
    of_rules = {name: each for rule in rules for name, each in rule.needed.items() if name not in of_features}
    applicants = _open(file, data, schema, [*of_features.values(), *of_rules.values()])
    features = [each for each in applicants.features if each.name in of_features]
    if not features:
        raise WoeflowError(
            f"{file} has none of the table's features. Export it with the table's columns and separator."
        )
    usable = [rule for rule in rules if applicants.own_names.keys() >= set(rule.inputs)]
    rows, left_out = 0, Counter[str]()
    for batch, table in enumerate(applicants.batches()):
        waterfall = _waterfall(table, usable, applicants)
        rows += len(table)
        left_out.update(waterfall.counts())
        if waterfall.kept.any():
            kept = table.filter(waterfall.kept) if usable else table
            arrays, _ = typed_arrays(kept, features, set(schema.feature_names))
            write_part(pa.table(arrays), stem.with_name(f"{stem.name}-{batch:06}.parquet"))
    counted = (
        say(
            "Of the {rows:,} declined applicants in {file}, {count:,} are left out: {reason}.",
            rows=rows,
            file=file.name,
            count=count,
            reason=reason,
        )
        for reason, count in left_out.items()
    )
    skipped = (
        say(
            "The rule “{rule}” leaves out none of the declined applicants in {file}, which lacks a column for it.",
            rule=rule.when.text,
            file=file.name,
        )
        for rule in rules
        if rule not in usable
    )
    return [*counted, *skipped]


def write_declined(
    files: Sequence[Path], data: DataSettings, schema: Schema, rules: Sequence[LeaveOutRule], folder: Path
) -> list[Message]:
    """Gives remarks on what the rules left out."""
    # The declined have no outcome, so a rule such as `status IS NULL` would take them all.
    rules = [rule for rule in rules if not rule.tests_outcome]
    remarks = []
    for number, file in enumerate(files):
        folder.mkdir(exist_ok=True)
        remarks += _write_file(file, data, schema, rules, folder / f"{number:03}")
    return remarks
