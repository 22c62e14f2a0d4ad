"""What a selection step says of one feature."""

from dataclasses import dataclass

FEATURE_COLUMNS = ("feature", "iv", "rf_importance", "selected", "reason")


@dataclass(frozen=True)
class Verdict:
    figure: float
    kept: bool
    reason: str


Verdicts = dict[str, Verdict]


@dataclass(frozen=True)
class Decision:
    feature: str
    iv: float | None
    rf_importance: float | None
    selected: bool
    reason: str
    likely_leak: bool = False


def kept_line(who: str, verdicts: Verdicts) -> str:
    return f"{who} keeps {sum(verdict.kept for verdict in verdicts.values()):,} of {len(verdicts):,} features"
