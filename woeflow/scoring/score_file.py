"""Scoring a file into another."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa

from woeflow._utils.errors import WoeflowError
from woeflow._utils.files import replacing
from woeflow.dataset.cells import as_text, is_text
from woeflow.dataset.columns import Labels
from woeflow.io.applicants import Applicants
from woeflow.io.settings import ReadSettings
from woeflow.io.writers import writer_for
from woeflow.models.folder.storage import MANIFEST
from woeflow.models.model import Model
from woeflow.scoring.batches import over_batches
from woeflow.scoring.scores import Flag, Typed, id_heading, score_typed


def refuse_overwriting(source: Path, output: Path) -> None:
    if source.exists() and (
        (output.exists() and output.samefile(source)) or source.resolve() in output.resolve().parents
    ):
        raise WoeflowError(f"{output} is the input, or inside it. Choose another place for the output.")
    if output.name == MANIFEST and output.exists():
        raise WoeflowError(f"{output} may be a model's own file. Choose another place for the output.")
    if output.is_dir():
        raise WoeflowError(f"{output} is a folder. Name a file for the output.")


def _score(model: Model, table: pa.Table, typed: Typed) -> tuple[pa.Table, Counter[Flag], int]:
    scores = score_typed(model, typed)
    arrays = {
        name: pa.DictionaryArray.from_arrays(pa.array(column.codes, pa.int32()), column.names)
        if isinstance(column, Labels)
        else column
        for name, column in scores.columns.items()
    }
    if model.origin.id in table.column_names:
        ids = table[model.origin.id]
        as_given = is_text(ids) or pa.types.is_integer(ids.type)
        arrays = {id_heading(str(model.origin.id), scores): ids if as_given else as_text(ids)} | arrays
    return pa.table(arrays), Counter(scores.flagged), scores.declined


def score_file(model: Model, source: Path, output: Path, settings: ReadSettings) -> str:
    """Write the scores, and return a summary."""
    write = writer_for(output)
    refuse_overwriting(source, output)
    applicants = Applicants(source, settings, model.features, model.origin)
    flagged, totals = Counter[Flag](), Counter[str]()

    def tables() -> Iterator[pa.Table]:
        for table, flags, declined in over_batches(partial(_score, model), applicants, "Scoring"):
            flagged.update(flags)
            totals.update(rows=len(table), declined=declined)
            yield table

    scored = tables()
    with replacing(output) as scratch:
        write(next(scored), scored, scratch)
    lines = [
        f"Scored {totals['rows']:,} rows with {model.name} into {output}; {totals['declined']:,} declined at a "
        f"PD of {model.cutoff:.2%} or more"
    ]
    lines += [f"  Left out ({reason}): {count:,}" for reason, count in applicants.source.dropped.items() if count]
    lines += [f"  Flagged, {flag}: {count:,}" for flag, count in flagged.most_common()]
    return "\n".join(lines)
