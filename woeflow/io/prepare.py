"""Writing the typed train, test and out-of-time samples."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from woeflow._utils.errors import WoeflowError, listing
from woeflow._utils.files import remove
from woeflow._utils.messages import listed, say
from woeflow._utils.parallel import share_out
from woeflow.dataset.cells import type_cells
from woeflow.dataset.columns import Ints, Labels, number_text
from woeflow.dataset.schema import Feature, Schema, Summary
from woeflow.io.applicants import Applicants
from woeflow.io.parquet import parquet_files
from woeflow.io.samples import SCORED_SAMPLES, write_part
from woeflow.io.settings import DataSettings, ReadSettings
from woeflow.io.source import Piece, open_table, pieces_of
from woeflow.io.split import SplitSettings
from woeflow.io.survey import Survey, survey


@dataclass(frozen=True)
class _Part:
    number: int
    piece: Piece
    sample: Ints
    row_facts: dict[str, NDArray[np.generic]]


def _typed(table: pa.Table, features: Sequence[Feature]) -> tuple[dict[str, pa.Array], Counter[str]]:
    arrays, unreadable = {}, Counter[str]()
    for feature in features:
        values, no_number = type_cells(table[feature.name], feature)
        arrays[feature.name] = values.to_arrow() if isinstance(values, Labels) else pa.array(values)
        unreadable[feature.name] = 0 if no_number is None else int(no_number.sum())
    return arrays, +unreadable


def _write_part(schema: Schema, folder: Path, part: _Part) -> Counter[str]:
    stored = [*schema.features, *(Feature(name, "category") for name in schema.protected)]
    arrays, unreadable = _typed(part.piece.read([feature.name for feature in stored]), stored)
    table = pa.table(arrays | {name: pa.array(values) for name, values in part.row_facts.items()})
    for at, name in enumerate(SCORED_SAMPLES):
        if len(rows := np.flatnonzero(part.sample == at)):
            (folder / name).mkdir(exist_ok=True)
            write_part(table.take(rows), folder / name / f"{part.number:06}.parquet")
    return unreadable


def _open_declined(file: Path, data: DataSettings, schema: Schema) -> Applicants:
    """With the table's own settings, unless the file shows more of the features without them."""
    as_the_table = ReadSettings(**data.model_dump(include={"encoding", "separator", "header_row", "decimal"}))
    opened, refusals = [], []
    for settings in dict.fromkeys([as_the_table, ReadSettings(decimal=data.decimal)]):
        try:
            opened.append(Applicants(file, settings, schema.features, schema.origin, need_all=False))
        except WoeflowError as refusal:
            refusals.append(refusal)
    if not opened:
        raise refusals[0]
    best = max(opened, key=lambda applicants: len(applicants.features))
    if not best.features:
        raise WoeflowError(
            f"{file} has none of the table's features. Export it with the table's columns and separator."
        )
    return best


def _write_declined(files: Sequence[Path], data: DataSettings, schema: Schema, folder: Path) -> None:
    folder.mkdir()
    for number, file in enumerate(files):
        applicants = _open_declined(file, data, schema)
        for batch, table in enumerate(applicants.batches()):
            arrays, _ = _typed(table, applicants.features)
            write_part(pa.table(arrays), folder / f"{number:03}-{batch:06}.parquet")


def _sha256(path: Path) -> str:
    digest = hashlib.sha256()
    for file in parquet_files(path):
        if file.parent not in (path, path.parent):  # A folder's name, such as region=1, is data.
            digest.update(file.parent.relative_to(path).as_posix().encode())
        with file.open("rb") as stream:
            hashlib.file_digest(stream, lambda: digest)
    return digest.hexdigest()


def summarise(path: Path, found: Survey, unreadable: Counter[str], sha256: str) -> Summary:
    codes = (
        say(
            "'{name}' holds {codes}, which look like codes. If they are, list them in data.special_values.",
            name=name,
            codes=listed(list(map(number_text, own))),
        )
        for name, own in found.likely_codes.items()
    )
    remarks = (*found.remarks, *codes)
    return Summary(path.name, sha256, len(found.sample), found.sizes, dict(found.left_out), dict(unreadable), remarks)


def prepare(
    data: DataSettings, split: SplitSettings, seed: int, declined: Sequence[Path], folder: Path
) -> tuple[Schema, Summary]:
    """Write the samples into the empty `folder`."""
    path, folder = Path(data.path), folder.resolve()
    source = open_table(path, data, [data.target])
    (scratch := folder / "spool").mkdir()
    with ThreadPoolExecutor(1) as beside:  # Much of the survey keeps to one core.
        sha256 = beside.submit(_sha256, path)
        found = survey(source, pieces_of(source, scratch), data, split, seed)
    parts = [
        _Part(number, piece, found.sample[rows], {name: values[rows] for name, values in found.row_facts.items()})
        for number, (piece, rows) in enumerate(found.pieces)
    ]
    unreadable = sum(share_out(partial(_write_part, found.schema, folder), parts, "Typing the rows"), Counter[str]())
    remove(scratch)
    if declined:
        _write_declined(declined, data, found.schema, folder / "declined")
    return found.schema, summarise(path, found, unreadable, sha256.result())


def describe(schema: Schema, summary: Summary) -> str:
    """What was found, in a few lines that quote no row."""
    encoding = f", encoding {schema.origin.encoding}" if schema.origin.encoding else ""
    lines = [f"{summary.file}: {summary.rows:,} rows{encoding}"]
    lines += [f"  {name}: {size.rows:,} rows, bad rate {size.bad_rate:.1%}" for name, size in summary.samples.items()]
    lines += [f"  Left out ({reason}): {rows:,}" for reason, rows in summary.left_out.items()]
    for kind, title in (("number", "Numeric"), ("category", "Categorical")):
        if names := [feature.name for feature in schema.features if feature.kind == kind]:
            lines.append(f"  {title} features ({len(names):,}): {listing(names, 30)}")
    for reason in dict.fromkeys(schema.set_aside.values()):
        lines.append(
            f"  Set aside ({reason}): {listing((name for name, why in schema.set_aside.items() if why == reason), 30)}"
        )
    lines += [
        f"  Note: '{name}' is numeric; {count:,} of its cells hold no number, nor a word that is common enough "
        "for a bin, and count as blank."
        for name, count in summary.unreadable.items()
    ]
    return "\n".join([*lines, *(f"  Note: {remark}" for remark in summary.remarks)])
