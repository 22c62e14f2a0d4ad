"""Training in this process, without DVC, for benchmarks of accuracy."""

import contextlib
import io
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from tests.in_process import run_stages


@contextlib.contextmanager
def trained(
    table: pd.DataFrame, changes: Mapping[str, Any], declined: pd.DataFrame | None = None
) -> Iterator[dict[str, Any]]:
    """Run quietly in a scratch folder, which is current within the block; yield the metrics, also as `champion`."""
    with TemporaryDirectory() as folder, contextlib.chdir(folder):
        if declined is not None:
            Path("data/declined").mkdir(parents=True)
            declined.to_parquet("data/declined/declined.parquet")
        with contextlib.redirect_stdout(io.StringIO()):
            metrics = run_stages(table, {"evaluate.champion": "best", **changes})
        yield metrics | {"champion": metrics[json.loads(Path("reports/champion.json").read_text())["champion"]]}
