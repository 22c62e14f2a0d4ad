"""What a stage or command shows: progress on long work, and one line for an error."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from woeflow._utils.errors import WoeflowError

T = TypeVar("T")

_SECONDS_BETWEEN_LOG_LINES = 10


def progress(items: Iterable[T], doing: str, total: int | None = None) -> Iterator[T]:
    """Yield `items`, with a bar on a terminal, and elsewhere a line now and then."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import track

        yield from track(items, doing, total=total, transient=True, console=Console(stderr=True))
        return
    shown = time.monotonic()
    for done, item in enumerate(items, 1):
        if time.monotonic() - shown > _SECONDS_BETWEEN_LOG_LINES:
            print(f"{doing}: part {done}" + (f" of {total}" if total else ""), file=sys.stderr, flush=True)
            shown = time.monotonic()
        yield item


@contextmanager
def plain_errors() -> Iterator[None]:
    """End the program with one message, and no traceback, on a fault that the user can mend."""
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        yield
    except WoeflowError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(f"error: {where}{error.strerror or error}. Check the path, its permissions and the free space.")
    except KeyboardInterrupt:
        sys.exit(130)
