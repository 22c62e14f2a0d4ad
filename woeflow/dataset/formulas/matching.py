"""When two categories are equal: as in scoring, in any letter case, and `001`, `1.0` and `true` are all 1."""

from collections.abc import Iterable

from woeflow.dataset.categories import Vocabulary
from woeflow.dataset.columns import key_of
from woeflow.dataset.formulas.tree import Node


def plainest(name: str) -> str:
    """The one spelling that all equal categories share."""
    key = name.lower()
    return next(map(key_of, Vocabulary({key: key}).by_number), key)


def vocabulary_of_texts(texts: Iterable[Node]) -> Vocabulary[bool]:
    """With its plainest spelling there too, a number is found however many of the texts spell it."""
    keys = [str(text.value).lower() for text in texts]
    return Vocabulary(dict.fromkeys([*keys, *map(plainest, keys)], True))
