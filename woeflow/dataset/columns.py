"""Columns in memory, which are numbers or labels, and how names and labels are matched."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeAlias
from unicodedata import normalize
from zlib import crc32

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from woeflow._utils.errors import WoeflowError, did_you_mean, listing

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]


_WHOLE_WITH_ZEROS = re.compile(r"(-?(?:0|[1-9]\d*))[.,]0{1,2}")


def sums_by(groups: Ints, weights: Floats, size: int) -> Floats:
    return np.asarray(np.bincount(groups, weights, size), np.float64)


def label_of(value: Any) -> str:
    """A cell as a category's name: `1`, `1.0` and `"1"` are one name, as are `True` and `"true"`."""
    if isinstance(value, str):
        text = normalize("NFC", value.strip())
        whole = text.endswith("0") and _WHOLE_WITH_ZEROS.fullmatch(text)
        return whole[1] if whole else text
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    if isinstance(value, Decimal):
        return f"{value:f}".rstrip("0").rstrip(".") if "." in f"{value:f}" else f"{value:f}"
    return label_of(as_written(value)) if isinstance(value, bytes) else str(value)


def as_written(value: Any) -> str:
    """A cell as a file would hold it. Text stays as it is: `45,00` names the category 45, but may be no number."""
    if isinstance(value, str):
        return value
    return value.decode(errors="replace") if isinstance(value, bytes) else label_of(value)


def are_whole(values: Floats) -> bool:
    """Blanks aside."""
    return not (values > np.floor(values)).any()


def number_text(value: float) -> str:
    """The shortest text that reads back as exactly `value`."""
    return repr(value + 0.0).removesuffix(".0")


def key_of(value: Any) -> str:
    """What a category is matched by: its name, in any letter case."""
    return label_of(value).lower()


def special_number(value: float | str) -> float:
    """What stands for a special value in a column of numbers.

    For a word, such as `90+`, that is a number near -1e29 which follows from the word, and which 32 bits hold exactly.
    """
    return -(2.0**96) * (1 + crc32(key_of(value).encode()) % 2**23 / 2**23) if isinstance(value, str) else float(value)


@dataclass(frozen=True)
class Labels:
    """A column of categories: positions in `names`, and -1 for a blank."""

    codes: Ints
    names: list[str]
    ordered: bool = False

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> "Labels":
        return Labels(self.codes[rows], self.names, self.ordered)

    def spread(self, by_name: Iterable[Any], blank: Any, dtype: Any) -> NDArray[Any]:
        """A value for each row, given one for each name."""
        return np.array([*by_name, blank], dtype).take(self.codes)

    def counts(self, weights: Floats | None = None) -> NDArray[Any]:
        """The rows of each name, followed by the blank ones."""
        return np.roll(np.bincount(self.codes + 1, weights, len(self.names) + 1), -1)

    def distinct(self) -> "Labels":
        """The same column with one name for each category, its commonest spelling, and none empty."""
        keys = [name.lower() for name in self.names]
        if len(set(keys)) == len(keys) and all(keys):
            return self
        rows = self.counts()
        spelling: dict[str, str] = {}
        for level in sorted(range(len(keys)), key=lambda level: (-rows[level], self.names[level])):
            spelling.setdefault(keys[level], self.names[level])
        position = {key: at for at, key in enumerate(dict.fromkeys(filter(None, keys)))}
        codes = self.spread((position.get(key, -1) for key in keys), -1, np.int32)
        return Labels(codes, [spelling[key] for key in position], self.ordered)

    def to_arrow(self) -> pa.Array:
        """As text, null where blank."""
        return pa.array([*(name or None for name in self.names), None], pa.string()).take(
            np.where(self.codes < 0, len(self.names), self.codes)
        )

    @classmethod
    def of_cells(cls, cells: Iterable[Any], name_of: Callable[[Any], str] = label_of) -> "Labels":
        """With a name for each cell, which is quickest for a few."""
        names = ["" if cell is None or (isinstance(cell, float) and cell != cell) else name_of(cell) for cell in cells]
        return cls(np.arange(len(names)), names)

    @classmethod
    def from_arrow(cls, array: pa.Array | pa.ChunkedArray, name_of: Callable[[Any], str] = label_of) -> "Labels":
        encoded = array.dictionary_encode()
        if isinstance(encoded, pa.ChunkedArray):
            encoded = encoded.combine_chunks()
        names = cls.of_cells(encoded.dictionary.to_pylist(), name_of).names
        indices = encoded.indices.cast(pa.int32())
        return cls((indices.fill_null(-1) if indices.null_count else indices).to_numpy(), names)


Column: TypeAlias = Floats | Labels
Columns: TypeAlias = Mapping[str, Column]


def is_blank(column: Column) -> Mask:
    if isinstance(column, Labels):
        return column.spread((not name for name in column.names), True, bool)
    return np.isnan(column)


def stacked(first: Column, second: Column) -> Column:
    """One column's rows, then another's."""
    if isinstance(first, Labels) and isinstance(second, Labels):
        shifted = np.where(second.codes < 0, -1, second.codes + len(first.names))
        return Labels(np.concatenate([first.codes, shifted]), first.names + second.names).distinct()
    return np.concatenate([first, second])


def loose_name(name: object) -> str:
    """A column's name without its letter case, spaces and underscores."""
    return re.sub(r"[\s_]+", "", str(name)).casefold()


def match_column(name: str, columns: Iterable[str]) -> str | None:
    """The column that `name` means: the same name, or else the only one spelt nearly so."""
    columns = list(columns)
    if name in columns:
        return name
    wanted = loose_name(name)
    alike = [column for column in columns if loose_name(column) == wanted]
    return alike[0] if len(alike) == 1 else None


def _remedy(name: str, columns: list[str]) -> str:
    first = re.match(r"(?:greater_of_)?(.+?)_(?:to|less|plus|and|if)_.", name)
    if first and match_column(first[1], columns):
        return " If it is a discovered feature, first copy its formula from reports/discovered.csv into `derive`."
    return did_you_mean(name, columns) or " Correct it."


def find_column(name: str, columns: Iterable[str], key: str, among: str = "a column of the table") -> str:
    columns = list(columns)
    found = match_column(name, columns)
    if found is None:
        raise WoeflowError(f"{key} names '{name}', which is not {among}.{_remedy(name, columns)}")
    return found


def require_columns(names: Iterable[str], columns: Iterable[str], where: str) -> dict[str, str]:
    """The column for each name. Names without one are an error."""
    columns = list(columns)
    exact = set(columns)
    found = {name: name if name in exact else match_column(name, columns) for name in names}
    if missing := [f"'{name}'" for name, column in found.items() if column is None]:
        raise WoeflowError(
            f"{where} lacks the column{'s' * (len(missing) > 1)} {listing(missing)}. Add or rename what is missing."
        )
    return {name: str(column) for name, column in found.items()}
