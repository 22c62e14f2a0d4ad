"""The files that a project gets from woeflow. The originals are those at the top of woeflow's own repository."""

import re
import subprocess
from pathlib import Path

from woeflow._utils.errors import WoeflowError
from woeflow._utils.own_code import PACKAGE

Files = dict[str, bytes]

DEVELOPERS_ONLY = b"\n# The rest is for developing woeflow itself"
MANAGED = ("dvc.yaml", "requirements.txt", "Makefile", ".gitignore", ".gitattributes", ".dvcignore", "stages/")
"""What an upgrade brings up to date."""
NOTES = "notes.md"
STARTING_POINTS = ("params.yaml", NOTES, ".dvc/config", "data/declined/README.md")
"""What is the user's from then on."""
_FOR_THE_WHEEL = ("pyproject.toml", "LICENSE")

# A wheel carries the files inside the package; a checkout has them beside it.
ROOT = PACKAGE / "_template" if (PACKAGE / "_template").is_dir() else PACKAGE.parent


def template() -> Files:
    scripts = ["stages/__init__.py", *re.findall(r"stages/[\w.]+", (ROOT / "dvc.yaml").read_text("utf-8"))]
    names = [name for name in (*MANAGED, *scripts, *STARTING_POINTS, *_FOR_THE_WHEEL) if name != "stages/"]
    files = {name: (ROOT / name).read_bytes().partition(DEVELOPERS_ONLY)[0] for name in names}
    # Where woeflow's own stages depend on the library's folder, a project's depend on its wheel.
    return files | {"dvc.yaml": re.sub(rb"(?<=\.py, )woeflow\b", b"vendor", files["dvc.yaml"])}


def managed_files(template: Files, wheel_path: str, wheel: bytes) -> Files:
    files = {name: content for name, content in template.items() if name.startswith(MANAGED)}
    pin = f"./{wheel_path}\n\n# The libraries that woeflow needs. Add your own at the end.\n".encode()
    return files | {"requirements.txt": pin + files["requirements.txt"], wheel_path: wheel}


def write_files(folder: Path, files: Files) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def run(folder: Path, *command: str) -> str:
    try:
        done = subprocess.run(command, cwd=folder, check=True, capture_output=True, encoding="utf-8", errors="replace")
    except FileNotFoundError:
        raise WoeflowError(f"{command[0]} is not installed, or not on the PATH. Install it.") from None
    except subprocess.CalledProcessError as error:
        raise WoeflowError(f"`{' '.join(command[:4])}` failed in {folder}: {error.stderr.strip()}") from None
    return done.stdout
