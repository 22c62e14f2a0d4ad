"""Finding a cell among the categories that training had."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Generic, TypeVar

from woeflow._utils.files import PLAIN_NUMBER
from woeflow.dataset.columns import key_of

T = TypeVar("T")

TRUTH_VALUES = {"true": 1.0, "false": 0.0}
ERROR_SIGN = "#"
"""Spreadsheets start a cell that has failed with it, in every language: #REF!, #BEZUG!, ####."""
_PLAIN_NUMBER = re.compile(PLAIN_NUMBER, re.ASCII)
_LONGEST_EXACT_CODE = 1e15


def _number_of(key: str) -> float | None:
    number = float(key) if _PLAIN_NUMBER.fullmatch(key) else TRUTH_VALUES.get(key)
    return number if number is not None and abs(number) < _LONGEST_EXACT_CODE else None


class Vocabulary(Generic[T]):
    """A value for each category, found by its name in any letter case, or else by the number that it spells.

    Spreadsheets and databases store the code `001` as 1 or 1.000, and `true` as 1.
    """

    def __init__(self, by_key: Mapping[str, T]) -> None:
        self.by_key = by_key

    @cached_property
    def by_number(self) -> dict[float, T]:
        """A number that several categories spell, such as `01` and `001`, finds none but its plainest spelling."""
        keys: dict[float, list[str]] = {}
        for key in self.by_key:
            if (number := _number_of(key)) is not None:
                keys.setdefault(number, []).append(key)
        chosen = {number: alike[0] if len(alike) == 1 else key_of(number) for number, alike in keys.items()}
        return {number: self.by_key[key] for number, key in chosen.items() if key in self.by_key}

    @cached_property
    def are_numbers(self) -> bool:
        return all(_PLAIN_NUMBER.fullmatch(key) for key in self.by_key if key)

    def could_hold(self, name: str) -> bool:
        """Whether a new name could be one more of these categories, rather than a cell that is spoilt."""
        return not name.startswith(ERROR_SIGN) and (not self.are_numbers or bool(_PLAIN_NUMBER.fullmatch(name)))

    def get(self, name: str, default: T) -> T:
        key = name.lower()
        if key in self.by_key:
            return self.by_key[key]
        number = _number_of(key)
        return default if number is None else self.by_number.get(number, default)
