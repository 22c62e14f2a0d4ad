import numpy as np
import pandas as pd
import pytest

from tests.awkward import awkward_loans
from tests.support import CARDS, make_loans, run_in

LONG_NAME = "a_very_long_name_" * 8 + "近六个月在非银行机构的贷款申请次数" * 2
NOTES = "# Purpose\nFor <script>alert(1)</script> **new** loans.\n\n- =SUM(A1)\n"


@pytest.fixture(scope="session")
def book():
    """Four years of loans, with the scores in use today. Many of the last year are still running."""
    loans, rng = make_loans(6000), np.random.default_rng(1)
    loans["day"] = pd.date_range("2019-01-01", "2022-12-31", len(loans)).normalize()
    loans["sample"] = np.select([loans["day"] >= "2022-01-01", loans.index % 10 < 3], ["oot", "test"], "train")
    bureau = np.round(650 - 30 * loans["bad"] + rng.normal(0, 40, len(loans)))
    loans["bureau"] = bureau.mask(loans.index % 7 == 0)
    loans["grade"] = pd.cut(bureau, [0, 600, 640, 680, 999], labels=list("DCBA")).astype(str)
    loans["channel"] = np.where(loans.index % 50 == 0, "staff", rng.choice(["web", "shop"], len(loans)))
    later = loans["sample"] == "oot"
    loans.loc[later, "arrears"] = 4 - loans["arrears"].clip(upper=4)  # So that it then runs against the risk.
    loans["bad"] = loans["bad"].mask(later & (loans.index % 4 == 1))
    return loans


@pytest.fixture(scope="session")
def steering():
    return {
        "data.id": "loan_id",
        "data.date": "day",
        "data.protected": ["sex"],
        "data.exclude": ["channel"],
        "data.benchmark": ["bureau", "grade"],
        "data.leave_out": [{"when": "channel = 'staff'", "reason": "<i>Staff</i> loans"}],
        "derive": [{"name": "income_by_age", "formula": "income / age"}],
        "split.column": "sample",
        "merge_features.how": "all",
        "models": {"scorecard": {}, "decision_tree": {"max_depth": 5}},
        "train.cutoff": {"approve": 0.6},
        "policy.refer_within": 2,
        "policy.rules": [{"when": "usage > 0.7", "decision": "decline", "reason": "=Usage <b>above</b> policy"}],
        "report.segments": ["channel", "income"],
    }


@pytest.fixture(scope="session")
def steered(tmp_path_factory, book, steering):
    folder = tmp_path_factory.mktemp("steered")
    (folder / "notes.md").write_text(NOTES)
    run_in(folder, book, steering, "report")
    return folder


@pytest.fixture(scope="session")
def chinese(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chinese")
    loans = (
        awkward_loans()
        .rename(columns={"usage": LONG_NAME, "noise": "=cmd()"})
        .assign(day=pd.date_range("2021-01-01", "2022-03-31", 4000))
    )
    changes = {
        "data.date": "day",
        "split.oot_from": "2022-01-01",
        "data.protected": ["sex"],
        "data.special_values": [-7, -9],
        "report.language": "zh",
    }
    run_in(
        folder, loans, changes | {"models": CARDS, "merge_features.how": "all", "merge_features.max_vif": 5}, "report"
    )
    return folder
