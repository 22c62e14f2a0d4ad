"""A document as an Excel workbook: a sheet for each section, with real numbers and Excel's own charts."""

from datetime import datetime
from itertools import zip_longest
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook

from woeflow._utils.messages import Language, Text, say
from woeflow.report.chart import PALETTE, Chart, letter_widths
from woeflow.report.document import (
    Document,
    Findings,
    Format,
    Items,
    KeyFigures,
    Panel,
    Paragraph,
    Section,
    Table,
    flattened,
    in_language,
    is_missing,
    light_name,
)

_NUMBER_FORMATS = {
    "count": "#,##0",
    "whole": "0",
    "score": "General",
    "percent": "0.0%",
    "rate": "0.00%",
    "p": "0.000",
    "bar": "0.000",
    "heat": "0.00",
}
_LIGHT_COLOURS = {"green": "#0B6E75", "amber": "#946200", "red": "#B03A00"}
_HEADING = {"bold": True, "font_color": "white", "bg_color": PALETTE[0], "text_wrap": True}
_RULED = {"bottom": 1, "bottom_color": "#DDE2E7"}
_GREY = "#5B6874"
_CHART_ROWS = 16
_TEXT_COLUMNS = 7
_CHARACTERS_PER_LINE = 110


def _width(text: Any) -> int:
    return sum(letter_widths(text)) if isinstance(text, str) else 8


class _Writer:
    def __init__(self, book: Any, document: Document, language: Language) -> None:
        self._book, self._language = book, language
        self._styles: dict[str, Any] = {}
        self._sheets = {section.key: book.add_worksheet(section.title) for section in document.sections}
        self._chart_data = book.add_worksheet(say("Chart data").worded(language))
        self._chart_data.set_column(0, 0, 30)
        self._data_row = 0

    def _style(self, **properties: Any) -> Any:
        if (key := repr(properties)) not in self._styles:
            self._styles[key] = self._book.add_format({"valign": "top", **properties})
        return self._styles[key]

    def _cell(self, sheet: Any, row: int, column: int, value: Any, form: Format, **style: Any) -> None:
        """Text is always written as text, so no category becomes a formula or a link."""
        if form in ("text", "light") and column:
            style = {"align": "left", "indent": 1} | style
        if is_missing(value):
            sheet.write_blank(row, column, None, self._style(**style))
        elif form == "light":
            coloured = self._style(**style | {"font_color": _LIGHT_COLOURS[value], "bold": True})
            sheet.write_string(row, column, light_name(value, self._language), coloured)
        elif isinstance(value, str):
            sheet.write_string(row, column, value, self._style(**style))
        else:
            pattern = "General" if form == "text" else _NUMBER_FORMATS.get(form) or "0." + "0" * int(form)
            sheet.write_number(row, column, float(value), self._style(num_format=pattern, **style))

    def _paragraph(self, sheet: Any, row: int, text: Text, first_column: int = 0, **style: Any) -> int:
        if not text:
            return row
        wrapped = self._style(text_wrap=True, **style)
        sheet.merge_range(row, first_column, row, _TEXT_COLUMNS, "", wrapped)
        sheet.write_string(row, first_column, text, wrapped)
        sheet.set_row(
            row, 1.4 * style.get("font_size", 11) * (1 + _width(text) // (_CHARACTERS_PER_LINE - 25 * first_column))
        )
        return row + 1

    def _table(self, sheet: Any, row: int, table: Table) -> int:
        row = self._paragraph(sheet, row, table.title, bold=True)
        own = [heading for heading, _, _ in table.columns]
        headings = [f"{span}: {heading}" if span else heading for heading, span in zip_longest(own, table.spans)]
        sheet.set_row(row, 45 if any(_width(heading) > 22 for heading in headings) else 30)
        for column, (heading, (_, form, _)) in enumerate(zip(headings, table.columns, strict=True)):
            side = "left" if form in ("text", "light") else "right"
            self._cell(sheet, row, column, heading, "text", align=side, **_HEADING)
        for at, cells in enumerate(table.rows):
            for column, (value, (_, form, _)) in enumerate(zip(cells, table.columns, strict=True)):
                self._cell(sheet, row + 1 + at, column, value, form, bold=at in table.strong_rows, **_RULED)
        return self._paragraph(sheet, row + 1 + len(table.rows), table.note, font_color=_GREY) + 1

    def _findings(self, sheet: Any, row: int, findings: Findings) -> int:
        for finding, link in zip_longest(findings.items, findings.links):
            self._cell(sheet, row, 0, finding.light, "light")
            if link:
                style = self._style(font_color=PALETTE[0], underline=1)
                sheet.write_url(row, _TEXT_COLUMNS + 1, f"internal:'{link.title}'!A1", style, link.title)
            row = self._paragraph(sheet, row, finding.text, 1)
        return row + 1

    def _stored(self, name: Text, values: Any) -> list[Any]:
        """Write one series along a row of the data sheet, and return its range."""
        for column, value in enumerate([name, *values]):
            self._cell(self._chart_data, self._data_row, column, value, "text")
        self._data_row += 1
        return [self._chart_data.name, self._data_row - 1, 1, self._data_row - 1, len(values)]

    def _chart(self, chart: Chart, title: Text) -> Any:
        drawn: dict[str, Any] = {}
        self._cell(self._chart_data, self._data_row + 1, 0, title, "text", bold=True)
        title_cell = [self._chart_data.name, self._data_row + 1, 0]
        self._data_row += 2
        categories = chart.categories and self._stored(chart.x_label, chart.categories)
        for series in chart.series:
            kind = "column" if series.style == "bars" else "line" if categories else "scatter"
            if kind not in drawn:
                drawn[kind] = self._book.add_chart(
                    {"type": kind, **({"subtype": "straight"} if kind == "scatter" else {})}
                )
            across, values = categories or self._stored(chart.x_label, series.x), self._stored(series.name, series.y)
            colour = {"color": series.color}
            look: dict[str, Any] = {
                "line": colour | {"width": 1.5, "dash_type": "dash" if series.style == "dashed" else "solid"}
            }
            if series.style == "bars":
                look = {"fill": colour, "gap": 40}
            elif series.style in ("marked", "dots"):
                look["marker"] = {"type": "circle", "size": 5, "fill": colour, "border": colour}
            if series.style == "dots":
                look["line"] = {"none": True}
            # Names are given by cell, since Excel reads a name that looks like a formula as one.
            drawn[kind].add_series(
                {"name": [*values[:2], 0], "categories": across, "values": values, "y2_axis": series.on_right, **look}
            )
        main, *others = drawn.values()
        plain = {"name_font": {"bold": False}, "num_format": "0%" if chart.y_percent else "General"}
        for other in others:
            other.set_y2_axis({"name": chart.right_label, "min": 0, **plain})
            main.combine(other)
        main.set_title({"name": title_cell, "name_font": {"size": 11}})
        x_axis = {"name": chart.x_label, "num_format": "0%" if chart.x_percent else "General", "label_position": "low"}
        to_the_end = chart.x_percent and not categories and max(max(each.x or [0]) for each in chart.series) == 1
        main.set_x_axis(plain | x_axis | ({"max": 1} if to_the_end else {}))
        main.set_y_axis(
            {"name": chart.y_label, "major_gridlines": {"visible": True, "line": {"color": "#E8EBEE"}}, **plain}
        )
        unexplained = [at for at in range(len(chart.series)) if at not in chart.legend]
        main.set_legend({"position": "bottom", "delete_series": unexplained})
        main.set_size({"width": 600, "height": 310})
        return main

    def write(self, section: Section, subtitle: Text) -> None:
        sheet, blocks = self._sheets[section.key], list(flattened(section.blocks))
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.set_footer("&C&P / &N")
        sheet.fit_to_pages(1, 0)
        widths = dict.fromkeys(range(_TEXT_COLUMNS + 1), 13) | {0: 24}
        row = self._paragraph(sheet, 0, section.title, font_size=16, font_color=PALETTE[0]) + 1
        row = self._paragraph(sheet, row - 1, subtitle, font_color=_GREY) + 1
        heading: Text = ""
        for block in blocks:
            match block:
                case Table():
                    row = self._table(sheet, row, block)
                    for column in range(len(block.columns)):
                        widths[column] = max(
                            widths.get(column, 13), *(min(_width(cells[column]) + 2, 50) for cells in block.rows), 0
                        )
                case Chart():
                    sheet.insert_chart(row, 0, self._chart(block, block.title or heading), {"object_position": 2})
                    row += _CHART_ROWS + 1
                case Paragraph():
                    row = self._paragraph(sheet, row, block.text, bold=block.is_heading) + (not block.is_heading)
                case Panel():
                    heading = block.title
                    row = self._paragraph(sheet, row, block.title, bold=True, font_size=13)
                    row = self._paragraph(sheet, row, block.note, font_color=_GREY)
                case KeyFigures():
                    for label, value, form in block.items:
                        self._cell(sheet, row, 0, label, "text")
                        self._cell(sheet, row, 1, value, form, bold=True, align="right")
                        row += 1
                    row += 1
                case Findings():
                    row = self._findings(sheet, row, block)
                case Items():
                    for number, text in enumerate(block.texts, 1):
                        row = self._paragraph(sheet, row, f"{f'{number}.' if block.are_numbered else '•'} {text}")
                    row += 1
        for column, width in widths.items():
            sheet.set_column(column, column, width)


def write_workbook(document: Document, language: Language, path: Path) -> None:
    document = in_language(document, language)
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}
    with path.open("wb") as file, Workbook(file, options) as book:
        # A fixed date, for the same bytes on every run.
        book.set_properties({"title": document.title, "created": datetime(2000, 1, 1)})
        writer = _Writer(book, document, language)
        for at, section in enumerate(document.sections):
            writer.write(section, "" if at else document.subtitle)
