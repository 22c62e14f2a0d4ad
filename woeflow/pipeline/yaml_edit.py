"""Editing params.yaml and dvc.yaml, with their comments and order kept."""

import io
import sys
from collections.abc import Mapping
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.representer import RoundTripRepresenter
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from woeflow._utils.errors import WoeflowError


def _round_trip() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, sys.maxsize
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def load_document(name: str, content: bytes) -> Any:
    try:
        return _round_trip().load(content) or {}
    except YAMLError as error:
        raise WoeflowError(f"{name} is not valid YAML. Correct it at this place: {error}") from None


def dump_document(document: Any) -> bytes:
    class NullAsWord(RoundTripRepresenter):
        """A class of its own, since DVC may use ruamel.yaml in this process too."""

    NullAsWord.add_representer(type(None), lambda self, _: self.represent_scalar("tag:yaml.org,2002:null", "null"))
    yaml, content = _round_trip(), io.BytesIO()
    yaml.Representer = NullAsWord
    yaml.dump(document, content)
    return content.getvalue()


def _as_written(value: Any) -> Any:
    """Text in quotes, so that no reader takes `no` or `001` for anything else, and the rest on one line."""
    if isinstance(value, list):
        items = CommentedSeq(map(_as_written, value))
        items.fa.set_flow_style()
        return items
    if isinstance(value, dict):
        entries = CommentedMap((key, _as_written(each)) for key, each in value.items())
        entries.fa.set_flow_style()
        return entries
    return DoubleQuotedScalarString(value) if isinstance(value, str) else value


def on_one_line(value: Any) -> str:
    return dump_document(_as_written(value)).decode().removesuffix("\n...\n").strip()


def set_values(section: Any, values: Mapping[str, Any]) -> None:
    for key, value in values.items():
        section[key] = _as_written(value)
        comment = section.ca.items[key][2]  # It would stay in its old column, rather than two spaces on.
        comment.column, comment.value = 0, f" {comment.value}"


def add_missing(own: Any, template: Any, key: str) -> bool:
    """Give `own` the template's `key`, or those keys within it that it lacks. Returns whether any was added."""
    if key not in own or (own[key] is None and isinstance(template[key], dict)):
        own[key] = template[key]
        if key in template.ca.items:
            own.ca.items[key] = template.ca.items[key]
        return True
    if isinstance(own[key], dict) and isinstance(template[key], dict):
        return sum(add_missing(own[key], template[key], inner) for inner in template[key]) > 0
    return False
