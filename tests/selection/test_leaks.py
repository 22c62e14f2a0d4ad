"""Columns that give the outcome away stay out, or are called out."""

import numpy as np
import pandas as pd
import pytest

from tests.support import CARDS, make_loans, run_in
from woeflow import Scorecard

LOANS = make_loans(4000).drop(columns=["loan_id", "sex"])
BAD, RNG = LOANS["bad"].to_numpy(bool), np.random.default_rng(0)
LEAKS = {
    "copy": BAD * 1,
    "recoveries": np.where(BAD & (RNG.random(4000) < 0.6), RNG.uniform(1, 900, 4000).round(2), 0),
    "weight": np.where(BAD, 1, 4.75),
    "stage": np.where(BAD & (RNG.random(4000) < 0.3), "collections", RNG.choice(["a", "b"], 4000)),
    "fee": np.where(RNG.random(4000) < np.where(BAD, 0.7, 0.008), RNG.uniform(1, 90, 4000).round(2), 0),
    "paid_in": np.where(~BAD & (RNG.random(4000) < 0.7), RNG.integers(1, 60, 4000), np.nan),
}
STRONG = {"bureau": RNG.normal(1.42 * BAD).round(3), "bankrupt": (RNG.random(4000) < np.where(BAD, 0.15, 0.002)) * 1}


def decisions(folder, table, **changes):
    run_in(folder, table, {"models": {"logistic": {}}} | changes, "merge_features")
    return pd.read_csv(folder / "reports/features.csv", index_col="feature")


def test_leaks_stay_out_and_cost_the_others_nothing_unless_included(tmp_path):
    clean, table = decisions(tmp_path, LOANS.assign(**STRONG)), LOANS.assign(**STRONG, **LEAKS)
    found = decisions(tmp_path, table)
    assert set(found.index[found["reason"].str.startswith("likely leak")]) == set(LEAKS)
    assert found.drop(list(LEAKS)).equals(clean) and clean["selected"][list(STRONG)].all()
    assert not found["selected"][list(LEAKS)].any()
    assert decisions(tmp_path, table, **{"merge_features.include": ["stage"]})["selected"]["stage"]


def test_a_leak_among_rare_bads_is_found_though_no_bin_is_that_small(tmp_path):
    loans = make_loans(20_000).drop(columns=["loan_id", "sex"]).query("bad == 0 or index % 40 == 0")
    found = decisions(tmp_path, loans.assign(recoveries=loans["bad"] * (loans["age"] > 35) * loans["income"]))
    assert not found["selected"]["recoveries"] and "likely leak" in found["reason"]["recoveries"]


def test_a_card_from_python_leaves_out_leaks_and_protected_columns():
    X = LOANS.drop(columns="bad").assign(
        recoveries=LEAKS["recoveries"], gender=1 * (RNG.random(4000) < 0.3 + 0.3 * BAD)
    )
    with pytest.warns(UserWarning, match="recoveries"):
        assert set(Scorecard().fit(X, BAD).set_aside_) == {"recoveries", "gender"}
    assert {"recoveries", "gender"} <= set(
        Scorecard(include="recoveries", numeric="gender").fit(X, BAD).model_.features
    )


def test_columns_that_leak_only_together_get_a_red_finding(tmp_path, capsys):
    parts = {f"after_{at}": RNG.normal(1.6 * BAD).round(3) for at in range(5)}
    run_in(tmp_path, LOANS.assign(**parts), {"models": CARDS}, "report")
    (line,) = [line for line in capsys.readouterr().out.splitlines() if line.startswith("red: ")]
    assert all(name in line for name in parts) and "noise" not in line
    assert line.removeprefix("red: ") in (tmp_path / "reports/report.html").read_text()
