"""Each operation of `steps` in PMML, in the forms that both JPMML and pypmml run."""

import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, SubElement

from woeflow.export.steps import NEVER, NO_TEXT, Expr, apply, as_expr, stages_of, step

NUMBER = {"optype": "continuous", "dataType": "double"}
TEXT = {"optype": "categorical", "dataType": "string"}
OPERATORS = {
    "=": "equal",
    "<>": "notEqual",
    "<": "lessThan",
    "<=": "lessOrEqual",
    ">": "greaterThan",
    ">=": "greaterOrEqual",
    "is_null": "isMissing",
    "not_null": "isNotMissing",
}
_FUNCTIONS = OPERATORS | {"least": "min", "greatest": "max", "lower": "lowercase"}
_SPACE = r"\s|\p{Z}|\x85|\x1C|\x1D|\x1E|\x1F"
_PLAIN_NUMBER = r"^(\+|-)?(\d+\.?\d*|\.\d+)((e|E)(\+|-)?\d+)?$"
_LONGEST_CHAIN = 40
_TAKE_BLANKS = ("step", "case", "null", "text_of", "to_number", "blank_if")
"""Any other operation must be kept from a blank."""


def _escaped(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", lambda found: rf"\x{{{ord(found[0]):X}}}", text)


def _constant(value: float | str) -> Element:
    constant = Element("Constant", dataType="string" if isinstance(value, str) else "double")
    constant.text = str(value)
    return constant


def _apply(function: str, *arguments: Element | str | float) -> Element:
    applied = Element("Apply", function=function)
    applied.extend(each if isinstance(each, Element) else _constant(each) for each in arguments)
    return applied


def _joined(function: str, parts: list[Element]) -> Element:
    return parts[0] if len(parts) == 1 else _apply(function, *parts)


def _stripped(text: Element, either: str) -> Element:
    return _apply("replace", text, f"(?s)^(?:{either})*(.*?)(?:{either})*$", "$1")


class Names:
    """A derived field or an output whose name is taken gets a trailing `_`, and then a number."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)

    def add(self, parent: Element, tag: str, name: str, kind: dict[str, str], *content: Element, **more: str) -> str:
        choices = (name, f"{name}_", *(f"{name}_{count}" for count in range(2, len(self._taken) + 2)))
        name = next(each for each in choices if each not in self._taken)
        self._taken.add(name)
        SubElement(parent, tag, kind | more, name=name).extend(content)
        return name


class PmmlSpelling:
    def __init__(self, derived: Element, names: Names) -> None:
        """Each step becomes a field of `derived` when it is first used."""
        self._derived, self._names = derived, names
        self.fields: dict[Expr, str] = {}

    def field_of(self, value: Expr) -> str:
        value = value if value.op == "step" else Expr("step", (value,), ("part", ""))
        for each in () if value in self.fields else stages_of([value]):
            if each not in self.fields:
                (name, column), (own,) = each.value, each.args
                content = self._content(own)
                kind = TEXT if own.is_text else NUMBER
                self.fields[each] = self._names.add(
                    self._derived, "DerivedField", f"{column} {name}".strip(), kind, content
                )
        return self.fields[value]

    def _field(self, value: Expr) -> Element:
        return Element("FieldRef", field=self.field_of(value))

    def _content(self, value: Expr) -> Element:
        """Of a derived field, where some things can be said that cannot elsewhere."""
        if value.op == "text":
            return Element("FieldRef", field=self.field_of(NO_TEXT), mapMissingTo=value.value)
        if value.op == "to_number":  # The field's type makes a number of the text.
            return _apply("if", self(apply("is_number", *value.args)), self._strict(*value.args))
        return self(value)

    def __call__(self, value: Expr) -> Element:
        match value.op:
            case "step" | "to_number":
                return self._field(value)
            case "null":
                return _apply("if", self(NEVER), "none" if value.is_text else 0)
            case "text_of":  # An engine may take an empty result for a blank, or not. `NA` is one for all.
                field = Element("FieldRef", field=value.value)
                is_filled = _apply("matches", field, f"(?s)(?!{_SPACE}).")
                filled = _apply("if", is_filled, _stripped(field, _SPACE), "NA")
                return _apply("if", _apply("isMissing", field), "NA", filled)
            case "blank_if":
                own = step("part", value.args[0])
                return _apply("if", self(apply("<>", own, value.value)), self(own))
            case "case":
                return self._case(value.args)
            case "and" | "or":
                return _apply(value.op, *map(self, value.args))
            case "is_null" | "not_null":
                return _apply(OPERATORS[value.op], self._field(value.args[0]))
        known = [_apply("isNotMissing", self._field(each)) for each in dict.fromkeys(self._blanks_in(value))]
        if not known:
            return self._strict(value)
        return _apply("if", _joined("and", known), self._strict(value), *[self(NEVER)] * value.is_condition)

    def _case(self, args: tuple[Expr, ...]) -> Element:
        when, then, *rest = args
        if len(rest) == 1:
            otherwise = [] if rest[0].op == "null" else [self(rest[0])]
        else:  # Parsers limit the depth of a document.
            is_long = len(rest) % (2 * _LONGEST_CHAIN) == 1
            otherwise = [self._field(apply("case", *rest)) if is_long else self._case(tuple(rest))]
        return _apply("if", self(when), self(then), *otherwise)

    def _blanks_in(self, value: Expr) -> Iterator[Expr]:
        for each in value.args:
            if each.may_be_blank:
                yield from [each] if each.op in _TAKE_BLANKS else self._blanks_in(each)

    def _strict(self, value: Expr) -> Element:
        """Of a value in which nothing is blank."""
        if value.op in _TAKE_BLANKS:
            return self._field(value) if value.may_be_blank else self(value)
        args = list(map(self._strict, value.args))
        match value.op:
            case "text" if re.search(r"[]&<>\"'\r\n]|^\s|\s$", value.value):  # pypmml reads these only in an attribute.
                return self._field(value)
            case "whole" | "double" | "text":
                return _constant(value.value)
            case "+" if len(args) != 2:
                return _joined("sum", args)
            case "least" | "greatest" | "concat":
                return _joined(_FUNCTIONS.get(value.op, value.op), args)
            case "replace":  # An empty constant is a blank, so an empty group stands in.
                old, new = value.value
                return _apply("replace", *args, f"{_escaped(old)}()", new or "$1")
            case "strip":
                return _stripped(args[0], "|".join(map(_escaped, value.value)))
            case "substring":  # pypmml works out both sides of an `if`, and its `substring` stops at a short text.
                start, length = value.value
                return _apply("replace", *args, f"(?s)^.{{{start - 1}}}(.{{{length}}}).*$", "$1")
            case "is_number":
                return _apply("matches", *args, _PLAIN_NUMBER)
            case "fits":
                return _apply("matches", *args, self._strict(as_expr(f"^{value.value.regex}$")))
            case "in" | "among" if value.args[0].is_text:  # Engines misread quotes, backslashes and `<` in lists.
                return _apply("matches", *args, f"^({'|'.join(map(_escaped, value.value))})$")
            case "in":
                return _joined("or", [_apply("equal", *args, self._strict(as_expr(each))) for each in value.value])
        return _apply(_FUNCTIONS.get(value.op, value.op), *args)
