"""Running the stages in this process, without DVC."""

import json
from importlib import import_module
from pathlib import Path

import yaml

from woeflow.pipeline.params import parse_yaml

ROOT = Path(__file__).resolve().parent.parent
STAGES = ("prepare", "bin", "woe_iv", "rf_select", "merge_features", "discover", "train_models", "evaluate", "report")


def default_params(changes):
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
    if "evaluate.champion" not in changes and "scorecard" not in params["models"]:
        params["evaluate"]["champion"] = "best"
    return params


def run_stages(table, changes, last="evaluate", first="prepare"):
    """Run the stages from `first` to `last` in the current folder, and return the metrics by model."""
    params = default_params(changes)
    if table is not None:
        table.to_parquet("loans.parquet")
    Path("params.yaml").write_text(yaml.safe_dump(params, sort_keys=False, allow_unicode=True), encoding="utf-8")
    for stage in STAGES[STAGES.index(first) : STAGES.index(last) + 1]:
        for arguments in [[name] for name in params["models"]] if stage == "train_models" else [[]]:
            import_module(f"stages.{stage}").main(*arguments)
    return {file.stem: json.loads(file.read_text()) for file in Path("reports/metrics").glob("*.json")}
