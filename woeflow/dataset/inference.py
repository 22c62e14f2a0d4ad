"""Deciding, from training rows, whether a column holds numbers, categories, or nothing to learn from."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from woeflow._utils.errors import WoeflowError
from woeflow._utils.messages import Message, code, say
from woeflow._utils.parallel import on_all_cores
from woeflow.dataset.categories import TRUTH_VALUES
from woeflow.dataset.cells import Cells, Numbers, are_padded, as_text, is_text, read_labels, read_numbers, word_values
from woeflow.dataset.columns import Ints, Labels, Mask, are_whole, key_of
from woeflow.dataset.date_cells import believable_dates, date_layout
from woeflow.dataset.dates import look_like_dates
from woeflow.dataset.decimal_mark import choose_mark, clear_mark, spellings
from woeflow.dataset.identifiers import (
    CONTACT,
    FEW_VALUES,
    FREE_TEXT,
    RAW_DATE,
    why_labels_identify,
    why_numbers_identify,
)
from woeflow.dataset.protected import PROTECTED, is_protected
from woeflow.dataset.schema import DecimalMark, Feature, Kind, Percent, TableFacts
from woeflow.dataset.special_codes import likely_codes
from woeflow.dataset.usual_range import usual_range

Specials = tuple[float | str, ...]

CONSTANT = code("constant")
ALWAYS_BLANK = code("always blank")
_CELLS_TO_INFER_FROM = 2_000_000
_FEWEST_PER_WORD = 10
_MOST_LOANS = 40


@dataclass(frozen=True)
class ColumnType:
    feature: Feature | None = None
    set_aside: str | None = None
    remark: Message | None = None
    codes: tuple[float, ...] = ()
    """Numbers that look like special values, but are not listed as such."""
    is_listed: bool = False
    """Whether the user has named it as a feature."""
    distinct: int = 0
    shared_by_few: float = 0
    """The share of rows whose number just a few others have, as one borrower's loans would."""


def _as_categories(name: str, cells: Cells, remark: Message | None = None) -> ColumnType:
    labels = read_labels(cells).distinct()
    if np.count_nonzero(labels.counts()) <= 1:
        return ColumnType(set_aside=CONSTANT)
    if reason := why_labels_identify(name, labels):
        return ColumnType(set_aside=reason, remark=remark if reason == FREE_TEXT else None)
    return ColumnType(Feature(name, "category"), remark=remark)


def are_codes(cells: Cells) -> bool:
    """Whether digits must stay text, to keep their leading zeros or their last places."""
    if pa.types.is_integer(cells.type):
        return bool((pc.max(cells).as_py() or 0) > 2**53)

    def any_like(pattern: str) -> bool:
        return bool(pc.any(pc.match_substring_regex(cells, pattern)).as_py())

    return is_text(cells) and any_like(r"^\s*(0+[1-9]\d*|\d{16,})\s*$") and not any_like(r"^\s*-?\d+[.,]\d+\s*$")


def _common_words(words: Labels, rows: int) -> list[str]:
    """Those that are held often enough for a bin of their own."""
    counts = words.counts()[:-1]
    common = [
        at for at in np.argsort(-counts, kind="stable")[:FEW_VALUES] if counts[at] >= max(_FEWEST_PER_WORD, rows / 1000)
    ]
    return sorted(words.names[at] for at in common)


def _as_numbers(name: str, cells: Cells, mark: DecimalMark, numbers: Numbers, special_values: Specials) -> Feature:
    values = numbers.values[~np.isnan(numbers.values)]
    for special in special_values:
        values = values if isinstance(special, str) else values[values != special]
    sizes = np.abs(values[np.isfinite(values)])
    usual = np.sort(sizes)[int(0.9 * (len(sizes) - 1))] if len(sizes) else 0
    percent: Percent = "whole" if numbers.percent or usual >= 10 else "fraction" if usual <= 1 else "unclear"
    words = [special for special in special_values if isinstance(special, str)]
    if numbers.unreadable is not None and numbers.unreadable.any():
        words += _common_words(read_labels(cells.filter(numbers.unreadable)).distinct(), len(cells))
    whole = are_whole(sizes) and not are_padded(cells, mark)
    feature = Feature(name, "number", mark, percent, special_values, whole=whole, usual=usual_range(values))
    new_words = {key_of(word): word for word in words if key_of(word) not in word_values(feature)}
    return replace(feature, words=tuple(new_words.values()))


def _infer(name: str, cells: Cells, evidence: Numbers, kind: Kind | None, table: TableFacts) -> ColumnType:
    """What the training `cells` of a column are. A `kind` from the user settles it."""
    if kind == "category":
        return ColumnType(Feature(name, "category"))
    if kind is None:
        if look_like_dates(cells):
            return ColumnType(set_aside=RAW_DATE)
        if pa.types.is_binary(cells.type) or pa.types.is_duration(cells.type):
            return ColumnType(set_aside=code("neither numbers nor text"))
        if pa.types.is_boolean(cells.type) or are_codes(cells):
            found = _as_categories(name, cells)
            remark = say(
                "'{name}' has leading zeros or very long digits, and is read as text. If it is numeric, "
                "list it in data.numeric.",
                name=name,
            )
            return replace(found, remark=remark) if found.set_aside in (FREE_TEXT, CONTACT) else found

    first_mark = clear_mark([evidence]) or table.decimal or "."
    numbers = read_numbers(cells, first_mark)
    values = numbers.values[~np.isnan(numbers.values)]
    distinct, rows = np.unique(values, return_counts=True)
    words = 0 if numbers.unreadable is None else int(numbers.unreadable.sum())
    if kind is None:
        if not len(values) and not words:
            return ColumnType(set_aside=ALWAYS_BLANK)
        if words > 0.1 * (words + len(values)):
            kinds_of_word = len(pc.unique(as_text(cells.filter(numbers.unreadable))))
            if len(distinct) <= FEW_VALUES or kinds_of_word > len(distinct) / 2:
                remark = say(
                    "'{name}' mixes numbers and words, and is read as text. If it is numeric, list it in data.numeric.",
                    name=name,
                )
                return _as_categories(name, cells, remark if len(values) > 0.1 * words else None)
        if len(distinct) == 1 and len(values) == len(cells):
            return ColumnType(set_aside=CONSTANT)
        if reason := why_numbers_identify(name, values, distinct, table.rows):
            return ColumnType(set_aside=reason)

    # Cells past the first few may be the only ones that show the mark, or that need one.
    fuller = numbers if numbers.unreadable is not None else evidence
    fuller = replace(fuller, ambiguous=fuller.ambiguous or evidence.ambiguous)
    mark = choose_mark(name, fuller, table.decimal, table.separator)
    numbers = numbers if mark == first_mark else read_numbers(cells, mark)
    feature = _as_numbers(name, cells, mark, numbers, table.special_values.get(name, ()))
    if words and not len(values) and not _are_true_or_false(cells):
        raise WoeflowError(f"Column '{name}' holds no numbers. Convert it, or take it out of data.numeric.")
    shared = rows[(rows > 1) & (rows <= _MOST_LOANS)].sum() / len(cells)
    codes = likely_codes(values, feature.special_values)
    return ColumnType(feature, codes=codes, distinct=len(distinct), shared_by_few=float(shared))


def _are_true_or_false(cells: Cells) -> bool:
    return {name.lower() for name in read_labels(cells).names} <= {"", *TRUTH_VALUES}


def rows_to_infer_from(training: Mask, columns: int) -> Ints:
    """The training rows, or a sample of 10,000 to 50,000 of them."""
    rows, most = np.flatnonzero(training), max(10_000, min(50_000, _CELLS_TO_INFER_FROM // columns))
    return rows if len(rows) <= most else np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def _completed(feature: Feature, table: TableFacts) -> Feature:
    percent = "fraction" if feature.name in table.in_percent else feature.percent
    return replace(feature, special_values=table.special_values.get(feature.name, ()), percent=percent)


def infer_types(
    cells: Mapping[str, Cells], table: TableFacts, listed: Collection[str]
) -> tuple[dict[str, ColumnType], TableFacts]:
    """The type of each column, from its training `cells`, and the `table` with the decimal mark that they show.

    Those `listed` are features, whatever they look like.
    """
    evidence = dict(zip(cells, on_all_cores(spellings, list(cells.values())), strict=True))
    table = replace(table, decimal=table.decimal or clear_mark(list(evidence.values())))

    def type_of(name: str) -> ColumnType:
        found = _infer(name, cells[name], evidence[name], table.kinds.get(name), table)
        if found.feature is None:
            return found
        if name not in listed and is_protected(name, cells[name]):
            return ColumnType(set_aside=PROTECTED)
        return replace(found, feature=_completed(found.feature, table), is_listed=name in listed)

    return dict(zip(cells, on_all_cores(type_of, list(cells)), strict=True)), table


def input_type(name: str, cells: Cells, table: TableFacts) -> Feature:
    """How to read a column for a formula, even one that could be no feature."""
    evidence = spellings(cells)
    found = _infer(name, cells, evidence, table.kinds.get(name), table)
    if name not in table.kinds and (name == table.date or found.set_aside == RAW_DATE):
        layout = date_layout(name, cells, table.date_format)
        return Feature(name, "date", date_layout=layout, usual=believable_dates(name, cells, layout))
    if found.feature:
        return _completed(found.feature, table)
    has_words = (unreadable := read_numbers(cells).unreadable) is not None and unreadable.mean() > 0.1
    kind: Kind = "category" if has_words or are_codes(cells) or pa.types.is_boolean(cells.type) else "number"
    feature = _infer(name, cells, evidence, kind, table).feature or Feature(name, kind)
    return replace(_completed(feature, table), usual=None)  # A constant, or a counter, says nothing of its range.
