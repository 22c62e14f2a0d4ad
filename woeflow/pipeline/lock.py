"""What dvc.lock recorded, read without importing DVC, which takes longer than scoring."""

import json
from collections.abc import Callable, Iterable
from configparser import ConfigParser
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from woeflow.pipeline.digests import folder_digest


@dataclass(frozen=True)
class Recorded:
    """A file or folder, as a stage last saw it."""

    path: PurePosixPath
    md5: str
    size: int | None
    files: int | None

    def overlaps(self, other: PurePosixPath) -> bool:
        ours, theirs = self.path.parts, other.parts
        return ours[: len(theirs)] == theirs[: len(ours)]


@dataclass(frozen=True)
class Stage:
    name: str
    params: dict[str, Any]
    """By their dotted keys in params.yaml."""
    deps: list[Recorded]
    outs: list[Recorded]


def _recorded(entries: Iterable[dict[str, Any]]) -> list[Recorded]:
    return [
        Recorded(PurePosixPath(each["path"]), str(each["md5"]), each.get("size"), each.get("nfiles"))
        for each in entries
        if "md5" in each
    ]


class Lock:
    def __init__(self, project: Path, content: Any) -> None:
        self.project = project
        self.stages = {
            name: Stage(
                name,
                stage.get("params", {}).get("params.yaml", {}),
                _recorded(stage.get("deps", ())),
                _recorded(stage.get("outs", ())),
            )
            for name, stage in content["stages"].items()
        }

    @cached_property
    def _cache(self) -> Path:
        config = ConfigParser(interpolation=None, strict=False, allow_no_value=True)
        config.read([self.project / ".dvc/config", self.project / ".dvc/config.local"], "utf-8")
        return self.project / ".dvc" / config.get("cache", "dir", fallback="cache")

    def files_in(self, output: Recorded) -> dict[PurePosixPath, str] | None:
        """Each file's MD5. For a folder they are listed in DVC's cache, so they are unknown where that lacks it."""
        if not output.md5.endswith(".dir"):
            return {output.path: output.md5}
        try:
            listed = json.loads((self._cache / "files/md5" / output.md5[:2] / output.md5[2:]).read_bytes())
        except (OSError, ValueError):
            return None
        return {output.path / each["relpath"]: each["md5"] for each in listed}

    def upstream(self, last: Stage, is_current: Callable[[str], bool]) -> list[Stage]:
        """`last`, and the stages that feed it. DVC keeps the entries of removed stages, which `is_current` denies."""
        found, others = [last], [each for each in self.stages.values() if each is not last and is_current(each.name)]
        for stage in found:
            feeding = [
                each for each in others if any(out.overlaps(dep.path) for out in each.outs for dep in stage.deps)
            ]
            found += feeding
            others = [each for each in others if each not in feeding]
        return found

    def has_moved_on(self, dep: Recorded, outputs: list[Recorded]) -> bool:
        """Whether the outputs that make up a stage's input have been written anew since it ran."""
        if len(outputs) == 1 and outputs[0].path == dep.path:
            return outputs[0].md5 != dep.md5
        files = {path: md5 for output in outputs for path, md5 in (self.files_in(output) or {}).items()}
        if dep.path in files:
            return files[dep.path] != dep.md5
        inside = {str(path.relative_to(dep.path)): md5 for path, md5 in files.items() if dep.path in path.parents}
        # With another count, the folder also held files that no stage records, and its digest tells nothing.
        return len(inside) == dep.files and folder_digest(inside) != dep.md5
