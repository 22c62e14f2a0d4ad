"""What it takes to make these results again."""

import json
from collections.abc import Iterator
from importlib.metadata import distributions, version
from typing import Any

from woeflow import __version__
from woeflow._utils.messages import say
from woeflow.models.folder.storage import model_id
from woeflow.report.document import Section, Table, by_row
from woeflow.report.facts import Facts

_LIBRARIES = "dvc numpy pandas pyarrow numba scipy scikit-learn lightgbm treelite matplotlib"


def _leaves(key: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and value:
        for name, inner in value.items():
            yield from _leaves(f"{key}.{name}" if key else name, inner)
    else:
        yield key, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _versions() -> list[tuple[str, str]]:
    xgboost = next(filter(None, (next(iter(distributions(name=name)), None) for name in ("xgboost-cpu", "xgboost"))))
    return [
        ("woeflow", __version__),
        *((name, version(name)) for name in _LIBRARIES.split()),
        ("xgboost", xgboost.version),
    ]


def section(facts: Facts) -> Section:
    data = [(facts.summary.file, facts.summary.sha256)]
    ids = [(name, model_id(model)) for name, model in facts.models.items()]
    champion = [list(facts.models).index(facts.results.champion)]
    tables = [
        Table(say("Models"), by_row([(say("Model"), "text"), (say("Model id"), "text")], ids), strong_rows=champion),
        Table(say("Data"), by_row([(say("File"), "text"), ("SHA-256", "text")], data)),
        Table(say("Library versions"), by_row([(say("Library"), "text"), (say("Version"), "text")], _versions())),
        Table(say("Parameters"), by_row([(say("Key"), "text"), (say("Value"), "text")], [*_leaves("", facts.params)])),
    ]
    return Section("provenance", say("Provenance"), tables)
