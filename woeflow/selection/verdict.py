"""What a selection step says of one feature."""

from dataclasses import dataclass
from typing import Any

from woeflow._utils.messages import Message, Text, joined, say

FEATURE_COLUMNS = ("feature", "iv", "rf_importance", "selected", "reason")


@dataclass(frozen=True)
class Verdict:
    figure: float
    kept: bool
    reason: Text


Verdicts = dict[str, Verdict]


@dataclass(frozen=True)
class Decision:
    feature: str
    iv: float | None
    rf_importance: float | None
    selected: bool
    reasons: tuple[Text, ...]
    likely_leak: bool = False
    filtered_out: bool = False

    @property
    def reason(self) -> Message:
        return joined(self.reasons, say("; "))

    def row(self) -> dict[str, Any]:
        return {column: getattr(self, column) for column in FEATURE_COLUMNS} | {"reason": str(self.reason)}


def kept_line(who: str, verdicts: Verdicts) -> str:
    return f"{who} keeps {sum(verdict.kept for verdict in verdicts.values()):,} of {len(verdicts):,} features"
