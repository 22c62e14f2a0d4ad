"""Which kinds of value may meet in a formula. A constant takes the kind of what it meets."""

import re
from collections.abc import Sequence
from math import isfinite, isnan
from typing import NamedTuple

from sqlglot import exp

from woeflow._utils.files import PLAIN_NUMBER
from woeflow.dataset.cells import BLANKS
from woeflow.dataset.columns import label_of
from woeflow.dataset.date_spellings import ISO, read_date
from woeflow.dataset.formulas.syntax import FormulaFault
from woeflow.dataset.formulas.tree import FormulaKind, Node

_NAMES = {"number": "a number", "category": "a category", "date": "a date", "boolean": "a condition"}
_REMEDIES = {
    ("category", "number"): "Categories have no order or size: test one with = or IN, or give each a number with CASE.",
    ("date", "number"): "Use months_between or days_between, or compare it with a date such as '2015-01-01'.",
    ("boolean", "number"): "Write CASE WHEN ... THEN 1 ELSE 0 END, and join comparisons with AND.",
    ("number", "boolean"): "Compare it with something, as in x > 0.",
    ("category", "boolean"): "Compare it with something, as in x = 'yes'.",
}


class Part(NamedTuple):
    """A part of a formula. NULL has no kind until it meets something."""

    node: Node
    kind: FormulaKind | None
    source: exp.Expr

    @property
    def is_constant(self) -> bool:
        return self.node.op in ("number", "text")


def number_node(text: str, source: exp.Expr) -> Node:
    if not re.fullmatch(PLAIN_NUMBER, text, re.ASCII) or not isfinite(float(text)):
        raise FormulaFault(
            f"'{text}' is no number that a formula can use. Write one like 12.5; a special code is found by IS NULL.",
            source,
        )
    return Node("number", value=float(text))


def date_node(text: str, source: exp.Expr) -> Node:
    day = read_date(text, ISO)
    if isnan(day) or not re.fullmatch(r"\d{4}-\d\d?-\d\d?", text):
        raise FormulaFault(f"'{text}' is no date. Write year, month and day, as in '2015-01-31'.", source)
    return Node("number", value=day)


def text_node(text: str, source: exp.Expr) -> Node:
    if label_of(text) in BLANKS:
        raise FormulaFault(
            f"'{text}' is read as a blank. Test for one with IS NULL, give one with NULL, or choose another word.",
            source,
        )
    return Node("text", value=label_of(text))


def as_kind(part: Part, kind: FormulaKind) -> Node:
    node = part.node
    if part.kind is None:
        return Node("null", value="category" if kind == "category" else None)
    if part.kind == kind:
        return node
    if node.op == "text" and kind in ("number", "date"):
        return (number_node if kind == "number" else date_node)(str(node.value), part.source)
    if node.op == "number" and part.kind != "date":
        if kind == "category":
            return Node("text", value=label_of(bool(node.value) if part.kind == "boolean" else node.value))
        if kind == "number" or (kind == "boolean" and node.value in (0, 1)):
            return node
    what = f"'{node.value}'" if node.op in ("column", "text") else "This"
    usual = "A date is a column of dates, or is written like '2015-01-31'." if kind == "date" else "Use one kind."
    remedy = _REMEDIES.get((part.kind, kind), usual)
    raise FormulaFault(f"{what} is {_NAMES[part.kind]}, where {_NAMES[kind]} is needed. {remedy}", part.source)


def shared_kind(parts: Sequence[Part]) -> FormulaKind | None:
    """That of the first part that is no constant. Among constants alone, a date decides, and then text."""
    known = [part for part in parts if part.kind]
    order = ("date", "category", "number", "boolean")
    deciding = [part for part in known if not part.is_constant] or sorted(known, key=lambda p: order.index(str(p.kind)))
    return deciding[0].kind if deciding else None


def ordered_kind(parts: Sequence[Part]) -> FormulaKind:
    """Only numbers and dates have an order."""
    return "date" if shared_kind(parts) == "date" else "number"
