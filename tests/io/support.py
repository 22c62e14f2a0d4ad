"""Opening small files as scoring and training do."""

import openpyxl
import pyarrow as pa

from woeflow.dataset.schema import Feature, Origin, Target
from woeflow.io.settings import DataSettings, ReadSettings, Trained
from woeflow.io.source import open_table

FEATURES = (
    Feature("income", "number"),
    Feature("age", "number"),
    Feature("util", "number"),
    Feature("employer", "category"),
    Feature("purpose", "category"),
)


def to_score(path, features=FEATURES, encoding="utf-8", **settings):
    trained = Trained(features, Origin(Target("default", ("1",), ("0",)), "loan_id", encoding=encoding))
    return open_table(path, ReadSettings(**settings), [feature.name for feature in features], trained)


def to_train(path, target="default", **settings):
    return open_table(path, DataSettings(path=str(path), target=target, **settings), [target])


def cells_of(source):
    return pa.concat_tables(source.batches()).to_pydict()


def save_text(folder, *lines, name="loans.csv"):
    (folder / name).write_bytes("\n".join([*lines, ""]).encode())
    return folder / name


def save_sheets(folder, hidden=(), formats=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
        for cell, shown in (formats or {}).items():
            sheet[cell].number_format = shown
    book.save(folder / "loans.xlsx")
    return folder / "loans.xlsx"
