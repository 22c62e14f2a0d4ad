"""A file as people save it gives the clean file's result, or a message that names the cause."""

import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.support import make_loans, run_in
from woeflow import WoeflowError, read_table

LOANS = make_loans(300).assign(branch=lambda table: np.where(table.index % 2, "007", "012"))
CLEAN = LOANS.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CLEAN.split("\n", 1)


def prepared(folder, name, content, **settings):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    run_in(folder, None, {"data.path": name, **{f"data.{key}": value for key, value in settings.items()}}, "prepare")
    table = pd.read_parquet(folder / "data/samples/train")
    return table.set_axis(table.columns.str.lower(), axis=1)


def csv_of(table=LOANS, **options):
    return table.to_csv(index=False, **options)


def zipped(**members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def workbook(above=(), below=(), cover=False):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    if cover:
        book.active.append(["Prepared for the risk committee"])
    sheet = book.create_sheet() if cover else book.active
    for row in [*above, list(LOANS), *LOANS.astype(object).where(LOANS.notna(), None).to_numpy().tolist(), *below]:
        sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def spelt(spell):
    return LOANS.assign(income=LOANS["income"].map(spell))


SAVED = {
    "semicolons.csv": csv_of(sep=";"),
    "tabs.tsv": csv_of(sep="\t"),
    "pipes.txt": csv_of(sep="|"),
    "spaces.data": csv_of(sep=" ", na_rep="?").replace("\n", " \n", 9),
    "aligned.txt": LOANS.to_string(index=False),
    "space_after_comma.csv": CLEAN.replace(",", ", "),
    "space_then_quotes.csv": csv_of(quoting=1).replace(",", ", "),
    "crlf.CSV": CLEAN.replace("\n", "\r\n"),
    "old_mac.csv": CLEAN.replace("\n", "\r"),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "utf16.csv": csv_of(sep="\t").encode("utf-16"),
    "utf16_no_mark.csv": CLEAN.encode("utf-16-le"),
    "title.csv": "Loan book, 2024\n\nExported on Monday\n" + CLEAN,
    "padded_title.csv": "Loan book,,,,,,,,,\n,,,,,,,,,\n" + CLEAN,
    "codes_above_names.csv": ",".join(f"X{at}" for at in range(10)) + "\n" + CLEAN,
    "empty_rows.csv": CLEAN.replace("\n", "\n\n,,,,,,,,,\n  \n", 5) + "\n\n",
    "totals.csv": CLEAN + "Total,123456.7,900,12,,,,,66,\n",
    "footnote.csv": CLEAN + "\nSource: the lending system\n",
    "trailing_separator.csv": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "header_case.csv": HEADER.upper().replace(",", " , ") + "\n" + BODY,
    "header_again.csv": CLEAN.replace("\nL0-000100", f"\n{HEADER}\nL0-000100"),
    **{
        f"blank_{at}.csv": csv_of(na_rep=word)
        for at, word in enumerate(["NA", "N/A", "null", "NULL", "None", "-", "?", "#N/A", " "])
    },
    "decimal_comma.csv": csv_of(sep=";", decimal=","),
    "thousands.csv": csv_of(spelt("{:,.2f}".format)),
    "european.csv": csv_of(
        spelt(lambda value: f"{value:,.2f} €".translate(str.maketrans(",.", ".,"))), sep=";", decimal=","
    ).encode("cp1252"),
    "currency.csv": csv_of(spelt("${:,.2f}".format)),
    "percent.csv": csv_of(spelt("{}%".format)),
    "target_with_point.csv": csv_of(LOANS.astype({"bad": float})),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "packed.zip": zipped(loans=CLEAN),
    "typed.parquet": LOANS.astype({"purpose": "category"}).to_parquet(),
    "book.xlsx": workbook(),
    "dressed.xlsx": workbook([["Loan book"], []], [[], ["合计", 123456.7]], cover=True),
}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return prepared(tmp_path_factory.mktemp("clean"), "clean.csv", CLEAN)


def test_the_clean_file_gives_its_own_values(clean):
    known = clean.merge(LOANS, on="income", suffixes=("", " given"))
    assert len(known) == len(clean) == 210
    for name in ("age", "usage", "purpose", "branch"):
        assert known[name].fillna(-1 if name == "usage" else "").tolist() == known[f"{name} given"].fillna(-1).tolist()


@pytest.mark.parametrize("name", SAVED)
def test_as_saved(tmp_path, clean, name):
    pd.testing.assert_frame_equal(prepared(tmp_path, name, SAVED[name]), clean)


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("gbk", "一线城市的客户"),
        ("big5", "臺北市的客戶"),
        ("cp1251", "потребительский"),
        ("cp1252", "crédit à l'équipement"),
    ],
)
def test_encodings(tmp_path, encoding, word):
    assert word in set(prepared(tmp_path, "loans.csv", CLEAN.replace("car", word).encode(encoding))["purpose"])


@pytest.mark.parametrize("sign", ["−", "–", "€", "µ", "№", "✅"])
def test_utf8_with_only_a_symbol_beyond_ascii_is_utf8(tmp_path, sign):
    (tmp_path / "loans.csv").write_text(CLEAN.replace(",-", f",{sign}").replace("car", sign + "1"), encoding="utf-8")
    assert sign + "1" in set(read_table(tmp_path / "loans.csv")["purpose"])


def test_a_file_without_a_header_is_read_by_the_setting_that_the_message_names(tmp_path, clean):
    with pytest.raises(WoeflowError, match=r"no header.*data\.header_row"):
        prepared(tmp_path, "loans.csv", BODY)
    assert prepared(tmp_path, "loans.csv", BODY, header_row=0, target="column_9")["column_2"].equals(
        clean["income"].rename("column_2")
    )


def test_an_ambiguous_number_names_the_setting_that_decides(tmp_path):
    content = csv_of(LOANS[["age", "bad"]].assign(limit=[f"{1 + row % 9},{row % 7}50" for row in range(300)]), sep="\t")
    with pytest.raises(WoeflowError, match=r"'limit'.*data\.decimal"):
        prepared(tmp_path, "loans.tsv", content)
    assert prepared(tmp_path, "loans.tsv", content, decimal=".")["limit"].min() == 1050
    assert prepared(tmp_path, "loans.tsv", content, decimal=",")["limit"].min() == 1.05


def test_a_stray_word_leaves_a_column_numeric_and_is_reported(tmp_path, capsys):
    table = prepared(
        tmp_path, "loans.csv", csv_of(LOANS.assign(age=LOANS["age"].astype(object).mask(LOANS.index < 3, "unknown")))
    )
    assert table["age"].dtype == float
    assert "'age' is numeric; 3 of its cells hold no number" in capsys.readouterr().out


SECRET = "Zhang Wei"
REFUSED = {
    "duplicate.csv": (CLEAN.replace("noise", "Age", 1), "duplicate column names: age, Age"),
    "empty.csv": ("", "is empty"),
    "header_only.csv": (HEADER + "\n", "no rows"),
    "short_row.csv": (CLEAN.replace("\nL0-000100", f"\n{SECRET},1,2\nL0-000100"), "row 102, has 3 cells"),
    "cut_off.csv": (CLEAN + f"{SECRET},1", "row 302, has 2 cells"),
    "units.csv": (HEADER + "\nid,dollars,years,count,text,share,score,text,flag,code\n" + BODY, "second header row"),
    "wide.csv": (
        ",".join(["bad", *(f"c{at}" for at in range(20_000))]) + "\n" + "1," * 20_000 + "1\n",
        "limit of 20,000",
    ),
    "long_cell.csv": (CLEAN.replace("travel", "x" * 100_001, 1), "limit of 100,000 bytes"),
    "bomb.csv.gz": (
        gzip.compress(CLEAN.encode() + BODY[: BODY.index("\n") + 1].encode() * 2_000_000, 6),
        "unpacks to over 200 times",
    ),
    "bomb.zip": (zipped(loans=b"0" * 70 * 2**20), "unpacks to over 200 times"),
    "two.zip": (zipped(one=CLEAN, two=CLEAN), "must hold one file"),
    "cut.csv.gz": (gzip.compress(CLEAN.encode())[:999], "damaged"),
    "fake.xlsx": (CLEAN, "damaged"),
    "fake.parquet": (CLEAN, "damaged"),
    "two_encodings.csv": (
        CLEAN.replace("car", "crédit").encode() + f"{SECRET} é,1,2,3,car,1,1,F,0,007\n".encode("cp1252"),
        "data.encoding",
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusals_name_the_file_and_the_cause_and_quote_no_row(tmp_path, name):
    with pytest.raises(WoeflowError, match=REFUSED[name][1]) as refusal:
        prepared(tmp_path, name, REFUSED[name][0])
    assert name in str(refusal.value) and SECRET not in str(refusal.value)
    assert not (tmp_path / "data/samples").exists()


def test_odd_rows_keep_their_place_in_a_file_of_many_blocks(tmp_path):
    rows = [f"{row},{'x' * 40},1" + "," * (row % 9973 == 0) + "\n" * (row % 7919 == 0) for row in range(150_000)]
    (tmp_path / "long.csv").write_text("Title\nrow,text,bad\n" + "\n".join(rows))
    assert read_table(tmp_path / "long.csv")["row"].tolist() == list(range(150_000))


def test_a_row_group_too_large_to_hold_is_read_whole_and_in_order(tmp_path, monkeypatch):
    monkeypatch.setattr("woeflow.io.parquet._CELLS_PER_PIECE", 1)
    pd.DataFrame({"row": range(95_001)}).to_parquet(tmp_path / "long.parquet", row_group_size=45_000)
    assert read_table(tmp_path / "long.parquet")["row"].tolist() == list(range(95_001))


def test_read_table_types_numbers_and_keeps_codes(tmp_path):
    (tmp_path / "loans.csv").write_text(
        "id;zip;rate\n20180512605012590196157481291813;01234;13,5%\n20180512605012590196157481291814;99999;\n"
    )
    table = read_table(tmp_path / "loans.csv")
    assert table.iloc[0].tolist() == ["20180512605012590196157481291813", "01234", 13.5]
