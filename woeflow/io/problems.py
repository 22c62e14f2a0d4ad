"""Gathering faults, so that one error lists them all."""

from collections.abc import Iterator
from contextlib import contextmanager

from woeflow._utils.errors import WoeflowError


class SeveralProblems(WoeflowError):
    """A line that counts them, then a line for each."""


class Problems:
    def __init__(self) -> None:
        self.found: list[str] = []

    @contextmanager
    def noted(self) -> Iterator[None]:
        """Keep the block's error for later, and go on after the block."""
        try:
            yield
        except SeveralProblems as error:
            self.found += str(error).split("\n  ")[1:]
        except WoeflowError as error:
            self.found.append(str(error))

    def error(self) -> WoeflowError:
        found = list(dict.fromkeys(self.found))
        if len(found) == 1:
            return WoeflowError(found[0])
        return SeveralProblems("\n  ".join([f"{len(found)} things need correcting:", *found]))

    def raise_any(self) -> None:
        if self.found:
            raise self.error()
