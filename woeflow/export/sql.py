"""A card as one SELECT."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import Literal

from sqlglot import ParseError, TokenError, exp

from woeflow._utils.errors import WoeflowError
from woeflow.export.rules import FeatureRules, State, card_of, highest_declined_score, rules_of
from woeflow.export.sql_cells import CellReader, Expression, call, case_when, number, text
from woeflow.models.model import MOST_REASONS, Model
from woeflow.scoring.flags import Flag

NameCase = Literal["lower", "upper"]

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
_MOST_ARGUMENTS = 100  # SQLite's limit for a function is 127

Outputs = dict[str, Expression]


def _double(value: float) -> Expression:
    """With an exponent, which keeps databases from doing decimal arithmetic at a few digits."""
    return exp.Literal.number(f"{value:.17e}")


def _sum(start: float, terms: Iterable[Expression]) -> Expression:
    return reduce(lambda left, right: exp.Add(this=left, expression=right), terms, number(start))


def _states(rules: FeatureRules) -> list[State]:
    return list(dict.fromkeys(rule.state for rule in rules.rules))


class _Query:
    """Nested SELECTs: each cell's text, number and state; then points and doubts; then one reason after another."""

    def __init__(self, model: Model, dialect: str, keep: Sequence[str]) -> None:
        self._model, self._card, self._dialect, self._keep = model, card_of(model), dialect, keep
        self._reader, self._features = CellReader(dialect), rules_of(model)
        per_unit = -1 / self._card.scaling.factor
        costs = sorted(
            (-effect, at, slot)
            for at, term in enumerate(self._card.terms)
            for slot, effect in enumerate(term.effects(per_unit).tolist())
            if effect > 0
        )
        # The rank of every bin that falls short of the average, worst first: whole numbers compare alike everywhere.
        self._ranks: list[dict[int, int]] = [{} for _ in self._features]
        for rank, (_, at, slot) in enumerate(costs, 1):
            self._ranks[at][slot] = rank
        self._no_reason = len(costs) + 1

    def _layer(self, source: exp.Select, name: str, columns: Outputs, carried: Iterable[str] = ()) -> exp.Select:
        """Where a database would paste each step into the next, the work multiplies. Each has its way to stop that."""
        if self._dialect in ("sqlite", "postgres", "mysql"):  # A limit that is never reached.
            source = source.limit(2**63 - 1, copy=False)
            source = source.offset(0, copy=False) if self._dialect == "sqlite" else source
        if self._dialect == "oracle":
            source.set("hint", exp.Hint(expressions=[exp.var("NO_MERGE")]))
        passed_on = [exp.column(each) for each in (*(f"kept_{at}" for at in range(len(self._keep))), *carried)]
        made = [exp.alias_(value, alias, copy=False) for alias, value in columns.items()]
        layer = exp.select(*passed_on, *made, copy=False).from_(source.subquery(name, copy=False), copy=False)
        if self._dialect in ("spark", "hive"):  # A join with one row.
            layer = layer.lateral(f"EXPLODE(ARRAY(1)) {name}_once AS once", dialect="spark", copy=False)
        return layer

    def _state(self, at: int) -> Expression:
        *rules, otherwise = self._features[at].rules
        states, cell, value = _states(self._features[at]), exp.column(f"text_{at}"), exp.column(f"number_{at}")
        branches = [(self._reader.condition(rule, cell, value), number(states.index(rule.state))) for rule in rules]
        return case_when(branches, number(states.index(otherwise.state)))

    def _by_state(self, at: int, values: Mapping[State, Expression], default: Expression) -> Expression:
        states = _states(self._features[at])
        return case_when(
            [(number(states.index(state)), value) for state, value in values.items()],
            default,
            exp.column(f"state_{at}"),
        )

    def _read(self, table: exp.Table, spelt: Mapping[str, str]) -> exp.Select:
        def column(name: str) -> Expression:  # With its table, or SQLite takes the name of a missing one for text.
            return exp.Column(this=exp.to_identifier(spelt[name], quoted=True), table=exp.to_identifier("applicant"))

        places = range(len(self._features))
        query = exp.select(
            *(exp.alias_(column(name), f"kept_{at}") for at, name in enumerate(self._keep)),
            *(
                exp.alias_(self._reader.text_of(column(each.feature.name)), f"text_{at}")
                for at, each in enumerate(self._features)
            ),
            copy=False,
        ).from_(exp.alias_(table, "applicant", table=True), copy=False)
        numbers = {
            f"number_{at}": self._reader.number_of(exp.column(f"text_{at}"), each.feature)
            for at, each in enumerate(self._features)
            if each.needs_number
        }
        query = self._layer(query, "as_text", numbers, (f"text_{at}" for at in places))
        return self._layer(query, "as_numbers", {f"state_{at}": self._state(at) for at in places})

    def _points(self) -> Outputs:
        points, blanks, ranks = [], [], {}
        for at, each in enumerate(self._features):
            states = _states(each)
            points.append(self._by_state(at, {state: number(each.points(state)) for state in states}, number(0)))
            blanks.append(self._by_state(at, {state: number(1) for state in states if each.is_blank(state)}, number(0)))
            own = {state: number(self._ranks[at][state.slot]) for state in states if state.slot in self._ranks[at]}
            ranks[f"rank_{at}"] = self._by_state(at, own, number(self._no_reason))
        return {"score": _sum(self._card.base, points), "blanks": _sum(0, blanks)} | ranks

    def _if_flagged(self, at: int, what: Literal["points", "flag"]) -> Expression:
        """The points at stake in a feature's doubtful value, or its flag; nothing for any other value."""
        each, most_blanks, values = self._features[at], self._model.most_blanks, {}
        nothing = number(0) if what == "points" else text("")
        for state in _states(each):
            flag = Flag(each.feature.name, state.fault or "too many blanks")
            value = number(each.at_stake(state)) if what == "points" else text(f"; {flag}")
            if state.fault:
                values[state] = value
            elif each.is_blank(state) and most_blanks is not None:
                values[state] = case_when([(exp.column("blanks") > most_blanks, value)], nothing.copy())
        return self._by_state(at, values, nothing)

    def _doubts(self) -> Outputs:
        place = {each.feature.name: at for at, each in enumerate(self._features)}
        flags = (self._if_flagged(place[feature.name], "flag") for feature in self._model.features)
        return {
            "at_stake": _sum(0, (self._if_flagged(at, "points") for at in place.values())),
            "flags": reduce(lambda left, right: exp.DPipe(this=left, expression=right), flags),
        }

    def _least(self, values: list[Expression]) -> Expression:
        if len(values) > _MOST_ARGUMENTS:
            return self._least([self._least(values[:_MOST_ARGUMENTS]), *values[_MOST_ARGUMENTS:]])
        return values[0] if len(values) == 1 else call("MIN" if self._dialect == "sqlite" else "LEAST", *values)

    def _results(self, found: list[str]) -> Outputs:
        card, score = self._card, exp.column("score")
        safety = exp.Div(
            this=exp.paren(exp.cast(score, "DOUBLE") - exp.paren(_double(card.scaling.offset))),
            expression=_double(card.scaling.factor),
            typed=True,
        )
        chance = exp.Div(this=_double(1), expression=exp.paren(_double(1) + exp.Exp(this=safety)), typed=True)
        declined = highest_declined_score(card, self._model.cutoff)
        unless = [(score <= declined, text("decline")), (score - exp.column("at_stake") <= declined, text("refer"))]
        columns: Outputs = {"score": score.copy(), "pd": chance, "decision": case_when(unless, text("approve"))}
        for place, worst in enumerate(found, 1):
            reasons = [
                (exp.column(worst).isin(*ranks.values()), text(self._model.reason_for(feature)))
                for feature, ranks in zip(card.bins, self._ranks, strict=True)
                if ranks
            ]
            columns[f"reason_{place}"] = case_when(reasons)
        return columns | {"flags": call("NULLIF", call("SUBSTR", exp.column("flags"), number(3)), text(""))}

    def build(self, table: exp.Table, spelt: Mapping[str, str]) -> exp.Select:
        states, ranks = ([f"{what}_{at}" for at in range(len(self._features))] for what in ("state", "rank"))
        query = self._layer(self._read(table, spelt), "binned", self._points(), states)
        first = {"worst_1": self._least([exp.column(rank) for rank in ranks])}
        query, found = self._layer(query, "step_1", self._doubts() | first, ("score", *ranks)), ["worst_1"]
        for place in range(2, MOST_REASONS + 1):  # Each takes only the ranks after that of the last reason.
            later = [
                case_when([(exp.column(rank) > exp.column(found[-1]), exp.column(rank))], number(self._no_reason))
                for rank in ranks
            ]
            carried = ("score", "at_stake", "flags", *found, *(ranks if place < MOST_REASONS else ()))
            query = self._layer(query, f"step_{place}", {f"worst_{place}": self._least(later)}, carried)
            found.append(f"worst_{place}")
        final = self._layer(query, "ranked", self._results(found))
        kept = [exp.alias_(exp.column(f"kept_{at}"), spelt[name], quoted=True) for at, name in enumerate(self._keep)]
        final.set("expressions", kept + final.expressions[len(kept) :])
        return final


def to_sql(model: Model, dialect: str, table: str, keep: Sequence[str] = (), case: NameCase | None = None) -> str:
    """`keep` names columns of the table, such as its id, to pass through. `case` is that of the table's own names."""
    if case not in (None, "lower", "upper"):
        raise WoeflowError(f"Unknown case '{case}'. Use lower or upper.")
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
    spelt = {name: getattr(name, case)() if case else name for name in (*model.bins, *keep)}
    return _Query(model, dialect, keep).build(source, spelt).sql(dialect, pretty=True, copy=False)
