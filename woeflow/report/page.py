"""A document as one HTML file that needs no network and runs no script."""

import re
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from woeflow._utils.messages import Language, say
from woeflow.dataset.columns import number_text
from woeflow.report.document import Document, Format, in_language, is_missing, light_name
from woeflow.report.drawing import inline_svg

_PATTERNS = {"count": ",.0f", "whole": ".0f", "percent": ".1%", "rate": ".2%", "bar": ".3f", "heat": ".2f"}
_HYPHENATED = re.compile(r"(?<![\w-])[A-Za-z]{1,10}(-[A-Za-z]{1,10}){1,2}(?![\w-])")


def shown(value: Any, form: Format) -> str:
    if is_missing(value):
        return "–"
    if isinstance(value, str) or form == "text":
        return str(value)
    if form == "score":
        return number_text(float(value))
    if form == "p":
        return "< 0.001" if value < 0.001 else f"{value:.3f}"
    text = format(value, _PATTERNS.get(form, f",.{form}f"))
    return text.lstrip("-") if not text.strip("-0.,%") else text.replace("-", "−")


def _unbroken(heading: str) -> Markup:
    """A browser would break `p-value` at its hyphen."""
    return Markup(_HYPHENATED.sub(r'<span class="word">\g<0></span>', str(escape(heading))))


def _runs(spans: Sequence[str]) -> list[tuple[str, int]]:
    """Each shared heading and its number of columns. Empty ones stay single, so that the first can stay in view."""
    runs = [(text, len(list(run))) for text, run in groupby(spans)]
    return [each for text, count in runs for each in ([(text, count)] if text else [("", 1)] * count)]


def render_html(document: Document, language: Language) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.html").render(
        document=in_language(document, language),
        language=language,
        contents=say("Contents").worded(language),
        shown=shown,
        unbroken=_unbroken,
        runs=_runs,
        svg=inline_svg,
        light_name=lambda light: light_name(light, language),
        kind=lambda block: type(block).__name__,
        largest=lambda table, at: max((row[at] for row in table.rows if not is_missing(row[at])), default=0) or 1,
    )
