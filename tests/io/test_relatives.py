"""Copies and a borrower's rows stay on one side of every split, and what labels a row or a person is no feature."""

import json

import numpy as np
import pandas as pd
import pytest

from tests.support import CARDS, make_loans, run_in
from woeflow import Scorecard, WoeflowError

LOANS = make_loans(700).drop(columns=["loan_id", "sex"])


def samples(folder, table, **changes):
    run_in(folder, table, {key.replace("__", "."): value for key, value in changes.items()}, "prepare")
    return [pd.read_parquet(folder / "data/samples" / name) for name in ("train", "test")]


def set_aside(folder):
    return json.loads((folder / "data/schema.json").read_bytes())["set_aside"]


def repeat_customers(times=4):
    """Each customer's income differs a little from loan to loan, and its first decimals tell who it is."""
    table, rng = LOANS.loc[LOANS.index.repeat(times)], np.random.default_rng(0)
    table = table.assign(
        income=table["income"].round() + rng.integers(-300, 300, len(table)) + table.index / 1000,
        noise=rng.random(len(table)),
    )
    return table.sample(frac=1, random_state=0)


def test_copies_stay_together_and_are_counted(tmp_path, capsys):
    thrice = pd.concat([LOANS] * 3).assign(loan_id=[f"L{row}" for row in range(2100)])
    train, test = samples(tmp_path, thrice, data__id="loan_id")
    assert not set(train["income"]) & set(test["income"]) and train.groupby("income")["__draw"].nunique().max() == 1
    assert "1,400 rows are copies" in capsys.readouterr().out


def test_copies_do_not_flatter_a_card_fitted_from_python():
    rng = np.random.default_rng(0)
    X, y = pd.DataFrame(rng.normal(size=(300, 12))), rng.random(300) < 0.3
    assert Scorecard("logistic").fit(pd.concat([X] * 6), np.tile(y, 6)).validation_auc_ < 0.6


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("cif", lambda number: 100 + number),
        ("k17", lambda number: 40_000_000 + 7919 * number),
        ("k17", lambda number: number * 37 % 701),
        ("who", lambda number: f"Q{number * 37 % 701}z"),
        ("login", lambda number: f"user{number}@example.org"),
    ],
)
def test_a_customers_rows_stay_together_whatever_the_column_is_called(tmp_path, capsys, name, key):
    table = repeat_customers()
    train, test = samples(tmp_path, table.assign(**{name: table.index.map(key)}).reset_index(drop=True))
    assert not set((train["income"] % 1).round(3)) & set((test["income"] % 1).round(3))
    assert (
        list(set_aside(tmp_path)) == [name]
        and f"2,100 rows have the borrower of an earlier row, by {name}" in capsys.readouterr().out
    )


@pytest.mark.parametrize("key", [lambda number: {"nr": number**2 * 31 + 5}, lambda number: {"debt": number**1.5 / 7}])
@pytest.mark.parametrize("differing", [["income", "noise"], ["income"]])
def test_a_customer_is_also_told_by_a_number_that_only_like_rows_share(tmp_path, key, differing):
    table = repeat_customers().assign(**{name: LOANS[name] for name in {"noise"} - {*differing}})
    train, test = samples(tmp_path, table.assign(**key(table.index)).reset_index(drop=True))
    assert len(set((train["income"] % 1).round(3)) & set((test["income"] % 1).round(3))) < 5
    assert set_aside(tmp_path) == {}


def test_a_branchs_id_is_not_taken_for_the_customers(tmp_path):
    table, rng = repeat_customers(), np.random.default_rng(0)
    ids = {"customer_branch_id": rng.integers(0, 40, 2800), "office_id": rng.integers(0, 400, 2800), "cif": table.index}
    train, test = samples(tmp_path, table.assign(**ids).reset_index(drop=True))
    assert not set((train["income"] % 1).round(3)) & set((test["income"] % 1).round(3))
    assert set(set_aside(tmp_path)) == {"office_id", "cif"}


def test_a_region_a_scale_and_a_sorted_file_make_no_borrowers(tmp_path, capsys):
    loans, rng = make_loans(3000).drop(columns=["loan_id", "sex"]), np.random.default_rng(0)
    region, score = rng.integers(0, 50, 3000), (600 + 80 * rng.normal(size=3000)).round()
    loans = loans.assign(
        region=[f"R{at}" for at in region], jobless=region * 7 % 50 / 9, prices=region * 3 % 50 / 7, score=score
    )
    loans = loans.assign(**{f"score_{at}": score + rng.integers(-5, 5, 3000) for at in range(6)})
    samples(tmp_path, loans.sort_values("bad", ignore_index=True))
    assert set_aside(tmp_path) == {} and "earlier row" not in capsys.readouterr().out


def test_an_id_with_a_few_values_is_refused_and_a_placeholder_is_no_borrower(tmp_path):
    with pytest.raises(WoeflowError, match=r"data\.id is 'branch'"):
        samples(tmp_path, LOANS.assign(branch=LOANS.index % 3), data__id="branch")
    _, test = samples(tmp_path, LOANS.assign(ref=np.where(LOANS.index % 2, LOANS.index, 0)), data__id="ref")
    assert len(test) == pytest.approx(210, abs=1)


def test_a_column_that_is_mostly_one_word_and_otherwise_numbers_is_read(tmp_path):
    train, _ = samples(tmp_path, LOANS.assign(age=LOANS["age"].astype(str).mask(LOANS.index % 12 > 0, "S")))
    assert train["age"].nunique() > 20 and not train["age"].isna().any()


def test_counted_rows_give_what_the_loans_one_by_one_give(tmp_path):
    grouped = make_loans(6000).groupby(["arrears", "purpose", "bad"]).size().reset_index(name="loans")
    one_by_one = grouped.loc[grouped.index.repeat(grouped["loans"])].drop(columns="loans").reset_index(drop=True)
    counted = {"models": CARDS, "data.weight": "loans", "data.weight_kind": "count"}
    assert run_in(tmp_path / "a", grouped, counted) == run_in(tmp_path / "b", one_by_one, {"models": CARDS})
    assert (tmp_path / "a/reports/bins.csv").read_text() == (tmp_path / "b/reports/bins.csv").read_text()
    with pytest.raises(WoeflowError, match="not a whole number in data row 1"):
        run_in(tmp_path / "a", grouped.assign(loans=grouped["loans"] + 0.5), counted)


def test_declined_files_are_read_with_the_tables_separator(tmp_path):
    (tmp_path / "data/declined").mkdir(parents=True)
    LOANS.to_csv(tmp_path / "loans.txt", sep="~", index=False)
    LOANS[:50].drop(columns="bad").to_csv(tmp_path / "data/declined/a.txt", sep="~", index=False)
    LOANS[50:70].drop(columns="bad").to_csv(tmp_path / "data/declined/b.csv", index=False)
    samples(tmp_path, None, data__path="loans.txt", data__separator="~")
    assert pd.read_parquet(tmp_path / "data/samples/declined")["income"].tolist() == LOANS["income"][:70].tolist()
