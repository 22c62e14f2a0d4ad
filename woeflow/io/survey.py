"""The first look at a table: where each row goes, and what each column is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from woeflow._utils.errors import WoeflowError
from woeflow._utils.messages import Message, code, listed, say
from woeflow._utils.messages import joined as sentences
from woeflow.dataset.cells import Cells, read_labels
from woeflow.dataset.columns import Ints, Mask
from woeflow.dataset.copies import first_rows
from woeflow.dataset.dates import read_dates
from woeflow.dataset.folds import fold_draws
from woeflow.dataset.identifiers import IDENTIFIER, RAW_DATE
from woeflow.dataset.inference import ALWAYS_BLANK, CONSTANT, ColumnType, infer_types, rows_to_infer_from
from woeflow.dataset.names import says_id
from woeflow.dataset.outcome import Outcome
from woeflow.dataset.protected import PROTECTED
from woeflow.dataset.relatives import Relatives, find_relatives
from woeflow.dataset.schema import Origin, SampleSize, Schema, TableFacts
from woeflow.dataset.scope import IS_PROTECTED, Derived, Scope
from woeflow.dataset.typed import inputs_among
from woeflow.io import samples
from woeflow.io import target as outcomes
from woeflow.io.population import barred_from_features, by_rules
from woeflow.io.roles import EXCLUDED, Roles, resolve_roles
from woeflow.io.settings import DataSettings
from woeflow.io.source import Piece, Source
from woeflow.io.split import TEST, TRAIN, SplitSettings, assign_samples
from woeflow.io.table import Table, table_and_keys
from woeflow.io.weights import read_weights, ungrouped

MIN_TRAINING_ROWS_PER_CLASS = 20
_FEW_ROWS = 100
_FEW_STRAYS = 0.02  # Up to this share of the test rows simply join their relatives in training.
_OF_GROUPS = (RAW_DATE, CONSTANT, ALWAYS_BLANK)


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
    own_reasons: tuple[str, ...]
    left_out_by_month: dict[str, dict[str, int]]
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


class _Look(NamedTuple):
    """At a sample of the training rows."""

    rows: Ints
    cells: dict[str, Cells]
    types: dict[str, ColumnType]
    facts: TableFacts


def _look_at_columns(table: Table, training: Mask, roles: Roles, facts: TableFacts) -> _Look:
    names = [name for name in table.source.columns if name != roles.target and name not in roles.set_aside]
    # An id that the user has excluded still says whose row it is.
    excluded_ids = [name for name, why in roles.set_aside.items() if why == EXCLUDED and says_id(name)]
    rows = rows_to_infer_from(training, max(len(names), 1))
    cells = table.read([*names, *excluded_ids], rows) if names or excluded_ids else {}
    types, facts = infer_types({name: cells[name] for name in names}, facts, roles.kinds)
    return _Look(rows, cells, types | dict.fromkeys(excluded_ids, ColumnType(set_aside=IDENTIFIER)), facts)


def _schema(table: Table, origin: Origin, roles: Roles, look: _Look, derive: Sequence[Derived]) -> Schema:
    def cells_of(name: str) -> Cells:
        return look.cells[name] if name in look.cells else table.read([name], look.rows)[name]

    found_aside = {name: found.set_aside for name, found in look.types.items() if found.set_aside}
    protected = tuple(
        dict.fromkeys([*roles.protected, *(name for name in found_aside if found_aside[name] == PROTECTED)])
    )
    features = [found.feature for found in look.types.values() if found.feature]
    scope = Scope(table.source.columns, features, cells_of, look.facts)
    derived = scope.derive(derive, barred_from_features(roles) | dict.fromkeys(protected, IS_PROTECTED))
    features += [each for each in derived if each.kind != "date"]
    if not features:
        raise WoeflowError(
            f"{table.source.path} has no column that can be a feature. Check data.exclude and data.separator."
        )
    reasons = found_aside | roles.set_aside | {each.name: RAW_DATE for each in derived if each.kind == "date"}
    columns = tuple(name for name in scope.columns if name != roles.target)
    names = {feature.name for feature in features}
    sources = tuple(each for each in scope.needed_for(each.name for each in derived) if each.name not in names)
    # What tells borrowers apart is of no use to a rule or a segment, and stays out of the samples.
    private = {roles.id, roles.weight, roles.split, *protected} | {
        name for name, why in found_aside.items() if why not in _OF_GROUPS
    }
    set_aside = {name: reasons[name] for name in columns if name in reasons}
    kept_raw = {name for name in set_aside if name in table.source.columns and name not in private} | {
        *inputs_among(sources)
    }
    return Schema(
        origin,
        columns,
        tuple(features),
        set_aside,
        protected,
        roles.benchmarks,
        sources,
        tuple(sorted(kept_raw)),
        look.facts,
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
    roles = resolve_roles(source, data, split)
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

    waterfall = by_rules(table, roles, table_facts, data.leave_out, derive)
    labels = read_labels(keys[roles.target]).distinct()
    in_population = read_labels(keys[roles.target].filter(waterfall.kept)).distinct() if data.leave_out else labels
    target = outcomes.choose_target(roles.target, in_population, data)
    meaning = outcomes.classify(target, labels)
    waterfall.leave_out(code("no outcome"), meaning == outcomes.BLANK)
    waterfall.leave_out(code("outcome neither bad nor good"), meaning == outcomes.OTHER)
    weight = None if is_counted else roles.weight
    weights = None if weight is None else read_weights(weight, keys[weight], waterfall.kept, data.decimal)
    dates = None if roles.date is None else read_dates(roles.date, keys[roles.date], data.date_format)
    waterfall.leave_out(code("weight of 0"), weights is not None and weights == 0)
    waterfall.leave_out(code("no date"), dates is not None and split.oot_from is not None and np.isnat(dates))
    bad, kept = meaning == outcomes.BAD, waterfall.kept

    named = None if roles.split is None else read_labels(keys[roles.split])

    def split_by(borrowers: Ints | None) -> tuple[Ints, dict[str, SampleSize], _Look]:
        sample = assign_samples(split, kept, bad, borrowers, dates, named, seed)
        sizes = _sizes(roles.target, sample, Outcome(bad, weights))
        outcomes.check_minority(target, labels, bad[sample == TRAIN], data)
        return sample, sizes, _look_at_columns(table, sample == TRAIN, roles, table_facts)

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
        schema=_schema(table, origin, roles, look._replace(types=types), derive),
        pieces=list(zip(pieces, table.piece_rows, strict=True)),
        sample=sample,
        row_facts={name: values for name, values in facts.items() if values is not None},
        sizes=sizes,
        left_out=+source.dropped + waterfall.counts(),
        own_reasons=tuple(dict.fromkeys(rule.reason for rule in data.leave_out)),
        left_out_by_month=waterfall.by_month(dates),
        remarks=_remarks(types, relatives, sample),
        likely_codes={name: found.codes for name, found in types.items() if found.codes},
    )
