"""Compiling hot loops with numba, once for all of a user's projects."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, UserWideCacheLocator
from platformdirs import user_cache_dir

F = TypeVar("F", bound=Callable[..., Any])
config: Any = numba.config  # Its settings are made at run time.
_CACHE_FAULTS = (OSError, EOFError, UnpicklingError)


class CacheByContent(UserWideCacheLocator):
    """numba files its cache by the source's path, which differs with each project's .venv. This goes by its text."""

    def __init__(self, function: Any, source: str) -> None:
        super().__init__(function, source)
        self._digest = hashlib.sha256(Path(source).read_bytes()).hexdigest()[:16]

    def get_source_stamp(self) -> Any:
        return self._digest

    def get_cache_path(self) -> str:
        return str(Path(config.CACHE_DIR or user_cache_dir(), "woeflow", self._digest))


class _DispensableCache(FunctionCache):
    """A cache that is damaged, unreadable or on a full disk costs only the time to compile."""

    def load_overload(self, *arguments: Any) -> Any:
        with suppress(*_CACHE_FAULTS):
            return super().load_overload(*arguments)
        return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(*_CACHE_FAULTS):
            super().save_overload(*arguments)


def compiled(loop: F) -> F:
    """The loop runs without the interpreter's lock, and divides by zero as numpy does."""
    dispatcher: Any = numba.njit(nogil=True, error_model="numpy")(loop)
    for_others, config.CACHE_LOCATOR_CLASSES = config.CACHE_LOCATOR_CLASSES, f"{__name__}.CacheByContent"
    try:
        with suppress(RuntimeError):  # There is no cache folder that may be written to.
            dispatcher._cache = _DispensableCache(loop)  # What `cache=True` does, with numba's own class.
    finally:
        config.CACHE_LOCATOR_CLASSES = for_others
    return cast(F, dispatcher)
