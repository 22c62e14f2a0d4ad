"""Reading cells as people write them. Training, scoring and the Python API all type a column by `type_cells`."""

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from woeflow._utils.files import PLAIN_NUMBER
from woeflow.dataset.columns import Column, Floats, Labels, Mask
from woeflow.dataset.schema import DecimalMark, Feature, Percent

Cells: TypeAlias = pa.Array | pa.ChunkedArray
"""As a file holds them."""
AnyCells: TypeAlias = Cells | NDArray[Any] | Labels
"""Or as a DataFrame does: numpy's numbers or booleans, or anything else by its distinct values."""

# By exact spelling: "none" in lower case is more often a category than a blank.
BLANKS = (
    *("", "NA", "N/A", "n/a", "na", "N.A.", "n.a.", "#N/A", "#NA", "<NA>", "NaN", "nan", "NAN"),
    *("NULL", "null", "Null", "(null)", "None", "\\N", "?", ".", "-", "--", "—", "–"),
)
_BLANK_SET = frozenset(BLANKS)
_CURRENCY = r"\p{Sc}|US\$|R\$|HK\$|NT\$|USD|EUR|GBP|CHF|CNY|RMB|JPY|INR|PLN|SEK|CAD|AUD|kr\.?|zł|Kč|元|円|руб\.?"
_WITH_POINT = r"^[+-]?([1-9]\d{0,2}(,\d{2,3})*,\d{3}|\d*)(\.\d*)?([eE][+-]?\d+)?$"
_WITH_COMMA = r"^[+-]?([1-9]\d{0,2}(\.\d{3})+|\d*)(,\d*)?([eE][+-]?\d+)?$"
_EITHER = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"


def is_text(cells: Cells) -> bool:
    return bool(pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type))


def as_text(cells: Cells) -> Cells:
    """Cells as trimmed text, null where they are blank."""
    if pa.types.is_floating(cells.type):  # Whole numbers keep their digits, with no exponent.
        whole = pc.and_(pc.equal(cells, pc.floor(cells)), pc.less(pc.abs(cells), 2.0**62))
        digits = pc.if_else(whole, cells, 0.0).cast(pa.int64(), safe=False).cast(pa.string())
        cells = pc.if_else(whole, digits, cells.cast(pa.string()))
    text = pc.utf8_trim_whitespace(cells.cast(pa.string()))
    return pc.if_else(pc.is_in(text, pa.array(BLANKS)), pa.scalar(None, pa.string()), text)


def read_labels(cells: AnyCells) -> Labels:
    """Cells as categories. Every spelling of a blank gets the empty name."""
    if not isinstance(cells, Labels):
        cells = Labels.from_arrow(pa.array(cells) if isinstance(cells, np.ndarray) else cells)
    return Labels(cells.codes, ["" if name in _BLANK_SET else name for name in cells.names], cells.ordered)


@dataclass(frozen=True)
class Numbers:
    values: Floats
    unreadable: Mask | None = None
    """Cells that hold something other than a number or a blank. Their value is NaN."""
    marks_point: int = 0
    marks_comma: int = 0
    ambiguous: str | None = None
    """One spelling, such as 1,234, whose value hangs on the decimal mark."""
    percent: bool = False


def _widened(narrow: NDArray[np.float32]) -> Floats:
    """32-bit floats as the decimals that they stand for, so that 0.2 stays on its side of a cut at 0.2."""
    wide = narrow.astype(np.float64)
    with np.errstate(all="ignore"):
        places = 6 - np.floor(np.log10(np.abs(wide)))
        scale = 10.0 ** np.clip(places, 0, 22)
        decimal = np.round(wide * scale) / scale
        return np.where(decimal.astype(np.float32) == narrow, decimal, wide)


def _floats(cells: Cells) -> Floats:
    if pa.types.is_float32(cells.type):
        return _widened(cells.to_numpy(zero_copy_only=False))
    if pa.types.is_decimal(cells.type):  # Arrow's direct cast can miss the nearest double.
        cells = cells.cast(pa.string())
    return np.asarray(cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))


def _matches(text: Cells, pattern: str) -> Mask:
    return np.asarray(pc.fill_null(pc.match_substring_regex(text, pattern), False))


def read_numbers(cells: AnyCells, decimal: DecimalMark = ".", percent: Percent = "whole") -> Numbers:
    """Cells as numbers. `decimal` decides only the spellings that could be read both ways."""
    if isinstance(cells, np.ndarray):
        return Numbers(_widened(cells) if cells.dtype == np.float32 else np.asarray(cells, np.float64))
    if isinstance(cells, Labels):
        by_name = read_numbers(pa.array(cells.names, pa.string()), decimal, percent)
        unreadable = None if by_name.unreadable is None else cells.spread(by_name.unreadable, False, bool)
        return Numbers(cells.spread(by_name.values, np.nan, np.float64), unreadable)
    if not is_text(cells):
        if pa.types.is_temporal(cells.type) or pa.types.is_binary(cells.type):
            return Numbers(np.full(len(cells), np.nan), np.asarray(cells.is_valid()))
        return Numbers(_floats(cells))
    if decimal == ".":
        filled = pc.if_else(pc.equal(cells, ""), pa.scalar(None, cells.type), cells)
        try:
            _floats(filled[:100])  # Arrow is slow to refuse a whole column of words.
            return Numbers(_floats(filled))
        except pa.ArrowInvalid:
            pass
    return read_written_numbers(cells, decimal, percent)


def read_written_numbers(cells: Cells, decimal: DecimalMark, percent: Percent = "whole") -> Numbers:
    """The thorough reading of text, which also reports what the spellings say of the decimal mark."""
    encoded = pc.dictionary_encode(cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells, "encode")
    text = as_text(encoded.dictionary)
    blank = np.asarray(text.is_null()) | _matches(text, "(?i)^(none|missing|blank)$")
    has_sign = np.zeros(len(text), bool)
    if not (blank | _matches(text, r"^-?[\d.,]+$")).all():
        text = pc.replace_substring_regex(pc.utf8_normalize(text, "NFKC"), _CURRENCY, "")
        text = pc.replace_substring_regex(pc.utf8_trim_whitespace(text), r"(\d)[ '’](\d{3})", r"\1\2")
        text = pc.replace_substring_regex(text, r"(\d)[ '’](\d{3})", r"\1\2")
        has_sign = _matches(text, r"%\)?$")
        text = pc.replace_substring_regex(text, r"\s*%(\)?)$", r"\1")
        text = pc.replace_substring_regex(text, r"^\(\s*(.*?)\s*\)$|^(.+\d)-$|^[-−–]\s*(.*)$", r"-\1\2\3")
    either = _matches(text, _EITHER)
    point = _matches(text, _WITH_POINT) & ~(either & (decimal == ","))
    comma = _matches(text, _WITH_COMMA) & ~(either & (decimal == "."))
    plain = pc.if_else(
        comma & ~point,
        pc.replace_substring(pc.replace_substring(text, ".", ""), ",", "."),
        pc.replace_substring(text, ",", ""),
    )
    readable = ((point | comma) & _matches(plain, PLAIN_NUMBER)) | _matches(text, "(?i)^[+-]?inf(inity)?$")
    readable &= ~(has_sign & (percent == "unclear"))
    values = _floats(pc.if_else(readable, plain, pa.scalar(None, pa.string())))
    if percent == "fraction" and has_sign.any():  # Rounded, so that 13.5% is the same double as 0.135.
        values = np.where(has_sign, np.round(values / 100, 12), values)
    rows = encoded.indices.to_numpy()
    return Numbers(
        values.take(rows),
        (~readable & ~blank).take(rows),
        marks_point=int((readable & point & ~comma & ~either).sum()),
        marks_comma=int((readable & comma & ~point & ~either).sum()),
        ambiguous=text[int(either.argmax())].as_py() if either.any() else None,
        percent=bool(has_sign.any()),
    )


class TypedColumn(NamedTuple):
    values: Column
    unreadable: Mask | None = None
    """The cells of a numeric feature that hold neither a number nor a blank. Their value is NaN."""


def type_cells(cells: AnyCells, feature: Feature) -> TypedColumn:
    if feature.kind == "category":
        return TypedColumn(read_labels(cells))
    numbers = read_numbers(cells, feature.decimal, feature.percent)
    return TypedColumn(numbers.values, numbers.unreadable)
