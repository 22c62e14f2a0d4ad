"""A formula as steps that give what `formulas.evaluate` does."""

from collections.abc import Iterable

from woeflow.dataset.formulas.matching import vocabulary_of_texts
from woeflow.dataset.formulas.tree import COMPARISONS, Node
from woeflow.dataset.schema import Feature
from woeflow.export.calendar import days_between, months_between
from woeflow.export.cells import Cell, Label
from woeflow.export.numbers import Types
from woeflow.export.steps import NO_NUMBER, NO_TEXT, Expr, all_of, any_of, apply, as_expr, case, step

_OPPOSITES = {"=": "<>", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_CONDITIONS = (*COMPARISONS, "and", "or", "not", "is_null", "in", "among", "same")
_LONGEST_CODE = 1e15  # A double tells no longer ones apart.
_DEEPEST = 8  # SQLite's parser holds about twenty brackets open.


def _shallow(value: Expr) -> Expr:
    return step("part", value) if value.depth > _DEEPEST else value


def _are_known(*values: Expr) -> Expr:
    return all_of(*(apply("not_null", each) for each in values))


def _are_same(left: Label, right: Label) -> Expr:
    code = left.number_or_truth
    same_code = all_of(code.eq(right.number_or_truth), apply("abs", code) < _LONGEST_CODE)
    return any_of([left.lower.eq(right.lower), same_code])


class Formulas:
    def __init__(self, features: Iterable[Feature], types: Types) -> None:
        """The `features` are in order of use."""
        self.cells: dict[str, Cell] = {}
        self._values: dict[Node, Expr] = {}
        for each in features:
            value = each.formula and step("derived", self.value(each.formula.tree), each.name)
            self.cells[each.name] = Cell.of(each, value) if value else Cell.read(each, types)

    def value(self, node: Node) -> Expr:
        """A condition is 1, 0 or blank."""
        if node not in self._values:
            self._values[node] = _shallow(self._value(node))
        return self._values[node]

    def _parts(self, node: Node) -> list[Expr]:
        """Its arguments, each as a step, so that using one twice does not write it twice."""
        return [step("part", self.value(each)) for each in node.args]

    def _value(self, node: Node) -> Expr:
        match node.op:
            case "column":
                return self.cells[str(node.value)].operand
            case "number":
                return as_expr(float(node.value or 0))
            case "text":
                return as_expr(str(node.value))
            case "null":
                return NO_TEXT if node.value == "category" else NO_NUMBER
            case "case":
                pairs = zip(node.args[:-1:2], node.args[1::2], strict=True)
                return case([(self.holds(when), self.value(then)) for when, then in pairs], self.value(node.args[-1]))
            case "coalesce":
                *first, last = self._parts(node)
                return case([(_are_known(each), each) for each in first], last)
            case "least" | "greatest":
                return case([(_are_known(*self._parts(node)), apply(node.op, *self._parts(node)))])
            case "ln":
                return case([(self._parts(node)[0] > 0, apply("ln", *self._parts(node)))])
            case "months_between" | "days_between":
                return (months_between if node.op == "months_between" else days_between)(*self._parts(node))
            case "negate":
                return apply("-", 0.0, self.value(node.args[0]))
            case "/":
                return apply("/", self.value(node.args[0]), apply("blank_if", self.value(node.args[1]), value=0))
        if node.op in _CONDITIONS:
            return case([(self.holds(node), 1.0), (self.holds(node, truth=False), 0.0)])
        return apply(node.op, *map(self.value, node.args))

    def holds(self, node: Node, *, truth: bool = True) -> Expr:
        """Whether a condition is true; or, without `truth`, whether it is false. A blank one is neither."""
        if node.op not in _CONDITIONS:
            return step("part", self.value(node)).eq(int(truth))
        if node.op == "not":
            return self.holds(node.args[0], truth=not truth)
        if node.op in ("and", "or"):
            each = [self.holds(arg, truth=truth) for arg in node.args]
            return _shallow(all_of(*each) if (node.op == "and") == truth else any_of(each))
        parts = self._parts(node)
        if node.op == "is_null":
            return apply("is_null" if truth else "not_null", *parts)
        if node.op in COMPARISONS:
            return apply(node.op if truth else _OPPOSITES[node.op], *parts)
        if node.op == "same":
            found, compared = _are_same(*map(Label, parts)), parts
        elif node.op == "among":
            found, compared = Label(parts[0]).is_among(vocabulary_of_texts(node.args[1:])), parts[:1]
        else:
            found, compared = parts[0].is_in(each.value for each in parts[1:]), parts[:1]
        return found if truth else all_of(_are_known(*compared), case([(found, 1)], 0).eq(0))
