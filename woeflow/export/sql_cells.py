"""Reading a cell in SQL as `type_cells` does, whatever type its column has."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlglot import exp

from woeflow.dataset.schema import Feature
from woeflow.export.rules import Rule

Expression = exp.Expr

_LONGEST_LIST = 1000  # Oracle's limit for IN
_EXPONENT = "([eE][+-]?([0-2]?[0-9]?[0-9]|30[0-8]))?"  # A longer one overflows, which stops some engines.
_WIDE_SPACES = "\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
_SPACE_POINTS = [point for point in range(0x3001) if chr(point).isspace()]


def number(value: float) -> Expression:
    return exp.Literal.number(repr(value).removesuffix(".0"))


def text(value: str) -> Expression:
    return exp.Literal.string(value)


def call(name: str, *arguments: Expression) -> Expression:
    return exp.Anonymous(this=name, expressions=list(arguments))


def case_when(
    branches: Sequence[tuple[Expression, Expression]], default: Expression | None = None, on: Expression | None = None
) -> Expression:
    if not branches:
        return default or exp.Null()
    return exp.Case(this=on, ifs=[exp.If(this=when, true=then) for when, then in branches], default=default)


def _among(value: Expression, options: list[Expression]) -> Expression:
    lists = (options[start : start + _LONGEST_LIST] for start in range(0, len(options), _LONGEST_LIST))
    return exp.or_(*(exp.In(this=value.copy(), expressions=each) for each in lists), copy=False)


def _in_either_case(word: str) -> str:
    """A pattern for GLOB."""
    both = (dict.fromkeys(each for each in (letter, letter.upper()) if len(each) == 1) for letter in word)
    return "".join(f"[{''.join(own)}]" if len(own) > 1 or own.keys() & set("*?[") else "".join(own) for own in both)


@dataclass(frozen=True)
class CellReader:
    dialect: str

    def text_of(self, column: Expression) -> Expression:
        """By way of text, a 32-bit 0.2 becomes the 0.2 that it stands for, and NaN and `true` become words."""
        as_text = exp.Cast(this=column, to=exp.DataType.build("VARCHAR(4000)" if self.dialect == "oracle" else "TEXT"))
        if self.dialect == "sqlite":  # Its text has too few digits, but any column can hold a number as it is.
            trimmed = call("TRIM", as_text, call("CHAR", *map(number, _SPACE_POINTS)))
            return case_when([(call("TYPEOF", column.copy()).eq("real"), column.copy())], trimmed)
        spaces = "[:space:]" if self.dialect == "oracle" else r"\s\x0B\x1C-\x1F\x85"
        pattern = text(f"^[{spaces}{_WIDE_SPACES}]+|[{spaces}{_WIDE_SPACES}]+$")
        every = text("g") if self.dialect in ("postgres", "duckdb") else None
        return exp.RegexpReplace(this=as_text, expression=pattern, replacement=text(""), modifiers=every)

    def _is_number(self, cell: Expression, exponent: str) -> Expression:
        if self.dialect == "sqlite":  # The comparison makes a number of the text only if it is one.
            return exp.EQ(this=cell.copy(), expression=exp.cast(cell, "DOUBLE"))
        pattern = text(f"^[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+){exponent}$")
        if self.dialect == "mysql":  # MariaDB has no REGEXP_LIKE.
            return exp.RegexpReplace(this=cell.copy(), expression=pattern, replacement=text("")).neq(cell)
        return exp.RegexpLike(this=cell.copy(), expression=pattern)

    def number_of(self, cell: Expression, feature: Feature) -> Expression:
        """From the cell's text. NULL where that is no number."""
        readings = [(self._is_number(cell, _EXPONENT), exp.cast(cell, "DOUBLE"))]
        if feature.kind == "number" and feature.percent != "unclear":
            figures = exp.Trim(this=call("REPLACE", cell.copy(), text("%"), text("")))
            has_sign = exp.StrPosition(this=cell.copy(), substr=text("%")).eq(exp.Length(this=cell.copy()))
            is_percent = exp.and_(has_sign, self._is_number(figures, ""), copy=False)
            scaled = figures if feature.percent == "whole" else exp.DPipe(this=figures, expression=text("e-2"))
            readings.append((is_percent, exp.cast(scaled, "DOUBLE")))
        return case_when(readings)

    def _exactly(self, cell: Expression) -> Expression:
        """MySQL's usual collations take é for e."""
        return exp.Cast(this=cell, to=exp.DataType.build("BINARY")) if self.dialect == "mysql" else cell

    def _in_any_case(self, cell: Expression, words: Sequence[str]) -> Expression:
        # SQLite lowers only A to Z.
        apart = [word for word in words if self.dialect == "sqlite" and word.upper() != word.encode().upper().decode()]
        tests: list[Expression] = [exp.Glob(this=cell.copy(), expression=text(_in_either_case(word))) for word in apart]
        if plain := [text(word) for word in words if word not in apart]:
            tests.append(_among(self._exactly(exp.Lower(this=cell.copy())), plain))
        # As a CASE, since SQLite limits the depth of a chain of ORs.
        return tests[0] if len(tests) == 1 else case_when([(test, number(1)) for test in tests], number(0)).eq(1)

    def condition(self, rule: Rule, cell: Expression, value: Expression) -> Expression:
        """On a cell's text, and its number."""
        if rule.test == "blank":
            return exp.or_(
                cell.is_(exp.Null()), _among(self._exactly(cell.copy()), list(map(text, rule.texts))), copy=False
            )
        if rule.test == "among":
            return self._in_any_case(cell, rule.texts)
        if rule.test == "no_number":
            return value.is_(exp.Null())
        if rule.test == "equals":
            return _among(value, list(map(number, rule.numbers)))
        return (exp.LT if rule.test == "below" else exp.LTE)(this=value.copy(), expression=number(rule.numbers[0]))
