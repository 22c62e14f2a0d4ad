"""Scoring a file into another."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pyarrow as pa

from woeflow._utils.errors import WoeflowError
from woeflow._utils.files import replacing
from woeflow.dataset.cells import as_text, is_text
from woeflow.dataset.columns import Labels
from woeflow.dataset.typed import Typed
from woeflow.io.applicants import Applicants
from woeflow.io.settings import ReadSettings
from woeflow.io.writers import writer_for
from woeflow.models.folder.storage import MANIFEST
from woeflow.models.model import Model
from woeflow.scoring.batches import over_batches
from woeflow.scoring.column_faults import ColumnCounts, column_counts, refuse_faulty_columns
from woeflow.scoring.flags import Flag
from woeflow.scoring.scores import Scores, id_heading, score_typed


def refuse_overwriting(source: Path, output: Path) -> None:
    if source.exists() and (
        (output.exists() and output.samefile(source)) or source.resolve() in output.resolve().parents
    ):
        raise WoeflowError(f"{output} is the input, or inside it. Choose another place for the output.")
    if output.name == MANIFEST and output.exists():
        raise WoeflowError(f"{output} may be a model's own file. Choose another place for the output.")
    if output.is_dir():
        raise WoeflowError(f"{output} is a folder. Name a file for the output.")


def _score(model: Model, table: pa.Table, typed: Typed) -> tuple[pa.Table, Scores, ColumnCounts]:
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
    return pa.table(arrays), replace(scores, columns={}), column_counts(model, typed)


def score_file(
    model: Model, source: Path, output: Path, settings: ReadSettings, allow_blank: Sequence[str] = ()
) -> str:
    """Write the scores, and return a summary."""
    write = writer_for(output)
    refuse_overwriting(source, output)
    applicants = Applicants(source, settings, list(model.needed.values()), model.origin)
    flagged, decided, counts = Counter[Flag](), Counter[str](), ColumnCounts()

    def tables() -> Iterator[pa.Table]:
        for table, scores, own_counts in over_batches(partial(_score, model), applicants, "Scoring"):
            flagged.update(scores.flagged)
            decided.update(scores.decided)
            counts.update(own_counts)
            yield table

    scored = tables()
    with replacing(output) as scratch:
        write(next(scored), scored, scratch)
        refuse_faulty_columns(model, counts, decided.total(), str(source), allow_blank, "--allow-blank")
    lines = [
        f"Scored {decided.total():,} rows with {model.name} into {output}; {decided['decline']:,} declined, with the "
        f"cutoff at a score of {model.cutoff_score:g} (a PD of {model.cutoff:.2%})"
    ]
    if decided["refer"]:
        lines.append(
            f"  Referred, by the policy or since flagged values could change the decision: {decided['refer']:,}"
        )
    lines += [f"  Left out ({reason}): {count:,}" for reason, count in applicants.source.dropped.items() if count]
    lines += [f"  Flagged, {flag}: {count:,}" for flag, count in flagged.most_common()]
    if settings.decimal is None and any(flag.fault == "unreadable value" for flag in flagged):
        lines.append("  If the file's decimal mark is not that of the training table, name it with --decimal.")
    return "\n".join(lines)
