"""Deciding, from training rows, whether a column holds numbers, categories, or nothing to learn from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from woeflow._utils.errors import WoeflowError
from woeflow._utils.messages import Message, code, say
from woeflow._utils.parallel import on_all_cores
from woeflow.dataset.cells import Cells, Numbers, as_text, is_text, read_labels, read_numbers, read_written_numbers
from woeflow.dataset.columns import Floats, Ints, Mask
from woeflow.dataset.dates import look_like_dates
from woeflow.dataset.names import UNNAMED, perhaps_id, says_borrower, says_id, says_personal, says_quantity
from woeflow.dataset.schema import DecimalMark, Feature, Kind, Percent

IDENTIFIER = code("an identifier")
_CONSTANT = code("constant")
_CELLS_TO_INFER_FROM = 2_000_000
_ROWS_FOR_SPELLINGS = 2_000
_FEW_VALUES = 20
_FEW_NAMES = 3


@dataclass(frozen=True)
class ColumnType:
    feature: Feature | None = None
    set_aside: str | None = None
    remark: Message | None = None


def spellings(cells: Cells) -> Numbers:
    """What the first cells say about the decimal mark."""
    return read_written_numbers(cells[:_ROWS_FOR_SPELLINGS], ".") if is_text(cells) else Numbers(np.empty(0))


def clear_mark(evidence: list[Numbers]) -> DecimalMark | None:
    """The decimal mark that the spellings show, if they show one."""
    point, comma = sum(each.marks_point for each in evidence), sum(each.marks_comma for each in evidence)
    return "." if point > comma else "," if comma > point else None


def choose_mark(name: str, evidence: Numbers, table_mark: DecimalMark | None, separator: str | None) -> DecimalMark:
    """A column's decimal mark: by its own spellings, or else by those of the whole table."""
    mark = clear_mark([evidence]) or table_mark
    if mark is None and evidence.ambiguous and ("," in evidence.ambiguous or separator == ";"):
        raise WoeflowError(
            f"Column '{name}' has numbers such as {evidence.ambiguous}, which can be read in two ways. "
            "Set data.decimal (--decimal) to the decimal mark, '.' or ','."
        )
    return mark or "."


def _named_as_id(name: str, distinct: int, rows: int) -> bool:
    """A branch's id, with few values, is a category; a borrower's never is."""
    least_share = (0 if says_borrower(name) else 0.1) if says_id(name) else 0.9 if perhaps_id(name) else 1
    return distinct > max(_FEW_VALUES, least_share * rows)


def _numbers_identify(name: str, values: Floats, distinct: int, table_rows: int) -> str | None:
    """Why whole numbers are labels of rows. Being unique is not enough: amounts often are."""
    if len(values) < _FEW_VALUES or not np.isfinite(values).all() or (values != np.floor(values)).any():
        return None
    if distinct == len(values):
        span, steps = np.ptp(values), np.diff(values)
        in_order = bool((steps > 0).all() or (steps < 0).all())
        if not says_id(name) and (
            span < 1.1 * table_rows or (in_order and span < 10 * table_rows) or (UNNAMED.fullmatch(name) and in_order)
        ):
            return code("a row number")
    same_length = values.min() >= 1e9 and values.max() < 10 * values.min() and not says_quantity(name)
    is_id = _named_as_id(name, distinct, len(values)) or (same_length and distinct > 0.9 * len(values))
    return IDENTIFIER if is_id else None


def _as_categories(name: str, cells: Cells, remark: Message | None = None) -> ColumnType:
    labels = read_labels(cells).distinct()
    rows = labels.counts()
    filled = rows[:-1].sum()
    if np.count_nonzero(rows) <= 1:
        return ColumnType(set_aside=_CONSTANT)
    if says_personal(name) and len(labels.names) > _FEW_NAMES:
        return ColumnType(set_aside=code("a name or address"))
    others = np.sort(rows[:-1])[:-1]  # The commonest value may be a mere placeholder, such as "unknown".
    if len(labels.names) > _FEW_VALUES:
        if _named_as_id(name, len(labels.names), filled):
            return ColumnType(set_aside=IDENTIFIER)
        words = np.mean([label.count(" ") + 1 for label in labels.names[:1000]])
        if (others[others >= 10].sum() < 0.2 * others.sum()) or words > 6:
            return ColumnType(
                set_aside=code("an identifier, a name or free text: its values hardly repeat"), remark=remark
            )
    return ColumnType(Feature(name, "category"), remark=remark)


def are_codes(cells: Cells) -> bool:
    """Whether digits must stay text, to keep their leading zeros or their last places."""
    if pa.types.is_integer(cells.type):
        return bool((pc.max(cells).as_py() or 0) > 2**53)

    def any_like(pattern: str) -> bool:
        return bool(pc.any(pc.match_substring_regex(cells, pattern)).as_py())

    return is_text(cells) and any_like(r"^\s*(0+[1-9]\d*|\d{16,})\s*$") and not any_like(r"^\s*-?\d+[.,]\d+\s*$")


def _infer(
    name: str, cells: Cells, kind: Kind | None, table_rows: int, table_mark: DecimalMark | None, separator: str | None
) -> ColumnType:
    """What the training `cells` of a column are. A `kind` from the user settles it."""
    if kind == "category":
        return ColumnType(Feature(name, "category"))
    if kind is None:
        if look_like_dates(cells):
            return ColumnType(set_aside=code("a raw date"))
        if pa.types.is_binary(cells.type) or pa.types.is_duration(cells.type):
            return ColumnType(set_aside=code("neither numbers nor text"))
        if pa.types.is_boolean(cells.type) or are_codes(cells):
            found = _as_categories(name, cells)
            remark = say(
                "'{name}' has leading zeros or very long digits, and is read as text. If it is numeric, "
                "list it in data.numeric.",
                name=name,
            )
            return replace(found, remark=remark) if found.set_aside not in (None, IDENTIFIER, _CONSTANT) else found
    evidence = spellings(cells)
    numbers = read_numbers(cells, clear_mark([evidence]) or table_mark or ".")
    values = numbers.values[~np.isnan(numbers.values)]
    ordered = np.sort(values)
    words = 0 if numbers.unreadable is None else int(numbers.unreadable.sum())
    if kind is None:
        if not len(values) and not words:
            return ColumnType(set_aside=code("always blank"))
        distinct = int(np.count_nonzero(ordered[1:] != ordered[:-1])) + bool(len(values))
        if words > 0.1 * (words + len(values)):
            kinds_of_word = len(pc.unique(as_text(cells.filter(numbers.unreadable))))
            if distinct <= _FEW_VALUES or kinds_of_word > distinct / 2:
                remark = say(
                    "'{name}' mixes numbers and words, and is read as text. If it is numeric, list it in data.numeric.",
                    name=name,
                )
                return _as_categories(name, cells, remark if len(values) > 0.1 * words else None)
        if distinct == 1 and len(values) == len(cells):
            return ColumnType(set_aside=_CONSTANT)
        if reason := _numbers_identify(name, values, distinct, table_rows):
            return ColumnType(set_aside=reason)
    # Cells past the first few may be the only ones that show the mark, or that need one.
    fuller = numbers if numbers.unreadable is not None else evidence
    mark = choose_mark(name, replace(fuller, ambiguous=fuller.ambiguous or evidence.ambiguous), table_mark, separator)
    sizes = np.abs(ordered[np.isfinite(ordered)])
    usual = np.quantile(sizes, 0.9) if len(sizes) else 0
    percent: Percent = "whole" if numbers.percent or usual >= 10 else "fraction" if usual <= 1 else "unclear"
    return ColumnType(Feature(name, "number", mark, percent))


def rows_to_infer_from(training: Mask, columns: int) -> Ints:
    """The training rows, or a sample of 10,000 to 50,000 of them."""
    rows, most = np.flatnonzero(training), max(10_000, min(50_000, _CELLS_TO_INFER_FROM // columns))
    return rows if len(rows) <= most else np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def infer_types(
    cells: Mapping[str, Cells],
    kinds: Mapping[str, Kind],
    table_rows: int,
    decimal: DecimalMark | None = None,
    separator: str | None = None,
) -> dict[str, ColumnType]:
    """The type of each column, from its training `cells`. The user's `kinds` and `decimal` overrule the guesses."""
    table_mark = decimal or clear_mark(on_all_cores(spellings, list(cells.values())))

    def type_of(name: str) -> ColumnType:
        return _infer(name, cells[name], kinds.get(name), table_rows, table_mark, separator)

    return dict(zip(cells, on_all_cores(type_of, list(cells)), strict=True))
