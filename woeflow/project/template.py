"""The files that a project gets from woeflow: the pipeline, and the library itself."""

import subprocess
from pathlib import Path

from woeflow.core.errors import WoeflowError

_PACKAGE = Path(__file__).resolve().parent.parent
_DEVELOPERS_ONLY = b"\n# The rest is for developing woeflow itself"
_CODE_FILES = ("dvc.yaml", "requirements.txt", "Makefile", "pyproject.toml")
_USER_FILES = (
    ".dvc/config",
    ".dvc/.gitignore",
    ".dvcignore",
    ".gitattributes",
    ".gitignore",
    "data/declined/README.md",
    "params.yaml",
)
CODE_PATHS = (*_CODE_FILES, "stages", "woeflow")

Files = dict[str, bytes]


def _root() -> Path:
    """A wheel carries the files inside the package; a checkout has them beside it."""
    root = _PACKAGE / "_template" if (_PACKAGE / "_template").is_dir() else _PACKAGE.parent
    if not (root / "Makefile").is_file() or _DEVELOPERS_ONLY not in (root / "Makefile").read_bytes():
        raise WoeflowError(
            "This is a project's own copy of woeflow. Run the command from an installed woeflow, outside the "
            "project's .venv."
        )
    return root


def _tree(folder: Path, name: str) -> Files:
    files = (file.relative_to(folder) for file in sorted(folder.rglob("*")) if file.is_file())
    return {
        f"{name}/{file.as_posix()}": (folder / file).read_bytes()
        for file in files
        if not {"__pycache__", "_template"} & set(file.parts)
    }


def code_files() -> Files:
    """What an upgrade replaces."""
    root = _root()
    files = {name: (root / name).read_bytes().partition(_DEVELOPERS_ONLY)[0] for name in _CODE_FILES}
    return (
        files
        | _tree(root / "stages", "stages")
        | _tree(_PACKAGE, "woeflow")
        | {"woeflow/LICENSE": (root / "LICENSE").read_bytes()}
    )


def user_files() -> Files:
    """What is the user's to edit from then on."""
    return {name: (_root() / name).read_bytes() for name in _USER_FILES}


def sample_files() -> Files:
    return {name: (_root() / name).read_bytes() for name in ("data/sample.csv", "data/README.md")}


def write_files(folder: Path, files: Files) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def run(folder: Path, *command: str) -> str:
    try:
        return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
    except FileNotFoundError:
        raise WoeflowError(f"{command[0]} is not installed, or not on the PATH. Install it.") from None
    except subprocess.CalledProcessError as error:
        raise WoeflowError(f"`{' '.join(command[:4])}` failed in {folder}: {error.stderr.strip()}") from None
