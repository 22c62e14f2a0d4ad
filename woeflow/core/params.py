"""params.yaml, read as DVC reads it."""

import re
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import yaml
from pydantic import Field

from woeflow.core.errors import WoeflowError
from woeflow.core.settings import Settings

S = TypeVar("S", bound=Settings)


class _Yaml12Loader(yaml.SafeLoader):
    """YAML 1.2, in which `1e-05` is a number, `no` is text and `010` is ten."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]


for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?[0-9][0-9_]*|0o[0-7]+|0x[0-9a-fA-F]+",
    "float": r"[-+]?(\.[0-9]+|[0-9][0-9_]*(\.[0-9_]*)?)([eE][-+]?[0-9]+)?|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)",
    "merge": r"<<",
}.items():
    _Yaml12Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)
_Yaml12Loader.add_constructor(
    "tag:yaml.org,2002:int",
    lambda _, node: int(node.value.replace("_", ""), 0 if node.value[:2] in ("0o", "0x") else 10),
)


class Params(Settings):
    """The sections of params.yaml. Each is checked by the stage that reads it."""

    seed: int = Field(2019, ge=0, lt=2**31)
    data: Any = None
    split: Any = None
    bin: Any = None
    woe_iv: Any = None
    rf_select: Any = None
    merge_features: Any = None
    train: Any = None
    scaling: Any = None
    models: dict[str, Any] = Field(default_factory=dict)
    evaluate: Any = None
    report: Any = None

    def section(self, name: str, kind: type[S]) -> S:
        return in_params_file(kind, getattr(self, name), name)


def in_params_file(kind: type[S], given: Any, section: str) -> S:
    try:
        return kind.parse(given, section)
    except WoeflowError as error:
        raise WoeflowError(f"params.yaml: {error}") from None


def parse_yaml(text: str | bytes) -> Any:
    return yaml.load(text, _Yaml12Loader)


def load_params(path: Path = Path("params.yaml")) -> Params:
    try:
        return in_params_file(Params, parse_yaml(path.read_bytes()), "")
    except yaml.YAMLError as error:
        raise WoeflowError(f"{path} is not valid YAML. Correct it at this place: {error}") from None
