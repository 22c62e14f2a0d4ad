"""A table in pieces, read by column and by row."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa

from woeflow._utils.errors import WoeflowError
from woeflow._utils.parallel import share_out
from woeflow.dataset.cells import Cells
from woeflow.dataset.columns import Ints
from woeflow.io.source import Piece, Source, joined


def _read_keys(names: list[str], piece: Piece) -> pa.Table:
    return piece.read(names)


def _read_rows(names: list[str], task: tuple[Piece, Ints]) -> pa.Table:
    return task[0].read(names).take(task[1])


@dataclass(frozen=True)
class Table:
    source: Source
    pieces: Sequence[Piece]
    piece_rows: list[slice]

    def read(self, names: Sequence[str], rows: Ints | None) -> dict[str, Cells]:
        if rows is None:
            tables = list(share_out(partial(_read_keys, list(names)), self.pieces, "Looking at the columns"))
        else:
            own = (rows[slice(*rows.searchsorted([span.start, span.stop]))] - span.start for span in self.piece_rows)
            tasks = [task for task in zip(self.pieces, own, strict=True) if len(task[1])]
            tables = list(share_out(partial(_read_rows, list(names)), tasks, "Looking at the columns"))
        return {name: joined([table[name] for table in tables]).combine_chunks() for name in names}


def table_and_keys(source: Source, pieces: Sequence[Piece], keys: list[str]) -> tuple[Table, dict[str, Cells]]:
    """Reading the `keys` whole also counts the rows of each piece."""
    tables = list(share_out(partial(_read_keys, keys), pieces, "Reading the outcomes"))
    ends = np.cumsum([0, *map(len, tables)]).tolist()
    if not ends[-1]:
        raise WoeflowError(f"{source.path} has a header but no rows. Export the table again.")
    table = Table(source, pieces, [slice(start, end) for start, end in pairwise(ends)])
    return table, {name: joined([each[name] for each in tables]) for name in keys}
