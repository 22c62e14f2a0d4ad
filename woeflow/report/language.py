"""The report's words in the reader's language. English texts are the keys of the other languages' files."""

import re
from functools import cached_property
from pathlib import Path
from string import Formatter
from typing import Any

import yaml

from woeflow.report.settings import Language


class Words:
    def __init__(self, language: Language) -> None:
        self.language = language
        file = Path(__file__).with_name(f"{language}.yaml")
        parts = {} if language == "en" else yaml.load(file.read_bytes(), yaml.BaseLoader)
        self._texts: dict[str, str] = parts.get("texts", {})
        self._messages: dict[str, str] = parts.get("messages", {})

    def __call__(self, text: str, **values: Any) -> str:
        return self._texts.get(text, text).format(**values)

    @cached_property
    def _patterns(self) -> list[tuple[re.Pattern[str], str]]:
        def pattern(english: str) -> str:
            return "".join(
                re.escape(text) + (f"(?P<{name}>.+?)" if name else "") for text, name, *_ in Formatter().parse(english)
            )

        return [(re.compile(pattern(english), re.DOTALL), own) for english, own in self._messages.items()]

    def message(self, text: str) -> str:
        """A reason or remark that an earlier stage wrote in English. Its fields named `why` are reasons too."""
        for pattern, own in self._patterns:
            if match := pattern.fullmatch(text):
                return own.format(
                    **{
                        name: self.message(value) if name == "why" else value
                        for name, value in match.groupdict().items()
                    }
                )
        return text

    def reasons(self, text: str) -> str:
        return self("; ").join(map(self.message, text.split("; ")))

    def listing(self, names: list[str], most: int = 6) -> str:
        shown = self(", ").join(names[:most])
        return shown if len(names) <= most else self("{names} and {count:,} more", names=shown, count=len(names) - most)

    def bin_label(self, label: str) -> str:
        """Only the words that woeflow put at the end of a label; categories stay as typed."""
        if match := re.fullmatch(r"(.*) or (Missing|Special .+)", label, re.DOTALL):
            return self("{first} or {second}", first=self.bin_label(match[1]), second=self.bin_label(match[2]))
        if match := re.fullmatch(r"(.*, )?other \(([\d,]+) rare\)", label, re.DOTALL):
            return (match[1] or "") + self("other ({count} rare)", count=match[2])
        if label.startswith("Special "):
            return self("Special {code}", code=label.removeprefix("Special "))
        return {"Missing": self("Missing"), "Unseen": self("Unseen")}.get(label, label)
