"""A card as a PMML 4.4 Scorecard."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from woeflow import __version__
from woeflow.dataset.columns import number_text
from woeflow.export.rules import Rule, card_of, rules_of
from woeflow.models.additive import Card
from woeflow.models.model import MOST_REASONS, Model

_NUMBER = {"optype": "continuous", "dataType": "double"}
_TEXT = {"optype": "categorical", "dataType": "string"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")


def _unused(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "_"
    return name


def _apply(parent: Element, function: str) -> Element:
    return SubElement(parent, "Apply", function=function)


def _constant(parent: Element, value: float) -> None:
    SubElement(parent, "Constant", dataType="double").text = repr(float(value))


def _derive(parent: Element, name: str, function: str, source: str) -> str:
    field = SubElement(parent, "DerivedField", _TEXT, name=name)
    SubElement(_apply(field, function), "FieldRef", field=source)
    return name


def _predicate(attribute: Element, field: str, rule: Rule) -> None:
    if rule.test == "otherwise":
        SubElement(attribute, "True")
    elif rule.test == "null":
        SubElement(attribute, "SimplePredicate", field=field, operator="isMissing")
    else:  # Texts go one by one into attributes: engines misread quotes, backslashes and `<` in arrays.
        values = rule.texts or [number_text(float(rule.number))]
        parent = attribute if len(values) == 1 else SubElement(attribute, "CompoundPredicate", booleanOperator="or")
        operator = "lessOrEqual" if rule.test == "at_most" else "equal"
        for value in values:
            SubElement(parent, "SimplePredicate", field=field, operator=operator, value=value)


def _outputs(parent: Element, card: Card, taken: set[str]) -> None:
    output, score = SubElement(parent, "Output"), _unused("score", taken)
    SubElement(output, "OutputField", _NUMBER, name=score, feature="predictedValue")
    chance = SubElement(output, "OutputField", _NUMBER, name=_unused("pd", taken), feature="transformedValue")
    quotient = _apply(chance, "/")
    _constant(quotient, 1)
    denominator = _apply(quotient, "+")
    _constant(denominator, 1)
    safety = _apply(_apply(denominator, "exp"), "/")
    above = _apply(safety, "-")
    SubElement(above, "FieldRef", field=score)
    _constant(above, card.scaling.offset)
    _constant(safety, card.scaling.factor)
    earlier = _unused("reason_1", taken)
    SubElement(output, "OutputField", _TEXT, name=earlier, feature="reasonCode", rank="1")
    for rank in range(2, MOST_REASONS + 1):  # Some engines repeat the last reason when there are no more.
        ranked = _unused(f"ranked_{rank}", taken)
        SubElement(
            output, "OutputField", _TEXT, name=ranked, feature="reasonCode", rank=str(rank), isFinalResult="false"
        )
        reason = SubElement(
            output, "OutputField", _TEXT, name=_unused(f"reason_{rank}", taken), feature="transformedValue"
        )
        if_new = _apply(reason, "if")
        differs = _apply(if_new, "notEqual")
        for parent, field in ((differs, ranked), (differs, earlier), (if_new, ranked)):
            SubElement(parent, "FieldRef", field=field)
        earlier = ranked


def to_pmml(model: Model) -> str:
    card = card_of(model)
    taken = set(card.bins)
    target = _unused("points", taken)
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
    schema = SubElement(scorecard, "MiningSchema")
    _outputs(scorecard, card, taken)
    derived, characteristics = SubElement(scorecard, "LocalTransformations"), SubElement(scorecard, "Characteristics")
    for term in card.terms:
        name, numeric = term.bins.feature, term.bins.kind == "number"
        SubElement(fields, "DataField", _NUMBER if numeric else _TEXT, name=name)
        SubElement(schema, "MiningField", name=name, invalidValueTreatment="asMissing" if numeric else "asIs")
        characteristic = SubElement(
            characteristics,
            "Characteristic",
            name=name,
            reasonCode=model.reason_for(name),
            baselineScore=repr(term.average),
        )
        tested = {}
        if not numeric:
            tested["blank_text"] = _derive(derived, _unused(f"{name} trimmed", taken), "trimBlanks", name)
            tested["among"] = _derive(
                derived, _unused(f"{name} in lower case", taken), "lowercase", tested["blank_text"]
            )
        for rule in rules_of(term):
            attribute = SubElement(characteristic, "Attribute", partialScore=number_text(term.values[rule.slot]))
            _predicate(attribute, tested.get(rule.test, name), rule)
    if not len(derived):
        scorecard.remove(derived)
    SubElement(fields, "DataField", _NUMBER, name=target)
    SubElement(schema, "MiningField", name=target, usageType="target")
    indent(root, " ")
    return _NOT_IN_XML.sub("\ufffd", tostring(root, "utf-8", xml_declaration=True).decode())
