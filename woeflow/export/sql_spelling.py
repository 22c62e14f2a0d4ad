"""Each operation of `steps` in a dialect of SQL."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

from sqlglot import exp

from woeflow.export.steps import Expr, Pattern

Sql = exp.Expr

_LONGEST_LIST = 1000  # Oracle's limit for IN
_MOST_ARGUMENTS = 100  # SQLite's limit for a function is 127
_LONGEST_CHAIN = 100  # And for the depth of an expression, 1000
# A longer exponent overflows, which stops some engines.
_PLAIN_NUMBER = "[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?([0-2]?[0-9]?[0-9]|30[0-7]))?"
_WIDE_SPACES = "\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
_SPACE_POINTS = [point for point in range(0x3001) if chr(point).isspace()]
_TYPES_WITH_DECIMALS = ("real", "floa", "doub", "deci", "nume")
_ARITHMETIC: dict[str, type[exp.Binary]] = {"+": exp.Add, "-": exp.Sub, "*": exp.Mul, "/": exp.Div}
_BINDING: dict[type, int] = {exp.Or: 1, exp.And: 2, exp.DPipe: 3, exp.Add: 3, exp.Sub: 3, exp.Mul: 4, exp.Div: 4}
_COMPARISONS = {"=": exp.EQ, "<>": exp.NEQ, "<": exp.LT, "<=": exp.LTE, ">": exp.GT, ">=": exp.GTE}


def literal(value: float | str) -> Sql:
    return exp.Literal.string(value) if isinstance(value, str) else exp.Literal.number(repr(value).removesuffix(".0"))


def call(name: str, *arguments: Sql | float | str) -> Sql:
    return exp.Anonymous(
        this=name, expressions=[each if isinstance(each, Sql) else literal(each) for each in arguments]
    )


def _case(branches: Sequence[tuple[Sql, Sql]], default: Sql | None = None) -> Sql:
    return exp.Case(ifs=[exp.If(this=when, true=then) for when, then in branches], default=default)


def _any(tests: Sequence[Sql]) -> Sql:
    if len(tests) > _LONGEST_CHAIN:
        return _case([(test, literal(1)) for test in tests], literal(0)).eq(1)
    return _chain(exp.Or, tests)


def _chain(kind: type[exp.Binary], parts: Sequence[Sql], **options: bool) -> Sql:
    """From left to right, with brackets around the parts that need them."""

    def enclosed(part: Sql, loosest_bare: int) -> Sql:
        return exp.Paren(this=part) if _BINDING.get(type(part), loosest_bare) < loosest_bare else part

    def joined(left: Sql, right: Sql) -> Sql:
        return kind(this=enclosed(left, _BINDING[kind]), expression=enclosed(right, _BINDING[kind] + 1), **options)

    return reduce(joined, parts)


def _in(value: Sql, options: Sequence[float | str]) -> Sql:
    lists = (options[start : start + _LONGEST_LIST] for start in range(0, len(options), _LONGEST_LIST))
    return _any([exp.In(this=value.copy(), expressions=list(map(literal, each))) for each in lists])


def _glob(text: Sql, pattern: str) -> Sql:
    return exp.Glob(this=text.copy(), expression=literal(pattern))


def _in_either_case(word: str) -> str:
    """A pattern for GLOB."""
    both = (dict.fromkeys(each for each in (letter, letter.upper()) if len(each) == 1) for letter in word)
    return "".join(f"[{''.join(own)}]" if len(own) > 1 or own.keys() & set("*?[") else "".join(own) for own in both)


@dataclass(frozen=True)
class SqlSpelling:
    dialect: str
    aliases: Mapping[Expr, str]
    """Of the steps."""
    column: Callable[[str], Sql]

    def __call__(self, value: Expr) -> Sql:
        if value.op == "step":
            return exp.column(self.aliases[value])
        args = list(map(self, value.args))
        if value.is_condition:
            return self._condition(value, args)
        if value.op == "blank_if":
            return call("NULLIF", *args, value.value)
        if value.op == "case":
            otherwise = None if value.args[-1].op == "null" else args[-1]
            return _case(list(zip(args[:-1:2], args[1::2], strict=True)), otherwise)
        return self._text(value, args) if value.is_text else self._number(value, args)

    def _as_text(self, value: Sql) -> Sql:
        return exp.Cast(this=value, to=exp.DataType.build("VARCHAR(4000)" if self.dialect == "oracle" else "TEXT"))

    def _as_double(self, value: Sql) -> Sql:
        """Oracle's DOUBLE PRECISION is a decimal type."""
        binary = exp.DataType(this=exp.DataType.Type.USERDEFINED, kind="BINARY_DOUBLE")
        return exp.Cast(this=value, to=binary if self.dialect == "oracle" else exp.DataType.build("DOUBLE"))

    def _number(self, value: Expr, args: list[Sql]) -> Sql:
        match value.op:
            case "null":
                return self._as_double(exp.Null())
            case "whole":
                return literal(value.value)
            case "double" if self.dialect in ("postgres", "oracle"):
                return self._as_double(literal(value.value))
            case "double":  # An exponent keeps the others from doing decimal arithmetic at a few digits.
                digits = repr(value.value).removesuffix(".0")
                return exp.Literal.number(digits if "e" in digits else f"{digits}e0")
            case "to_number":
                return _case([(self._is_number(args[0].copy()), self._as_double(args[0]))])
            case "least" | "greatest":
                return self._extreme(value.op, args)
            case "/":  # As it stands, with no cast and no guard of sqlglot's own.
                return _chain(exp.Div, args, typed=self.dialect in ("postgres", "sqlite"))
        return _chain(_ARITHMETIC[value.op], args) if value.op in _ARITHMETIC else call(value.op.upper(), *args)

    def _extreme(self, op: str, values: list[Sql]) -> Sql:
        if len(values) > _MOST_ARGUMENTS:
            return self._extreme(op, [self._extreme(op, values[:_MOST_ARGUMENTS]), *values[_MOST_ARGUMENTS:]])
        name = {"least": "MIN", "greatest": "MAX"}[op] if self.dialect == "sqlite" else op.upper()
        return values[0] if len(values) == 1 else call(name, *values)

    def _text(self, value: Expr, args: list[Sql]) -> Sql:
        match value.op:
            case "null":
                return self._as_text(exp.Null())
            case "text":
                return literal(value.value)
            case "text_of":
                return self._text_of(self.column(value.value))
            case "strip":
                return (
                    call("TRIM", *args, value.value) if self.dialect == "sqlite" else self._strip(args[0], value.value)
                )
            case "concat":
                return _chain(exp.DPipe, args)
        return call({"substring": "SUBSTR"}.get(value.op, value.op.upper()), *args, *(value.value or ()))

    def _strip(self, text: Sql, characters: str) -> Sql:
        pattern = literal(f"^[{characters}]+|[{characters}]+$")
        return exp.RegexpReplace(this=text, expression=pattern, replacement=literal(""))

    def _text_of(self, column: Sql) -> Sql:
        """By way of text, a 32-bit 0.2 becomes the 0.2 that it stands for, and NaN and `true` become words."""
        if self.dialect == "sqlite":  # Its text has too few digits, but any column can hold a number as it is.
            trimmed = call("TRIM", self._as_text(column), call("CHAR", *_SPACE_POINTS))
            return _case([(call("TYPEOF", column.copy()).eq("real"), column.copy())], trimmed)
        if self.dialect == "mysql":  # A BIT column gives its bytes when cast, but digits after any function.
            column = call("COALESCE", column)
        spaces = "[:space:]" if self.dialect == "oracle" else r"\s\x0B\x1C-\x1F\x85"
        return self._strip(self._as_text(column), spaces + _WIDE_SPACES)

    def _condition(self, test: Expr, args: list[Sql]) -> Sql:
        match test.op:
            case "and":
                return _chain(exp.And, args)
            case "or":
                return _any(args)
            case "is_null":
                return exp.Is(this=args[0], expression=exp.Null())
            case "not_null":
                return exp.Not(this=exp.Is(this=args[0], expression=exp.Null()))
            case "is_number":
                return self._is_number(*args)
            case "holds_numbers":
                return self._holds_numbers(self.column(test.value))
            case "holds_text":
                return self._holds_text(self.column(test.value))
            case "fits":
                return self._fits(args[0], test.value)
        if test.args[0].is_text and self.dialect == "mysql":  # Its usual collations take é for e.
            args = [exp.Cast(this=each, to=exp.DataType.build("BINARY")) for each in args]
        if test.op == "among" and self.dialect == "sqlite":  # It lowers only A to Z.
            apart = [word for word in test.value if word.upper() != word.encode().upper().decode()]
            plain = [word for word in test.value if word not in apart]
            globs = [_glob(args[0], _in_either_case(word)) for word in apart]
            return _any([*globs, _in(args[0], plain)] if plain else globs)
        if test.op in ("in", "among"):
            return _in(args[0], test.value)
        return _COMPARISONS[test.op](this=args[0], expression=args[1])

    def _fits(self, text: Sql, pattern: Pattern) -> Sql:
        if self.dialect == "sqlite":
            never = [exp.Not(this=_glob(text, each)) for each in pattern.never]
            return _chain(exp.And, [_any([_glob(text, each) for each in pattern.globs]), *never])
        whole = literal(f"^{pattern.regex}$")
        if self.dialect == "mysql":  # MariaDB has no REGEXP_LIKE.
            return exp.RegexpReplace(this=text.copy(), expression=whole, replacement=literal("")).neq(text)
        return exp.RegexpLike(this=text, expression=whole)

    def _is_number(self, text: Sql) -> Sql:
        if self.dialect == "sqlite":  # The comparison makes a number of the text only if it is one.
            return exp.EQ(this=text.copy(), expression=self._as_double(text))
        return self._fits(text, Pattern(_PLAIN_NUMBER, ()))

    def _holds_text(self, column: Sql) -> Sql:
        """Hive has no TYPEOF before version 4, but a number does not hash as its text does."""
        as_text = (exp.cast(column, each) for each in ("TEXT", "VARCHAR(255)"))
        return exp.In(this=call("HASH", column), expressions=[call("HASH", each) for each in as_text])

    def _holds_numbers(self, column: Sql) -> Sql:
        if self.dialect == "mysql":  # The rank of a collation, which is lower for any text.
            return call("COERCIBILITY", column) >= 5
        if self.dialect == "postgres":  # COALESCE gives a domain's own type.
            type_name = self._as_text(call("PG_TYPEOF", call("COALESCE", column, exp.Null())))
        else:
            type_name = call("LOWER", call("TYPEOF", column))
        return _in(call("SUBSTR", type_name, 1, 4), _TYPES_WITH_DECIMALS)
