"""Every row in is a row out, or the file is refused."""

import csv
import io
import pickle
import sqlite3
from itertools import permutations

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.io.support import FEATURES, cells_of, save_sheets, save_text, to_score, to_train
from woeflow import WoeflowError, read_table
from woeflow.dataset.schema import Feature
from woeflow.io.roles import resolve_roles
from woeflow.io.settings import DataSettings
from woeflow.io.split import SplitSettings

HEADER = "loan_id,employer,income,age,util,purpose"
ROWS = ["L1,Acme,90000,60,5%,home", "L2,Bolt,15000,22,95%,debt", "L3,Acme,20000,31,40%,car", "L4,Cog,35000,47,9%,home"]


def without_id(*lines):
    return [line.partition(",")[2] for line in lines]


def save_either(folder, kind, lines):
    if kind == "csv":
        return save_text(folder, *lines)
    rows = [[int(cell) if cell.isdigit() else cell or None for cell in line.split(",")] for line in lines]
    return save_sheets(folder, loans=rows)


either = pytest.mark.parametrize("kind", ["csv", "xlsx"])


@pytest.mark.parametrize("opened", [to_score, lambda path: to_train(path, "age")])
@pytest.mark.parametrize(
    ("edits", "row"),
    [
        ({2: ("Bolt", '"Bolt'), 4: ("Cog", '"Cog')}, 3),
        ({2: ("Bolt", '"Bolt'), 3: ("Acme", 'Acme"')}, 3),
        ({1: ("home", '"home')}, 2),
        ({3: ("L3", '"L3')}, 4),
        ({0: ("purpose", '"purpose'), 2: ("debt", 'debt"')}, 1),
    ],
)
def test_a_stray_quote_is_refused_by_its_row(tmp_path, opened, edits, row):
    lines = [line.replace(*edits.get(at, ("", ""))) for at, line in enumerate([HEADER, *ROWS])]
    with pytest.raises(WoeflowError, match=f"row {row}, opens a quote") as refusal:
        cells_of(opened(save_text(tmp_path, *lines)))
    assert "Acme" not in str(refusal.value)


def test_a_quote_that_is_never_closed_is_refused_whatever_it_takes_in(tmp_path):
    with pytest.raises(WoeflowError, match="row 6, opens a quote"):
        cells_of(to_score(save_text(tmp_path, HEADER, *ROWS, 'L5,Acme,1,2,3%,"car', "L6,Bolt")))
    assert cells_of(to_score(save_text(tmp_path, HEADER, 'L5,Acme,1,2,3%,"car\nboat"')))["purpose"] == ["car\nboat"]


@pytest.mark.parametrize("closed", [501, 3_000, 150_000, None])
def test_a_stray_quote_far_down_is_refused_by_its_row(tmp_path, closed):
    lines = [f"L{row}," + '"' * (row in (500, closed)) + "Acme,90000,60,5%,home" for row in range(2, 200_000)]
    with pytest.raises(WoeflowError, match=r"row 500\b"):
        cells_of(to_score(save_text(tmp_path, HEADER, *lines)))


@pytest.mark.parametrize(
    "cell", ["Bolt\nLtd", "1 High St,\r\nLeeds, UK", "a, b, c, d, e, f\ng, h, i, j, k, l, m", '5" x']
)
def test_a_quoted_cell_may_have_several_lines(tmp_path, cell):
    text = io.StringIO()
    csv.writer(text).writerows(line.replace("Bolt", "@").split(",") for line in [HEADER, *ROWS])
    quoted = text.getvalue().replace("@", '"' + cell.replace('"', '""') + '"')
    assert cells_of(to_score(save_text(tmp_path, quoted)))["employer"] == ["Acme", cell, "Acme", "Cog"]


@either
@pytest.mark.parametrize(
    "lines",
    [
        [HEADER, *ROWS, "L5,Total,41000,33,8%,car"],
        [HEADER, *ROWS, "L5,Total,,,,"],
        [HEADER, *ROWS, "#5,Acme,41000,33,8%,car"],
        [HEADER, *ROWS, "#5,,,,,"],
        [HEADER, *ROWS, "# A5,,41000,,,"],
        [HEADER, *ROWS, "APP:5,,,,,"],
        [HEADER, *ROWS, ",,,,,to buy a new car"],
        [HEADER, *ROWS, ",Total,41000,33,8%,car"],
        without_id(HEADER, *ROWS, ",Total,41000,33,8%,car"),
        without_id(HEADER, *ROWS, ",Total Energies,,,,car"),
        without_id(HEADER, *ROWS, ",,,,,purpose"),
    ],
)
def test_a_last_row_that_could_be_an_applicant_is_one(tmp_path, kind, lines):
    assert len(cells_of(to_score(save_either(tmp_path, kind, lines)))["age"]) == 5


@either
@pytest.mark.parametrize(
    "footer",
    [
        ["Total,,160000,,,"],
        [",Total,160000,160,,"],
        ["Grand total:,,160000,40,37%,", "Average,,40000,40,,"],
        ["Total (4 loans),,160000,,,", "", "Source: the lending system"],
        [",,160000,160,,"],
        ["All figures are in euros"],
        ["# made on Monday, by the branch"],
        ["(4 rows affected)"],
    ],
)
def test_totals_and_notes_are_counted_and_not_scored(tmp_path, kind, footer):
    source = to_score(save_either(tmp_path, kind, [HEADER, *ROWS, *footer]))
    assert cells_of(source)["loan_id"] == ["L1", "L2", "L3", "L4"]
    assert source.dropped.total() == len(footer)


@either
def test_a_subtotal_between_rows_is_not_scored(tmp_path, kind):
    path = save_either(tmp_path, kind, [HEADER, *ROWS[:2], "Subtotal,,105000,,,", *ROWS[2:]])
    assert cells_of(to_score(path))["loan_id"] == ["L1", "L2", "L3", "L4"]


@pytest.mark.parametrize(
    "last",
    [
        "Total,41000,,,",
        "Bank of the North,,,,",
        "#5,41000",
        "# 5,41000",
        ",160000,,,",
        "Razem,160000,160,,",
        "Total,41000",
    ],
)
def test_a_row_that_could_be_either_is_refused_by_its_number(tmp_path, last):
    header, *rows = without_id(HEADER, *ROWS)
    with pytest.raises(WoeflowError, match=r"loans\.csv, row 8,") as refusal:
        cells_of(to_score(save_text(tmp_path, header, "", *rows, "", last)))
    assert "41000" not in str(refusal.value) and "North" not in str(refusal.value)


@pytest.mark.parametrize("lines", [[*ROWS[:2], "Total Care Ltd,,,,,", *ROWS[2:]], [*ROWS, "Maria del Carmen,,,,,"]])
def test_a_name_alone_in_its_row_is_never_dropped(tmp_path, lines):
    with pytest.raises(WoeflowError, match="or a borrower's row"):
        cells_of(to_score(save_text(tmp_path, HEADER, *lines)))


def test_a_first_applicant_with_words_for_numbers_is_no_row_of_units(tmp_path):
    assert len(cells_of(to_score(save_text(tmp_path, HEADER, "SMITH,,n/k,unknown,,car", *ROWS)))["purpose"]) == 5


@either
def test_a_blank_row_keeps_its_place_only_where_there_is_no_id(tmp_path, kind):
    lines = [HEADER, ",,,,,", *ROWS[:2], ",,,,,", *ROWS[2:]]
    blanks = cells_of(to_score(save_either(tmp_path, kind, without_id(*lines))))
    assert blanks["purpose"] == ["", "home", "debt", "", "car", "home"]
    for opened in (to_score, lambda path: to_train(path, "age")):
        source = opened(save_either(tmp_path, kind, lines))
        assert len(cells_of(source)["age"]) == 4 and source.dropped["empty row"] == 2


def test_an_empty_line_is_a_row_only_in_a_file_of_one_column(tmp_path):
    header, *rows = without_id(HEADER, *ROWS)
    path = save_text(tmp_path, "", "Applicants", "", header, rows[0], "", ",,,,", rows[1], "")
    assert cells_of(to_score(path))["age"] == ["60", "", "22"]
    assert cells_of(to_score(save_text(tmp_path, "age", "60", "", "22"), FEATURES[1:2]))["age"] == ["60", "", "22"]


@either
@pytest.mark.parametrize("above", [ROWS[0], "L1,,,,,", "L1,xx,xx,xx,xx,xx", ",,90000,60,,"])
def test_an_applicant_above_the_header_is_not_lost(tmp_path, kind, above):
    with pytest.raises(WoeflowError, match=r"row 1, reads like a borrower's row"):
        to_score(save_either(tmp_path, kind, [above, HEADER, *ROWS[1:]]))


def test_the_first_applicant_of_a_file_without_a_header_is_not_taken_for_one(tmp_path):
    features = (Feature("column_3", "number"), Feature("column_4", "number"))
    assert len(cells_of(to_score(save_text(tmp_path, "L0,Dyn,NULL,,,car", *ROWS), features))["column_1"]) == 5
    with pytest.raises(WoeflowError, match="header_row"):
        to_score(save_text(tmp_path, "xx,xx,xx,xx,xx,xx", *ROWS), features)


def test_rows_wider_than_the_header_are_not_read_out_of_step(tmp_path):
    with pytest.raises(WoeflowError, match="row 2, has 7 cells"):
        cells_of(to_score(save_text(tmp_path, HEADER, *(row.replace("000", ",000") for row in ROWS))))


@either
@pytest.mark.parametrize(
    "units", ["id,text,EUR,years,%,0/1", ",,EUR,,%,", ",,,(years),,", "Nr,Firma,Lohn,Alter,Quote,Zweck"]
)
def test_a_row_of_units_is_refused_by_name(tmp_path, kind, units):
    path = save_either(tmp_path, kind, [HEADER, units, *ROWS])
    for opened in (to_score, lambda path: to_train(path, "age")):
        with pytest.raises(WoeflowError, match="row of units, in row 2"):
            opened(path)


def test_a_row_of_dashes_for_units_is_no_applicant(tmp_path):
    with pytest.raises(WoeflowError, match="row of units"):
        to_score(save_text(tmp_path, HEADER, ",,-,-,,", *ROWS))


@pytest.mark.parametrize("cut", [lambda *lines: lines, without_id])
def test_an_applicant_whose_cells_are_all_unreadable_is_a_row(tmp_path, cut):
    rows = ["N1,,,,,", "N2,xx,xx,xx,xx,xx", "N3,no,15k,22 yrs,95 pct,debt relief", "N4,Acme,1e15,45,60%,debt"]
    for order in permutations(rows):
        assert len(cells_of(to_score(save_text(tmp_path, *cut(HEADER, *order))))["age"]) == 4


@pytest.mark.parametrize("header_row", [None, 1])
@pytest.mark.parametrize("target", ["default", "Zhang Wie"])
@pytest.mark.parametrize(
    "first", ["Zhang Wei,NULL,NULL,boat,paid", "Zhang Wei,,,boat,paid", "Zhang Wei,Zhang Wei,41,car,default"]
)
def test_no_error_quotes_the_first_row_of_a_file_without_a_header(tmp_path, first, target, header_row):
    path = save_text(tmp_path, first, "Li Na,100,30,car,paid", "Wu Yi,200,40,home,default", "Xu Bo,300,50,car,paid")
    with pytest.raises(WoeflowError) as refusal:
        source = to_train(path, target, header_row=header_row)
        resolve_roles(source, DataSettings(path=str(path), target=target), SplitSettings())
    assert "Zhang Wei" not in str(refusal.value) and "header" in str(refusal.value)


def test_a_first_accent_far_into_the_file_decides_its_encoding(tmp_path):
    (tmp_path / "loans.csv").write_bytes("\n".join([HEADER, *ROWS * 25_000, "L5,Café,1,2,3%,car"]).encode("latin-1"))
    assert read_table(tmp_path / "loans.csv")["employer"].iloc[-1] == "Café"
    assert cells_of(to_score(tmp_path / "loans.csv", encoding="cp1252"))["employer"][-1] == "Café"


def test_one_bad_byte_does_not_respell_the_other_rows(tmp_path):
    text = "\n".join([HEADER, *ROWS]).replace("Acme", "Café")
    (tmp_path / "loans.csv").write_bytes(text.encode() + "\nL5,Café,1,2,3%,car".encode("latin-1"))
    with pytest.raises(WoeflowError, match="partly UTF-8"):
        to_score(tmp_path / "loans.csv", encoding="cp1252")


def test_binary_files_are_called_what_they_are(tmp_path):
    table = pa.table({"age": [1, 2]})
    with pa.ipc.new_file(tmp_path / "arrow.csv", table.schema) as writer:
        writer.write_table(table)
    database = sqlite3.connect(tmp_path / "database")
    database.execute("create table loans (age)")
    database.close()
    (tmp_path / "frame.dat").write_bytes(pickle.dumps([1]))
    (tmp_path / "noise.bin").write_bytes(bytes(range(256)) * 9)
    (tmp_path / "loans.rda").write_bytes(b"\x1f\x8b")
    causes = {"arrow.csv": "Feather", "database": "SQLite", "frame.dat": "pickle", "noise.bin": "binary"}
    for name, cause in (causes | {"loans.rda": r"\.rda files are not read"}).items():
        with pytest.raises(WoeflowError, match=f"{cause}.*Save the table as"):
            read_table(tmp_path / name)


ODD_CELLS = [
    "",
    "Total",
    "Sum",
    "#7",
    "xx",
    "NULL",
    '"',
    '"Bolt',
    'Bolt"',
    '"a,b"',
    '"a\nb"',
    '""',
    "a;b;c",
    "1,5",
    "é",
]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(
    count=st.integers(1, 6),
    edits=st.lists(st.tuples(st.integers(0, 5), st.integers(1, 5), st.sampled_from(ODD_CELLS)), max_size=6),
    has_id=st.booleans(),
)
def test_rows_out_equal_rows_in_or_the_file_is_refused(tmp_path_factory, count, edits, has_id):
    rows = [[f"L{at}", *ROWS[at % 4].split(",")[1:]] for at in range(count)]
    for row, column, cell in edits:
        rows[row % count][column] = cell
    lines = [HEADER, *map(",".join, rows)]
    try:
        cells = cells_of(
            to_score(save_text(tmp_path_factory.getbasetemp(), *(lines if has_id else without_id(*lines))))
        )
    except WoeflowError:
        return
    assert len(cells["age"]) == count
    for at in set(range(count)) - {row % count for row, _, _ in edits}:
        assert [cells[name][at] for name in HEADER.split(",")[1:]] == rows[at][1:]


@pytest.mark.parametrize("header", ["A1,A2,A3,default", "0,1,2,default", "grade,income,2019,default"])
def test_names_that_look_like_values_are_still_a_header(tmp_path, header):
    path = save_text(tmp_path, header, "A11,100,30,1", "A12,200,40,0", "A11,300,50,0")
    assert to_train(path).columns == header.split(",")
