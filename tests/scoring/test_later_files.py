"""A later file, stored or spelt otherwise than the training table, scores alike or says why it cannot."""

import json
from decimal import Decimal
from uuid import UUID

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support import make_loans, run_in, woeflow
from woeflow import WoeEncoder, load_model

LOANS = (
    make_loans(2000)
    .assign(
        ratio=lambda table: np.array([0.2, 0.35, 0.57, 0.7, 0.95])[table["arrears"].clip(upper=4)],
        usage=lambda table: (table["usage"] * 2.2).round(3),
        bad=lambda table: table["bad"].map({1: "Charged Off", 0: "Fully Paid"}),
    )
    .drop(columns="arrears")
)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("later")
    changes = {"data.bad_label": "Charged Off", "data.id": "loan_id", "models": {"logistic": {}}}
    run_in(folder, LOANS, changes | {"bin.overrides": [{"feature": "ratio", "cuts": [0.2, 0.35, 0.57]}]})
    return folder / "models/logistic"


def score(model, file):
    status, _ = woeflow("score", file, "-o", file.with_name("out.csv"), "--model", model)
    return status or pd.read_csv(file.with_name("out.csv"))


@pytest.mark.parametrize(
    "stored", [lambda x: x.astype("float32"), lambda x: x.map(lambda value: Decimal(f"{value:.2f}"))]
)
def test_32_bit_and_decimal_values_on_a_cut_stay_on_it(model, tmp_path, stored):
    later, expected = LOANS.assign(ratio=stored(LOANS["ratio"])), load_model(model).score(LOANS)["score"].tolist()
    later.to_parquet(tmp_path / "later.parquet")
    assert score(model, tmp_path / "later.parquet")["score"].tolist() == expected
    assert load_model(model).score(later)["score"].tolist() == expected


def test_bins_from_32_bit_values_hold_the_same_decimals():
    X = pd.DataFrame({"x": np.repeat([0.1, 0.2, 0.3], 100)})
    encoder = WoeEncoder("distinct").fit(X.astype("float32"), np.arange(300) % 100 < np.repeat([10, 20, 40], 100))
    assert encoder.transform(X).equals(encoder.transform(X.astype("float32")))


def test_a_percentage_whose_scale_is_unclear_is_flagged(model):
    assert load_model(model).score(LOANS[:1].assign(usage="85%"))["flags"][0] == "usage: unreadable value"
    assert (
        load_model(model)
        .score(LOANS[:1].assign(ratio="35%"))
        .equals(load_model(model).score(LOANS[:1].assign(ratio=0.35)))
    )


def test_an_ambiguous_number_between_semicolons_is_the_one_that_training_bears_out(model, tmp_path):
    clean = LOANS[:6].assign(income=25_000, usage=1.125, ratio=1, noise=0)
    for spelt in (clean.assign(income="25.000", usage="1,125"), clean.assign(income="25,000", usage="1.125")):
        spelt.to_csv(tmp_path / "later.csv", sep=";", index=False)
        assert (
            score(model, tmp_path / "later.csv")["score"].tolist() == load_model(model).score(clean)["score"].tolist()
        )


def test_a_total_and_a_footnote_are_no_applicants(model, tmp_path):
    LOANS[:30].to_excel(tmp_path / "later.xlsx", index=False)
    book = openpyxl.load_workbook(tmp_path / "later.xlsx")
    for row in (["Total", 99], [], ["Source: core banking system"]):
        book.active.append(row)
    book.save(tmp_path / "later.xlsx")
    assert score(model, tmp_path / "later.xlsx")["loan_id"].tolist() == LOANS["loan_id"][:30].tolist()


def test_a_respelt_bad_label_is_not_taken_for_a_batch_without_bads(model, tmp_path):
    LOANS.replace("Charged Off", "Charged-Off").to_csv(tmp_path / "later.csv", index=False)
    _, output = woeflow("monitor", tmp_path / "later.csv", "--model", model, "-o", tmp_path)
    found = json.loads((tmp_path / "monitor.json").read_text())
    assert (found["status"], found["performance"]) == ("amber", None) and "spelling" in output
    assert found["other_outcomes"] == (LOANS["bad"] == "Charged Off").sum()


@pytest.mark.parametrize(("respelt", "status"), [(0, "green"), (0.1, "amber"), (0.5, "red")])
def test_outcomes_that_training_never_had_are_a_finding_and_its_own_third_ones_are_not(tmp_path, respelt, status):
    draws = np.random.default_rng(0).random(2000)
    loans = LOANS.assign(bad=LOANS["bad"].mask(LOANS.index % 5 == 0, "Current"))
    changes = {"data.bad_label": "Charged Off", "data.good_label": "Fully Paid", "models": {"logistic": {}}}
    run_in(tmp_path, loans, changes)
    later = loans.assign(bad=loans["bad"].mask((loans["bad"] == "Charged Off") & (draws < respelt), "WO"))
    later.to_csv(tmp_path / "later.csv", index=False)
    _, output = woeflow("monitor", tmp_path / "later.csv", "--model", tmp_path / "models/logistic", "-o", tmp_path)
    assert json.loads((tmp_path / "monitor.json").read_text())["outcome_status"] == status
    assert (f"{(later['bad'] == 'WO').sum()} rows have an outcome that training did not" in output) == bool(respelt)


def test_uuids_are_kept_as_ids_and_a_list_is_unreadable(model, tmp_path):
    ids = [UUID(int=7**40 + at) for at in range(30)]
    table = pa.Table.from_pandas(LOANS[:30].drop(columns="loan_id"))
    pq.write_table(table.append_column("loan_id", pa.array([each.bytes for each in ids], pa.uuid())), tmp_path / "l.pq")
    assert score(model, tmp_path / "l.pq")["loan_id"].tolist() == list(map(str, ids))
    lists = LOANS[:30].assign(age=pd.array([[40]] * 30, pd.ArrowDtype(pa.list_(pa.int64()))))
    assert load_model(model).score(lists)["flags"].str.contains("age: unreadable value").all()


def test_after_training_on_ascii_a_file_may_be_in_any_usual_encoding(model, tmp_path):
    later = LOANS[:30].assign(first_name="José")
    later.to_csv(tmp_path / "later.csv", index=False, encoding="cp1252")
    assert score(model, tmp_path / "later.csv")["score"].tolist() == load_model(model).score(later)["score"].tolist()
