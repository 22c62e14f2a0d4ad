"""An output is published whole, with every digit, or not at all."""

import os
import stat
import subprocess
import sys

import openpyxl
import pyarrow as pa
import pytest

from woeflow._utils.files import replacing, write_text
from woeflow.io.writers import writer_for

on_posix = pytest.mark.skipif(os.name != "posix", reason="Needs modes, signals and resource limits")


def test_long_ids_go_to_excel_as_text(tmp_path):
    path, ids = tmp_path / "out.xlsx", [123456789012345678, 123456789012345679]
    writer_for(path)(pa.table({"id": ids, "score": [600, 601]}), iter(()), path)
    assert list(openpyxl.load_workbook(path).active.values)[1:] == [(str(ids[0]), 600), (str(ids[1]), 601)]
    assert os.listdir(tmp_path) == ["out.xlsx"]


def test_two_runs_with_one_output_each_publish_their_own(tmp_path):
    with replacing(tmp_path / "out.csv") as slow:
        slow.write_text("slow")
        write_text(tmp_path / "out.csv", "quick")
        assert (tmp_path / "out.csv").read_text() == "quick"
    assert (tmp_path / "out.csv").read_text() == "slow" and os.listdir(tmp_path) == ["out.csv"]


@on_posix
def test_an_output_keeps_its_mode_and_a_new_one_gets_the_usual(tmp_path):
    path = tmp_path / "out.csv"
    write_text(path, "new")
    (tmp_path / "usual").touch()
    assert path.stat().st_mode == (tmp_path / "usual").stat().st_mode
    for mode in (0o600, 0o664, 0o400):
        path.chmod(mode)
        write_text(path, "again")
        assert stat.S_IMODE(path.stat().st_mode) == mode


@on_posix
@pytest.mark.parametrize("folder", [False, True])
def test_the_next_run_clears_what_a_killed_one_left(tmp_path, folder):
    killed = (
        "import os, pathlib; from woeflow._utils.files import replacing\n"
        f"with replacing(pathlib.Path({str(tmp_path / 'out')!r}), folder={folder}) as scratch:\n"
        "    scratch.touch(); os._exit(1)"
    )
    subprocess.run([sys.executable, "-c", killed], check=False)
    assert [path.suffix for path in tmp_path.iterdir()] == [".partial"]
    with replacing(tmp_path / "out", folder=folder) as scratch:
        scratch.touch()
    assert os.listdir(tmp_path) == ["out"]


@on_posix
@pytest.mark.parametrize(
    ("name", "rows"), [("out.xlsx", 3), ("out.xlsx", 9000), ("out.csv", 9000), ("o.parquet", 9000)]
)
def test_a_full_disk_is_one_line_that_names_the_output(tmp_path, name, rows):
    writing = (
        "import pathlib, resource, pyarrow as pa, xlsxwriter\n"
        "from woeflow._utils.console import plain_errors\n"
        "from woeflow._utils.files import replacing\n"
        "from woeflow.io.writers import writer_for\n"
        f"path, table = pathlib.Path({str(tmp_path / name)!r}), pa.table({{'id': range({rows})}})\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))\n"
        "with plain_errors(), replacing(path) as scratch:\n"
        "    writer_for(path)(table, iter(()), scratch)"
    )
    error = subprocess.run([sys.executable, "-B", "-c", writing], capture_output=True, text=True, check=False).stderr
    assert error.startswith(f"error: {tmp_path / name}: ") and error.count("\n") == 1
    assert not os.listdir(tmp_path)


def test_a_csv_has_one_header_and_its_rows_in_order(tmp_path):
    path, tables = tmp_path / "out.csv", (pa.table({"id": [at], "note": ["=1"]}) for at in range(20))
    writer_for(path)(next(tables), tables, path)
    assert path.read_text().splitlines() == ['"id","note"', *(f'{at},"\'=1"' for at in range(20))]
