"""Carrying a user's edits over from the files of one woeflow to those of another."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from woeflow.pipeline.template import write_files
from woeflow.pipeline.yaml_edit import dump_document, load_document


class Conflict(Exception):
    """Says, after a file's name, why its edits cannot be carried over."""


def _merged_lines(name: str, old: bytes, own: bytes, new: bytes) -> bytes:
    both_sides = ["--union"] if name.startswith(".") else []  # Lists of paths, whose lines do not contradict.
    with TemporaryDirectory() as scratch:
        write_files(Path(scratch), {"own": own, "old": old, "new": new})
        done = subprocess.run(
            ["git", "merge-file", "-p", *both_sides, "own", "old", "new"], cwd=scratch, capture_output=True
        )
    if done.returncode:
        raise Conflict("has edits where this woeflow changes it too")
    return done.stdout


def _merged_nodes(old: Any, own: Any, new: Any, path: str) -> Any:
    """None stands for a key that is absent."""
    if own in (old, new):
        return new
    if new == old:
        return own
    if all(isinstance(each, dict) for each in (old, own, new)):
        for key in [*new, *(key for key in own if key not in new)]:
            new[key] = _merged_nodes(old.get(key), own.get(key), new.get(key), f"{path}.{key}")
            if new[key] is None:
                del new[key]
        return new
    if all(isinstance(each, list) for each in (old, own, new)):
        for item in [item for item in new if item in old and item not in own]:
            new.remove(item)
        new.extend([item for item in own if item not in old and item not in new])
        return new
    raise Conflict(f"has an edit at {path.lstrip('.')}, which this woeflow changes too")


def _merged_pipeline(old: bytes, own: bytes, new: bytes) -> bytes:
    """Key by key, since `dvc stage add` lays the whole file out anew."""
    documents = [load_document("dvc.yaml", content) for content in (old, own, new)]
    lines = dump_document(_merged_nodes(documents[0], documents[1], documents[2], "")).splitlines()
    # A comment belongs to the node above it, which may have been replaced. It goes back above the line below it.
    own_lines, known = own.splitlines(), {line.strip() for line in (*old.splitlines(), *lines)}
    for at, line in reversed(list(enumerate(own_lines))):
        if line.strip().startswith(b"#") and line.strip() not in known:
            below = next((each for each in own_lines[at + 1 :] if each.strip() and each in lines), None)
            lines.insert(len(lines) if below is None else lines.index(below), line)
    return b"\n".join([*lines, b""])


def merged(name: str, old: bytes | None, own: bytes | None, new: bytes | None) -> bytes | None:
    """What the file should hold, given what woeflow wrote, what it holds now, and what this woeflow would write."""
    if own is None or own in (old, new):
        return new
    if new == old:
        return own
    if old is None:
        raise Conflict("is your own, but this woeflow has a file of that name")
    if new is None:
        raise Conflict("has edits, but this woeflow keeps no such file in a project")
    return _merged_pipeline(old, own, new) if name == "dvc.yaml" else _merged_lines(name, old, own, new)
