"""A card as a PMML 4.4 Scorecard."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from woeflow import __version__
from woeflow.dataset.columns import number_text
from woeflow.export.rules import (
    FeatureRules,
    Rule,
    State,
    card_of,
    highest_declined_score,
    rules_of,
)
from woeflow.models.additive import Card
from woeflow.models.model import MOST_REASONS, Model

_NUMBER = {"optype": "continuous", "dataType": "double"}
_TEXT = {"optype": "categorical", "dataType": "string"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")
# pypmml cuts a constant short at `]`, `&` and `<`, so patterns do without them.
_SPACE = r"(?:\s|\p{Z}|\x85|\x1C|\x1D|\x1E|\x1F)"
_FIGURES = r"(\+|-)?(\d+\.?\d*|\.\d+)"
_OPERATORS = {"equals": "equal", "below": "lessThan", "at_most": "lessOrEqual"}

Comparison = tuple[str, str, str | float | None]
"""A field, an operator, and what it is compared with."""


def _field(name: str) -> Element:
    return Element("FieldRef", field=name)


def _apply(function: str, *arguments: Element | str | float) -> Element:
    """Text and numbers among the `arguments` are constants."""
    applied = Element("Apply", function=function)
    for argument in arguments:
        if isinstance(argument, Element):
            applied.append(argument)
        else:
            is_text = isinstance(argument, str)
            constant = SubElement(applied, "Constant", dataType="string" if is_text else "double")
            constant.text = str(argument) if is_text else repr(float(argument))
    return applied


def _sum(terms: Iterable[Element]) -> Element:
    return _apply("sum", 0, 0, *terms)


class _Names:
    """A derived field or an output whose name a feature has gets a trailing `_`."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)

    def add(self, parent: Element, tag: str, name: str, kind: dict[str, str], *content: Element, **more: str) -> str:
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        SubElement(parent, tag, kind | more, name=name).extend(content)
        return name


def _in_32_bits(number: float) -> list[float]:
    """What engines make of a 32-bit float that stands for this number: all its digits, or ten decimals."""
    with np.errstate(over="ignore"):
        narrow = np.float32(number)
    stands_for_it = float(f"{narrow:.7g}") == number
    return [
        each for each in dict.fromkeys([float(narrow), round(float(narrow), 10)]) if stands_for_it and each != number
    ]


class _Cell:
    """A feature's field is text, since engines take what they cannot read as a number for a blank. These read it."""

    def __init__(self, rules: FeatureRules, derived: Element, names: _Names) -> None:
        self.rules, feature = rules, rules.feature

        def derive(what: str, kind: dict[str, str], expression: Element) -> str:
            return names.add(derived, "DerivedField", f"{feature.name} {what}", kind, expression)

        trimmed = _apply("replace", _field(feature.name), f"(?s)^{_SPACE}*(.*?){_SPACE}*$", "$1")
        self._text = derive("trimmed", _TEXT, _apply("if", _apply("isMissing", _field(feature.name)), "NA", trimmed))
        self._lower = derive("in lower case", _TEXT, _apply("lowercase", _field(self._text)))
        if not rules.needs_number:
            return
        reading = _apply("if", self._matches(r"((e|E)(\+|-)?\d+)?"), _field(self._text))
        if feature.kind == "number" and feature.percent != "unclear":
            figures = _apply("replace", _field(self._text), "(.*?) *%", "$1" if feature.percent == "whole" else "$1e-2")
            reading.append(_apply("if", self._matches(" *%"), figures))
        self._number = derive("as a number", _NUMBER, reading)

    def _matches(self, ending: str) -> Element:
        return _apply("matches", _field(self._text), f"^{_FIGURES}{ending}$")

    def comparisons(self, rule: Rule) -> list[Comparison]:
        """The rule holds if any of these does."""
        if rule.test == "no_number":
            return [(self._number, "isMissing", None)]
        if rule.texts:  # One by one: engines misread quotes, backslashes and `<` in arrays.
            return [(self._text if rule.test == "blank" else self._lower, "equal", text) for text in rule.texts]
        exact: list[Comparison] = [(self._number, _OPERATORS[rule.test], number) for number in rule.numbers]
        alike = (each for number in rule.numbers if rule.test != "below" for each in _in_32_bits(number))
        return exact + [(self._number, "equal", each) for each in alike]

    def predicate(self, rule: Rule) -> Element:
        tests = [
            Element(
                "SimplePredicate",
                {} if value is None else {"value": value if isinstance(value, str) else number_text(value)},
                field=field,
                operator=operator,
            )
            for field, operator, value in self.comparisons(rule)
        ]
        if len(tests) < 2:
            return tests[0] if tests else Element("True")
        either = Element("CompoundPredicate", booleanOperator="or")
        either.extend(tests)
        return either

    def _holds(self, rule: Rule) -> Element:
        if rule.texts:
            options = (re.sub(r"[^A-Za-z0-9]", lambda found: rf"\x{{{ord(found[0]):X}}}", text) for text in rule.texts)
            return _apply("matches", _field(self.comparisons(rule)[0][0]), f"^({'|'.join(options)})$")
        tests = [
            _apply(operator, _field(field), *([] if value is None else [value]))
            for field, operator, value in self.comparisons(rule)
        ]
        either = tests[0] if len(tests) == 1 else _apply("or", *tests)
        if rule.numbers and self.rules.feature.kind == "category":  # Its number is mostly missing.
            return _apply("if", _apply("isMissing", _field(self._number)), _apply("equal", 0, 1), either)
        return either

    def by_rule(self, value_of: Callable[[State], float]) -> Element:
        """The value for the state of the first rule that holds."""
        *rules, otherwise = self.rules.rules
        result: Element | float = value_of(otherwise.state)
        for rule in reversed(rules):
            if (value := value_of(rule.state)) != result:
                result = _apply("if", self._holds(rule), value, result)
        return result if isinstance(result, Element) else _apply("+", result, 0)


def _at_stake(model: Model, cells: list[_Cell]) -> Element:
    """The points that are lost if each doubtful value is at its riskiest."""

    def total(value_of: Callable[[FeatureRules, State], float]) -> Element:
        return _sum(cell.by_rule(partial(value_of, cell.rules)) for cell in cells)

    flagged = total(lambda rules, state: rules.at_stake(state) if state.fault else 0)
    if model.most_blanks is None:
        return flagged
    too_many = _apply("greaterThan", total(lambda rules, state: rules.is_blank(state)), model.most_blanks)
    in_blanks = total(lambda rules, state: rules.at_stake(state) if rules.is_blank(state) and not state.fault else 0)
    return _apply("+", flagged, _apply("if", too_many, in_blanks, 0))


def _outputs(output: Element, model: Model, card: Card, at_stake: str, names: _Names) -> None:
    def add(name: str, kind: dict[str, str], expression: Element) -> str:
        return names.add(output, "OutputField", name, kind, expression, feature="transformedValue")

    score = names.add(output, "OutputField", "score", _NUMBER, feature="predictedValue")
    safety = _apply("/", _apply("-", _field(score), card.scaling.offset), card.scaling.factor)
    add("pd", _NUMBER, _apply("/", 1, _apply("+", 1, _apply("exp", safety))))
    declined, riskiest = highest_declined_score(card, model.cutoff), _apply("-", _field(score), _field(at_stake))
    unless_in_doubt = _apply("if", _apply("lessOrEqual", riskiest, declined), "refer", "approve")
    add("decision", _TEXT, _apply("if", _apply("lessOrEqual", _field(score), declined), "decline", unless_in_doubt))

    earlier = names.add(output, "OutputField", "reason_1", _TEXT, feature="reasonCode", rank="1")
    for rank in range(2, MOST_REASONS + 1):  # When there are no more reasons, some engines repeat the last.
        ranked = names.add(
            output, "OutputField", f"ranked_{rank}", _TEXT, feature="reasonCode", rank=str(rank), isFinalResult="false"
        )
        if_new = _apply("if", _apply("notEqual", _field(ranked), _field(earlier)), _field(ranked))
        add(f"reason_{rank}", _TEXT, _apply("if", _apply("isNotMissing", _field(ranked)), if_new))
        earlier = ranked


def to_pmml(model: Model) -> str:
    card = card_of(model)
    names = _Names(card.bins)
    root = Element("PMML", xmlns="http://www.dmg.org/PMML-4_4", version="4.4")
    header = SubElement(root, "Header", description=f"Points card {model.name}")
    SubElement(header, "Application", name="woeflow", version=__version__)
    fields = SubElement(root, "DataDictionary", numberOfFields=str(len(card.terms) + 1))
    scorecard = SubElement(
        root,
        "Scorecard",
        modelName=model.name,
        functionName="regression",
        initialScore=str(card.base),
        useReasonCodes="true",
        reasonCodeAlgorithm="pointsBelow",
        baselineMethod="mean",
    )
    schema, output, derived, characteristics = (
        SubElement(scorecard, part) for part in ("MiningSchema", "Output", "LocalTransformations", "Characteristics")
    )
    cells = [_Cell(rules, derived, names) for rules in rules_of(model)]
    for cell in cells:
        name, average = cell.rules.feature.name, repr(cell.rules.term.average)
        SubElement(fields, "DataField", _TEXT, name=name)
        SubElement(schema, "MiningField", name=name, invalidValueTreatment="asIs")
        characteristic = SubElement(
            characteristics, "Characteristic", name=name, reasonCode=model.reason_for(name), baselineScore=average
        )
        for rule in cell.rules.rules:
            attribute = SubElement(characteristic, "Attribute", partialScore=number_text(cell.rules.points(rule.state)))
            attribute.append(cell.predicate(rule))
    SubElement(schema, "MiningField", name=names.add(fields, "DataField", "points", _NUMBER), usageType="target")
    at_stake = names.add(derived, "DerivedField", "points at stake", _NUMBER, _at_stake(model, cells))
    _outputs(output, model, card, at_stake, names)
    indent(root, " ")
    return _NOT_IN_XML.sub("\ufffd", tostring(root, "utf-8", xml_declaration=True).decode())
