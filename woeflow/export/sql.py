"""A card as one SELECT."""

from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np
from sqlglot import ParseError, TokenError, exp

from woeflow._utils.errors import WoeflowError
from woeflow.export.rules import Rule, card_of, rules_of
from woeflow.models.additive import Card, Term
from woeflow.models.model import MOST_REASONS, Model
from woeflow.models.scaling import logit, probability

DIALECTS = {
    "sqlite": "sqlite",
    "duckdb": "duckdb",
    "postgresql": "postgres",
    "postgres": "postgres",
    "mysql": "mysql",
    "mariadb": "mysql",
    "hive": "hive",
    "spark": "spark",
    "oracle": "oracle",
}
_LONGEST_LIST = 1000  # Oracle's limit for IN
_MOST_ARGUMENTS = 100  # SQLite's limit for a function is 127

Expression = exp.Expr


def _column(name: str) -> exp.Column:
    return exp.column(name, quoted=True)


def _number(value: float) -> Expression:
    return exp.Literal.number(repr(value).removesuffix(".0"))


def _double(value: float) -> Expression:
    """With an exponent, which keeps databases from doing decimal arithmetic at a few digits."""
    return exp.Literal.number(f"{value:.17e}")


def _case(
    branches: Sequence[tuple[Expression, Expression]], default: Expression | None = None, on: Expression | None = None
) -> Expression:
    if not branches:
        return default or exp.Null()
    return exp.Case(this=on, ifs=[exp.If(this=when, true=then) for when, then in branches], default=default)


class _Query:
    """Nested SELECTs: each feature's slot, then its points and rank as a reason, then one reason after another."""

    def __init__(self, model: Model, card: Card, dialect: str, keep: Sequence[str]) -> None:
        self._model, self._card, self._dialect, self._keep = model, card, dialect, keep
        per_unit = -1 / card.scaling.factor
        costs = sorted(
            (-effect, at, slot)
            for at, term in enumerate(card.terms)
            for slot, effect in enumerate(term.effects(per_unit).tolist())
            if effect > 0
        )
        # The rank of every bin that falls short of the average, worst first: whole numbers compare alike everywhere.
        self._ranks: list[dict[int, int]] = [{} for _ in card.terms]
        for rank, (_, at, slot) in enumerate(costs, 1):
            self._ranks[at][slot] = rank
        self._no_reason = len(costs) + 1

    def _text(self, name: str, *, lower: bool) -> Expression:
        as_text = exp.DataType.build("VARCHAR(4000)" if self._dialect == "oracle" else "TEXT")
        text: Expression = exp.Trim(this=exp.Cast(this=_column(name), to=as_text))
        text = exp.Lower(this=text) if lower else text
        # MySQL's usual collations take é for e.
        return exp.Cast(this=text, to=exp.DataType.build("BINARY")) if self._dialect == "mysql" else text

    def _condition(self, name: str, rule: Rule) -> Expression:
        if rule.test == "null":
            return _column(name).is_(exp.Null())
        if rule.test in ("equals", "at_most"):
            return (exp.EQ if rule.test == "equals" else exp.LTE)(this=_column(name), expression=_number(rule.number))
        lists = (rule.texts[start : start + _LONGEST_LIST] for start in range(0, len(rule.texts), _LONGEST_LIST))
        tests = [
            exp.In(this=self._text(name, lower=rule.test == "among"), expressions=list(map(exp.Literal.string, texts)))
            for texts in lists
        ]
        return exp.or_(*tests, copy=False)

    def _slot(self, term: Term) -> Expression:
        *rules, otherwise = rules_of(term)
        return _case(
            [(self._condition(term.bins.feature, rule), _number(rule.slot)) for rule in rules], _number(otherwise.slot)
        )

    def _least(self, values: list[Expression]) -> Expression:
        if len(values) > _MOST_ARGUMENTS:
            return self._least([self._least(values[:_MOST_ARGUMENTS]), *values[_MOST_ARGUMENTS:]])
        name = "MIN" if self._dialect == "sqlite" else "LEAST"
        return values[0] if len(values) == 1 else exp.Anonymous(this=name, expressions=values)

    def _layer(self, source: exp.Select, name: str, columns: dict[str, Expression]) -> exp.Select:
        # Where a database would paste each step into the next, the work multiplies. A limit that is never reached stops
        # that.
        if self._dialect in ("sqlite", "postgres", "mysql"):
            source = source.limit(2**63 - 1, copy=False)
            source = source.offset(0, copy=False) if self._dialect == "sqlite" else source
        return exp.select(
            *(exp.alias_(value, alias, copy=False) for alias, value in columns.items()), copy=False
        ).from_(source.subquery(name, copy=False), copy=False)

    def _by_slot(self, at: int, values: Mapping[int, float], default: int) -> Expression:
        branches = [(_number(slot), _number(value)) for slot, value in values.items() if value]
        return _case(branches, _number(default), exp.column(f"slot_{at}"))

    def build(self, table: exp.Table) -> exp.Select:
        card, places = self._card, range(len(self._card.terms))

        def carried(*names: str) -> dict[str, Expression]:
            return {name: exp.column(name) for name in (*(f"kept_{at}" for at in range(len(self._keep))), *names)}

        query = exp.select(
            *(exp.alias_(_column(name), f"kept_{at}") for at, name in enumerate(self._keep)),
            *(exp.alias_(self._slot(term), f"slot_{at}", copy=False) for at, term in enumerate(card.terms)),
            copy=False,
        ).from_(table, copy=False)
        points = [self._by_slot(at, dict(enumerate(card.terms[at].values)), 0) for at in places]
        ranks = {f"rank_{at}": self._by_slot(at, self._ranks[at], self._no_reason) for at in places}
        total = reduce(lambda left, right: exp.Add(this=left, expression=right), points, _number(card.base))
        query = self._layer(query, "binned", carried() | {"score": total} | ranks)
        found: list[str] = []
        for place in range(1, MOST_REASONS + 1):
            later: list[Expression] = [exp.column(rank) for rank in ranks]
            if found:  # Only the ranks after that of the last reason.
                later = [_case([(rank > exp.column(found[-1]), rank)], _number(self._no_reason)) for rank in later]
            passed_on = carried("score", *found, *(ranks if place < MOST_REASONS else ()))
            query = self._layer(query, f"step_{place}", passed_on | {f"worst_{place}": self._least(later)})
            found.append(f"worst_{place}")
        return self._results(query, found)

    def _results(self, query: exp.Select, found: list[str]) -> exp.Select:
        card, score = self._card, exp.column("score")
        safety = exp.Div(
            this=exp.paren(exp.cast(score, "DOUBLE") - exp.paren(_double(card.scaling.offset))),
            expression=_double(card.scaling.factor),
            typed=True,
        )
        chance = exp.Div(this=_double(1), expression=exp.paren(_double(1) + exp.Exp(this=safety)), typed=True)
        columns: dict[str, Expression] = {"score": score.copy(), "pd": chance}
        declined = exp.LTE(this=score.copy(), expression=_number(highest_declined_score(card, self._model.cutoff)))
        columns["decision"] = _case([(declined, exp.Literal.string("decline"))], exp.Literal.string("approve"))

        for place, worst in enumerate(found, 1):
            reasons = [
                (exp.column(worst).isin(*ranks.values()), exp.Literal.string(self._model.reason_for(feature)))
                for feature, ranks in zip(card.bins, self._ranks, strict=True)
                if ranks
            ]
            columns[f"reason_{place}"] = _case(reasons)
        final = self._layer(query, "ranked", columns)
        kept = [exp.alias_(exp.column(f"kept_{at}"), name, quoted=True) for at, name in enumerate(self._keep)]
        final.set("expressions", kept + final.expressions)
        return final


def highest_declined_score(card: Card, cutoff: float) -> int:
    near = round(float(card.scaling.score(logit(np.array(cutoff)))))
    scores = np.arange(near - 2.0, near + 3)
    return int(scores[probability(card.scaling.log_odds(scores)) >= cutoff].max())


def to_sql(model: Model, dialect: str, table: str, keep: Sequence[str] = ()) -> str:
    """`keep` names columns of the table, such as its id, to pass through."""
    if dialect.lower() not in DIALECTS:
        raise WoeflowError(f"Unknown dialect '{dialect}'. Use one of: {', '.join(DIALECTS)}.")
    if not table:
        raise WoeflowError("The table has no name. Name the one that holds the applicants.")
    dialect = DIALECTS[dialect.lower()]
    try:
        source = exp.to_table(table, dialect=dialect)
    except (ParseError, TokenError, ValueError):
        source = exp.Table()
    if not source.parts or table != ".".join(part.sql(dialect) for part in source.parts):
        source = exp.table_(table, quoted=True)  # Anything but a plain or dotted name is one name, as typed.
    return _Query(model, card_of(model), dialect, keep).build(source).sql(dialect, pretty=True, copy=False)
