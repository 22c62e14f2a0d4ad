"""A card as a PMML 4.4 Scorecard."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from woeflow import __version__
from woeflow.dataset.columns import number_text
from woeflow.export.pmml_spelling import NUMBER, OPERATORS, TEXT, Names, PmmlSpelling
from woeflow.export.results import Judged, Results
from woeflow.export.rules import Rule
from woeflow.export.steps import NEVER, Expr, apply, step
from woeflow.models.additive import Term
from woeflow.models.model import Model

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")


def _simple_predicates(test: Expr, spelt: PmmlSpelling) -> Iterator[Element]:
    """The test holds if any of these does. One by one: engines misread quotes, backslashes and `<` in arrays."""
    if test.op == "or":
        yield from (each for part in test.args for each in _simple_predicates(part, spelt))
        return
    if test == NEVER:
        yield Element("False")
        return
    if test.op not in (*OPERATORS, "in", "among"):  # No predicate says it, so a field holds it as 1 or 0.
        test = step("holds", test)
    field, operator = spelt.field_of(test.args[0]), OPERATORS.get(test.op, "equal")
    if test.op == "is_null":
        yield Element("SimplePredicate", field=field, operator=operator)
    for value in test.value or [each.value for each in test.args[1:]]:
        text = value if isinstance(value, str) else number_text(value)
        yield Element("SimplePredicate", field=field, operator=operator, value=text)


def _predicate(judged: Judged, rule: Rule, spelt: PmmlSpelling) -> Element:
    if rule.test == "otherwise":
        return Element("True")
    either = Element("CompoundPredicate", booleanOperator="or")
    either.extend(list(_simple_predicates(judged.meets(rule), spelt)))
    return either if len(either) > 1 else either[0]


def _characteristic(model: Model, term: Term, judged: Judged, spelt: PmmlSpelling) -> Element:
    name, reason = term.bins.feature, model.reason_for(term.bins.feature)
    characteristic = Element("Characteristic", name=name, reasonCode=reason, baselineScore=repr(term.average))
    for rule in judged.rules:
        own_reason = {} if rule.state.reason == reason else {"reasonCode": rule.state.reason}
        points = number_text(term.values[rule.state.slot])
        SubElement(characteristic, "Attribute", own_reason, partialScore=points).append(_predicate(judged, rule, spelt))
    return characteristic


def to_pmml(model: Model) -> str:
    results, names = Results(model, "text"), Names(each.name for each in model.inputs)
    card = results.card
    root = Element("PMML", xmlns="http://www.dmg.org/PMML-4_4", version="4.4")
    header = SubElement(root, "Header", description=f"Points card {model.name}")
    SubElement(header, "Application", name="woeflow", version=__version__)
    fields = SubElement(root, "DataDictionary", numberOfFields=str(len(model.inputs) + 1))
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
    for each in model.inputs:  # As text, since engines take what they cannot read as a number for a blank.
        SubElement(fields, "DataField", TEXT, name=each.name)
        SubElement(schema, "MiningField", name=each.name, invalidValueTreatment="asIs")
    SubElement(schema, "MiningField", name=names.add(fields, "DataField", "points", NUMBER), usageType="target")

    spelt, score = PmmlSpelling(derived, names), step("score", apply("predicted"))
    spelt.fields[score] = names.add(output, "OutputField", "score", NUMBER, feature="predictedValue")
    characteristics.extend(
        [_characteristic(model, each, results.judged[each.bins.feature], spelt) for each in card.terms]
    )
    # The engines' own reason codes know nothing of the policy's rules, and some repeat the last when they run out.
    for name, value in results.outputs(score).items():
        kind = TEXT if value.is_text else NUMBER
        names.add(output, "OutputField", name, kind, spelt(value), feature="transformedValue")
    indent(root, " ")
    return _NOT_IN_XML.sub("\ufffd", tostring(root, "utf-8", xml_declaration=True).decode())
