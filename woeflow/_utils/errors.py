"""The one error that users see, and help in wording it."""

from collections.abc import Iterable
from difflib import get_close_matches


class WoeflowError(ValueError):
    """Bad input. The message names the file, column or key, and the remedy.

    Examples
    --------
    >>> from woeflow import WoeflowError, read_table
    >>> try:
    ...     read_table("gone.csv")
    ... except WoeflowError as error:
    ...     print(error)
    gone.csv does not exist. Correct the path; if DVC tracks the file, run `dvc pull`.
    """


class SettingError(WoeflowError):
    """A fault in a setting. The caller knows where the settings came from, such as params.yaml, and may add that."""


def nearest(name: str, known: Iterable[str]) -> str | None:
    by_lower = {option.lower(): option for option in known}
    return next((by_lower[each] for each in get_close_matches(name.lower(), by_lower, n=1, cutoff=0.6)), None)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or nothing."""
    return f" Did you mean '{found}'?" if (found := nearest(name, known)) else ""


def listing(items: Iterable[object], most: int = 8) -> str:
    texts = [str(item) for item in items]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more
