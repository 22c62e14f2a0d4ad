"""Finding the column names among the first rows of a text file or a sheet."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from woeflow._utils.errors import WoeflowError, listing
from woeflow.dataset.cells import BLANKS
from woeflow.dataset.columns import loose_name
from woeflow.dataset.names import UNNAMED
from woeflow.io.labelled_rows import is_figure
from woeflow.io.limits import check_width

HEADER_HELP = (
    "Set data.header_row (--header-row) to the number of the row with the column names, "
    "or to 0 if there is none: the columns are then column_1, column_2 and so on."
)
_ROWS_TO_COMPARE = 30
_COLUMNS_TO_COMPARE = 200

Row = Sequence[str]


def filled(row: Row) -> dict[int, str]:
    """The cells that hold something, by their place."""
    return {at: text for at, cell in enumerate(row) if (text := cell.strip())}


def _shape(cell: str) -> str:
    """What `L17` shares with `L2048`, and one amount with another."""
    return "0" if is_figure(cell) else re.sub(r"\d+", "0", cell.casefold())


class Below:
    """What the columns hold under a row that may be the header."""

    def __init__(self, header: Row, rows: Sequence[Row]) -> None:
        self._rows = [row[:_COLUMNS_TO_COMPARE] for row in rows[:_ROWS_TO_COMPARE] if row != header]

    @cached_property
    def _shapes(self) -> dict[int, Counter[str]]:
        shapes: dict[int, Counter[str]] = {}
        for row in self._rows:
            for at, cell in filled(row).items():
                if cell not in BLANKS:
                    shapes.setdefault(at, Counter())[_shape(cell)] += 1
        return shapes

    @cached_property
    def numeric(self) -> set[int]:
        return {at for at, shapes in self._shapes.items() if 2 * shapes["0"] > shapes.total()}

    def fits(self, at: int, cell: str) -> bool:
        return _shape(cell) in self._shapes.get(at, ())

    def holds(self, row: Row) -> bool:
        """Whether `row` reads like one more of these rows."""
        cells = {at: cell for at, cell in filled(row[:_COLUMNS_TO_COMPARE]).items() if cell not in BLANKS}
        alike = [cell for at, cell in cells.items() if self.fits(at, cell)]
        has_id = any(not is_figure(cell) and re.search(r"\d", cell) for cell in alike)
        if len(cells) == 1:  # A year or a date can be a title.
            return has_id or (bool(alike) and len(self._shapes) == 1)
        return has_id or 2 * len(alike) > len(cells) or (len(alike) > 1 and 2 * len(alike) >= len(self.numeric))

    def is_named_by(self, row: Row) -> bool:
        """Whether nothing in `row` reads like a value, so that a message may quote it."""
        cells = filled(row[:_COLUMNS_TO_COMPARE])
        if any(cell in BLANKS or "@" in cell or is_figure(cell) or self.fits(at, cell) for at, cell in cells.items()):
            return False
        return 2 * len(self.numeric & cells.keys()) > len(self.numeric)

    def has_values_like(self, row: Row) -> bool:
        """Whether `row` is no header: it has figures or blanks where these rows have figures."""
        cells = {at: cell for at, cell in filled(row).items() if at in self.numeric}
        names = sum(cell not in BLANKS and not is_figure(cell) for cell in cells.values())
        if self.holds(row):
            return 2 * names <= len(self.numeric) and not _counts_up(row)
        return not names and (bool(cells) or len(self.numeric) > 1)


@dataclass(frozen=True)
class Header:
    at: int
    """Its position among the rows, or -1 for none."""
    cells: Row = ()
    certain: bool = False
    """If not, the cells may be a borrower's."""


def full_rows(rows: Sequence[Row]) -> list[int]:
    """The rows that are about as full as most, which titles are not."""
    counts = [sum(map(bool, map(str.strip, row))) for row in rows]
    fullness = sorted(filter(None, counts))
    return [at for at, count in enumerate(counts) if count and count > 0.6 * fullness[len(fullness) // 2]]


def most_names(rows: Sequence[Row], candidates: Sequence[int], expected: Collection[str]) -> tuple[int, int]:
    """The first of the `candidates` with the most `expected` names, and how many it has."""
    wanted = set(map(loose_name, expected))
    best, most = candidates[0], 0
    for at in candidates:
        if most == len(wanted):
            break
        if (found := len(wanted.intersection(map(loose_name, rows[at])))) > most:
            best, most = at, found
    return best, most


def _counts_up(row: Row) -> bool:
    """As do columns that are named by their place, or by years."""
    numbers = [int(cell) for cell in filled(row).values() if cell.isdecimal() and len(cell) < 9]
    return len(numbers) > 1 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def find_header(file: str, rows: Sequence[Row], expected: Collection[str], given: int | None) -> Header:
    """The row with the most `expected` names, or else the first that is about as full as the rows below."""
    if given is not None and given > len(rows):
        raise WoeflowError(f"{file} has no row {given}. {HEADER_HELP}")
    if given == 0:
        return Header(-1)
    full = full_rows(rows)
    if not full:
        raise WoeflowError(f"{file} is empty. Export the table again.")
    at, names = most_names(rows, [given - 1] if given else full, expected)
    row, below = rows[at], Below(rows[at], rows[at + 1 :])
    by_place = bool(expected) and all(map(UNNAMED.fullmatch, expected))
    if not names and by_place and not given:
        if at == 0 and not below.is_named_by(row):
            return Header(-1)
        raise WoeflowError(f"{file} may or may not start with a header or a title. {HEADER_HELP}")
    # One name can be met by chance, as a target called `default` is among its own labels.
    has_values = names < 2 and below.has_values_like(row) and (not names or below.holds(row))
    if has_values and not given:
        raise WoeflowError(f"{file} seems to have no header: row {at + 1} holds values. {HEADER_HELP}")
    certain = not has_values if names else below.is_named_by(row)
    if expected and not (names or by_place or certain):
        raise WoeflowError(
            f"{file} has no header with {listing(f'{name!r}' for name in expected)}. Correct the name, or the "
            f"separator. Or: {HEADER_HELP}"
        )
    for above in range(0 if given else at):
        if below.holds(rows[above]) and not _counts_up(rows[above]):
            raise WoeflowError(
                f"{file}, row {above + 1}, reads like a borrower's row, but is above the header in row {at + 1}. "
                f"Move the header to the top, or set data.header_row (--header-row) to {at + 1} to skip what is above."
            )
    return Header(at, row, certain)


def column_names(file: str, header: Row, width: int, *, certain: bool = True) -> list[str]:
    """Tidy names for `width` columns; those without one are called by their place."""
    check_width(file, width)
    cells = [" ".join(unicodedata.normalize("NFC", cell).lstrip("\ufeff").split()) for cell in header[:width]]
    names = [cell or f"column_{place}" for place, cell in enumerate(cells + [""] * (width - len(cells)), 1)]
    uses = Counter(name.casefold() for name in names)
    repeated = {place: name for place, name in enumerate(names, 1) if uses[name.casefold()] > 1}
    if repeated and not certain:
        raise WoeflowError(
            f"{file} has duplicate column names, in columns {listing(repeated)}. Give each column its own name. "
            f"Or: {HEADER_HELP}"
        )
    if repeated:
        shown = listing(dict.fromkeys(repeated.values()))
        raise WoeflowError(f"{file} has duplicate column names: {shown}. Give each column its own name.")
    return names
