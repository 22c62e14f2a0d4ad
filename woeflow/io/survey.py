"""The first look at a table: where each row goes, and what each column is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from woeflow._utils.errors import WoeflowError
from woeflow._utils.messages import Message, listed, say
from woeflow._utils.messages import joined as sentences
from woeflow.dataset.cells import Cells, read_labels
from woeflow.dataset.columns import Ints
from woeflow.dataset.copies import first_rows
from woeflow.dataset.folds import fold_draws
from woeflow.dataset.inference import ColumnType
from woeflow.dataset.outcome import Outcome
from woeflow.dataset.protected import PROTECTED
from woeflow.dataset.relatives import Relatives, find_relatives
from woeflow.dataset.schema import Origin, SampleSize, Schema, TableFacts
from woeflow.dataset.scope import Derived
from woeflow.io import samples
from woeflow.io import target as outcomes
from woeflow.io.column_survey import Look, look_at_columns, schema_of, unlisted_codes
from woeflow.io.leave_out import read_rules
from woeflow.io.population import Population, find_population
from woeflow.io.roles import resolve_roles
from woeflow.io.settings import DataSettings
from woeflow.io.source import Piece, Source
from woeflow.io.split import TEST, TRAIN, SplitSettings, assign_samples
from woeflow.io.table import table_and_keys
from woeflow.io.weights import ungrouped

MIN_TRAINING_ROWS_PER_CLASS = 20
_FEW_ROWS = 100
_FEW_STRAYS = 0.02  # Up to this share of the test rows simply join their relatives in training.


@dataclass(frozen=True)
class Survey:
    schema: Schema
    pieces: list[tuple[Piece, slice]]
    """Each with its place among the rows."""
    sample: Ints
    row_facts: dict[str, NDArray[np.generic]]
    """The outcome, weight, date and draw of each row, by the name that they are stored under."""
    sizes: dict[str, SampleSize]
    population: Population
    left_out: dict[str, int]
    """With the rows that the reader dropped."""
    remarks: list[Message]
    likely_codes: dict[str, tuple[float, ...]]
    """Numbers that look like special values, and are not listed as such."""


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


def survey(
    source: Source,
    pieces: Sequence[Piece],
    data: DataSettings,
    split: SplitSettings,
    seed: int,
    derive: Sequence[Derived] = (),
) -> Survey:
    roles = resolve_roles(source, data, split, [each.name for each in derive])
    is_counted = roles.weight is not None and data.weight_kind == "count"
    if is_counted:
        pieces = ungrouped(pieces, str(roles.weight), data.decimal, len(source.columns))
    table, keys = table_and_keys(source, pieces, roles.keys)
    table_facts = TableFacts(
        rows=len(keys[roles.target]),
        decimal=data.decimal,
        separator=source.separator,
        date=roles.date,
        date_format=data.date_format,
        kinds=roles.kinds,
        special_values={name: codes for name, codes in roles.special_values.items() if codes},
        in_percent=tuple(sorted(source.percent_columns)),
    )

    rules = read_rules(table, roles, table_facts, data.leave_out, derive)
    population = find_population(table, keys, roles, rules, data, split)
    target, outcome, dates = population.target, population.outcome, population.dates
    bad, kept = outcome.bad, population.waterfall.kept
    named = None if roles.split is None else read_labels(keys[roles.split])

    def split_by(borrowers: Ints | None) -> tuple[Ints, dict[str, SampleSize], Look]:
        sample = assign_samples(split, kept, bad, borrowers, dates, named, seed)
        sizes = _sizes(roles.target, sample, outcome)
        outcomes.check_minority(target, population.labels, bad[sample == TRAIN], data)
        return sample, sizes, look_at_columns(table, sample == TRAIN, roles, table_facts)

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
            sizes = _sizes(roles.target, sample, outcome)
    types = look.types | {name: ColumnType(set_aside=why) for name, why in relatives.set_aside.items()}

    training, draws = sample == TRAIN, np.zeros(len(sample))
    draws[training] = fold_draws(bad[training], None if borrowers is None else borrowers[training], seed)
    facts = {
        samples.BAD: bad,
        samples.DRAW: draws,
        samples.WEIGHT: outcome.weight,
        samples.DATE: dates,
        samples.BORROWER: borrowers,
    }
    origin = Origin(target, roles.id, roles.weight, source.encoding, source.separator, data.weight_kind)
    left_out = +source.dropped
    left_out.update(population.waterfall.counts())
    look = look._replace(types=types)
    schema = schema_of(table, origin, roles, look, derive)
    return Survey(
        schema=replace(schema, leave_out=tuple(rule.when for rule in rules)),
        pieces=list(zip(pieces, table.piece_rows, strict=True)),
        sample=sample,
        row_facts={name: values for name, values in facts.items() if values is not None},
        sizes=sizes,
        population=population,
        left_out=dict(left_out),
        remarks=_remarks(types, relatives, sample),
        likely_codes=unlisted_codes(table, schema, look),
    )
