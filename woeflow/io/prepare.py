"""Writing the typed train, test and out-of-time samples."""

import hashlib
from collections import Counter
from collections.abc import Collection, Sequence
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
from woeflow.dataset.columns import Ints, Labels, number_text
from woeflow.dataset.schema import Feature, Schema, Summary
from woeflow.dataset.scope import Derived
from woeflow.dataset.typed import in_order_of_use, inputs_among, type_table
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


def _needed_for_features(schema: Schema) -> list[Feature]:
    by_name = {each.name: each for each in (*schema.features, *schema.sources)}
    return in_order_of_use(schema.feature_names, by_name.__getitem__)


def _typed(
    table: pa.Table, needed: Sequence[Feature], stored: Collection[str]
) -> tuple[dict[str, pa.Array], Counter[str]]:
    arrays, unreadable = {}, Counter[str]()
    for name, (values, no_number) in type_table({name: table[name] for name in inputs_among(needed)}, needed).items():
        if name in stored:
            arrays[name] = values.to_arrow() if isinstance(values, Labels) else pa.array(values)
        unreadable[name] = 0 if no_number is None else int(no_number.sum())
    return arrays, +unreadable


def _write_part(schema: Schema, folder: Path, part: _Part) -> Counter[str]:
    needed = [*_needed_for_features(schema), *(Feature(name, "category") for name in schema.protected)]
    cells = part.piece.read(list(dict.fromkeys([*inputs_among(needed), *schema.kept_raw])))
    arrays, unreadable = _typed(cells, needed, {*schema.feature_names, *schema.protected})
    arrays |= {name: cells[name] for name in schema.kept_raw}
    table = pa.table(arrays | {name: pa.array(values) for name, values in part.row_facts.items()})
    ratios = {each.name for each in schema.features if each.formula and each.kind == "number" and not each.whole}
    for at, name in enumerate(SCORED_SAMPLES):
        if len(rows := np.flatnonzero(part.sample == at)):
            (folder / name).mkdir(exist_ok=True)
            write_part(table.take(rows), folder / name / f"{part.number:06}.parquet", ratios)
    return unreadable


def _open_declined(file: Path, data: DataSettings, schema: Schema) -> Applicants:
    """With the table's own settings, unless the file shows more of the features without them."""
    as_the_table = ReadSettings(**data.model_dump(include={"encoding", "separator", "header_row", "decimal"}))
    opened, refusals = [], []
    for settings in dict.fromkeys([as_the_table, ReadSettings(decimal=data.decimal)]):
        try:
            opened.append(Applicants(file, settings, _needed_for_features(schema), schema.origin, need_all=False))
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
            arrays, _ = _typed(table, applicants.features, set(schema.feature_names))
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
    figures = (len(found.sample), found.sizes, dict(found.left_out), dict(unreadable))
    return Summary(path.name, sha256, *figures, remarks, found.own_reasons, found.left_out_by_month)


def prepare(
    data: DataSettings,
    derive: Sequence[Derived],
    split: SplitSettings,
    seed: int,
    declined: Sequence[Path],
    folder: Path,
) -> tuple[Schema, Summary]:
    """Write the samples into the empty `folder`."""
    path, folder = Path(data.path), folder.resolve()
    source = open_table(path, data, [data.target])
    (scratch := folder / "spool").mkdir()
    with ThreadPoolExecutor(1) as beside:  # Much of the survey keeps to one core.
        sha256 = beside.submit(_sha256, path)
        found = survey(source, pieces_of(source, scratch), data, split, seed, derive)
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
