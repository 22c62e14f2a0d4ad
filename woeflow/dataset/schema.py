"""What `prepare` decided about each column. Models carry it, so that scoring makes no new guess."""

from dataclasses import dataclass, field
from math import inf
from typing import Literal

from woeflow._utils.messages import Message
from woeflow.dataset.formulas.tree import ColumnKind, Formula

Kind = Literal["number", "category"]
WeightKind = Literal["sampling", "count"]
Percent = Literal["whole", "fraction", "unclear"]
DecimalMark = Literal[".", ","]
Range = tuple[float | None, float | None]
"""The lowest and the highest, each None where there is no limit."""


@dataclass(frozen=True)
class Feature:
    name: str
    kind: ColumnKind
    decimal: DecimalMark = "."
    percent: Percent = "whole"
    """Whether `13.5%` means 13.5 or 0.135, by the size of the training values; where that is unclear, it is flagged."""
    special_values: tuple[float | str, ...] = ()
    words: tuple[str, ...] = ()
    """Those that a numeric feature often holds, such as `90+`. Each is a special value.

    For a category that only formulas use: all that training held, unless new ones are to be expected.
    """
    whole: bool = False
    """Whether training's numbers were all whole, and none was written like 45.000."""
    usual: Range | None = None
    """A number beyond this is far outside what training held."""
    date_layout: str | None = None
    formula: Formula | None = None
    """How a derived feature follows from other columns."""
    blank_share: float | None = None
    """In training. It is kept for the columns that only formulas use, which have no bins to tell it."""
    fraction_share: float | None = None
    """Of training's positive numbers, those below 1."""
    zero_share: float | None = None
    """Of training's rows. It is kept only for amounts: a count may well be 0 in a whole segment."""
    either_mark: bool = False
    """Set for one file, whose separator suggests the other decimal mark than training's. No model stores it."""

    @property
    def limits(self) -> tuple[float, float]:
        low, high = self.usual or (None, None)
        return -inf if low is None else low, inf if high is None else high

    @property
    def reaches_thousands(self) -> bool:
        return max(map(abs, self.limits)) >= 1000

    @property
    def takes_true(self) -> bool:
        """Whether `true` and `false` are 1 and 0, as they are in a yes-or-no feature."""
        return self.usual in (None, (0, 1))


@dataclass(frozen=True)
class Target:
    name: str
    bad: tuple[str, ...]
    good: tuple[str, ...]
    others: tuple[str, ...] = ()
    """The outcomes that training left out, such as that of a loan which is still running."""


@dataclass(frozen=True)
class Origin:
    """What a model remembers of its training table, to read later ones alike."""

    target: Target
    id: str | None = None
    weight: str | None = None
    encoding: str | None = None
    separator: str | None = None
    weight_kind: WeightKind = "sampling"


@dataclass(frozen=True, kw_only=True)
class TableFacts:
    """What the settings and the file say about reading any of its columns."""

    rows: int
    decimal: DecimalMark | None = None
    separator: str | None = None
    date: str | None = None
    date_format: str | None = None
    kinds: dict[str, Kind] = field(default_factory=dict)
    special_values: dict[str, tuple[float | str, ...]] = field(default_factory=dict)
    in_percent: tuple[str, ...] = ()
    """The columns of a workbook that show fractions as percentages."""


@dataclass(frozen=True)
class Schema:
    origin: Origin
    columns: tuple[str, ...]
    """Every column but the target, in the table's order, and then the derived ones."""
    features: tuple[Feature, ...]
    set_aside: dict[str, str]
    """The code of the reason why each of these is no feature."""
    protected: tuple[str, ...] = ()
    benchmarks: tuple[str, ...] = ()
    sources: tuple[Feature, ...] = ()
    """The columns, and formulas of dates, that derived features use but that are no features themselves."""
    kept_raw: tuple[str, ...] = ()
    """Columns that are no features, but that the samples hold as they were read, for rules and the report."""
    facts: TableFacts = TableFacts(rows=0)
    leave_out: tuple[Formula, ...] = ()
    """The conditions that no row of the samples meets."""

    @property
    def feature_names(self) -> list[str]:
        return [feature.name for feature in self.features]


@dataclass(frozen=True)
class SampleSize:
    rows: int
    bads: int
    bad_rate: float


@dataclass(frozen=True)
class Summary:
    """What `prepare` found, for people to read. Nothing is learned from it."""

    file: str
    sha256: str
    rows: int
    samples: dict[str, SampleSize]
    left_out: dict[str, int]
    """Rows by reason, in the order in which they were left out. A reason is a code, unless it is in `own_reasons`."""
    unreadable: dict[str, int]
    """Cells of numeric columns that held no number, by column."""
    remarks: tuple[Message, ...]
    own_reasons: tuple[str, ...] = ()
    left_out_by_month: dict[str, dict[str, int]] = field(default_factory=dict)
    still_open: int = 0
    """The loans that are left out only for having no outcome yet, by a rule or not."""
    still_open_by_month: dict[str, int] = field(default_factory=dict)
    idle_rules: tuple[Message, ...] = ()
    """A note on each rule of data.leave_out that holds for no row."""
