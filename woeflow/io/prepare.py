"""Writing the typed train, test and out-of-time samples."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from woeflow._utils.errors import listing
from woeflow._utils.files import remove
from woeflow._utils.messages import listed, say
from woeflow._utils.parallel import share_out
from woeflow.dataset.columns import Ints, number_text
from woeflow.dataset.schema import Feature, Schema, Summary
from woeflow.dataset.scope import Derived
from woeflow.dataset.typed import inputs_among
from woeflow.io.declined import write_declined
from woeflow.io.parquet import parquet_files
from woeflow.io.samples import SCORED_SAMPLES, write_part
from woeflow.io.settings import DataSettings
from woeflow.io.source import Piece, open_table, pieces_of
from woeflow.io.split import SplitSettings
from woeflow.io.survey import Survey, survey
from woeflow.io.typed_arrays import needed_for_features, typed_arrays


@dataclass(frozen=True)
class _Part:
    number: int
    piece: Piece
    sample: Ints
    row_facts: dict[str, NDArray[np.generic]]


def _write_part(schema: Schema, folder: Path, part: _Part) -> Counter[str]:
    needed = [*needed_for_features(schema), *(Feature(name, "category") for name in schema.protected)]
    cells = part.piece.read(list(dict.fromkeys([*inputs_among(needed), *schema.kept_raw])))
    arrays, unreadable = typed_arrays(cells, needed, {*schema.feature_names, *schema.protected})
    arrays |= {name: cells[name] for name in schema.kept_raw}
    table = pa.table(arrays | {name: pa.array(values) for name, values in part.row_facts.items()})
    ratios = {each.name for each in schema.features if each.formula and each.kind == "number" and not each.whole}
    for at, name in enumerate(SCORED_SAMPLES):
        if len(rows := np.flatnonzero(part.sample == at)):
            (folder / name).mkdir(exist_ok=True)
            write_part(table.take(rows), folder / name / f"{part.number:06}.parquet", ratios)
    return unreadable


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
    population = found.population
    return Summary(
        file=path.name,
        sha256=sha256,
        rows=len(found.sample),
        samples=found.sizes,
        left_out=found.left_out,
        unreadable=dict(unreadable),
        remarks=(*found.remarks, *codes),
        own_reasons=tuple(dict.fromkeys(rule.reason for rule in population.rules)),
        left_out_by_month={reason: population.by_month(rows) for reason, rows in population.waterfall.rows.items()},
        still_open=int(population.still_open.sum()),
        still_open_by_month=population.by_month(population.still_open),
        idle_rules=tuple(population.idle_rules),
    )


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
    on_declined = write_declined(declined, data, found.schema, found.population.rules, folder / "declined")
    summary = summarise(path, found, unreadable, sha256.result())
    return found.schema, replace(summary, remarks=(*summary.remarks, *on_declined))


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
    return "\n".join([*lines, *(f"  Note: {remark}" for remark in (*summary.remarks, *summary.idle_rules))])
