"""Running the stages in this process, without DVC, for benchmarks of accuracy."""

import contextlib
import io
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import yaml

from benchmarks.timing import ROOT
from stages import bin as bin_stage
from stages import evaluate, merge_features, prepare, rf_select, train_models, woe_iv
from woeflow.core.params import parse_yaml


def default_params(changes: Mapping[str, Any]) -> dict[str, Any]:
    """params.yaml without the sample's columns, and with `changes` by dotted key."""
    params = parse_yaml((ROOT / "params.yaml").read_bytes())
    params["data"] |= {"path": "loans.parquet", "target": "bad", "bad_label": 1, "id": None, "protected": [], "categorical": []}
    for key, value in changes.items():
        *sections, last = key.split(".")
        section = params
        for name in sections:
            section = section[name]
        section[last] = value
    return params


@contextlib.contextmanager
def trained(table: pd.DataFrame, changes: Mapping[str, Any], declined: pd.DataFrame | None = None) -> Iterator[dict[str, Any]]:
    """Run the pipeline up to `evaluate` in a scratch folder, which is current within the block; yield the metrics."""
    params = default_params(changes)
    with TemporaryDirectory() as folder, contextlib.chdir(folder):
        table.to_parquet("loans.parquet")
        Path("data/declined").mkdir(parents=True)
        if declined is not None:
            declined.to_parquet("data/declined/declined.parquet")
        Path("params.yaml").write_text(yaml.safe_dump(params, sort_keys=False))
        with contextlib.redirect_stdout(io.StringIO()):
            for stage in (prepare, bin_stage, woe_iv, rf_select, merge_features):
                stage.main()
            for name in params["models"]:
                train_models.main(name)
            evaluate.main()
        metrics = {file.stem: json.loads(file.read_text()) for file in Path("reports/metrics").iterdir()}
        yield metrics | {"champion": metrics[json.loads(Path("reports/champion.json").read_text())["champion"]]}
