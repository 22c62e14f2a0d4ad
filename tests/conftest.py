import os
import shutil

import pytest
from hypothesis import settings

from tests.support import make_loans, run_in, with_split

os.environ.pop("DASK_SCHEDULER_ADDRESS", None)
# The tests run two at a time; threads that spin while they wait for each other would slow both.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def loans():
    return with_split(make_loans())


@pytest.fixture(scope="session")
def roles():
    return {"split.column": "sample", "data.id": "loan_id", "data.protected": ["sex"]}


@pytest.fixture(scope="session")
def project(tmp_path_factory, loans, roles):
    """Every model and the report, at the defaults."""
    folder = tmp_path_factory.mktemp("project")
    run_in(folder, loans, roles, "report")
    return folder


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as driver,
        driver.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-quic"]) as launched,
    ):
        yield launched
