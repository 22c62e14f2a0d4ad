"""A cell as its text and its number, whatever type its column has, and what rules and formulas ask of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from unicodedata import normalize

from woeflow.dataset.categories import ERROR_SIGN, LETTERS, LOST_CHARACTER, TRUTH_VALUES, Vocabulary
from woeflow.dataset.cells import BLANKS
from woeflow.dataset.formulas.evaluate import LARGEST, SMALLEST
from woeflow.dataset.schema import Feature
from woeflow.dataset.typed import vocabulary_of
from woeflow.export.dates import date_of
from woeflow.export.numbers import Types, number_of
from woeflow.export.rules import Rule
from woeflow.export.steps import (
    NEVER,
    NO_NUMBER,
    NO_TEXT,
    Expr,
    Pattern,
    any_of,
    apply,
    case,
    fits,
    replaced,
    step,
)

_ANY_TEXT = f"[^{LOST_CHARACTER}]*({LOST_CHARACTER}[^{LOST_CHARACTER}]*)*"  # To most engines, `.` is no line break.
_SPOILT = Pattern(
    f"({ERROR_SIGN}|[^{LOST_CHARACTER}]*{LOST_CHARACTER}){_ANY_TEXT}", [f"{ERROR_SIGN}*", f"*{LOST_CHARACTER}*"]
)
_NO_LETTER = Pattern(f"[^{LETTERS}]+", ["*"], [f"*[{LETTERS}]*"])
_WHOLE_WITH_COMMA = Pattern("-?(0|[1-9][0-9]*),00?", ["*[0-9],0", "*[0-9],00"], ["?*[^0-9]*,*", "[^0-9-]*", "0?*,*"])


@dataclass(frozen=True)
class Label:
    """Text that names a category."""

    text: Expr
    column: str = ""

    @cached_property
    def lower(self) -> Expr:
        """Python lowers Turkish İ to two characters, and most engines to one."""
        return step("lower", apply("lower", replaced(self.text, "İ", "İ".lower())), self.column)

    @cached_property
    def number(self) -> Expr:
        plain = case([(fits(self.text, _WHOLE_WITH_COMMA), replaced(self.text, ",", "."))], self.text)
        return step("number", apply("to_number", step("figures", plain, self.column)), self.column)

    @cached_property
    def number_or_truth(self) -> Expr:
        return step("code", case(_truths(self.lower), self.number), self.column)

    def is_among(self, vocabulary: Vocabulary[bool]) -> Expr:
        return any_of([_among(self.lower, vocabulary.by_spelling), self.number_or_truth.is_in(vocabulary.by_number)])


def _among(lower: Expr, keys: Iterable[str]) -> Expr:
    """Also with accents as characters of their own, and with the last sigma of a word as most engines lower it."""
    spellings = (each for key in keys for each in (key, normalize("NFD", key), key.replace("ς", "σ")))
    words = tuple(dict.fromkeys(spellings))
    return apply("among", lower, value=words) if words else NEVER


def _truths(lower: Expr) -> list[tuple[Expr, float]]:
    return [(_among(lower, [word]), value) for word, value in TRUTH_VALUES.items()]


@dataclass(frozen=True)
class Cell:
    feature: Feature
    text: Expr | None
    """A formula's number or date has none."""
    lower: Expr
    number: Expr

    @classmethod
    def read(cls, feature: Feature, types: Types) -> "Cell":
        text = step("text", apply("text_of", value=feature.name), feature.name)
        if feature.kind == "category":
            return cls.of(feature, text)
        lower = step("lower", apply("lower", text), feature.name)
        number = date_of(text, lower, feature) if feature.kind == "date" else number_of(text, feature, types)
        return cls(feature, text, lower, number)

    @classmethod
    def of(cls, feature: Feature, value: Expr) -> "Cell":
        if feature.kind != "category":
            return cls(feature, None, NO_TEXT, value)
        label = Label(value, feature.name)
        return cls(feature, value, label.lower, label.number)

    @property
    def is_blank(self) -> Expr:
        if self.text is None:
            return apply("is_null", self.number)
        return any_of([apply("is_null", self.text), self.text.is_in(BLANKS)])

    def meets(self, rule: Rule) -> Expr:
        if rule.test == "blank":
            return self.is_blank
        if rule.test == "among":
            return _among(self.lower, rule.texts)
        if rule.test in ("spoilt", "no_letter"):
            return fits(self.lower, _SPOILT if rule.test == "spoilt" else _NO_LETTER)
        if rule.test == "no_number":
            return apply("is_null", self.number)
        if rule.test == "equals":
            return self.number.is_in(rule.numbers)
        return apply("<" if rule.test == "below" else "<=", self.number, float(rule.numbers[0]))

    @cached_property
    def operand(self) -> Expr:
        """As a formula sees it, with a blank for a special value."""
        feature = self.feature
        if feature.kind == "date":
            return self.number
        if self.text is not None and feature.kind == "category":
            codes = vocabulary_of(feature.special_values)
            is_none = any_of([self.is_blank, Label(self.text, feature.name).is_among(codes)])
            return step("operand", case([(is_none, NO_TEXT)], self.text), feature.name)
        size = apply("abs", self.number)
        is_code = self.number.is_in(code for code in feature.special_values if not isinstance(code, str))
        truths = _truths(self.lower) if feature.takes_true and self.text is not None else []
        value = case([(is_code, NO_NUMBER), (size < SMALLEST, 0.0), (size < LARGEST, self.number), *truths])
        return step("operand", value, feature.name)
