"""Deciding, from training rows, whether a column holds numbers, categories, or nothing to learn from."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from woeflow.core.columns import Floats
from woeflow.core.errors import WoeflowError
from woeflow.core.schema import DecimalMark, Feature, Kind
from woeflow.data.cells import Cells, Numbers, as_text, is_text, read_labels, read_numbers, read_written_numbers
from woeflow.data.dates import look_like_dates
from woeflow.data.header import UNNAMED
from woeflow.data.names import says_id, says_personal

IDENTIFIER = "an identifier"
_ROWS_FOR_SPELLINGS = 2_000
_FEW_VALUES = 20
_FEW_NAMES = 3


@dataclass(frozen=True)
class Finding:
    feature: Feature | None = None
    set_aside: str | None = None
    remark: str | None = None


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


def _numbers_identify(name: str, values: Floats, table_rows: int) -> str | None:
    """Why whole numbers are labels of rows. Being unique is not enough: amounts often are."""
    if len(values) < _FEW_VALUES or not np.isfinite(values).all() or (values % 1).any():
        return None
    distinct = len(np.unique(values))
    if distinct == len(values):
        span, steps = np.ptp(values), np.diff(values)
        in_order = bool((steps > 0).all() or (steps < 0).all())
        if not says_id(name) and (
            span < 1.1 * table_rows or (in_order and span < 10 * table_rows) or (UNNAMED.fullmatch(name) and in_order)
        ):
            return "a row number"
    same_length = values.min() >= 1e9 and values.max() < 10 * values.min()
    if (says_id(name) and distinct > 0.1 * len(values) and distinct > _FEW_VALUES) or (
        same_length and distinct > 0.9 * len(values)
    ):
        return IDENTIFIER
    return None


def _as_categories(name: str, cells: Cells, remark: str | None = None) -> Finding:
    labels = read_labels(cells).distinct()
    rows = labels.counts()
    filled = rows[:-1].sum()
    if np.count_nonzero(rows) <= 1:
        return Finding(set_aside="constant")
    if says_personal(name) and len(labels.names) > _FEW_NAMES:
        return Finding(set_aside="a name or address")
    recurring = rows[:-1][rows[:-1] >= 10].sum()
    if len(labels.names) > _FEW_VALUES:
        if says_id(name) and len(labels.names) > 0.1 * filled:
            return Finding(set_aside=IDENTIFIER)
        words = np.mean([label.count(" ") + 1 for label in labels.names[:1000]])
        if recurring < 0.2 * filled or words > 6:
            return Finding(set_aside="an identifier, a name or free text: its values hardly repeat", remark=remark)
    return Finding(Feature(name, "category"), remark=remark)


def are_codes(cells: Cells) -> bool:
    """Whether digits must stay text, to keep their leading zeros or their last places."""
    if pa.types.is_integer(cells.type):
        return bool((pc.max(cells).as_py() or 0) > 2**53)
    return is_text(cells) and bool(pc.any(pc.match_substring_regex(cells, r"^\s*(0\d+|\d{16,})\s*$")).as_py())


def infer(
    name: str, cells: Cells, kind: Kind | None, table_rows: int, table_mark: DecimalMark | None, separator: str | None
) -> Finding:
    """What the training `cells` of a column are. A `kind` from the user settles it."""
    if kind == "category":
        return Finding(Feature(name, "category"))
    if kind is None:
        if look_like_dates(cells):
            return Finding(set_aside="a raw date")
        if pa.types.is_binary(cells.type) or pa.types.is_duration(cells.type):
            return Finding(set_aside="neither numbers nor text")
        if pa.types.is_boolean(cells.type) or are_codes(cells):
            return _as_categories(name, cells)
    evidence = spellings(cells)
    numbers = read_numbers(cells, clear_mark([evidence]) or table_mark or ".")
    values = numbers.values[~np.isnan(numbers.values)]
    words = 0 if numbers.unreadable is None else int(numbers.unreadable.sum())
    if kind is None:
        if not len(values) and not words:
            return Finding(set_aside="always blank")
        distinct = len(np.unique(values))
        if words > 0.1 * (words + len(values)):
            kinds_of_word = len(pc.unique(as_text(cells.filter(numbers.unreadable))))
            if distinct <= _FEW_VALUES or kinds_of_word > distinct / 2:
                remark = (
                    f"'{name}' mixes numbers and words, and is read as text. If it is numeric, list it in data.numeric."
                )
                return _as_categories(name, cells, remark if len(values) > 0.1 * words else None)
        if distinct == 1 and len(values) == len(cells):
            return Finding(set_aside="constant")
        if reason := _numbers_identify(name, values, table_rows):
            return Finding(set_aside=reason)
    # Cells past the first few may be the only ones that show the mark, or that need one.
    fuller = numbers if numbers.unreadable is not None else evidence
    mark = choose_mark(name, replace(fuller, ambiguous=fuller.ambiguous or evidence.ambiguous), table_mark, separator)
    fraction = (
        not numbers.percent and len(values) > 0 and bool(np.mean(np.abs(values) <= 1) > 0.9 and (values % 1).any())
    )
    return Finding(Feature(name, "number", mark, fraction))
