"""Real git and DVC projects on small tables."""

import re
import shutil
from contextlib import contextmanager

import yaml

from tests.support import make_loans, shell, woeflow
from woeflow.pipeline.params import parse_yaml


@contextmanager
def params_of(folder):
    params = parse_yaml((folder / "params.yaml").read_bytes())
    yield params
    (folder / "params.yaml").write_text(yaml.safe_dump(params, sort_keys=False))


def stages_run(output):
    """Those that ran or came from DVC's run cache, rather than being up to date."""
    return [
        ran or restored
        for ran, restored in re.findall(r"Running stage '(.*)'|Stage '(.*)' is cached - skipping run", output)
    ]


def repro(folder, *arguments, **options):
    return stages_run(shell(folder, "dvc", "repro", *arguments, **options))


def commit(folder, message="Run"):
    shell(folder, "git", "add", "--all")
    shell(folder, "git", "commit", "--quiet", "--message", message)


def copy_of(project, parent):
    return shutil.copytree(project, parent / project.name, symlinks=True)


def new_project(parent, models):
    """Made by `woeflow init` on made-up loans, not yet run."""
    make_loans(1200).to_csv(parent / "export.csv", index=False)
    assert woeflow("init", parent / "loans", "--data", parent / "export.csv", "--target", "bad")[0] == 0
    with params_of(parent / "loans") as params:
        params["models"] = models
        params["evaluate"]["champion"] = "scorecard" if "scorecard" in models else "best"
    return parent / "loans"
