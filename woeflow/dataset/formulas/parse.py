"""From a formula's text to its checked tree. Nothing in the text is ever run."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from types import MappingProxyType
from unicodedata import east_asian_width

from sqlglot import exp

from woeflow._utils.errors import SettingError, did_you_mean
from woeflow.dataset.columns import match_column
from woeflow.dataset.formulas.kinds import Part, as_kind, date_node, number_node, ordered_kind, shared_kind, text_node
from woeflow.dataset.formulas.syntax import MOST_LEVELS, TOO_BIG, FormulaFault, read_syntax, refusal
from woeflow.dataset.formulas.tree import ColumnKind, Formula, FormulaKind, Node

MOST_CHARACTERS, MOST_NODES = 20_000, 5_000
_SHOWN = 60
"""The characters on each side of a fault."""

_ARITHMETIC: dict[type, str] = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/"}
_ORDERINGS: dict[type, str] = {exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}
_ARGUMENTS = {"abs": 1, "ln": 1, "months_between": 2, "days_between": 2}


def _node(op: str, parts: Sequence[Part], kind: FormulaKind) -> Node:
    return Node(op, tuple(as_kind(part, kind) for part in parts))


def _ordering(op: str, left: Part, right: Part) -> Node:
    return _node(op, (left, right), ordered_kind((left, right)))


def _is_in(subject: Part, options: Sequence[Part]) -> Node:
    """Constants are looked up all at once; anything else is compared in turn."""
    kind = shared_kind((subject, *options)) or "number"
    value, tests = as_kind(subject, kind), []
    if constants := [as_kind(option, kind) for option in options if option.is_constant]:
        tests.append(Node("among" if kind == "category" else "in", (value, *constants)))
    others = (option for option in options if not option.is_constant)
    tests += [Node("same" if kind == "category" else "=", (value, as_kind(option, kind))) for option in others]
    return tests[0] if len(tests) == 1 else Node("or", tuple(tests))


def _choice(op: str, conditions: Sequence[Node], results: Sequence[Part], source: exp.Expr) -> Part:
    """A CASE, or without conditions a COALESCE."""
    kind = shared_kind(results)
    if kind is None:
        return Part(Node("null"), None, source)
    args = [as_kind(result, kind) for result in results]
    if conditions:
        args = [*(node for pair in zip(conditions, args, strict=False) for node in pair), args[-1]]
    return Part(Node(op, tuple(args), "category" if kind == "category" else None), kind, source)


@dataclass(frozen=True)
class _Checker:
    columns: Collection[str]
    kind_of: Callable[[str], ColumnKind]
    forbidden: Mapping[str, str]
    not_yet: Collection[str]

    def part(self, source: exp.Expr) -> Part:
        match source:
            case exp.Paren():
                return self.part(source.this)
            case exp.Column(this=exp.Identifier()) if not source.table:
                return self._column(source)
            case exp.Null():
                return Part(Node("null"), None, source)
            case exp.Boolean():
                return Part(Node("number", value=float(source.this)), "boolean", source)
            case exp.Literal(is_string=True):
                return Part(text_node(source.this, source), "category", source)
            case exp.Literal():
                return Part(number_node(source.this, source), "number", source)
            case exp.Neg(this=exp.Literal(is_string=False)):
                return Part(number_node(f"-{source.this.this}", source), "number", source)
            case exp.Cast(this=exp.Literal(is_string=True)):
                return Part(date_node(source.this.this, source), "date", source)
            case exp.Neg():
                return Part(_node("negate", [self.part(source.this)], "number"), "number", source)
            case exp.Add() | exp.Sub() | exp.Mul() | exp.Div():
                return Part(_node(_ARITHMETIC[type(source)], self._sides(source), "number"), "number", source)
            case exp.Case():
                return self._case(source)
            case exp.Anonymous():
                return self._function(source)
        return Part(self._condition(source), "boolean", source)

    def _sides(self, source: exp.Expr) -> tuple[Part, Part]:
        return self.part(source.this), self.part(source.expression)

    def _column(self, source: exp.Column) -> Part:
        name = match_column(source.name, dict.fromkeys([*self.columns, *self.forbidden]))
        if name is None and match_column(source.name, self.not_yet):
            raise FormulaFault(
                f"'{source.name}' is not derived yet: a formula may use only those above it. Reorder them.", source
            )
        if name is None:
            hint = did_you_mean(source.name, self.columns) or " Correct it; text goes in single quotes."
            raise FormulaFault(f"There is no column '{source.name}'.{hint}", source)
        if name in self.forbidden:
            raise FormulaFault(
                f"This formula may not use '{name}', which is {self.forbidden[name]}. Remove it.", source
            )
        return Part(Node("column", value=name), self.kind_of(name), source)

    def _condition(self, source: exp.Expr) -> Node:
        match source:
            case exp.And() | exp.Or():
                return _node(source.key, [self.part(each) for each in source.flatten()], "boolean")
            case exp.Not():
                return _node("not", [self.part(source.this)], "boolean")
            case exp.Is(expression=exp.Null()):
                test = Node("is_null", (self.part(source.this).node,))
                return Node("not", (test,)) if source.args.get("negate") else test
            case exp.EQ() | exp.NEQ():
                test = _is_in(self.part(source.this), [self.part(source.expression)])
                return test if isinstance(source, exp.EQ) else Node("not", (test,))
            case exp.LT() | exp.LTE() | exp.GT() | exp.GTE():
                return _ordering(_ORDERINGS[type(source)], *self._sides(source))
            case exp.In() if source.expressions:
                return _is_in(self.part(source.this), [self.part(each) for each in source.expressions])
            case exp.Between() if source.args.get("symmetric") is None:
                subject, low, high = (self.part(source.args[each]) for each in ("this", "low", "high"))
                return Node("and", (_ordering(">=", subject, low), _ordering("<=", subject, high)))
        raise refusal(source)

    def _case(self, source: exp.Case) -> Part:
        subject = self.part(source.this) if source.this else None
        conditions, results = [], []
        for branch in source.args["ifs"]:
            when = self.part(branch.this)
            conditions.append(_is_in(subject, [when]) if subject else as_kind(when, "boolean"))
            results.append(self.part(branch.args["true"]))
        return _choice("case", conditions, [*results, self.part(source.args.get("default") or exp.Null())], source)

    def _function(self, source: exp.Anonymous) -> Part:
        if not isinstance(source.this, str):  # A quoted name before a bracket.
            raise refusal(source)
        op, parts = source.name.removeprefix("_"), [self.part(each) for each in source.expressions]
        if not parts or len(parts) != _ARGUMENTS.get(op, len(parts)):
            wanted = {1: "one number", 2: "two dates, the later first"}.get(_ARGUMENTS.get(op, 0), "one value or more")
            raise FormulaFault(f"{op} takes {wanted}. Correct what is in its brackets.", source)
        if op == "coalesce":
            return _choice(op, (), parts, source)
        if op in ("least", "greatest"):
            return Part(_node(op, parts, ordered_kind(parts)), ordered_kind(parts), source)
        return Part(_node(op, parts, "date" if op.endswith("between") else "number"), "number", source)


def _levels(node: Node) -> int:
    return 1 + max(map(_levels, node.args), default=0)


def _checked(text: str, checker: _Checker) -> Formula:
    if len(text) > MOST_CHARACTERS:
        raise FormulaFault(TOO_BIG, MOST_CHARACTERS)
    try:
        tree, kind, _ = checker.part(read_syntax(text, [*checker.columns, *checker.forbidden]))
        too_big = any(islice(tree.walk(), MOST_NODES, None)) or _levels(tree) > MOST_LEVELS
    except RecursionError:
        raise FormulaFault(TOO_BIG, 0) from None
    if too_big:
        raise FormulaFault(TOO_BIG, 0)
    if kind is None:
        raise FormulaFault("The formula is always blank. Give it a value.", 0)
    return Formula(text, kind, tree)


def _pointed_at(text: str, place: int) -> str:
    """The text on one line, over a caret. A Chinese character is two columns wide."""
    line = "".join(letter if letter.isprintable() else " " for letter in text)
    before = line[:place] if place <= _SHOWN else f"...{line[place - _SHOWN : place]}"
    after = line[place : place + _SHOWN] + "..." * (len(line) > place + _SHOWN)
    width = sum(2 if east_asian_width(letter) in "WF" else 1 for letter in before)
    return f"    {(before + after).rstrip()}\n    {' ' * width}^"


def parse_formula(
    text: str,
    key: str,
    columns: Collection[str],
    kind_of: Callable[[str], ColumnKind],
    forbidden: Mapping[str, str] = MappingProxyType({}),
    not_yet: Collection[str] = (),
) -> Formula:
    """`key` names the setting, for errors. `forbidden` says what each column is that may not be used: "the target".

    `not_yet` are the names of this formula and of those after it.
    """
    try:
        return _checked(text, _Checker(columns, kind_of, forbidden, not_yet))
    except FormulaFault as fault:
        raise SettingError(f"{key}: {fault}\n{_pointed_at(text, fault.place)}") from None
