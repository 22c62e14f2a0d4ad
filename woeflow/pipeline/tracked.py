"""Loans that git tracks. No ignore rule stops `git add -A` or `dvc exp run` from taking those."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from woeflow._utils.errors import WoeflowError
from woeflow.pipeline import sample
from woeflow.pipeline.template import run


def _in_git(path: Path) -> list[Path]:
    try:
        names = run(Path(), "git", "ls-files", "-z", "--", f":(literal){path.resolve()}")
    except WoeflowError:  # There is no git, no repository, or the path lies outside it.
        return []
    return [Path(name) for name in names.split("\0") if name and not name.endswith((".dvc", ".md", ".gitignore"))]


def _is_the_sample(file: Path) -> bool:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest() == sample.SHA256


def refuse_tracked(tables: Iterable[Path]) -> None:
    """Also for loans that were saved over the sample, whichever table is in use."""
    for table in dict.fromkeys([*tables, Path(sample.TABLE)]):
        if not any(file.is_file() and not _is_the_sample(file) for file in _in_git(table)):
            continue
        name = table.as_posix()
        remedy = f"Run `git rm -r --cached {name}` and `dvc add {name}`."
        if table.resolve() == Path(sample.TABLE).resolve():
            remedy = (
                "Move them to data/loans.csv and set data.path, or give them to `woeflow init --data`. Then run `git "
                f"restore --staged --worktree {name}`."
            )
        raise WoeflowError(
            f"Git tracks {name}, which is not woeflow's sample, and loans must stay out of git. {remedy} If a commit "
            "holds them, undo it before you push."
        )
