"""A workbook's cells reach the model as the person who saved it saw them."""

import re
import zipfile
from datetime import date

import pytest

from tests.io.support import cells_of, save_sheets, to_score, to_train
from woeflow import WoeflowError, read_table
from woeflow.dataset.schema import Feature

UTIL = (Feature("util", "number"),)
HEADER = ["loan_id", "util", "default"]


def table(*utils):
    return [HEADER, *([f"L{at}", util, at % 2] for at, util in enumerate(utils))]


def respell(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, change(content.decode()) if "worksheets/" in name else content)
    return path


def test_a_hidden_sheet_is_read_only_by_name(tmp_path):
    path = save_sheets(tmp_path, hidden=["old"], old=table(1, 2), new=table(3, 4))
    assert cells_of(to_score(path, UTIL))["util"] == read_table(path)["util"].tolist() == [3, 4]
    assert cells_of(to_train(path, sheet="old"))["util"] == [1, 2]


@pytest.mark.parametrize("opened", [to_train, lambda path: to_score(path, UTIL), read_table])
def test_two_sheets_that_fit_are_both_named(tmp_path, opened):
    with pytest.raises(WoeflowError, match=r"'May', 'June'.*data\.sheet"):
        opened(save_sheets(tmp_path, May=table(1, 2), June=table(3, 4, 5)))


def test_a_list_of_fields_is_no_rival_to_the_table(tmp_path):
    fields = [["field", "meaning"], ["default", "90 days late"], ["util", "share of the limit"]]
    assert cells_of(to_train(save_sheets(tmp_path, fields=fields, loans=table(1, 2))))["util"] == [1, 2]


SPELLINGS = {
    "as_excel": lambda xml: xml,
    "no_references": lambda xml: re.sub(r'<c r="\w+"', "<c", xml),
    "prefixed": lambda xml: re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x="),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_errors_and_formulas_without_a_value_are_not_blank(tmp_path, spelling):
    path = respell(save_sheets(tmp_path, loans=table(1.5, "#REF!", "#DIV/0!", "#N/A", "=1+1")), SPELLINGS[spelling])
    assert cells_of(to_score(path, UTIL))["util"] == ["1.5", "#REF!", "#DIV/0!", "#N/A", "#UNCALCULATED!"]


def test_a_formula_that_gives_the_empty_text_is_blank(tmp_path):
    path = respell(save_sheets(tmp_path, loans=table(1, '=""')), lambda xml: xml.replace('r="B3"', 'r="B3" t="str"'))
    assert cells_of(to_score(path, UTIL))["util"] in ([1, None], ["1", ""])


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_percentages_are_scored_as_shown_and_trained_as_stored(tmp_path, spelling):
    formats = {"B2": "0%", "B3": "0.0%", "B4": "#,##0.00%;[Red]-0%", "B5": '0.0"%"', "B6": "0.0\\%"}
    path = respell(save_sheets(tmp_path, formats=formats, loans=table(0.135, 0.07, 1, 13.5, 2)), SPELLINGS[spelling])
    assert cells_of(to_score(path, UTIL))["util"] == ["13.5%", "7%", "100%", "13.5", "2"]
    assert cells_of(to_train(path))["util"] == [0.135, 0.07, 1, 13.5, 2]
    assert to_train(path).percent_columns == {"util"}


def save_open_document(folder, rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(folder / "loans.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="loans">'
            '<table:table-row><table:table-cell office:value-type="string"><text:p>util</text:p></table:table-cell>'
            f"</table:table-row>{rows}</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return folder / "loans.ods"


def test_an_open_document_shows_its_percentages_too(tmp_path):
    rows = "".join(
        f'<table:table-row table:number-rows-repeated="{times}"><table:table-cell {cell}/></table:table-row>'
        for times, cell in [
            (2, 'office:value-type="percentage" office:value="0.135"'),
            (1, 'office:value-type="float" office:value="7"'),
            (1, 'table:formula="of:=1+1"'),
            (1_000_000, ""),
        ]
    )
    path = save_open_document(tmp_path, rows)
    assert cells_of(to_score(path, UTIL))["util"] == ["13.5%", "13.5%", "7", "#UNCALCULATED!"]


def test_where_formats_cannot_be_read_a_fraction_is_not_taken_for_a_percentage(tmp_path, monkeypatch):
    monkeypatch.setattr("woeflow.io.sheets.ExcelMarks", lambda archive: None)
    assert cells_of(to_score(save_sheets(tmp_path, loans=table(40, 0.135, 0, 9)), UTIL))["util"][:2] == [
        "40",
        "#SCALE?",
    ]
    with pytest.raises(WoeflowError, match="'util', may hold percentages"):
        cells_of(to_score(save_sheets(tmp_path, loans=table(0.4, 0.135, 1.2)), UTIL))


def test_numbers_among_text_are_spelt_as_the_column_is_read(tmp_path):
    path = save_sheets(tmp_path, loans=table(1.234, "n/k", True, date(2024, 1, 2)))
    rest = ["n/k", "true", "2024-01-02"]
    assert cells_of(to_score(path, UTIL))["util"] == ["1.234", *rest]
    assert cells_of(to_score(path, UTIL, decimal=","))["util"] == ["1,234", *rest]
    assert cells_of(to_score(path, (Feature("util", "number", ","),)))["util"] == ["1,234", *rest]
    assert cells_of(to_score(path, (Feature("util", "category"),), decimal=","))["util"] == ["1.234", *rest]


@pytest.mark.parametrize("spelling", ["as_excel", "prefixed"])
def test_a_cell_far_from_the_table_is_refused_before_the_sheet_is_loaded(tmp_path, spelling):
    far = '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>'
    path = save_sheets(tmp_path, loans=table(1, 2))
    with pytest.raises(WoeflowError, match="row 1,048,576 and column 16,384"):
        read_table(respell(path, lambda xml: SPELLINGS[spelling](xml.replace("</sheetData>", far))))


def test_a_far_cell_that_is_only_formatted_does_no_harm(tmp_path):
    assert len(read_table(save_sheets(tmp_path, formats={"Z1048576": "0%"}, loans=table(1, 2)))) == 2
