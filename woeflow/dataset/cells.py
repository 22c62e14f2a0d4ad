"""Reading cells as people write them. Training, scoring and the Python API all type a column by `type_cells`."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from woeflow._utils.files import PLAIN_NUMBER
from woeflow.dataset.categories import TRUTH_VALUES
from woeflow.dataset.columns import Column, Floats, Labels, Mask, key_of, label_of, special_number
from woeflow.dataset.schema import DecimalMark, Feature, Percent

Cells: TypeAlias = pa.Array | pa.ChunkedArray
"""As a file holds them."""
AnyCells: TypeAlias = Cells | NDArray[Any] | Labels
"""Or as a DataFrame does: numpy's numbers or booleans, or anything else by its distinct values, as written."""

# By exact spelling: "none" in lower case is more often a category than a blank.
BLANKS = (
    *("", "NA", "N/A", "n/a", "na", "N.A.", "n.a.", "#N/A", "#NA", "<NA>", "NaN", "nan", "NAN"),
    *("NULL", "null", "Null", "(null)", "None", "\\N", "?", ".", "-", "--", "—", "–"),
)
_BLANK_SET, _BLANK_CELLS = frozenset(BLANKS), pa.array(BLANKS)
BLANK_WORDS = ("none", "missing", "blank")
"""In any letter case, these too are blanks among numbers."""
_CURRENCY = r"\p{Sc}|US\$|R\$|HK\$|NT\$|USD|EUR|GBP|CHF|CNY|RMB|JPY|INR|PLN|SEK|CAD|AUD|kr\.?|zł|Kč|元|円|руб\.?"
_WITH_POINT = r"^[+-]?([1-9]\d{0,2}(,\d{2,3})*,\d{3}|\d*)(\.\d*)?([eE][+-]?\d+)?$"
_WITH_COMMA = r"^[+-]?([1-9]\d{0,2}(\.\d{3})+|\d*)(,\d*)?([eE][+-]?\d+)?$"
_EITHER = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_LIKE_THOUSANDS = r"^[+-]?[1-9]\d{0,2}[.,]\d*$"


def is_text(cells: Cells) -> bool:
    return bool(pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type))


def as_arrow(cells: AnyCells) -> Cells:
    if isinstance(cells, Labels):
        return cells.to_arrow()
    return pa.array(cells) if isinstance(cells, np.ndarray) else cells


def as_text(cells: Cells) -> Cells:
    """Cells as trimmed text, null where they are blank."""
    if pa.types.is_floating(cells.type):  # Whole numbers keep their digits, with no exponent.
        whole = pc.and_(pc.equal(cells, pc.floor(cells)), pc.less(pc.abs(cells), 2.0**62))
        digits = pc.if_else(whole, cells, 0.0).cast(pa.int64(), safe=False).cast(pa.string())
        cells = pc.if_else(whole, digits, cells.cast(pa.string()))
    text = pc.utf8_trim_whitespace(cells.cast(pa.string()))
    return pc.if_else(pc.is_in(text, _BLANK_CELLS), pa.scalar(None, pa.string()), text)


def read_labels(cells: AnyCells) -> Labels:
    """Cells as categories. Every spelling of a blank gets the empty name."""
    if isinstance(cells, Labels):
        names = list(map(label_of, cells.names))
    else:
        cells = pa.array(cells) if isinstance(cells, np.ndarray) else cells
        cells = Labels.from_arrow(pa.array(_floats(cells)) if pa.types.is_float32(cells.type) else cells)
        names = cells.names
    return Labels(cells.codes, ["" if name in _BLANK_SET else name for name in names], cells.ordered)


@dataclass(frozen=True)
class Numbers:
    values: Floats
    unreadable: Mask | None = None
    """Cells that hold something other than a number or a blank. Their value is NaN."""
    marks_point: int = 0
    """The cells that only a decimal point explains."""
    marks_comma: int = 0
    marks_either: int = 0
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
        if (large := places < 0).any():
            unit = 10.0 ** -places[large]
            decimal[large] = np.round(wide[large] / unit) * unit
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
    return _read_numbers(cells, Feature("", "number", decimal, percent, usual=(0, 0)))


def _read_numbers(cells: AnyCells, feature: Feature) -> Numbers:
    if isinstance(cells, np.ndarray) and cells.dtype != bool:
        return Numbers(_widened(cells) if cells.dtype == np.float32 else np.asarray(cells, np.float64))
    if isinstance(cells, Labels):
        by_name = _read_numbers(pa.array(cells.names, pa.string()), feature)
        unreadable = None if by_name.unreadable is None else cells.spread(by_name.unreadable, False, bool)
        return Numbers(cells.spread(by_name.values, np.nan, np.float64), unreadable)
    cells = pa.array(cells) if isinstance(cells, np.ndarray) else cells
    if pa.types.is_boolean(cells.type):
        cells = cells.cast(pa.string())
    if not is_text(cells):
        if pa.types.is_temporal(cells.type) or pa.types.is_binary(cells.type):
            return Numbers(np.full(len(cells), np.nan), np.asarray(cells.is_valid()))
        return Numbers(_floats(cells))
    plain = _plain_numbers(cells, feature.decimal)
    if plain is not None and not _may_be_thousands(cells, plain, feature):
        return Numbers(plain)
    return _written_numbers(cells, feature)


def _plain_numbers(cells: Cells, mark: DecimalMark) -> Floats | None:
    """The quick reading, for text that holds only what a program would write."""
    if mark == ",":
        if pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    null = pa.scalar(None, cells.type)
    for is_blank in (lambda each: pc.equal(each, ""), lambda each: pc.is_in(each, _BLANK_CELLS)):  # The quicker first.
        with suppress(pa.ArrowInvalid):
            _floats(pc.if_else(is_blank(cells[:100]), null, cells[:100]))  # Arrow is slow to refuse a column of words.
            blank = is_blank(cells)
            filled = pc.if_else(blank, null, cells) if pc.any(blank).as_py() else cells
            values = _floats(filled)
            if np.count_nonzero(np.isnan(values)) == filled.null_count:
                return values
    return None


def _may_be_thousands(cells: Cells, values: Floats, feature: Feature) -> bool:
    if not feature.reaches_thousands or not (feature.either_mark or feature.whole):
        return False
    sizes = np.abs(values if feature.either_mark else values[values > np.floor(values)])
    return bool(((sizes >= 1) & (sizes < 1000)).any()) or are_padded(cells, feature.decimal)


def are_padded(cells: Cells, mark: DecimalMark) -> bool:
    """Whether any is written like 45.000, with the decimal `mark`."""
    return is_text(cells) and bool(pc.any(pc.ends_with(cells, f"{mark}000")).as_py())


def _bare_figures(text: Cells) -> tuple[Cells, Mask]:
    """The text without currency, spaces and the percent sign, and with any minus first; and where that sign stood."""
    text = pc.replace_substring_regex(pc.utf8_normalize(text, "NFKC"), _CURRENCY, "")
    text = pc.replace_substring_regex(pc.utf8_trim_whitespace(text), r"(\d)[ '’](\d{3})", r"\1\2")
    text = pc.replace_substring_regex(text, r"(\d)[ '’](\d{3})", r"\1\2")
    has_sign = _matches(text, r"%\)?$")
    text = pc.replace_substring_regex(text, r"\s*%(\)?)$", r"\1")
    return pc.replace_substring_regex(text, r"^\(\s*(.*?)\s*\)$|^(.+\d)-$|^[-−–]\s*(.*)$", r"-\1\2\3"), has_sign


def _reading(text: Cells, mark: DecimalMark) -> Floats:
    """With this decimal mark; NaN where the text is then no number."""
    plain = pc.replace_substring(text, "," if mark == "." else ".", "")
    plain = plain if mark == "." else pc.replace_substring(plain, ",", ".")
    valid = _matches(text, _WITH_POINT if mark == "." else _WITH_COMMA) & _matches(plain, PLAIN_NUMBER)
    valid |= _matches(text, "(?i)^[+-]?inf(inity)?$")
    return _floats(pc.if_else(valid, plain, pa.scalar(None, pa.string())))


def _believable(values: Floats, feature: Feature) -> Mask:
    low, high = feature.limits
    return (values >= low) & (values <= high) & (values == np.floor(values) if feature.whole else True)


def _chosen(text: Cells, own: Floats, other: Floats, feature: Feature) -> Floats:
    """Between the readings with the feature's own mark and with the other. Only the cell and the feature decide."""
    if feature.either_mark:  # 47.200 is whichever of 47.2 and 47200 training's values bear out, if just one is.
        unclear = _matches(text, _EITHER) & _believable(other, feature)
        own = np.where(unclear, np.where(_believable(own, feature), np.nan, other), own)
        return np.where(np.isnan(own) & ~unclear, other, own)
    if feature.reaches_thousands:  # 45,00 is more likely a slip for 45,000 than 45 in another convention.
        slips = _matches(text, _LIKE_THOUSANDS)
        if feature.whole:  # Training had no decimals, so 9.180 is 9180; and 45.000 is 45000, unless 45 fits too.
            unclear = _matches(text, _EITHER) & (np.abs(own) < 1000) & _believable(other, feature)
            own = np.where(unclear, np.where(_believable(own, feature), np.nan, other), own)
        other = np.where(slips, np.nan, other)
    return np.where(np.isnan(own), other, own)


def word_values(feature: Feature) -> dict[str, float]:
    """The words that a numeric feature takes, in lower case, with the number that stands for each."""
    own = {key_of(word): special_number(word) for word in feature.words}
    return (TRUTH_VALUES if feature.takes_true else {}) | own


def _written_numbers(cells: Cells, feature: Feature) -> Numbers:
    """The thorough reading of text, which also reports what the spellings say of the decimal mark."""
    encoded = pc.dictionary_encode(cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells, "encode")
    written, rows = as_text(encoded.dictionary), encoded.indices.to_numpy()
    blank = np.asarray(written.is_null()) | _matches(written, f"(?i)^({'|'.join(BLANK_WORDS)})$")
    is_bare = (blank | _matches(written, r"^-?[\d.,]+$")).all()
    text, has_sign = (written, np.zeros(len(written), bool)) if is_bare else _bare_figures(written)
    with_point, with_comma, either = _reading(text, "."), _reading(text, ","), _matches(text, _EITHER)
    values = _chosen(text, *((with_point, with_comma) if feature.decimal == "." else (with_comma, with_point)), feature)
    if feature.percent != "whole" and has_sign.any():  # Rounded, so that 13.5% is the same double as 0.135.
        values[has_sign] = np.round(values[has_sign] / 100, 12) if feature.percent == "fraction" else np.nan
    if (words := word_values(feature)) and len(others := np.flatnonzero(np.isnan(values) & ~blank)):
        values[others] = [words.get(key_of(word), np.nan) for word in written.take(others).to_pylist()]
    uses, no_point, no_comma = np.bincount(rows, minlength=len(text)), np.isnan(with_point), np.isnan(with_comma)
    return Numbers(
        values.take(rows),
        (np.isnan(values) & ~blank).take(rows),
        marks_point=int(uses[no_comma & ~no_point].sum()),
        marks_comma=int(uses[no_point & ~no_comma].sum()),
        marks_either=int(uses[either].sum()),
        ambiguous=text[int(either.argmax())].as_py() if either.any() else None,
        percent=bool(has_sign.any()),
    )


def read_written_numbers(cells: Cells) -> Numbers:
    """Text as numbers, with the evidence of its decimal mark."""
    return _written_numbers(cells, Feature("", "number", usual=(0, 0)))


class TypedColumn(NamedTuple):
    values: Column
    unreadable: Mask | None = None
    """The cells of a numeric feature that hold neither a number nor a blank. Their value is NaN."""


def type_cells(cells: AnyCells, feature: Feature) -> TypedColumn:
    if feature.kind == "category":
        return TypedColumn(read_labels(cells))
    numbers = _read_numbers(cells, feature)
    return TypedColumn(numbers.values, numbers.unreadable)
