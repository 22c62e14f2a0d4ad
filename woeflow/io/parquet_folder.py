"""Which files of a folder make up a Parquet table, and the columns that their paths hold."""

from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from woeflow._utils.errors import WoeflowError

_LOGS = {"_delta_log": "Delta Lake", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}
_NULL_KEY = "__HIVE_DEFAULT_PARTITION__"


def _refuse_logged_tables(path: Path, files: list[Path]) -> None:
    """Such tables keep deleted rows in their files, and only their log tells which."""
    root = path.resolve()
    while "=" in root.name:
        root = root.parent
    inner = {path / folder for file in files for folder in file.relative_to(path).parents}
    for folder in {root, root.parent if root.name == "data" else root, *inner}:
        for log, kind in _LOGS.items():
            if any(folder.glob(log)):
                raise WoeflowError(
                    f"{path} holds files of a table in {kind} format, which may include deleted rows. "
                    "Export the table as plain Parquet."
                )


def parquet_files(path: Path) -> list[Path]:
    """The file itself, or those of a folder that `pyarrow.dataset` reads, in its order."""
    if not path.is_dir():
        return [path]
    from pyarrow.dataset import dataset

    root = path.resolve()
    files = [path / Path(file).relative_to(root) for file in dataset(root, pa.schema([]), "parquet").files]
    _refuse_logged_tables(path, files)
    return files


def partition_keys(path: Path, file: Path) -> dict[str, str | None]:
    """What folders such as `region=1` say of a file's rows. They stay text, so that `001` keeps its zeros."""
    pairs = [folder.split("=", 1) for folder in file.relative_to(path).parent.parts if "=" in folder]
    return {unquote(key): None if value == _NULL_KEY else unquote(value) for key, value in pairs}
