"""Compiling hot loops with numba, once for all of a user's projects."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import UserWideCacheLocator
from platformdirs import user_cache_dir

F = TypeVar("F", bound=Callable[..., Any])
config: Any = numba.config  # Its settings are made at run time.


class CacheByContent(UserWideCacheLocator):
    """numba files its cache by the source's path, which differs with each project's .venv. This goes by its text."""

    def __init__(self, function: Any, source: str) -> None:
        super().__init__(function, source)
        self._digest = hashlib.sha256(Path(source).read_bytes()).hexdigest()[:16]

    def get_source_stamp(self) -> Any:
        return self._digest

    def get_cache_path(self) -> str:
        return str(Path(config.CACHE_DIR or user_cache_dir(), "woeflow", self._digest))


def compiled(loop: F) -> F:
    """The loop runs without the interpreter's lock, and divides by zero as numpy does."""
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
    for_others, config.CACHE_LOCATOR_CLASSES = config.CACHE_LOCATOR_CLASSES, f"{__name__}.CacheByContent"
    try:
        return cast(F, numba.njit(cache=True, **options)(loop))
    except RuntimeError:  # There is no cache folder that may be written to.
        return cast(F, numba.njit(**options)(loop))
    finally:
        config.CACHE_LOCATOR_CLASSES = for_others
