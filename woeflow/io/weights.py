"""The weight column: sampling weights, or counts of loans."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from woeflow._utils.errors import WoeflowError
from woeflow.dataset.cells import Cells, read_numbers
from woeflow.dataset.columns import Floats, Ints, Mask
from woeflow.dataset.decimal_mark import clear_mark, spellings
from woeflow.dataset.schema import DecimalMark
from woeflow.io.source import Piece, joined

MOST_COUNTED_LOANS = 50_000_000
_CELLS_PER_PIECE = 5_000_000


def read_weights(name: str, cells: Cells, used: Mask, decimal: DecimalMark | None = None) -> Floats:
    weights = read_numbers(cells, decimal or clear_mark([spellings(cells)]) or ".").values
    if (wrong := used & ~(np.isfinite(weights) & (weights >= 0))).any():
        raise WoeflowError(
            f"The weight '{name}' is blank, negative or not a number in data row {wrong.argmax() + 1:,}. "
            "Give every row a weight of 0 or more."
        )
    return weights


def as_counts(name: str, weights: Floats) -> Ints:
    if (wrong := weights % 1 != 0).any():
        raise WoeflowError(
            f"The count '{name}' is not a whole number in data row {wrong.argmax() + 1:,}. Correct it, or set "
            "data.weight_kind to sampling."
        )
    if weights.sum() > MOST_COUNTED_LOANS:
        raise WoeflowError(
            f"The counts in '{name}' add up to over {MOST_COUNTED_LOANS:,} loans, the limit. Use a sample of them."
        )
    return weights.astype(np.int64)


@dataclass(frozen=True)
class _Repeated:
    piece: Piece
    rows: Ints

    def read(self, columns: Sequence[str] | None = None) -> pa.Table:
        return self.piece.read(columns).take(self.rows)


def ungrouped(pieces: Sequence[Piece], name: str, decimal: DecimalMark | None, width: int) -> list[Piece]:
    """With each row as often as its count says. So every later step, the split too, sees the loans one by one."""
    columns = [piece.read([name])[name] for piece in pieces]
    if not sum(map(len, columns)):
        return list(pieces)
    cells = joined(columns)
    counts = as_counts(name, read_weights(name, cells, np.ones(len(cells), bool), decimal))
    most, repeated = max(_CELLS_PER_PIECE // width, 1000), list[Piece]()
    for piece, own in zip(pieces, np.split(counts, np.cumsum(list(map(len, columns)))[:-1]), strict=True):
        rows = np.repeat(np.arange(len(own), dtype=np.int32), own)
        repeated += [_Repeated(piece, rows[start : start + most]) for start in range(0, len(rows), most)]
    return repeated
