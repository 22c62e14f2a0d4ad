"""DVC's digests of files and folders."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from woeflow._utils.files import write_json

QUICK_BYTES = 8_000_000
"""So many take about 15 ms to hash."""
_REMEMBERED = ".dvc/tmp/woeflow-digests.json"


def _md5(content: bytes = b"") -> "hashlib._Hash":
    return hashlib.md5(content, usedforsecurity=False)


def file_digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, _md5).hexdigest()


def folder_digest(files: Mapping[str, str]) -> str:
    """From each file's digest, by its path within the folder."""
    listed = [{"md5": files[name], "relpath": name} for name in sorted(files)]
    return _md5(json.dumps(listed).encode()).hexdigest() + ".dir"


def files_at(project: Path, path: Path) -> list[Path]:
    """The file itself, or those in the folder that DVC does not ignore."""
    if not path.is_dir():
        return [path]
    from pathspec import GitIgnoreSpec

    rules = project / ".dvcignore"
    ignored = GitIgnoreSpec.from_lines(rules.read_text("utf-8", "replace").splitlines() if rules.exists() else [])
    files = [each for each in sorted(path.rglob("*")) if each.is_file()]
    return [each for each in files if not (project in each.parents and ignored.match_file(each.relative_to(project)))]


def _digest(path: Path, files: list[Path]) -> str:
    if path.is_dir():
        return folder_digest({each.relative_to(path).as_posix(): file_digest(each) for each in files})
    return file_digest(path)


def digest_of(project: Path, path: Path, files: list[Path]) -> str:
    """A large one is worked out once, and remembered for as long as the files' sizes and times stay the same."""
    stamps = [(each.name, (found := each.stat()).st_size, found.st_mtime_ns) for each in files]
    if sum(size for _, size, _ in stamps) <= QUICK_BYTES:
        return _digest(path, files)
    key, remembered = _md5(ascii([path.name, stamps]).encode()).hexdigest(), {}
    with suppress(OSError, ValueError):
        remembered = json.loads((project / _REMEMBERED).read_bytes())
    if key not in remembered:
        remembered[key] = _digest(path, files)
        with suppress(OSError):  # The project may be read-only.
            write_json(project / _REMEMBERED, remembered)
    return str(remembered[key])
