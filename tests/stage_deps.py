"""The code that each stage really imports. `python -m tests.stage_deps` prints it in dvc.yaml's form."""

from pathlib import Path

import grimp

ROOT = Path(__file__).resolve().parent.parent
# Files that a module reads from beside itself.
RESOURCES = {
    "woeflow/report/page.py": ["woeflow/report/page.html", "woeflow/report/page.css"],
    "woeflow/report/language.py": ["woeflow/report/zh.yaml"],
}


def imported_files(stage):
    graph = grimp.build_graph("stages", "woeflow", cache_dir=None)
    modules = graph.find_upstream_modules(f"stages.{stage}") | {f"stages.{stage}"}
    packages = {".".join(module.split(".")[:depth]) for module in modules for depth in range(1, module.count(".") + 1)}
    paths = (module.replace(".", "/") for module in modules | packages)
    files = {f"{path}/__init__.py" if (ROOT / path).is_dir() else f"{path}.py" for path in paths}
    return files | {resource for file in files for resource in RESOURCES.get(file, [])}


def files_under(path):
    if not (ROOT / path).is_dir():
        return {path}
    files = (file.relative_to(ROOT) for file in (ROOT / path).rglob("*") if file.is_file())
    return {file.as_posix() for file in files if "__pycache__" not in file.parts}


def as_deps(files):
    """The files, with a folder in place of all that it holds."""
    whole = {str(Path(file).parent) for file in files if files_under(str(Path(file).parent)) <= files}
    return sorted(path for path in whole | files if str(Path(path).parent) not in whole)


if __name__ == "__main__":
    for script in sorted((ROOT / "stages").glob("[!_]*.py")):
        print(f"{script.stem}: {', '.join(as_deps(imported_files(script.stem)))}")
