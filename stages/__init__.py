"""One script for each stage of dvc.yaml: read the parameters and inputs, call woeflow, write the outputs."""

import atexit
import gc
import sys
from collections.abc import Callable

from woeflow.core import cluster
from woeflow.core.console import plain_errors

# Importing the libraries makes a million objects that all stay; looking for garbage among them is wasted time.
gc.set_threshold(200_000)
atexit.register(gc.freeze)


class _Absent:
    def __init__(self, library: str) -> None:
        self._library = library

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == self._library:
            raise ModuleNotFoundError(f"{name} is kept out of this stage by stages.do_without", name=name)


def do_without(library: str) -> None:
    """Other libraries import pandas and scikit-learn whenever they can, which costs a stage up to a second."""
    if not cluster.address():  # Their Dask interfaces do need them.
        sys.meta_path.insert(0, _Absent(library))


def run(main: Callable[[], None], *, without: tuple[str, ...] = ("pandas",)) -> None:
    for library in without:
        do_without(library)
    with plain_errors():
        main()
