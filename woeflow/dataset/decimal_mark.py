"""Which decimal mark a training table uses. Scoring never asks: it follows the model."""

import numpy as np

from woeflow._utils.errors import WoeflowError
from woeflow.dataset.cells import Cells, Numbers, is_text, read_written_numbers
from woeflow.dataset.schema import DecimalMark

_ROWS_FOR_SPELLINGS = 2_000


def spellings(cells: Cells) -> Numbers:
    """What the first cells say about the decimal mark."""
    return read_written_numbers(cells[:_ROWS_FOR_SPELLINGS]) if is_text(cells) else Numbers(np.empty(0))


def _votes(column: Numbers) -> tuple[int, int]:
    """For the point and for the comma. So few cells that they may be slips, such as 45,00 among 45,000s, have none."""
    least = max(0.05 * column.marks_either, 0.01 * np.count_nonzero(~np.isnan(column.values)))
    return column.marks_point * (column.marks_point > least), column.marks_comma * (column.marks_comma > least)


def clear_mark(evidence: list[Numbers]) -> DecimalMark | None:
    """The decimal mark that the spellings show, if they show one."""
    point, comma = np.sum([(0, 0), *map(_votes, evidence)], axis=0)
    return "." if point > comma else "," if comma > point else None


def choose_mark(name: str, evidence: Numbers, table_mark: DecimalMark | None, separator: str | None) -> DecimalMark:
    """A column's decimal mark: by its own spellings, or else by those of the whole table."""
    mark = clear_mark([evidence]) or table_mark
    if mark is None and evidence.ambiguous and ("," in evidence.ambiguous or separator == ";"):
        raise WoeflowError(
            f"Column '{name}' has numbers such as 1{evidence.ambiguous[-4]}234, which can be read in two ways. "
            "Set data.decimal (--decimal) to the decimal mark, '.' or ','."
        )
    return mark or "."
