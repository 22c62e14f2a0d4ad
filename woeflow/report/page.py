"""A document as one HTML file that needs no network and runs no script."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from woeflow._utils.messages import Language, say
from woeflow.report.document import Document, Format, in_language, is_missing, light_name
from woeflow.report.drawing import inline_svg

_PATTERNS = {"count": ",.0f", "whole": ".0f", "percent": ".1%", "rate": ".2%", "bar": ".3f", "heat": ".2f"}


def shown(value: Any, form: Format) -> str:
    if is_missing(value):
        return "–"
    if isinstance(value, str) or form == "text":
        return str(value)
    if form == "p":
        return "< 0.001" if value < 0.001 else f"{value:.3f}"
    text = format(value, _PATTERNS.get(form, f",.{form}f"))
    return text.lstrip("-") if not text.strip("-0.,%") else text.replace("-", "−")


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
        svg=inline_svg,
        light_name=lambda light: light_name(light, language),
        kind=lambda block: type(block).__name__,
        largest=lambda table, at: max((row[at] for row in table.rows if not is_missing(row[at])), default=0) or 1,
    )
