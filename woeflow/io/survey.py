"""The first look at a table: where each row goes, and what each column is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from woeflow._utils.errors import WoeflowError
from woeflow._utils.messages import Message, code, say
from woeflow._utils.parallel import share_out
from woeflow.dataset.cells import Cells, as_text, read_labels, read_numbers
from woeflow.dataset.columns import Floats, Ints, Mask, key_of
from woeflow.dataset.dates import read_dates
from woeflow.dataset.folds import fold_draws
from woeflow.dataset.inference import ColumnType, clear_mark, infer_types, rows_to_infer_from, spellings
from woeflow.dataset.outcome import Outcome
from woeflow.dataset.schema import Origin, SampleSize, Schema
from woeflow.io import samples
from woeflow.io import target as outcomes
from woeflow.io.roles import Roles, resolve_roles
from woeflow.io.settings import DataSettings
from woeflow.io.source import Piece, Source, joined
from woeflow.io.split import TEST, TRAIN, SplitSettings, assign_samples

MIN_TRAINING_ROWS_PER_CLASS = 20


@dataclass(frozen=True)
class Survey:
    schema: Schema
    piece_rows: list[slice]
    sample: Ints
    row_facts: dict[str, NDArray[np.generic]]
    """The outcome, weight, date and draw of each row, by the name that they are stored under."""
    sizes: dict[str, SampleSize]
    left_out: Counter[str]
    remarks: list[Message]


def _read_keys(names: list[str], piece: Piece) -> pa.Table:
    return piece.read(names)


def _read_rows(names: list[str], task: tuple[Piece, Ints]) -> pa.Table:
    return task[0].read(names).take(task[1])


def _id_codes(cells: Cells) -> Ints:
    """A number for each id. Rows without one are each on their own."""
    codes = as_text(cells).dictionary_encode().combine_chunks().indices.fill_null(-1).to_numpy()
    return np.where(codes < 0, -1 - np.arange(len(codes)), codes)


def read_weights(name: str, cells: Cells, used: Mask, decimal: str | None = None) -> Floats:
    weights = read_numbers(cells, "," if (decimal or clear_mark([spellings(cells)])) == "," else ".").values
    if (wrong := used & ~(np.isfinite(weights) & (weights >= 0))).any():
        raise WoeflowError(
            f"The weight '{name}' is blank, negative or not a number in data row {wrong.argmax() + 1:,}. "
            "Give every row a weight of 0 or more."
        )
    return weights


def _check_sizes(target: str, sizes: dict[str, SampleSize]) -> None:
    for name in ("train", "test"):
        size = sizes.get(name, SampleSize(0, 0, 0))
        least = MIN_TRAINING_ROWS_PER_CLASS if name == "train" else 1
        if min(size.bads, size.rows - size.bads) < least:
            raise WoeflowError(
                f"Too few {'bads' if 2 * size.bads <= size.rows else 'goods'} in '{target}': the {name} sample "
                f"has {size.bads:,} bads and "
                f"{size.rows - size.bads:,} goods, and needs at least {least} of each. "
                "Use more loans, or check data.bad_label and the split settings."
            )


def _refuse_special_words(name: str, cells: Cells, words: list[str]) -> None:
    held = set(map(key_of, read_labels(cells).names))
    if present := [word for word in words if key_of(word) in held]:
        raise WoeflowError(
            f"data.special_values has '{present[0]}', but '{name}' is numeric, and its special values must be numbers. "
            "Write it without quotes if it is one; else replace it by a code, or take it off the list to count "
            "it as blank."
        )


def _infer_columns(
    source: Source, pieces: Sequence[Piece], piece_rows: list[slice], training: Mask, roles: Roles, data: DataSettings
) -> dict[str, ColumnType]:
    names = [name for name in source.columns if name != roles.target and name not in roles.set_aside]
    if not names:
        return {}
    rows = rows_to_infer_from(training, len(names))
    tasks = [
        (piece, rows[(rows >= span.start) & (rows < span.stop)] - span.start)
        for piece, span in zip(pieces, piece_rows, strict=True)
    ]
    tables = list(share_out(partial(_read_rows, names), tasks, "Looking at the columns"))
    cells = {name: joined([table[name] for table in tables]).combine_chunks() for name in names}
    types = infer_types(cells, roles.kinds, len(training), data.decimal, source.separator)
    for name, found in types.items():
        words = [value for value in roles.special_values[name] if isinstance(value, str)]
        if words and found.feature and found.feature.kind == "number":
            _refuse_special_words(name, cells[name], words)
    return types


def _schema(source: Source, origin: Origin, roles: Roles, types: dict[str, ColumnType]) -> Schema:
    features = tuple(
        replace(found.feature, special_values=roles.special_values[name])
        for name, found in types.items()
        if found.feature
    )
    if not features:
        raise WoeflowError(f"{source.path} has no column that can be a feature. Check data.exclude and data.separator.")
    reasons = roles.set_aside | {name: found.set_aside for name, found in types.items() if found.set_aside}
    columns = tuple(name for name in source.columns if name != roles.target)
    return Schema(
        origin, columns, features, {name: reasons[name] for name in columns if name in reasons}, roles.protected
    )


def survey(source: Source, pieces: Sequence[Piece], data: DataSettings, split: SplitSettings, seed: int) -> Survey:
    roles = resolve_roles(source, data, split)
    tables = list(share_out(partial(_read_keys, roles.keys), pieces, "Reading the outcomes"))
    ends = np.cumsum([0, *map(len, tables)]).tolist()
    if not ends[-1]:
        raise WoeflowError(f"{source.path} has a header but no rows. Export the table again.")
    piece_rows = [slice(start, end) for start, end in pairwise(ends)]
    keys = {name: joined([table[name] for table in tables]) for name in roles.keys}

    labels = read_labels(keys[roles.target]).distinct()
    target = outcomes.choose_target(roles.target, labels, data)
    meaning = outcomes.classify(target, labels)
    bad, kept = meaning == outcomes.BAD, meaning <= outcomes.BAD
    left_out = source.dropped + Counter(
        {
            code("no outcome"): int((meaning == outcomes.BLANK).sum()),
            code("outcome neither bad nor good"): int((meaning == outcomes.OTHER).sum()),
        }
    )
    weights = None if roles.weight is None else read_weights(roles.weight, keys[roles.weight], kept, data.decimal)
    dates = None if roles.date is None else read_dates(roles.date, keys[roles.date], data.date_format)
    for reason, unusable in (
        (code("weight of 0"), weights is not None and weights == 0),
        (code("no date"), dates is not None and split.oot_from is not None and np.isnat(dates)),
    ):
        left_out[reason] = int((kept & unusable).sum())
        kept = kept & np.logical_not(unusable)

    ids = None if roles.id is None else _id_codes(keys[roles.id])
    named = None if roles.split is None else read_labels(keys[roles.split])
    sample = assign_samples(split, kept, bad, ids, dates, named, seed)
    training = sample == TRAIN
    outcome = Outcome(bad, weights)
    sizes = {
        name: SampleSize(int(rows.sum()), int(bad[rows].sum()), outcome[rows].bad_rate)
        for at, name in enumerate(samples.SCORED_SAMPLES)
        if (rows := sample == at).any()
    }
    _check_sizes(roles.target, sizes)
    outcomes.check_minority(target, labels, bad[training], data)
    draws = np.zeros(len(sample))
    draws[training] = fold_draws(bad[training], None if ids is None else ids[training], seed)

    types = _infer_columns(source, pieces, piece_rows, training, roles, data)
    remarks = [found.remark for found in types.values() if found.remark]
    if ids is not None and (shared := int(np.isin(ids[sample >= TEST], ids[training]).sum())):
        remarks.append(
            say(
                "{rows:,} test or out-of-time rows share an id with training rows, as split.column or "
                "split.oot_from placed them.",
                rows=shared,
            )
        )
    facts = {samples.BAD: bad, samples.DRAW: draws, samples.WEIGHT: weights, samples.DATE: dates}
    return Survey(
        _schema(source, Origin(target, roles.id, roles.weight, source.encoding), roles, types),
        piece_rows,
        sample,
        {name: values for name, values in facts.items() if values is not None},
        sizes,
        +left_out,
        remarks,
    )
