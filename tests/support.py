"""Made-up loans, and ways to run the product on them."""

import contextlib
import io
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

from tests.in_process import ROOT, run_stages
from woeflow.cli import main

CARDS = {"logistic": {}, "scorecard": {}}


def make_loans(rows=3000, seed=0):
    rng = np.random.default_rng(seed)
    income = np.round(np.exp(rng.normal(10, 0.6, rows)), 2)
    age = rng.integers(18, 75, rows)
    arrears = rng.poisson(0.6, rows)
    purpose = rng.choice(["car", "home", "travel", "business"], rows, p=[0.4, 0.3, 0.2, 0.1])
    usage = np.round(rng.beta(2, 3, rows), 3)
    blank = rng.random(rows) < 0.1
    risk = (
        -2.4
        - 0.9 * (np.log(income) - 10)
        + ((age - 45) / 25) ** 2
        + 0.6 * arrears
        + 2 * (usage - 0.4) * ~blank
        + 0.8 * blank
    )
    risk += pd.Series(purpose).map({"car": 0, "home": -0.7, "travel": 0.4, "business": 1}).to_numpy()
    return pd.DataFrame(
        {
            "loan_id": [f"L{seed}-{row:06}" for row in range(rows)],
            "income": income,
            "age": age,
            "arrears": arrears,
            "purpose": purpose,
            "usage": np.where(blank, np.nan, usage),
            "noise": np.round(rng.normal(size=rows), 3),
            "sex": rng.choice(["F", "M"], rows),
            "bad": (rng.logistic(size=rows) < risk).astype(int),
        }
    )


def with_split(table):
    return table.assign(sample=np.where(np.arange(len(table)) % 10 < 3, "test", "train"))


def run_in(folder, table, changes=None, last="evaluate", first="prepare"):
    """Run the stages in this process; return the metrics."""
    Path(folder).mkdir(exist_ok=True)
    with contextlib.chdir(folder):
        return run_stages(table, changes or {}, last, first)


def woeflow(*arguments):
    """Run the command line in this process; return its exit status or error message, and its output."""
    output, argv = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True), sys.argv
    sys.argv = ["woeflow", *map(str, arguments)]
    try:
        with contextlib.redirect_stdout(output):
            main()
    except SystemExit as stop:
        return stop.code or 0, output.buffer.getvalue().decode()
    finally:
        sys.argv = argv


def environment(extra=None):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return os.environ | {"PATH": path, "DVC_NO_ANALYTICS": "1"} | (extra or {})


def shell(folder, *command, env=None, check=True):
    """Run a real command; return all that it printed."""
    identity = {
        f"GIT_{who}_{what}": value
        for who in ("AUTHOR", "COMMITTER")
        for what, value in (("NAME", "test"), ("EMAIL", "test@localhost"))
    }
    done = subprocess.run(
        list(map(str, command)), cwd=folder, env=environment(identity | (env or {})), capture_output=True, text=True
    )
    assert (done.returncode == 0) == check, done.stdout + done.stderr
    return done.stdout + done.stderr


def files_of(folder, *patterns):
    return {
        file.relative_to(folder).as_posix(): file.read_bytes()
        for pattern in patterns
        for file in sorted(folder.glob(pattern))
        if file.is_file()
    }


def sample():
    return pd.read_csv(ROOT / "data/sample.csv")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(attempt, *not_yet, seconds=60):
    """Try until the attempt gives something, and return that."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with contextlib.suppress(*not_yet):
            if result := attempt():
                return result
        time.sleep(0.02)
    raise TimeoutError
