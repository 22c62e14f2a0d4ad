"""What of the user's an upgrade would break or lose. Each obstacle is a sentence with its remedy."""

import ast
import pkgutil
from collections.abc import Collection, Iterator
from pathlib import Path

from woeflow.pipeline.dvc_file import inputs_of, outputs_of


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
    for _, path in outputs_of(new):
        if (folder / path).exists() and not any(path.is_relative_to(each) for each in written_before):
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
