"""All that is wrong with the options of `woeflow init`, so that the second try works."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np

from woeflow.dataset.cells import Cells, as_text, read_labels
from woeflow.dataset.columns import Mask, match_column
from woeflow.dataset.dates import read_dates
from woeflow.dataset.inference import infer_types
from woeflow.dataset.schema import TableFacts
from woeflow.io import target as outcomes
from woeflow.io.problems import Problems
from woeflow.io.roles import matching, resolve_roles
from woeflow.io.settings import DataSettings
from woeflow.io.source import Piece, Source, joined
from woeflow.io.split import SplitSettings, assign_samples
from woeflow.io.weights import read_weights

_KEYS_WITH_OPTIONS = re.compile(
    r"(?<![\w/.])(?:data|split)\.(target|bad_label|good_label|id|date|date_format|weight|weight_kind|exclude|protected"
    r"|benchmark|encoding|separator|header_row|sheet|decimal|oot_from)\b(?! \(--|\.\w)"
)
_ROWS_TO_TYPE = 10_000


def with_options(message: str) -> str:
    """There is no params.yaml yet, so each key is followed by the option that sets it."""
    return _KEYS_WITH_OPTIONS.sub(lambda key: f"{key[0]} (--{key[1].replace('_', '-')})", message)


def _meant(name: str | None, columns: list[str]) -> str | None:
    """A plain slip is looked past, so that the column's own faults are in the same error."""
    if name is None:
        return None
    return match_column(name, columns) or next(iter(get_close_matches(name, columns, n=1, cutoff=0.8)), None)


def _rows_with_outcome(target: str, cells: Cells, data: DataSettings) -> Mask:
    labels = read_labels(cells).distinct()
    chosen = outcomes.choose_target(target, labels, data)
    meaning = outcomes.classify(chosen, labels)
    kept = meaning <= outcomes.BAD
    outcomes.check_minority(chosen, labels, meaning[kept] == outcomes.BAD, data)
    return kept


def _check_dates(date: str | None, cells: Cells | None, data: DataSettings, split: SplitSettings) -> None:
    dates = None if date is None else read_dates(date, cells, data.date_format)
    if split.oot_from:
        every = np.ones(0 if dates is None else len(dates), bool)
        assign_samples(split, every, ~every, None, dates, None, 0)


def _check_features(source: Source, piece: Piece, data: DataSettings) -> None:
    """Typing them shows whether the decimal mark is clear."""
    named = (data.target, data.id, data.date, data.weight, *data.exclude, *data.protected, *data.benchmark)
    aside = {_meant(name, source.columns) for name in named}
    aside |= {name for pattern in data.exclude for name in matching(pattern, source.columns)}
    names = [name for name in source.columns if name not in aside]
    table = piece.read(names)[:_ROWS_TO_TYPE]
    facts = TableFacts(rows=len(table), decimal=data.decimal, separator=source.separator)
    infer_types({name: table[name].combine_chunks() for name in names}, facts, ())


def note_faults(
    problems: Problems, source: Source, pieces: Sequence[Piece], data: DataSettings, split: SplitSettings
) -> None:
    """Make each check that does not hang on one that failed."""
    with problems.noted():
        resolve_roles(source, data, split)
    if not pieces:
        return
    target, date, weight = (_meant(name, source.columns) for name in (data.target, data.date, data.weight))
    keys = {name: joined([piece.read([name])[name] for piece in pieces]) for name in (target, date, weight) if name}
    kept = None
    if target:
        with problems.noted():
            kept = _rows_with_outcome(target, keys[target], data)
    if weight:
        # Only the rows with an outcome need a weight. While those are unknown, a blank may be in order.
        checked = np.asarray(as_text(keys[weight]).is_valid()) if kept is None else kept
        with problems.noted():
            read_weights(weight, keys[weight], checked, data.decimal)
    if date or not data.date:
        with problems.noted():
            _check_dates(date, keys[date] if date else None, data, split)
    if not any("data.decimal" in each for each in problems.found):
        with problems.noted():
            _check_features(source, pieces[0], data)
