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
LOST_CHARACTER = "\ufffd"
"""It stands for bytes that were read in the wrong encoding."""
LETTERS = "a-z\xc0-\u1ffc\u3041-\ud7a3"
"""Of lowered text, in any script. By ranges, since the engines that run exports have no class of letters in common."""
_LETTER = re.compile(f"[{LETTERS}]")
_ANSWERS = {"true": "yes", "false": "no"}
_PLAIN_NUMBER = re.compile(PLAIN_NUMBER, re.ASCII)
_LONGEST_EXACT_CODE = 1e15


def _number_of(key: str) -> float | None:
    number = float(key) if _PLAIN_NUMBER.fullmatch(key) else TRUTH_VALUES.get(key)
    return number if number is not None and abs(number) < _LONGEST_EXACT_CODE else None


def is_spoilt(name: str) -> bool:
    """Whatever the column holds."""
    return name.startswith(ERROR_SIGN) or LOST_CHARACTER in name


class Vocabulary(Generic[T]):
    """A value for each category, found by its name in any letter case, or else by the number that it spells.

    Spreadsheets and databases store the code `001` as 1 or 1.000, `true` as 1, and `yes` as true.
    """

    def __init__(self, by_key: Mapping[str, T]) -> None:
        self.by_key = by_key

    @cached_property
    def by_spelling(self) -> Mapping[str, T]:
        """Every text that finds a category, other than by its number."""
        truths = {truth: self.by_key[answer] for truth, answer in _ANSWERS.items() if answer in self.by_key}
        return {**truths, **self.by_key} if truths else self.by_key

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

    @cached_property
    def are_words(self) -> bool:
        return all(_LETTER.search(key) for key in self.by_key if key)

    def could_hold(self, name: str) -> bool:
        """Whether a new name could be one more of these categories, rather than a cell that is spoilt."""
        if self.are_numbers:
            return bool(_PLAIN_NUMBER.fullmatch(name))
        return not is_spoilt(name) and (not self.are_words or bool(_LETTER.search(name.lower())))

    def get(self, name: str, default: T) -> T:
        key = name.lower()
        if key in self.by_spelling:
            return self.by_spelling[key]
        number = _number_of(key)
        return default if number is None else self.by_number.get(number, default)
