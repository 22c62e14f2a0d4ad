"""A report as plain data, which the HTML page and the workbook both set out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cached_property
from typing import Any, Literal

from woeflow._utils.messages import Language, Message, Text, say
from woeflow.report.chart import Chart
from woeflow.validation.lights import Finding, Light

Format = Literal["text", "count", "whole", "score", "percent", "rate", "1", "2", "3", "4", "p", "light", "bar", "heat"]
"""A digit is that many decimals; `rate` is a percentage with two; a `score` is as params.yaml takes it."""
Column = tuple[Text, Format, Any]
"""A heading, a format, and a value for each row."""

_LIGHTS = {"green": ("●", say("OK")), "amber": ("▲", say("Watch")), "red": ("■", say("Act"))}


@dataclass(frozen=True)
class Table:
    title: Text
    columns: Sequence[Column]
    note: Text = ""
    strong_rows: Sequence[int] = ()
    group_starts: Sequence[int] = ()
    """The rows from one of these to the next are printed on one page."""
    spans: Sequence[Text] = ()
    """For each column, a heading above its own, which it shares with its neighbours."""

    @cached_property
    def rows(self) -> list[tuple[Any, ...]]:
        return list(zip(*(values for _, _, values in self.columns), strict=True))


def by_row(headings: Sequence[tuple[Text, Format]], rows: Sequence[Sequence[Any]]) -> list[Column]:
    return [(heading, form, [row[at] for row in rows]) for at, (heading, form) in enumerate(headings)]


@dataclass(frozen=True)
class Paragraph:
    text: Text
    is_heading: bool = False


@dataclass(frozen=True)
class Items:
    texts: Sequence[Text]
    are_numbered: bool = False


@dataclass(frozen=True)
class Link:
    key: str
    """Of a section."""
    title: Text


@dataclass(frozen=True)
class Findings:
    items: Sequence[Finding]
    links: Sequence[Link] = ()
    """To where each finding comes from, if that is elsewhere."""


@dataclass(frozen=True)
class KeyFigures:
    items: Sequence[tuple[Text, Any, Format]]


@dataclass(frozen=True)
class Panel:
    """Blocks that belong together: side by side where there is room, and on one printed page."""

    blocks: Sequence["Block"]
    title: Text = ""
    note: Text = ""


Block = Table | Paragraph | Items | Findings | KeyFigures | Chart | Panel


@dataclass(frozen=True)
class Section:
    key: str
    title: Text
    blocks: Sequence[Block]
    findings: Sequence[Finding] = ()
    """What needs attention; the summary lists them."""


@dataclass(frozen=True)
class Document:
    title: Text
    subtitle: Text
    sections: Sequence[Section]


def in_language(part: Any, language: Language) -> Any:
    """A document, or any part of one, with every message worded."""
    if isinstance(part, Message):
        return part.worded(language)
    if isinstance(part, list | tuple):
        return [in_language(each, language) for each in part]
    if is_dataclass(part) and not isinstance(part, type):
        return replace(part, **{each.name: in_language(getattr(part, each.name), language) for each in fields(part)})
    return part


def is_missing(value: Any) -> bool:
    return value is None or value != value


def light_name(light: Light, language: Language) -> str:
    """With a shape and a word, so that colour is never the only sign."""
    shape, word = _LIGHTS[light]
    return f"{shape} {word.worded(language)}"


def flattened(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        if isinstance(block, Panel):
            yield from flattened(block.blocks)
