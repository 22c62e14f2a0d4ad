"""One script for each stage of dvc.yaml: read the parameters and inputs, call woeflow, write the outputs.

Before any of them starts, this checks that the installed woeflow is the one that vendor/ pins. It does so without
woeflow's help, since that may be another version, or absent.
"""

import atexit
import gc
import gzip
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path
from zipfile import ZipFile, is_zipfile

# Importing the libraries makes a million objects that all stay; looking for garbage among them is wasted time.
gc.set_threshold(200_000)
atexit.register(gc.freeze)


def unpack_sample() -> None:
    """The stage `sample`, in a project made without --data. It never writes over a table."""
    sample, scratch = Path("data/sample.csv"), Path("data/.sample.csv.partial")
    if sample.exists():
        return
    # A queued experiment runs under .dvc/, without ignored files. It must train on the workspace's table.
    in_workspace = [each.parent / sample for each in Path.cwd().parents if each.name == ".dvc"]
    if in_workspace and in_workspace[0].exists():
        shutil.copyfile(in_workspace[0], scratch)
    else:
        scratch.write_bytes(gzip.decompress(Path("data/sample.original.gz").read_bytes()))
        print(f"Unpacked woeflow's sample as {sample}")
    scratch.replace(sample)


def _is_installed(wheel: Path, site: Path) -> bool:
    with ZipFile(wheel) as pinned:
        names = [name for name in pinned.namelist() if name.startswith("woeflow/") and "/_template/" not in name]
        return all((site / name).is_file() and (site / name).read_bytes() == pinned.read(name) for name in names)


def _check_pin(project: Path) -> None:
    found = find_spec("woeflow")
    site = Path(found.origin).resolve().parent.parent if found and found.origin else None
    wheels = list(project.glob("vendor/woeflow-*.whl"))
    if site == project and not wheels:  # woeflow's own repository, where DVC follows the library's folder.
        return
    if len(wheels) != 1 or not is_zipfile(wheels[0]):
        sys.exit(
            "error: vendor/ must hold one wheel of woeflow: the one that requirements.txt names. Restore it with git."
        )
    if site is None or not _is_installed(wheels[0], site):
        sys.exit(
            f"error: This project pins vendor/{wheels[0].name}, but {sys.executable} has "
            f"{'other code' if site else 'no woeflow'}. Run `make repro`, or install the pinned one with `pip install "
            f"--force-reinstall --no-deps vendor/{wheels[0].name}`. To pin a newer woeflow, run its `woeflow upgrade`."
        )


_check_pin(Path(__file__).resolve().parent.parent)
