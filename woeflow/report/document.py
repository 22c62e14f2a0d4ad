"""A report as plain data, which the HTML page and the workbook both set out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from woeflow.report.chart import Chart
from woeflow.report.language import Words
from woeflow.report.settings import Light

Format = Literal["text", "count", "whole", "percent", "rate", "1", "2", "3", "4", "p", "light", "bar", "heat"]
"""A digit is that many decimals; `rate` is a percentage with two."""
Heading = tuple[str, Format]


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Heading]
    rows: Sequence[Sequence[Any]]
    note: str = ""
    strong_rows: Sequence[int] = ()


@dataclass(frozen=True)
class Text:
    text: str
    is_heading: bool = False


@dataclass(frozen=True)
class Finding:
    light: Light
    text: str


@dataclass(frozen=True)
class Findings:
    items: Sequence[Finding]


@dataclass(frozen=True)
class KeyFigures:
    items: Sequence[tuple[str, Any, Format]]


@dataclass(frozen=True)
class Panel:
    """Blocks that belong together: side by side where there is room, and on one printed page."""

    blocks: Sequence["Block"]
    title: str = ""
    note: str = ""


Block = Table | Text | Findings | KeyFigures | Chart | Panel


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    blocks: Sequence[Block]
    findings: Sequence[Finding] = field(default=())
    """What needs attention; the summary lists them."""


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    sections: Sequence[Section]
    words: Words


def is_missing(value: Any) -> bool:
    return value is None or value != value


def light_name(light: Light, words: Words) -> str:
    """With a shape and a word, so that colour is never the only sign."""
    return {"green": "● " + words("OK"), "amber": "▲ " + words("Watch"), "red": "■ " + words("Act")}[light]


def flattened(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        if isinstance(block, Panel):
            yield from flattened(block.blocks)


def attention(light: Light, text: str) -> list[Finding]:
    return [] if light == "green" else [Finding(light, text)]
