"""Running the stages in this process, without DVC, for benchmarks of accuracy and for tests."""

import contextlib
import io
import json
from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import yaml

from benchmarks.timing import ROOT
from woeflow.core.params import parse_yaml

STAGES = ("prepare", "bin", "woe_iv", "rf_select", "merge_features", "train_models", "evaluate", "report")


def default_params(changes: Mapping[str, Any]) -> dict[str, Any]:
    """params.yaml without the sample's columns, and with `changes` by dotted key."""
    params = parse_yaml((ROOT / "params.yaml").read_bytes())
    params["data"] |= {
        "path": "loans.parquet",
        "target": "bad",
        "bad_label": 1,
        "id": None,
        "protected": [],
        "categorical": [],
    }
    for key, value in changes.items():
        *sections, last = key.split(".")
        section = params
        for name in sections:
            section = section[name]
        section[last] = value
    return params


def run_stages(table: pd.DataFrame | None, changes: Mapping[str, Any], last: str = "evaluate") -> dict[str, Any]:
    """Run the stages up to `last` in the current folder, and return the metrics by model."""
    params = default_params(changes)
    if table is not None:
        table.to_parquet("loans.parquet")
    Path("params.yaml").write_text(yaml.safe_dump(params, sort_keys=False, allow_unicode=True), encoding="utf-8")
    for stage in STAGES[: STAGES.index(last) + 1]:
        for arguments in [[name] for name in params["models"]] if stage == "train_models" else [[]]:
            import_module(f"stages.{stage}").main(*arguments)
    return {file.stem: json.loads(file.read_text()) for file in Path("reports/metrics").glob("*.json")}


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
            metrics = run_stages(table, changes)
        yield metrics | {"champion": metrics[json.loads(Path("reports/champion.json").read_text())["champion"]]}
