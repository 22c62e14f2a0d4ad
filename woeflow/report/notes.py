"""The analyst's notes: Markdown's headings, paragraphs and lists. Anything else in them is plain text."""

import re
from itertools import groupby
from pathlib import Path

from woeflow._utils.errors import WoeflowError
from woeflow.report.document import Block, Items, Paragraph
from woeflow.report.settings import ReportSettings

_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_STARTS = {
    "rule": re.compile(r"([-=*_])\1{2,}$"),
    "heading": re.compile(r"#{1,6}\s+"),
    "bullet": re.compile(r"[-*+]\s+"),
    "number": re.compile(r"\d{1,2}[.)]\s+"),
}
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|`)(?=[^\s*])(.+?)(?<=[^\s*])\1(?![\w*])")


def read_notes(settings: ReportSettings) -> str:
    path = Path(settings.notes)
    if not path.is_file():
        if settings.notes == ReportSettings().notes:
            return ""
        raise WoeflowError(f"report.notes names {settings.notes}, which is not a file. Create it, or correct the name.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise WoeflowError(f"{settings.notes} is not in UTF-8. Save it in that encoding.") from None


def _pieces(text: str) -> list[tuple[str, str]]:
    """The kind and the text of each heading, paragraph and item."""
    pieces: list[tuple[str, str]] = []
    is_open = False
    for line in map(str.strip, _COMMENT.sub("", text).splitlines()):
        kind = next((kind for kind, start in _STARTS.items() if start.match(line)), "paragraph" if line else "")
        if kind == "paragraph" and is_open:
            pieces[-1] = (pieces[-1][0], f"{pieces[-1][1]} {line}")
        elif kind == "rule" and is_open and pieces[-1][0] == "paragraph":  # An underlined heading.
            pieces[-1] = ("heading", pieces[-1][1])
        elif kind not in ("", "rule"):
            pieces.append((kind, line if kind == "paragraph" else _STARTS[kind].sub("", line, count=1)))
        is_open = kind in ("paragraph", "bullet", "number")
    return [(kind, _EMPHASIS.sub(r"\2", own)) for kind, own in pieces]


def note_blocks(text: str) -> list[Block]:
    blocks: list[Block] = []
    for kind, run in groupby(_pieces(text), key=lambda piece: piece[0]):
        texts = [own for _, own in run]
        if kind in ("bullet", "number"):
            blocks.append(Items(texts, are_numbered=kind == "number"))
        else:
            blocks += [Paragraph(own, is_heading=kind == "heading") for own in texts]
    return blocks
