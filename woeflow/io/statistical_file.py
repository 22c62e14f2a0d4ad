"""A SAS, SPSS or Stata file, read in chunks through pyreadstat."""

import codecs
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from woeflow._utils.errors import WoeflowError
from woeflow.dataset.cells import as_text
from woeflow.dataset.columns import are_whole, key_of, label_of, match_column
from woeflow.dataset.names import says_age
from woeflow.dataset.schema import Feature
from woeflow.io.header import column_names
from woeflow.io.known import known_columns
from woeflow.io.rows import check_cells
from woeflow.io.settings import DataSettings, ReadSettings, Trained
from woeflow.io.statistical_dates import as_dates, clock_of
from woeflow.io.statistical_formats import is_user_defined

FORMATS = {
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS", "read_xport"),
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".por": ("SPSS", "read_por"),
    ".dta": ("Stata", "read_dta"),
}
_CELLS_PER_CHUNK = 2_000_000
_MOST_MISSING_CODES = 50
_MOST_CATEGORY_CODES = 30
_RECORD_BYTES = 80


def _word(letter: str) -> str:
    """A special missing value, as SAS writes it."""
    return f".{letter.upper()}"


class StatisticalFile:
    def __init__(self, path: Path, settings: ReadSettings, trained: Trained | None) -> None:
        self.path = path
        self.encoding = settings.encoding
        self.separator: str | None = None
        self.dropped: Counter[str] = Counter()
        self.percent_columns: set[str] = set()
        self._settings, self._trained = settings, trained
        self._program, self._reader = FORMATS[path.suffix.lower()]
        self._about = self._read(metadataonly=True)[1]
        stored = self._about.column_names
        # A transport file does not state its rows, so only a broken last record shows that it was cut short.
        if not stored or (self._reader == "read_xport" and path.stat().st_size % _RECORD_BYTES):
            raise self._damaged()
        if not self.encoding and trained and not trained.origin.separator and self._about.file_encoding != "UTF-8":
            self.encoding = trained.origin.encoding  # It had to be named for the training file, which was like this.
        self.columns = column_names(str(path), [name or "" for name in stored], len(stored))
        self._stored = dict(zip(self.columns, stored, strict=True))

    def _damaged(self) -> WoeflowError:
        return WoeflowError(f"{self.path} is damaged, cut short or no {self._program} file. Export it again.")

    def _read(self, **options: Any) -> tuple[dict[str, Any], Any]:
        import pyreadstat

        if self._reader not in ("read_xport", "read_por"):  # For those, it cannot tell the kinds of blank apart.
            options["user_missing"] = True
        if self.encoding and self._reader != "read_por":
            options["encoding"] = codecs.lookup(self.encoding).name  # The spelling that iconv knows too.
        read = getattr(pyreadstat, self._reader)
        try:
            return read(str(self.path), output_format="dict", disable_datetime_conversion=True, **options)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
            if isinstance(error, UnicodeError) or any(word in str(error) for word in ("encoding", "character set")):
                raise WoeflowError(
                    f"{self.path} has text that is not in {self.encoding or 'the expected encoding'}. "
                    "Set data.encoding (--encoding) to its encoding, such as cp1252 or gbk."
                ) from None
            raise self._damaged() from None

    def _chunks(self, names: Sequence[str]) -> Iterator[dict[str, Any]]:
        stored = [self._stored[name] for name in names]
        size, done = max(_CELLS_PER_CHUNK // len(names), 1), 0
        total = self._about.number_rows  # Some files do not state it.
        while not total or total < 0 or done < total:
            cells = self._read(usecols=stored, row_offset=done, row_limit=size)[0]
            rows = len(cells[stored[0]])
            if rows:
                yield {name: cells[self._stored[name]] for name in names}
            done += rows
            if rows < size:
                break
        if done < (total or 0):
            raise self._damaged()

    def _type(self, name: str) -> str:
        return str(self._about.readstat_variable_types[self._stored[name]])

    def _format(self, name: str) -> str | None:
        return self._about.original_variable_types.get(self._stored[name]) or None

    def _labels(self, name: str) -> dict[Any, str]:
        labels = self._about.variable_value_labels.get(self._stored[name], {})
        return {value: label for value, label in labels.items() if label and label.strip()}

    def _missing_ranges(self, name: str) -> list[tuple[Any, Any]]:
        """What SPSS was told to take for missing."""
        return [(each["lo"], each["hi"]) for each in self._about.missing_ranges.get(self._stored[name], ())]

    def _is_labelled_throughout(self, name: str, values: set[Any]) -> bool:
        missing = self._missing_ranges(name)
        ordinary = {value for value in values if not any(low <= value <= high for low, high in missing)}
        return bool(ordinary) and ordinary <= self._labels(name).keys()

    def _choice(self, name: str) -> bool | None:
        """Whether the model or the settings call for a column's labels, or for its codes. None if for neither."""
        outcomes: Sequence[Any] = ()
        if self._trained:
            if feature := self._features.get(name):
                return feature.kind == "category"
            if name == match_column(self._trained.origin.target.name, self.columns):
                outcomes = self._trained.origin.target.bad
        elif isinstance(data := self._settings, DataSettings):
            if name in (match_column(each, self.columns) for each in (*data.numeric, data.weight) if each):
                return False
            if name == match_column(data.target, self.columns):
                outcomes = (*data.bad_label, *data.good_label)
        if not outcomes:
            return None
        return not set(map(key_of, outcomes)).isdisjoint(map(key_of, self._labels(name).values()))

    @cached_property
    def _features(self) -> dict[str, Feature]:
        return known_columns(self.columns, self._settings, self._trained).features

    @cached_property
    def _labelled(self) -> set[str]:
        """The columns that are read as their labels. The whole file decides, so that all chunks are read alike."""
        choices = {name: self._choice(name) for name in self.columns if self._labels(name) and self._is_number(name)}
        seen: dict[str, set[Any]] = {name: set() for name, choice in choices.items() if choice is None}
        for chunk in self._chunks(list(seen)) if seen else ():
            for name, values in seen.items():
                if len(values) <= len(self._labels(name)) + _MOST_MISSING_CODES:  # Beyond that it is settled.
                    values.update(np.unique(self._numbers(chunk[name])[0].drop_null()).tolist())
        throughout = {name for name, values in seen.items() if self._is_labelled_throughout(name, values)}
        return throughout | {name for name, choice in choices.items() if choice}

    def _is_number(self, name: str) -> bool:
        return self._type(name) != "string"

    def missing_codes(self) -> dict[str, list[float]]:
        """The numbers that SPSS takes for missing, of those that a numeric column holds."""
        names = [name for name in self.columns if self._missing_ranges(name) and self._is_number(name)]
        found: dict[str, set[float]] = {name: set() for name in names if name not in self._labelled}
        for chunk in self._chunks(list(found)) if found else ():
            for name, codes in found.items():
                values = np.unique(self._numbers(chunk[name])[0].drop_null())
                for low, high in self._missing_ranges(name):
                    codes.update(values[(values >= low) & (values <= high)].tolist())
        return {name: sorted(codes) for name, codes in found.items() if 0 < len(codes) <= _MOST_MISSING_CODES}

    def coded_columns(self, among: Collection[str]) -> list[str]:
        """Those with a few whole numbers and a format of the SAS user's own, whose labels are in a catalogue."""
        names = [name for name in self.columns if name in among and self._is_number(name) and self._program == "SAS"]
        names = [name for name in names if not says_age(name)]  # Its format is one of bands.
        seen: dict[str, set[float]] = {name: set() for name in names if is_user_defined(self._format(name))}
        for chunk in self._chunks(list(seen)) if seen else ():
            for name, values in list(seen.items()):
                own = np.unique(self._numbers(chunk[name])[0].drop_null())
                values.update(own[: _MOST_CATEGORY_CODES + 1].tolist())
                if len(values) > _MOST_CATEGORY_CODES or not are_whole(own):
                    del seen[name]
            if not seen:
                break
        return list(seen)

    @staticmethod
    def _numbers(cells: Any) -> tuple[pa.Array, pa.Array | None]:
        """The numbers, and the letters of the special missing values if there are any."""
        try:
            return pa.array(cells, pa.float64(), from_pandas=True), None
        except (pa.ArrowInvalid, pa.ArrowTypeError):
            numbers = [None if isinstance(cell, str) else cell for cell in cells]
            letters = [cell if isinstance(cell, str) else None for cell in cells]
            return pa.array(numbers, pa.float64(), from_pandas=True), pa.array(letters, pa.string())

    def _column(self, name: str, cells: Any) -> pa.Array:
        if not self._is_number(name):
            return pc.utf8_rtrim_whitespace(pa.array(cells, pa.string(), from_pandas=True)).fill_null("")
        numbers, letters = self._numbers(cells)
        if clock := clock_of(self._program, self._format(name)):
            return as_dates(numbers.to_numpy(zero_copy_only=False), clock)
        if name in self._labelled:
            labels = self._labels(name)
            bare = {value for value in cells if value is not None and value == value}
            names = {value: _word(value) if isinstance(value, str) else label_of(value) for value in bare} | labels
            return pa.array([names.get(cell, "") for cell in cells], pa.string())
        if self._type(name) == "float":  # So that 0.2 is not taken for 0.20000000298.
            numbers = numbers.cast(pa.float32())
        elif self._type(name).startswith("int"):
            numbers = numbers.cast(pa.int64())
        if letters is None:
            return numbers
        words = pa.array([letter and _word(letter) for letter in letters.to_pylist()], pa.string())
        return pc.coalesce(words, as_text(numbers), "")

    def batches(self) -> Iterator[pa.Table]:
        for chunk in self._chunks(self.columns):
            table = pa.table([self._column(name, cells) for name, cells in chunk.items()], self.columns)
            check_cells(str(self.path), table)
            yield table
