"""What of the user's a new project or an upgrade would break or lose."""

import ast
import os
import pkgutil
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from woeflow.pipeline import sample
from woeflow.pipeline.dvc_file import inputs_of, outputs_of


def _at(folder: Path, parts: list[str]) -> Iterator[Path]:
    for entry in sorted(folder.iterdir()):
        if entry.name.casefold() == parts[0].casefold():
            if len(parts) == 1 or entry.is_symlink() or not entry.is_dir():
                yield entry
            else:
                yield from _at(entry, parts[1:])


def in_the_way(folder: Path, names: Iterable[str]) -> list[str]:
    """What is at these paths, in any letter case, as some file systems see them; and links or files on the way."""
    found = [entry for name in names if folder.is_dir() for entry in _at(folder, name.split("/"))]
    return list(dict.fromkeys(entry.relative_to(folder).as_posix() for entry in found))


def in_stages(merged: bytes, new: bytes, removed: Collection[str]) -> Iterator[str]:
    for stage, path in inputs_of(merged):
        if path.parts[:1] == ("woeflow",):
            yield f"Stage {stage} of dvc.yaml depends on {path}, which goes. Take it out; later, depend on vendor."
        elif str(path) in removed:
            yield f"Stage {stage} of dvc.yaml depends on {path}, which goes. Take it out, and see the changelog."
    ours = outputs_of(new)
    for stage, path in set(outputs_of(merged)) - set(ours):
        if clash := next((each for _, each in ours if path.is_relative_to(each) or each.is_relative_to(path)), None):
            yield f"Stage {stage} of dvc.yaml writes {path}, but woeflow writes {clash}. Undo that, or write elsewhere."


def in_new_outputs(folder: Path, old: bytes, new: bytes) -> Iterator[str]:
    """DVC deletes what is at a stage's outputs before it runs."""
    written_before = [path for _, path in outputs_of(old)]
    for stage, path in outputs_of(new):
        if stage == sample.STAGE:  # It keeps the table that it finds.
            continue
        if os.path.lexists(folder / path) and not any(path.is_relative_to(each) for each in written_before):
            yield f"{path} is your own, but the next run would replace it. Move it elsewhere."


def _imports(code: bytes) -> Iterator[str]:
    try:
        nodes = list(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError):  # It does not run now either.
        return
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (f"{module}{each.name}".removesuffix(".*") for each in node.names)


def _exists(name: str) -> bool:
    try:
        pkgutil.resolve_name(name)
    except (ImportError, AttributeError):
        return False
    return True


def in_own_files(folder: Path, names: Collection[str]) -> Iterator[str]:
    for name in names:
        if name.startswith(("woeflow/", "models/")):
            yield f"{name} is your own, but {name.partition('/')[0]}/ is replaced whole. Move it elsewhere."
        elif name.endswith(".py") and (folder / name).is_file():
            for imported in _imports((folder / name).read_bytes()):
                if imported.startswith("woeflow.") and not _exists(imported):
                    yield f"{name} imports {imported}, which is gone. Import from `woeflow` itself."
                elif imported in ("stages.run", "stages.do_without"):
                    yield f"{name} imports {imported}, which is gone. Call your function without it."
