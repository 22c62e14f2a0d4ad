"""Finding the column names among the first rows of a text file or a sheet."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence

from woeflow._utils.errors import WoeflowError, listing
from woeflow.dataset.columns import loose_name
from woeflow.dataset.names import UNNAMED
from woeflow.io.limits import check_width

HEADER_HELP = (
    "Set data.header_row (--header-row) to the number of the row with the column names, "
    "or to 0 if there is none: the columns are then column_1, column_2 and so on."
)
_NUMBER = re.compile(r"[-+]?\d[\d.,]*")


def _filled(row: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def _number_count(row: Sequence[str]) -> int:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in _filled(row))


def _reads_like_data(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether `row` has numbers wherever the next row has."""
    numeric = [at for at, cell in enumerate(below[0]) if _NUMBER.fullmatch(cell.strip())] if below else []
    cells = [row[at].strip() for at in numeric if at < len(row) and row[at].strip()]
    return bool(cells) and _number_count(cells) == len(cells)


def find_header(file: str, rows: Sequence[Sequence[str]], expected: Collection[str], given: int | None) -> int:
    """The header's position in `rows`, or -1 for none.

    It is the row with the most `expected` names, or else the first that is about as full as the rows below.
    """
    if given is not None:
        if given > len(rows):
            raise WoeflowError(f"{file} has no row {given}. {HEADER_HELP}")
        return given - 1
    fullness = sorted(len(_filled(row)) for row in rows if _filled(row))
    if not fullness:
        raise WoeflowError(f"{file} is empty. Export the table again.")
    usual = fullness[len(fullness) // 2]
    full = [at for at, row in enumerate(rows) if len(_filled(row)) > 0.6 * usual]
    wanted = {loose_name(name) for name in expected}
    matches = {at: len(wanted.intersection(map(loose_name, rows[at]))) for at in full[:10]}
    best = max(matches, key=lambda at: (matches[at], len(_filled(rows[at]))))
    header = best if matches[best] else full[0]
    below = [rows[at] for at in full if at > header]
    if not matches[best] and _reads_like_data(rows[header], below):
        if wanted and all(UNNAMED.fullmatch(name) for name in expected):
            return -1
        raise WoeflowError(f"{file} seems to have no header: its first row holds values. {HEADER_HELP}")
    if len(below) > 2 and _is_second_header(below):
        raise WoeflowError(
            f"{file} seems to have a second header row, or a row of units, under row {header + 1}. "
            f"Delete one of the two. Or: {HEADER_HELP}"
        )
    return header


def _is_second_header(below: Sequence[Sequence[str]]) -> bool:
    words = [cell for cell in _filled(below[0]) if len(cell) > 4 or cell.lower() not in "n/a nan na null none ? --"]
    numbers_below = min(_number_count(row) for row in below[1:20])
    return (
        _number_count(below[0]) == 0
        and numbers_below >= 2
        and len(words) == len(_filled(below[0]))
        and not any(character.isdigit() and not any(map(str.isalpha, cell)) for cell in words for character in cell)
    )


def column_names(file: str, header: Sequence[str], width: int) -> list[str]:
    """Tidy names for `width` columns; those without one are called by their place."""
    check_width(file, width)
    cells = [" ".join(unicodedata.normalize("NFC", cell).lstrip("\ufeff").split()) for cell in header[:width]]
    names = [cell or f"column_{place}" for place, cell in enumerate(cells + [""] * (width - len(cells)), 1)]
    uses = Counter(name.casefold() for name in names)
    repeated = dict.fromkeys(name for name in names if uses[name.casefold()] > 1)
    if repeated:
        raise WoeflowError(f"{file} has duplicate column names: {listing(repeated)}. Give each column its own name.")
    return names
