"""The `data` section of params.yaml: how to read the table, and the roles of its columns."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import Field, field_validator

from woeflow._utils.settings import Many, Settings, Value
from woeflow.dataset.schema import DecimalMark, Feature, Origin, WeightKind


class ReadSettings(Settings):
    """What is left unset is worked out from the file."""

    encoding: str | None = None
    separator: str | None = Field(None, min_length=1, max_length=1)
    header_row: int | None = Field(None, ge=0, le=1000)
    sheet: str | None = None
    decimal: DecimalMark | None = None

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            return name and "".encode(name).decode(name) + codecs.lookup(name).name
        except LookupError:
            raise ValueError(f"'{name}' is no known encoding. Use a name such as utf-8, cp1252 or gbk.") from None


@dataclass(frozen=True)
class Trained:
    """What a model knows of its training table. Given one, the reader takes the file for a list of applicants."""

    features: Sequence[Feature]
    origin: Origin


class ColumnCodes(Settings):
    column: str
    values: Many[float | str]


class LeaveOut(Settings):
    when: str
    reason: str = Field(min_length=1)


class DataSettings(ReadSettings):
    path: str
    target: str
    bad_label: Many[Value] = ()
    good_label: Many[Value] = ()
    id: str | None = None
    date: str | None = None
    weight: str | None = None
    weight_kind: WeightKind = "sampling"
    exclude: Many[str] = ()
    leave_out: Many[LeaveOut] = ()
    benchmark: Many[str] = ()
    protected: Many[str] = ()
    categorical: Many[str] = ()
    numeric: Many[str] = ()
    special_values: Many[float | str | ColumnCodes] = ()
    date_format: str | None = None
