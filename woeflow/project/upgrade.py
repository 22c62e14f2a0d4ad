"""`woeflow upgrade`."""

import re
from pathlib import Path

from woeflow import __version__
from woeflow.core.errors import WoeflowError
from woeflow.core.files import remove
from woeflow.core.params import parse_yaml
from woeflow.project.template import CODE_PATHS, code_files, run, user_files, write_files


def _new_sections(own: str, template: str) -> str:
    """The sections of the template that the project lacks. Keys that it lacks take their defaults."""
    present = parse_yaml(own)
    blocks = re.findall(r"(?m)^(\w+)(:.*\n(?:  .*\n)*)", template)
    return "".join(f"\n{name}{rest}" for name, rest in blocks if name not in present)


def upgrade_project(folder: Path) -> str:
    if not all((folder / name).exists() for name in ("params.yaml", "stages", "woeflow", ".git")):
        raise WoeflowError(f"{folder} is not a woeflow project. Run this in one, or name its folder.")
    files = code_files()
    if (folder / "tests").is_dir() and (folder / "benchmarks").is_dir():
        raise WoeflowError(f"{folder} is a clone of woeflow itself. Upgrade it with `git pull`.")
    if run(folder, "git", "status", "--porcelain", "--", *CODE_PATHS):
        raise WoeflowError(
            f"{folder} has uncommitted changes in files that an upgrade replaces. Commit them first; `git "
            "status` lists them."
        )
    for name in run(folder, "git", "ls-files", "-z", "woeflow").split("\0"):
        if name and name not in files:
            remove(folder / name)
    own = (folder / "params.yaml").read_bytes()
    write_files(
        folder,
        files | {"params.yaml": own + _new_sections(own.decode(), user_files()["params.yaml"].decode()).encode()},
    )
    return (
        f"{folder} now has woeflow {__version__}, with its own settings and data. Look over `git diff`, run `dvc "
        "repro`, and commit."
    )
