"""A formula whose names and types have been checked. Models store it as it is, so scoring parses nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

ColumnKind = Literal["number", "category", "date"]
FormulaKind = Literal["number", "category", "date", "boolean"]

COMPARISONS = ("=", "<", "<=", ">", ">=")


@dataclass(frozen=True)
class Node:
    """One step. A date is the number yyyymmdd, and true and false are 1 and 0.

    ================================  ===========================================================
    op                                args
    ================================  ===========================================================
    column, number, text              None: `value` is the column's name, the number or the text
    null                              None
    + - * / = < <= > >=               Two numbers
    negate, abs, ln                   One number
    least, greatest                   Numbers
    and, or, not                      Conditions
    is_null                           Anything
    in                                A number, then `number` nodes
    among                             A category, then `text` nodes
    same                              Two categories
    case                              A condition and its result, for each WHEN; then the ELSE
    coalesce                          Values of one kind
    months_between, days_between      The later date and the earlier
    ================================  ===========================================================

    The `value` of a `case`, `coalesce` or `null` is "category" if that is what it gives.
    """

    op: str
    args: tuple["Node", ...] = ()
    value: float | str | None = None

    def walk(self) -> Iterator["Node"]:
        yield self
        for each in self.args:
            yield from each.walk()


@dataclass(frozen=True)
class Formula:
    text: str
    kind: FormulaKind
    tree: Node

    @property
    def may_not_apply(self) -> bool:
        """Whether it is a CASE without ELSE, which is blank for some rows that lack nothing."""
        return self.tree.op == "case" and self.tree.args[-1].op == "null"

    @cached_property
    def columns(self) -> list[str]:
        """By the table's own names, in order of first use."""
        return list(dict.fromkeys(str(node.value) for node in self.tree.walk() if node.op == "column"))
