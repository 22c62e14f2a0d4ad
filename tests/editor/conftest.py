import json
import re
import subprocess
import sys
from contextlib import contextmanager
from urllib.request import Request, urlopen

import numpy as np
import pytest

from tests.projects import copy_of, params_of, repro
from tests.support import environment, make_loans, woeflow

LONG_NAME = "months_since_the_most_recent_" * 5 + "enquiry"
MARKUP = "<img src=x onerror=alert(1)>"


def awkward_loans(rows=9000):
    """With dates, a code, 200 categories, and names that are Chinese, very long or markup."""
    table, rng = make_loans(rows), np.random.default_rng(1)
    branches = np.array([MARKUP, "北京 朝阳", *(f"B{number:03}" for number in range(198))])
    is_risky = (table["bad"] == 1) & (rng.random(rows) < 0.4)
    table["branch"] = branches[np.where(is_risky, rng.integers(0, 40, rows), rng.integers(0, 200, rows))]
    table.loc[:2, "purpose"] = ["Ann Smith's wedding", "Bob Jones's boat", "Eve Gray's van"]
    table["月收入"] = table.pop("income")
    table[LONG_NAME] = np.where(rng.random(rows) < 0.1, -9, rng.poisson(12 - 3 * table["bad"]))
    table["issued"] = (np.datetime64("2019-01-01") + rng.integers(0, 1400, rows)).astype(str)
    table["price"] = np.exp(rng.normal(10, 0.8, rows)).round()
    table["amount"] = (table["price"] * (rng.uniform(0.3, 0.9, rows) + 0.1 * table["bad"])).round()
    return table


@pytest.fixture(scope="session")
def ran(tmp_path_factory):
    parent = tmp_path_factory.mktemp("editor")
    awkward_loans().to_csv(parent / "export.csv", index=False)
    options = ["--data", parent / "export.csv", "--target", "bad", "--date", "issued"]
    assert woeflow("init", parent / "loans", *options)[0] == 0
    with params_of(parent / "loans") as params:
        params["models"] = {"scorecard": {"max_features": 15}, "logistic": {}}
        params["data"]["special_values"] = [-9]
    repro(parent / "loans")
    return parent / "loans"


@pytest.fixture
def folder(ran, tmp_path):
    return copy_of(ran, tmp_path)


class Editor:
    def __init__(self, address):
        self.address, (self.origin, self.token) = address, address.split("/?token=")

    def ask(self, what, **body):
        request = Request(f"{self.origin}/api/{what}?token={self.token}", json.dumps(body).encode())
        with urlopen(request) as response:
            return json.load(response)


@contextmanager
def editing(folder, *options):
    command = [sys.executable, "-m", "woeflow", "edit", "--no-browser", "--port", "0", *options]
    with subprocess.Popen(command, cwd=folder, env=environment(), stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Editor(re.search(r"http\S+", process.stdout.readline())[0])
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def shared(ran):
    """For tests that save nothing."""
    with editing(ran) as editor:
        yield editor
