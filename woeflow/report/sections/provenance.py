"""What it takes to make these results again."""

import json
from collections.abc import Iterator
from importlib.metadata import distributions, version
from typing import Any

from woeflow import __version__
from woeflow.report.document import Section, Table
from woeflow.report.facts import Facts

_LIBRARIES = (
    "dvc",
    "numpy",
    "pandas",
    "pyarrow",
    "numba",
    "scipy",
    "scikit-learn",
    "lightgbm",
    "treelite",
    "matplotlib",
)


def _leaves(key: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and value:
        for name, inner in value.items():
            yield from _leaves(f"{key}.{name}" if key else name, inner)
    else:
        yield key, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _versions() -> list[tuple[str, str]]:
    xgboost = next(filter(None, (next(iter(distributions(name=name)), None) for name in ("xgboost-cpu", "xgboost"))))
    return [("woeflow", __version__), *((name, version(name)) for name in _LIBRARIES), ("xgboost", xgboost.version)]


def section(facts: Facts) -> Section:
    say = facts.words
    data = Table(
        say("Data"), [(say("File"), "text"), ("SHA-256", "text")], [(facts.summary.file, facts.summary.sha256)]
    )
    parameters = Table(
        say("Parameters"), [(say("Key"), "text"), (say("Value"), "text")], list(_leaves("", facts.params))
    )
    libraries = Table(say("Library versions"), [(say("Library"), "text"), (say("Version"), "text")], _versions())
    return Section("provenance", say("Provenance"), [data, libraries, parameters])
