"""Gathering faults, so that one error lists them all."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from woeflow._utils.errors import WoeflowError


class SeveralProblems(WoeflowError):
    """A line that counts them, then a line for each."""


class Problems:
    def __init__(self, found: Sequence[str] = ()) -> None:
        self.found = list(found)

    @contextmanager
    def noted(self) -> Iterator[None]:
        """Keep the block's error for later, and go on after the block."""
        try:
            yield
        except SeveralProblems as error:
            self.found += str(error).split("\n  ")[1:]
        except WoeflowError as error:
            self.found.append(str(error))

    def raise_any(self) -> None:
        found = list(dict.fromkeys(self.found))
        if len(found) > 1:
            raise SeveralProblems("\n  ".join([f"{len(found)} things need correcting:", *found]))
        if found:
            raise WoeflowError(found[0])
