"""Changing one value of a YAML file, and no character elsewhere. A round trip would lay the whole file out anew."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from woeflow.pipeline.params import Yaml12Loader, parse_yaml
from woeflow.pipeline.yaml_edit import on_one_line


def _inside(node: Node) -> list[Node]:
    if isinstance(node, MappingNode):
        return [each for pair in node.value for each in pair]
    return list(node.value) if isinstance(node, SequenceNode) else []


def _is_block(node: Node, kind: type[MappingNode | SequenceNode]) -> bool:
    return isinstance(node, kind) and not node.flow_style


def _end(text: str, node: Node) -> int:
    """Of its content. A block's own mark lies beyond the comments that follow it."""
    if _is_block(node, MappingNode) or _is_block(node, SequenceNode):
        return _end(text, _inside(node)[-1])
    return len(text[: node.end_mark.index].rstrip())


def _line_end(text: str, at: int) -> int:
    return f"{text}\n".index("\n", at)


def _scalars(node: Node) -> Iterator[Node]:
    if isinstance(node, ScalarNode):
        yield node
    for each in _inside(node):
        yield from _scalars(each)


def _comments(text: str, node: Node, start: int, end: int) -> str:
    """Those from `start` to `end`, as the end of one line. A # within one of the node's values is none."""
    letters = list(text[start:end])
    for scalar in _scalars(node):
        for at in range(max(scalar.start_mark.index, start), min(scalar.end_mark.index, end)):
            letters[at - start] = " "
    return "".join(f"  {comment.rstrip()}" for comment in re.findall("#.*", "".join(letters)))


def _after_colon(value: Any, indent: int, comments: str = "") -> str:
    """A list of entries gets a line for each, so that git shows which one has changed."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return comments + "".join(f"\n{' ' * (indent + 2)}- {on_one_line(each)}" for each in value)
    return f" {on_one_line(value)}{comments}"


def _replaced(text: str, key: Node, node: Node, value: Any) -> str:
    start = text.index(":", key.end_mark.index) + 1
    end = _line_end(text, max(start, _end(text, node)))
    return text[:start] + _after_colon(value, key.start_mark.column, _comments(text, node, start, end)) + text[end:]


def _with_keys(text: str, node: Node, before: dict[str, Any], after: dict[str, Any]) -> str:
    """An entry's own text, in which keys that are as `before` keep their spelling and their comments."""
    is_block, pairs = _is_block(node, MappingNode), {}
    ends = [*(key.start_mark.index for key, _ in node.value[1:]), _line_end(text, _end(text, node))]
    for (key, value), end in zip(node.value, ends, strict=True):
        start, end = key.start_mark.index, end if is_block else _end(text, value)
        if key.value in after and after[key.value] == before.get(key.value):
            pairs[key.value] = text[start:end].rstrip()
        elif key.value in after:
            pairs[key.value] = f"{key.value}: {on_one_line(after[key.value])}{_comments(text, value, start, end)}"
    pairs |= {key: f"{key}: {on_one_line(value)}" for key, value in after.items() if key not in pairs}
    if is_block:
        return f"\n{' ' * node.start_mark.column}".join(pairs.values())
    return f"{{{', '.join(pairs.values())}}}{text[node.end_mark.index : ends[-1]]}"


def _changed_item(text: str, node: Node, span: tuple[int, int], lead: str, before: Any, after: Any) -> str:
    """Entries are known by their first key. Comments inside braces have no place but the end of a new line."""
    is_same = isinstance(node, MappingNode) and next(iter(before.items())) == next(iter(after.items()))
    if is_same and not (node.flow_style and _comments(text, node, span[0], node.end_mark.index)):  # type: ignore[attr-defined]
        return text[span[0] : node.start_mark.index] + _with_keys(text, node, before, after)
    return lead + on_one_line(after) + _comments(text, node, *span)


def _with_items(text: str, node: Node, before: Sequence[Any], after: Sequence[Any]) -> str:
    """Items that are as `before` keep their lines."""
    items, lead = _inside(node), f"\n{' ' * node.start_mark.column}- "
    dashes = (list(re.finditer(r"\n *-\s", text[: each.start_mark.index]))[-1].start() for each in items)
    spans = [(start, _line_end(text, _end(text, each))) for start, each in zip(dashes, items, strict=True)]
    matcher = SequenceMatcher(None, list(map(repr, before)), list(map(repr, after)), autojunk=False)
    for change, first, last, new_first, new_last in reversed(matcher.get_opcodes()):
        if change == "equal":
            continue
        added = after[new_first:new_last]
        changed = [
            _changed_item(text, items[at], spans[at], lead, before[at], each)
            for at, each in zip(range(first, last), added, strict=False)
        ]
        place = spans[last - 1][1] if last else spans[0][0]
        text = text[:place] + "".join(lead + on_one_line(each) for each in added[len(changed) :]) + text[place:]
        changed += [""] * (last - first - len(changed))
        for (start, end), line in reversed(list(zip(spans[first:last], changed, strict=True))):
            text = text[:start] + line + text[end:]
    return text


def with_key(section: Any, path: Sequence[str], value: Any) -> Any:
    """A copy of parsed YAML with `value` at `path`."""
    if not path:
        return value
    section = section or {}
    return section | {path[0]: with_key(section.get(path[0]), path[1:], value)}


def spliced(text: str, path: Sequence[str], before: Any, after: Any) -> str:
    """The text with `after` at `path`, in place of what stands for `before`. Lines end in a plain line feed."""
    node: Any = yaml.compose(text, Yaml12Loader)
    section = parse_yaml(text)
    if not _is_block(node, MappingNode):
        return on_one_line(with_key(section, path, after)) + "\n"
    for depth, name in enumerate(path, 1):
        key, inner = next((pair for pair in node.value if pair[0].value == name), (None, None))
        if key is None or inner is None:
            end, indent = _line_end(text, _end(text, node)), node.value[0][0].start_mark.column
            added = f"\n{' ' * indent}{name}:{_after_colon(with_key(None, path[depth:], after), indent)}"
            return text[:end] + added + text[end:]
        node, section = inner, section[name]
        if depth == len(path) and after and _is_block(node, SequenceNode):
            return _with_items(text, node, before, after)
        if depth == len(path) or not _is_block(node, MappingNode):
            return _replaced(text, key, node, with_key(section, path[depth:], after))
    raise AssertionError("The path is empty.")
