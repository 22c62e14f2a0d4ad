"""A table as a DataFrame, read as the pipeline reads it."""

from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from woeflow._utils.parallel import on_all_cores
from woeflow.dataset.cells import as_text, is_text, read_numbers
from woeflow.dataset.decimal_mark import choose_mark, clear_mark, spellings
from woeflow.dataset.inference import are_codes
from woeflow.io.settings import ReadSettings
from woeflow.io.source import joined, open_table


def read_table(path: str | PathLike[str], **settings: Any) -> pd.DataFrame:
    """Read a file as it was saved. A column of numbers only becomes numeric; codes and all else stay text.

    `settings` are `encoding`, `separator`, `header_row`, `sheet` and `decimal`, as under `data` in params.yaml.

    Examples
    --------
    >>> from tempfile import mkdtemp
    >>> from woeflow import read_table
    >>> from pathlib import Path
    >>> file = Path(mkdtemp(), "loans.csv")
    >>> _ = file.write_text("branch;rate\\n007;13,5%\\n012;9,25%\\n")
    >>> read_table(file)
      branch   rate
    0    007  13.50
    1    012   9.25
    """
    given = ReadSettings.parse(settings)
    source = open_table(Path(path).expanduser(), given)
    tables = list(source.batches()) or [pa.table({name: pa.array([], pa.string()) for name in source.columns})]
    cells = {name: joined([table[name] for table in tables]) for name in source.columns}
    evidence = dict(zip(cells, on_all_cores(spellings, list(cells.values())), strict=True))
    table_mark = given.decimal or clear_mark(list(evidence.values()))

    def typed(name: str) -> Any:
        if not is_text(cells[name]):
            return cells[name]
        unreadable = evidence[name].unreadable
        if unreadable is not None and not unreadable.any() and not are_codes(cells[name]):
            numbers = read_numbers(cells[name], choose_mark(name, evidence[name], table_mark, source.separator))
            if numbers.unreadable is None or not numbers.unreadable.any():
                return numbers.values
        return as_text(cells[name])

    frame: pd.DataFrame = pa.table(on_all_cores(typed, source.columns), source.columns).to_pandas()
    return frame
