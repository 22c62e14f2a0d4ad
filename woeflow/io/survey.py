"""The first look at a table: where each row goes, and what each column is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from woeflow._utils.errors import WoeflowError
from woeflow._utils.messages import Message, code, listed, say
from woeflow._utils.messages import joined as sentences
from woeflow._utils.parallel import share_out
from woeflow.dataset.cells import Cells, read_labels
from woeflow.dataset.columns import Ints, Mask
from woeflow.dataset.dates import read_dates
from woeflow.dataset.folds import fold_draws
from woeflow.dataset.identifiers import IDENTIFIER
from woeflow.dataset.inference import ColumnType, TableFacts, infer_types, rows_to_infer_from
from woeflow.dataset.names import says_id
from woeflow.dataset.outcome import Outcome
from woeflow.dataset.protected import PROTECTED
from woeflow.dataset.relatives import Relatives, find_relatives, first_rows
from woeflow.dataset.schema import Origin, SampleSize, Schema
from woeflow.io import samples
from woeflow.io import target as outcomes
from woeflow.io.roles import EXCLUDED, Roles, resolve_roles
from woeflow.io.settings import DataSettings
from woeflow.io.source import Piece, Source, joined
from woeflow.io.split import TEST, TRAIN, SplitSettings, assign_samples
from woeflow.io.weights import read_weights, ungrouped

MIN_TRAINING_ROWS_PER_CLASS = 20
_FEW_ROWS = 100
_FEW_STRAYS = 0.02  # Up to this share of the test rows simply join their relatives in training.
_NO_FEATURE = "{} has no column that can be a feature. Check data.exclude and data.separator."


@dataclass(frozen=True)
class Survey:
    schema: Schema
    pieces: list[tuple[Piece, slice]]
    """Each with its place among the rows."""
    sample: Ints
    row_facts: dict[str, NDArray[np.generic]]
    """The outcome, weight, date and draw of each row, by the name that they are stored under."""
    sizes: dict[str, SampleSize]
    left_out: Counter[str]
    remarks: list[Message]
    likely_codes: dict[str, tuple[float, ...]]
    """Numbers that look like special values, and are not listed as such."""


def _read_keys(names: list[str], piece: Piece) -> pa.Table:
    return piece.read(names)


def _read_rows(names: list[str], task: tuple[Piece, Ints]) -> pa.Table:
    return task[0].read(names).take(task[1])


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


@dataclass(frozen=True)
class _Table:
    """The pieces, read by column and by row."""

    source: Source
    pieces: Sequence[Piece]
    piece_rows: list[slice]

    def read(self, names: Sequence[str], rows: Ints | None) -> dict[str, Cells]:
        if rows is None:
            tables = list(share_out(partial(_read_keys, list(names)), self.pieces, "Looking at the columns"))
        else:
            own = (rows[slice(*rows.searchsorted([span.start, span.stop]))] - span.start for span in self.piece_rows)
            tasks = [task for task in zip(self.pieces, own, strict=True) if len(task[1])]
            tables = list(share_out(partial(_read_rows, list(names)), tasks, "Looking at the columns"))
        return {name: joined([table[name] for table in tables]).combine_chunks() for name in names}


class _Look(NamedTuple):
    """At a sample of the training rows."""

    rows: Ints
    cells: dict[str, Cells]
    types: dict[str, ColumnType]


def _look_at_columns(table: _Table, training: Mask, roles: Roles, data: DataSettings) -> _Look:
    source = table.source
    names = [name for name in source.columns if name != roles.target and name not in roles.set_aside]
    if not names:
        raise WoeflowError(_NO_FEATURE.format(source.path))
    # An id that the user has excluded still says whose row it is.
    excluded_ids = [name for name, why in roles.set_aside.items() if why == EXCLUDED and says_id(name)]
    rows = rows_to_infer_from(training, len(names))
    cells = table.read([*names, *excluded_ids], rows)
    facts = TableFacts(
        rows=len(training), decimal=data.decimal, separator=source.separator, special_values=roles.special_values
    )
    types = infer_types({name: cells[name] for name in names}, roles.kinds, facts, roles.kinds)
    return _Look(rows, cells, types | dict.fromkeys(excluded_ids, ColumnType(set_aside=IDENTIFIER)))


def _schema(source: Source, origin: Origin, roles: Roles, types: dict[str, ColumnType]) -> Schema:
    features = tuple(
        replace(found.feature, percent="fraction") if name in source.percent_columns else found.feature
        for name, found in types.items()
        if found.feature
    )
    if not features:
        raise WoeflowError(_NO_FEATURE.format(source.path))
    reasons = {name: found.set_aside for name, found in types.items() if found.set_aside} | roles.set_aside
    columns = tuple(name for name in source.columns if name != roles.target)
    set_aside = {name: reasons[name] for name in columns if name in reasons}
    protected = dict.fromkeys([*roles.protected, *(name for name, why in set_aside.items() if why == PROTECTED)])
    return Schema(origin, columns, features, set_aside, tuple(protected))


def _ids(name: str, cells: Cells) -> Ints:
    ids = first_rows(cells)
    if (largest := int(np.bincount(ids).max())) > len(ids) / 10 and len(ids) > _FEW_ROWS:
        raise WoeflowError(
            f"data.id is '{name}', but {largest:,} of the {len(ids):,} rows share one value of it, and cannot be "
            "split. Name a column that tells loans or borrowers apart, or set data.id to null."
        )
    return ids


def _sizes(target: str, sample: Ints, outcome: Outcome) -> dict[str, SampleSize]:
    sizes = {
        name: SampleSize(int(rows.sum()), int(outcome.bad[rows].sum()), outcome[rows].bad_rate)
        for at, name in enumerate(samples.SCORED_SAMPLES)
        if (rows := sample == at).any()
    }
    _check_sizes(target, sizes)
    return sizes


def _remarks(types: dict[str, ColumnType], relatives: Relatives, sample: Ints) -> list[Message]:
    remarks = [found.remark for found in types.values() if found.remark]
    if found_protected := [name for name, found in types.items() if found.set_aside == PROTECTED]:
        remarks.append(
            say(
                "Protected, for a name or values that say sex, race, religion, nationality, disability or marital "
                "status: {names}. To use one, list it in data.numeric or data.categorical, and not in data.protected.",
                names=listed(found_protected, 30),
            )
        )
    if (borrowers := relatives.borrowers) is not None:
        shared = int(np.isin(borrowers[sample >= TEST], borrowers[sample == TRAIN]).sum())
        apart = say(
            "{rows:,} test or out-of-time rows share a borrower with training rows, as split.column or "
            "split.oot_from placed them.",
            rows=shared,
        )
        together = say("Such rows stay on one side of the split, and in one validation fold.")
        remarks.append(sentences([*relatives.remarks, apart if shared else together]))
    return remarks


def survey(source: Source, pieces: Sequence[Piece], data: DataSettings, split: SplitSettings, seed: int) -> Survey:
    roles = resolve_roles(source, data, split)
    is_counted = roles.weight is not None and data.weight_kind == "count"
    if is_counted:
        pieces = ungrouped(pieces, str(roles.weight), data.decimal, len(source.columns))
    tables = list(share_out(partial(_read_keys, roles.keys), pieces, "Reading the outcomes"))
    ends = np.cumsum([0, *map(len, tables)]).tolist()
    if not ends[-1]:
        raise WoeflowError(f"{source.path} has a header but no rows. Export the table again.")
    table = _Table(source, pieces, [slice(start, end) for start, end in pairwise(ends)])
    keys = {name: joined([each[name] for each in tables]) for name in roles.keys}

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
    has_weights = roles.weight is not None and not is_counted
    weights = read_weights(str(roles.weight), keys[str(roles.weight)], kept, data.decimal) if has_weights else None
    dates = None if roles.date is None else read_dates(roles.date, keys[roles.date], data.date_format)
    for reason, unusable in (
        (code("weight of 0"), weights is not None and weights == 0),
        (code("no date"), dates is not None and split.oot_from is not None and np.isnat(dates)),
    ):
        left_out[reason] = int((kept & unusable).sum())
        kept = kept & np.logical_not(unusable)

    named = None if roles.split is None else read_labels(keys[roles.split])

    def split_by(borrowers: Ints | None) -> tuple[Ints, dict[str, SampleSize], _Look]:
        sample = assign_samples(split, kept, bad, borrowers, dates, named, seed)
        sizes = _sizes(roles.target, sample, Outcome(bad, weights))
        outcomes.check_minority(target, labels, bad[sample == TRAIN], data)
        return sample, sizes, _look_at_columns(table, sample == TRAIN, roles, data)

    # Finding a borrower's rows takes the columns' types, and those take training rows: so the split may be made twice.
    ids = None if roles.id is None or is_counted else _ids(roles.id, keys[roles.id])
    sample, sizes, look = split_by(ids)
    relatives = Relatives() if is_counted else find_relatives(look.types, look.cells, look.rows, bad, table.read, ids)
    borrowers = relatives.borrowers
    if borrowers is not None and named is None:
        strays = (sample == TEST) & np.isin(borrowers, borrowers[sample == TRAIN])
        if strays.sum() > _FEW_STRAYS * sizes["test"].rows:
            sample, sizes, look = split_by(borrowers)
        else:
            sample[strays] = TRAIN
            sizes = _sizes(roles.target, sample, Outcome(bad, weights))
    types = look.types | {name: ColumnType(set_aside=why) for name, why in relatives.set_aside.items()}

    training, draws = sample == TRAIN, np.zeros(len(sample))
    draws[training] = fold_draws(bad[training], None if borrowers is None else borrowers[training], seed)
    facts = {
        samples.BAD: bad,
        samples.DRAW: draws,
        samples.WEIGHT: weights,
        samples.DATE: dates,
        samples.BORROWER: borrowers,
    }
    origin = Origin(target, roles.id, roles.weight, source.encoding, source.separator, data.weight_kind)
    return Survey(
        schema=_schema(source, origin, roles, types),
        pieces=list(zip(pieces, table.piece_rows, strict=True)),
        sample=sample,
        row_facts={name: values for name, values in facts.items() if values is not None},
        sizes=sizes,
        left_out=+left_out,
        remarks=_remarks(types, relatives, sample),
        likely_codes={name: found.codes for name, found in types.items() if found.codes},
    )
