"""params.yaml, read as DVC reads it."""

import re
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import yaml
from pydantic import ConfigDict, Field, field_validator

from woeflow._utils.errors import WoeflowError
from woeflow._utils.settings import Settings

S = TypeVar("S", bound=Settings)


class Yaml12Loader(yaml.SafeLoader):
    """YAML 1.2, in which `1e-05` is a number, `no` is text and `010` is ten."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]


for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?[0-9][0-9_]*|0o[0-7]+|0x[0-9a-fA-F]+",
    "float": r"[-+]?(\.[0-9]+|[0-9][0-9_]*(\.[0-9_]*)?)([eE][-+]?[0-9]+)?|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)",
    "merge": r"<<",
}.items():
    Yaml12Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)
Yaml12Loader.add_constructor(
    "tag:yaml.org,2002:int",
    lambda _, node: int(node.value.replace("_", ""), 0 if node.value[:2] in ("0o", "0x") else 10),
)


class Params(Settings):
    """The sections of params.yaml. Each is checked by the stage that reads it; any others are the user's own."""

    model_config = ConfigDict(extra="ignore")

    seed: int = Field(2019, ge=0, lt=2**31)
    data: Any = None
    derive: Any = None
    split: Any = None
    bin: Any = None
    woe_iv: Any = None
    rf_select: Any = None
    merge_features: Any = None
    train: Any = None
    policy: Any = None
    discover: Any = None
    scaling: Any = None
    models: dict[str, Any] = Field(default_factory=dict)
    evaluate: Any = None
    report: Any = None

    @field_validator("models")
    @classmethod
    def _empty_for_null(cls, models: dict[str, Any]) -> dict[str, Any]:
        return {name: {} if options is None else options for name, options in models.items()}

    def entries(self, name: str, kind: type[S]) -> list[S]:
        """Of a section that is a list."""
        given = getattr(self, name) or []
        return [
            kind.parse(each, f"{name}[{at}]") for at, each in enumerate(given if isinstance(given, list) else [given])
        ]

    def section(self, name: str, kind: type[S]) -> S:
        return kind.parse(getattr(self, name), name)


def parse_yaml(text: str | bytes) -> Any:
    return yaml.load(text, Yaml12Loader)


def load_params(path: Path = Path("params.yaml")) -> Params:
    try:
        return Params.parse(parse_yaml(path.read_bytes()))
    except yaml.YAMLError as error:
        raise WoeflowError(f"{path} is not valid YAML. Correct it at this place: {error}") from None
