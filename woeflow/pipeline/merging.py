"""Carrying a user's edits over from the files of one woeflow to those of another."""

import re
import subprocess
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from packaging.utils import canonicalize_name
from ruamel.yaml.comments import CommentedMap

from woeflow.pipeline.template import write_files
from woeflow.pipeline.yaml_edit import dump_document, load_document

_COMMENT = re.compile(r"(?:^|\s+)(#.*)")
_UNDO = "Undo that, and do it again after the upgrade."


class Conflict(Exception):
    """Says, after a file's name, why its edits cannot be carried over, and the remedy."""


def _merged_rules(old: bytes, own: bytes, new: bytes) -> bytes:
    """A list of paths, where a later rule wins. The user's go last, unless that would let more files in."""
    before, mine, ours = (each.splitlines() for each in (old, own, new))
    lines = [line for line in ours if line in mine or line not in before]
    last: list[bytes] = []
    matcher = SequenceMatcher(None, before, mine, autojunk=False)
    for change, _, end, start, stop in reversed(matcher.get_opcodes()):
        if change in ("insert", "replace"):
            added = [line for line in mine[start:stop] if line not in ours or line in before]
            only_lets_in = all(line[:1] in (b"!", b"#", b"") for line in added)
            above = next((line for line in reversed(mine[:start]) if line), None)
            if only_lets_in and end < len(before) and above in lines:
                place = lines.index(above) + 1
                lines[place:place] = added
            else:
                last = added + last
    return b"\n".join([*lines, *last, b""])


def _merged_lines(old: bytes, own: bytes, new: bytes) -> bytes:
    with TemporaryDirectory() as scratch:
        write_files(Path(scratch), {"own": own, "old": old, "new": new})
        done = subprocess.run(["git", "merge-file", "-p", "own", "old", "new"], cwd=scratch, capture_output=True)
    if done.returncode:
        raise Conflict(f"has edits where this woeflow changes it too. {_UNDO}")
    return done.stdout


def _merged_nodes(old: Any, own: Any, new: Any, path: str) -> Any:
    """None stands for a key that is absent."""
    if own in (old, new):
        return new
    if new == old:
        return own
    if all(isinstance(each, dict) for each in (old, own, new)):
        for key in list(new):
            new[key] = _merged_nodes(old.get(key), own.get(key), new[key], f"{path}.{key}")
            if new[key] is None:
                del new[key]
        place = 0
        for key in own:  # The user's keys keep their place, unless that was the end.
            if key not in new and _merged_nodes(old.get(key), own[key], None, f"{path}.{key}") is not None:
                new.insert(place if old.keys() & list(own)[list(own).index(key) :] else len(new), key, own[key])
            place = list(new).index(key) + 1 if key in new else place
        return new
    if all(isinstance(each, list) for each in (old, own, new)):
        for item in [item for item in new if item in old and item not in own]:
            new.remove(item)
        new.extend([item for item in own if item not in old and item not in new])
        return new
    raise Conflict(f"has an edit at {path.lstrip('.')}, which this woeflow changes too. {_UNDO}")


def _comments(lines: list[str]) -> Counter[str]:
    return Counter(match[1] for line in lines if (match := _COMMENT.search(line)))


def _with_comments(lines: list[str], old: list[str], own: list[str]) -> list[str]:
    """A comment goes with the node that it hangs on. The user's go back to the line that is in that node's place."""
    lost = _comments(own) - _comments(old) - _comments(lines)
    before, after = ([_COMMENT.sub("", line) for line in each] for each in (own, lines))
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    places = {
        at: start + (at - own_start) * (change == "equal")
        for change, own_start, own_end, start, _ in matcher.get_opcodes()
        for at in range(own_start, own_end)
    }
    for at in reversed(range(len(own))):
        if (match := _COMMENT.search(own[at])) and lost[match[1]] > 0:
            lost[match[1]] -= 1
            below = next((each for each in range(at, len(own)) if before[each]), len(own))
            lines.insert(places.get(below, len(lines)), own[at].removesuffix(own[at].lstrip()) + match[1])
    return lines


def _merged_pipeline(old: bytes, own: bytes, new: bytes) -> bytes:
    """Key by key, since `dvc stage add` lays the whole file out anew."""
    documents = [load_document("dvc.yaml", content) for content in (old, own, new)]
    result = dump_document(_merged_nodes(documents[0], documents[1], documents[2], ""))
    lines = _with_comments(*(each.decode().splitlines() for each in (result, old, own)))
    return "\n".join([*lines, ""]).encode()


def _by_library(requirements: bytes) -> CommentedMap:
    """Each line under its library's name; any other under its own text."""
    lines = CommentedMap()
    for line in requirements.decode(errors="surrogateescape").splitlines():
        library = re.match(r"\./vendor/woeflow|\w[\w.-]*(?=[\s\[<>=!~;]|$)", line)
        key = canonicalize_name(library[0]) if library else line
        lines[key] = f"{lines[key]}\n{line}" if line and key in lines else line
    return lines


def _merged_requirements(old: bytes, own: bytes, new: bytes) -> bytes:
    lines = _merged_nodes(_by_library(old), _by_library(own), _by_library(new), "")
    return "\n".join([*lines.values(), ""]).encode(errors="surrogateescape")


def merged(name: str, old: bytes | None, own: bytes | None, new: bytes | None) -> bytes | None:
    """What the file should hold, given what woeflow wrote, what it holds now, and what this woeflow would write."""
    if own is None or own in (old, new):
        return new
    if new == old:
        return own
    if old is None:
        raise Conflict("is your own, but this woeflow has a file of that name. Rename it.")
    if new is None:
        raise Conflict(
            "has edits, but this woeflow keeps no such file. Move what you need of it to a file of "
            "your own, and delete it."
        )
    merge = {"dvc.yaml": _merged_pipeline, "requirements.txt": _merged_requirements}.get(
        name, _merged_rules if name.startswith(".") else _merged_lines
    )
    return merge(old, own, new)
