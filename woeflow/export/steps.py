"""The small language in which scoring is written down once, for SQL and PMML to spell out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

COMPARISONS = ("=", "<>", "<", "<=", ">", ">=")
_OF_TYPES = ("holds_numbers", "holds_text")
_CONDITIONS = (*COMPARISONS, *_OF_TYPES, "and", "or", "is_null", "not_null", "in", "among", "fits", "is_number")
_TEXTS = ("text", "text_of", "lower", "replace", "strip", "substring", "concat")


class Pattern(NamedTuple):
    """Of a whole text. SQLite has no regular expressions: there it must fit one of `globs`, and none of `never`."""

    regex: str
    globs: Sequence[str]
    never: Sequence[str] = ()


@dataclass(frozen=True)
class Expr:
    """A value or a condition. A blank makes a value blank and a condition false.

    Engines disagree on the opposite of a comparison with a blank, so there is no NOT.

    ==============================  ======================================================================
    op                              Gives
    ==============================  ======================================================================
    whole, double, text, null       A constant. The `value` of a null says whether it stands for text
    step                            Its one argument, worked out once. `value` is its name, and its column
    text_of, holds_numbers          The trimmed text of the column `value`; whether its type has decimals
    holds_text                      On Hive, true only where the column `value` is of text
    + - * / abs ln exp floor        Arithmetic, from left to right. `least` and `greatest` too
    log10, pow                      More arithmetic, in PMML only
    predicted                       The score, where the engine adds it up
    blank_if                        A blank in place of `value`
    lower replace strip             Text. `value` is the old and the new; the characters to strip
    substring concat                Text. `value` is the first place, from 1, and any length
    is_number, to_number            Whether text is a plain number; that number, or else a blank
    = <> < <= > >= and or           Conditions, as are `is_null` and `not_null`
    in, among, fits                 Whether it is one of `value`; the same for lowered text; a `Pattern`
    case                            The result after the first condition that holds, or else the last
    ==============================  ======================================================================
    """

    op: str
    args: tuple["Expr", ...] = field(default=(), repr=False)
    value: Any = None

    def __post_init__(self) -> None:
        _ = self._hash, self.is_text, self.may_be_blank  # Now, or a long chain of formulas would recurse too deeply.

    @cached_property
    def _hash(self) -> int:
        return hash((self.op, self.args, repr(self.value)))

    def __hash__(self) -> int:  # Kept, since a step is reached by many paths.
        return self._hash

    @property
    def is_condition(self) -> bool:
        return self.op in _CONDITIONS

    @cached_property
    def is_text(self) -> bool:
        if self.op in ("step", "case", "blank_if"):
            return any(each.is_text for each in self.args)
        return self.op in _TEXTS or (self.op == "null" and bool(self.value))

    @cached_property
    def may_be_blank(self) -> bool:
        if self.op in ("null", "text_of", "to_number", "blank_if"):
            return True
        return not self.is_condition and any(each.may_be_blank for each in self.args)

    @cached_property
    def depth(self) -> int:
        return 0 if self.op == "step" else max((each.depth + 1 for each in self.args), default=0)

    def steps(self) -> Iterator["Expr"]:
        """Those that it names itself."""
        if self.op == "step":
            yield self
        else:
            for each in self.args:
                yield from each.steps()

    def __add__(self, other: "Value") -> "Expr":
        return apply("+", self, other)

    def __sub__(self, other: "Value") -> "Expr":
        return apply("-", self, other)

    def __mul__(self, other: "Value") -> "Expr":
        return apply("*", self, other)

    def __floordiv__(self, divisor: int) -> "Expr":
        return apply("floor", apply("/", self, float(divisor)))

    def __mod__(self, divisor: int) -> "Expr":
        return self - self // divisor * divisor

    def __lt__(self, other: "Value") -> "Expr":
        return apply("<", self, other)

    def __le__(self, other: "Value") -> "Expr":
        return apply("<=", self, other)

    def __gt__(self, other: "Value") -> "Expr":
        return apply(">", self, other)

    def __ge__(self, other: "Value") -> "Expr":
        return apply(">=", self, other)

    def eq(self, other: "Value") -> "Expr":
        return apply("=", self, other)

    def is_in(self, options: Iterable[float | str]) -> "Expr":
        listed = tuple(options)
        return apply("in", self, value=listed) if listed else NEVER


Value: TypeAlias = Expr | float | str
"""A Python float is a double in every engine, and an int is written as it is."""


def as_expr(value: Value) -> Expr:
    if isinstance(value, Expr):
        return value
    return Expr("text" if isinstance(value, str) else "whole" if isinstance(value, int) else "double", value=value)


def apply(op: str, *args: Value, value: Any = None) -> Expr:
    return Expr(op, tuple(map(as_expr, args)), value)


NO_NUMBER, NO_TEXT = Expr("null", value=False), Expr("null", value=True)
NEVER = apply("=", 0, 1)


def any_of(conditions: Iterable[Expr]) -> Expr:
    possible = [each for each in conditions if each != NEVER]
    return apply("or", *possible) if len(possible) > 1 else possible[0] if possible else NEVER


def all_of(*conditions: Expr) -> Expr:
    return NEVER if NEVER in conditions else apply("and", *conditions) if len(conditions) > 1 else conditions[0]


def case(branches: Iterable[tuple[Expr, Value]], otherwise: Value | None = None) -> Expr:
    """Blank if nothing holds and there is no `otherwise`."""
    pairs = [(when, as_expr(then)) for when, then in branches]
    if otherwise is None:
        otherwise = NO_TEXT if any(then.is_text for _, then in pairs) else NO_NUMBER
    args = [each for pair in pairs if pair[0] != NEVER for each in pair]
    return apply("case", *args, otherwise) if args else as_expr(otherwise)


def step(name: str, value: Expr, column: str = "") -> Expr:
    """For what is used more than once. Not every engine has a type for conditions, so one is kept as 1 or 0."""
    if value.op in ("step", "whole", "double", "text", "null") or value == NEVER:
        return value
    if value.is_condition:
        return step(name, case([(value, 1)], 0), column).eq(1)
    return Expr("step", (value,), (name, column))


def replaced(text: Expr, old: str, new: str = "") -> Expr:
    return text if old == new else apply("replace", text, value=(old, new))


def fits(text: Expr, pattern: Pattern) -> Expr:
    return apply("fits", text, value=pattern)


def stages_of(results: Iterable[Expr]) -> dict[Expr, int]:
    """Every step that the results need, after those that it uses. The first stage, 1, reads the table."""
    stages: dict[Expr, int] = {}
    pending = [each for result in results for each in result.steps()][::-1]
    while pending:
        used = list(pending[-1].args[0].steps())
        if unplaced := [each for each in used if each not in stages]:
            pending += reversed(unplaced)
        else:
            stages[pending.pop()] = 1 + max((stages[each] for each in used), default=0)
    return stages
