"""Reading a report back from its workbook and its page."""

import html
import json
import re
from functools import lru_cache
from io import BytesIO

import openpyxl
import pandas as pd

from woeflow import load_model


@lru_cache(4)
def _sheets(content):
    return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(BytesIO(content))}


def sheets_of(folder):
    return _sheets((folder / "reports/report.xlsx").read_bytes())


def table_of(folder, sheet, title):
    """The table under a title in the workbook."""
    rows = sheets_of(folder)[sheet]
    start = next(at for at, row in enumerate(rows) if row[0] == title and row[1] is None) + 1
    start = next(at for at in range(start, len(rows)) if rows[at][1] is not None)
    end = next((at for at in range(start, len(rows)) if all(cell is None for cell in rows[at][1:])), len(rows))
    return pd.DataFrame(rows[start + 1 : end], columns=rows[start])


def section_of(folder, key):
    """A section's HTML."""
    page = (folder / "reports/report.html").read_text(encoding="utf-8")
    return re.search(f'<section id="{key}">(.*?)</section>', page, re.DOTALL)[1]


def findings_of(folder):
    """The summary's findings, as their light, their text and the section that they link to."""
    pattern = r'<li><span class="light (\w+)">.*?</span><span>(.*?)</span><a href="#(\w+)"'
    return [
        (light, html.unescape(text), key) for light, text, key in re.findall(pattern, section_of(folder, "summary"))
    ]


def champion_scores(folder, rows):
    name = json.loads((folder / "reports/champion.json").read_text())["champion"]
    return rows.join(load_model(folder / "models" / name).score(rows).drop(columns="loan_id"))
