"""Roles of columns, the outcome, the split, and errors in params.yaml."""

import json

import numpy as np
import pandas as pd
import pytest

from tests.support import CARDS, make_loans, run_in
from woeflow import WoeflowError


def prepare(folder, table, **changes):
    run_in(folder, table, {key.replace("__", "."): value for key, value in changes.items()}, "prepare")
    return {name: json.loads((folder / f"data/{name}.json").read_bytes()) for name in ("schema", "summary")}


def test_what_cannot_be_a_feature_is_set_aside_and_no_name_leaves_the_data(tmp_path, capsys):
    loans, rng = make_loans(1000), np.random.default_rng(0)
    extras = {
        "Unnamed: 0": np.sort(rng.choice(1500, 1000, replace=False)),
        "shuffled rows": rng.permutation(1000),
        "custid": rng.choice(10**7, 1000, replace=False),
        "trade": [f"20180512{value:024}" for value in rng.choice(10**15, 1000)],
        "id_name": [f"测试{chr(0x4E00 + value)}" for value in rng.integers(0, 40, 1000)],
        "who": [f"Person {value}" for value in rng.integers(0, 700, 1000)],
        "source": "xs",
        "Account Holder Name": [f"Person {value}" for value in rng.integers(0, 30, 1000)],
        "client_id": rng.integers(0, 40, 1000),
        "contact": [f"Person {value}" if value % 3 else "unknown" for value in range(1000)],
        "nothing": np.nan,
        "packed date": pd.date_range("2015-01-01", periods=1000).strftime("%Y%m%d").astype(int),
        "written date": pd.date_range("2015-01-01", periods=1000).strftime("%d/%m/%Y"),
    }
    features = {
        "whole amount": rng.choice(10**6, 1000, replace=False),
        "DAYS_ID_PUBLISH": rng.integers(0, 9000, 1000),
        "mobile_spend": rng.integers(0, 9000, 1000),
        "txn_num": rng.integers(0, 400, 1000),
        "amt_vnd": rng.integers(10**9, 9 * 10**9, 1000),
        "padded zero": ["00", *rng.integers(1, 9000, 999)],
        "amount_paid": rng.random(1000),
        "has_email": rng.integers(0, 2, 1000),
    }
    loans.assign(**extras, **features).to_csv(tmp_path / "loans.csv", index=False, encoding="gbk")
    run_in(tmp_path, None, {"data.path": "loans.csv", "models": CARDS}, "report")
    decisions = pd.read_csv(tmp_path / "reports/features.csv", index_col="feature")
    assert set(decisions.index[decisions["reason"].str.startswith("set aside")]) == {*extras, "loan_id", "sex"}
    assert len(decisions) == loans.shape[1] - 1 + len(extras) + len(features)
    written = [file.read_bytes() for folder in ("reports", "models") for file in (tmp_path / folder).rglob("*.*")]
    for private in ("测试一", "Person ", "L0-000", "20180512"):
        assert not any(private.encode() in content for content in [*written, capsys.readouterr().out.encode()])


def test_the_split_is_stratified_and_keeps_an_id_together(tmp_path):
    loans = make_loans(2000)
    sizes = prepare(tmp_path, loans)["summary"]["samples"]
    assert abs(sizes["test"]["bads"] - 0.3 * loans["bad"].sum()) <= 0.5
    prepare(
        tmp_path,
        loans.assign(loan_id=loans.index // 4, customer=loans.index // 4),
        data__id="loan_id",
        data__numeric=["customer"],
    )
    train, test = (pd.read_parquet(tmp_path / "data/samples" / name) for name in ("train", "test"))
    assert not set(train["customer"]) & set(test["customer"])
    assert train.groupby("customer")["__draw"].nunique().max() == 1
    assert len(test) == pytest.approx(600, abs=8)


def test_out_of_time_rows_start_at_the_date(tmp_path):
    loans = make_loans(1000).assign(day=pd.date_range("2020-01-01", periods=1000))
    assert (
        prepare(tmp_path, loans, data__date="day", split__oot_from="2022-01-01")["summary"]["samples"]["oot"]["rows"]
        == 1000 - 731
    )


def test_more_than_two_outcomes(tmp_path):
    loans = make_loans(1000).assign(
        bad=["late", "not late", "Paid", "written off", "current", None, "paid ", "not late"] * 125
    )
    with pytest.raises(WoeflowError, match=r"'not late' \(250 rows\).*data\.bad_label"):
        prepare(tmp_path, loans, data__bad_label=None)
    with pytest.raises(WoeflowError, match=r"data\.good_label"):
        prepare(tmp_path, loans, data__bad_label="late")
    summary = prepare(tmp_path, loans, data__bad_label=["late", "written off"], data__good_label=["not late", "paid"])[
        "summary"
    ]
    assert summary["left_out"] == {"no outcome": 125, "outcome neither bad nor good": 125}
    assert [sum(size[key] for size in summary["samples"].values()) for key in ("rows", "bads")] == [750, 250]
