"""Reasons, remarks, findings and labels as data, worded in the reader's language only when they are shown.

As in gettext, a message's code is its English text, and `woeflow/locale/LANGUAGE.po` holds the translations.
`make messages` collects there the first argument of every call to `say` and `code`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal

Language = Literal["en", "zh"]
CATALOGUES = Path(__file__).parent.parent / "locale"


@cache
def _translations(language: Language) -> dict[str, str]:
    if language == "en":
        return {}
    from babel.messages.pofile import read_po

    with (CATALOGUES / f"{language}.po").open("rb") as file:
        return {str(entry.id): str(entry.string) for entry in read_po(file) if entry.id and entry.string}


@dataclass(frozen=True)
class Message:
    code: str
    values: "dict[str, Message | int | float | str]" = field(default_factory=dict)
    """What fills the code's fields. Plain text is the user's own, and is never translated."""

    def worded(self, language: Language) -> str:
        values = {name: worded(value, language) for name, value in self.values.items()}
        return _translations(language).get(self.code, self.code).format(**values)

    def __str__(self) -> str:
        return self.worded("en")


Text = Message | str


def say(code: str, /, **values: Any) -> Message:
    return Message(code, values)


def code(text: str) -> str:
    """Marks the code of a message without values, which is kept as plain text until `Message(code)` words it."""
    return text


def worded(value: Any, language: Language) -> Any:
    return value.worded(language) if isinstance(value, Message) else value


def joined(texts: Iterable[Text], separator: Text = " ") -> Message:
    """The texts that are not empty, one after another."""
    parts: dict[str, Any] = {f"part_{at}": text for at, text in enumerate(filter(None, texts))}
    return Message("{separator}".join(f"{{{name}}}" for name in parts), parts | {"separator": separator})


def listed(names: Sequence[Text], most: int = 6) -> Message:
    shown = joined(names[:most], say(", "))
    return shown if len(names) <= most else say("{names} and {count:,} more", names=shown, count=len(names) - most)
