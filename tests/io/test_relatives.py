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


def test_what_labels_a_row_a_day_or_a_person_is_set_aside(tmp_path):
    loans, rng = make_loans(1200).drop(columns=["loan_id", "sex"]), np.random.default_rng(0)

    def among(*values):
        return rng.choice(values, 1200)

    labels = {
        "systemloanid": rng.permutation(301_965_204 + np.cumsum(rng.integers(1, 30, 1200))),
        "x1": np.cumsum(rng.integers(1, 900, 1200)),
        "x2": rng.integers(43_000, 44_500, 1200),
        "x3": rng.integers(21_000, 22_400, 1200),
        "birth_dt": rng.integers(18_000, 37_000, 1200),
        "x4": among(*(f"p{at}@example.org" for at in range(12))),
        "x5": among(*(f"+1 (555) 010-{at:04}" for at in range(12))),
        "x6": among(*(13_800_138_003 + 7 * np.arange(40))),
        "x7": among(*(f"DE89 3704 0044 0532 0130 {at:02}" for at in range(12))),
    }
    protected = {
        "GENDERCODE": among(1, 2),
        "пол": among(1, 2),
        "nationality": among("a", "b"),
        "has_disability": among(0, 1),
        "black": among(0, 1),
        "White": among(0, 1),
        "x8": among("Male", "female", "Unknown"),
    }
    features = {
        "grace_days": among(0, 5, 9),
        "black_list_hits": among(0, 1, 2),
        "colour": among("black", "white", "red"),
        "size": among("S", "M", "L", "F"),
        "band": among("0-9999", "10000-19999", "20000-49999", "50000-99999", "100000-199999"),
        "x9": rng.integers(150, 250, 1200) * 100,
        "limit": np.sort(rng.choice(10**6, 1200, replace=False)),
    }
    table = loans.assign(**labels, **protected, **features)
    samples(tmp_path, table)
    found = set_aside(tmp_path)
    assert set(found) == {*labels, *protected}
    assert json.loads((tmp_path / "data/schema.json").read_bytes())["protected"] == list(protected)
    samples(tmp_path, table, data__categorical=["nationality"], data__numeric=["x2"])
    assert set(found) - set(set_aside(tmp_path)) == {"nationality", "x2"}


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
