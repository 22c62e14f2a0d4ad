"""A card as one SELECT."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from sqlglot import ParseError, TokenError, exp

from woeflow._utils.errors import WoeflowError
from woeflow.export.numbers import Types
from woeflow.export.results import Results
from woeflow.export.sql_spelling import Sql, SqlSpelling
from woeflow.export.steps import Expr, stages_of
from woeflow.models.model import Model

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
_MOST_STAGES = {"mysql": 60, "spark": 44}  # MariaDB takes 64 in a WITH; Spark resolves one in two of its 100 rounds.
_LONGEST_NAME = 30


def _aliases(steps: Iterable[Expr]) -> dict[Expr, str]:
    """Such as `income_points_1`. The number keeps apart columns whose names are alike in what an alias can hold."""
    counts, aliases = Counter[str](), {}
    for each in steps:
        what, column = each.value
        letters = "_".join(re.findall("[a-z][a-z0-9]*", column.lower()))[:_LONGEST_NAME]
        name = "_".join(filter(None, [letters, *what.split()]))
        counts[name] += 1
        aliases[each] = f"{name}_{counts[name]}"
    return aliases


def _stage_name(stage: int) -> str:
    return f"woeflow_{stage}"


def _kept_apart(query: exp.Select, stage: int, dialect: str) -> exp.Select:
    """Where a database would paste each stage into the next, the work multiplies. Each has its way to stop that."""
    if dialect in ("sqlite", "postgres", "mysql"):  # A limit that is never reached.
        query = query.limit(2**63 - 1, copy=False)
        return query.offset(0, copy=False) if dialect == "sqlite" else query
    if dialect == "oracle":
        query.set("hint", exp.Hint(expressions=[exp.var("NO_MERGE")]))
    if dialect in ("spark", "hive") and stage > 1:  # A join with one row.
        return query.lateral(f"EXPLODE(ARRAY(1)) once_{stage} AS once", dialect="spark", copy=False)
    return query


def types_in(dialect: str) -> Types:
    return "hashed" if dialect == "hive" else "hidden" if dialect == "oracle" else "known"


def query_for(
    outputs: Mapping[str, Expr], dialect: str, table: exp.Table, keep: Sequence[str], case: NameCase | None = None
) -> str:
    """Each stage of a WITH works out the steps that it can, and passes on those that are still needed."""
    stages = stages_of(outputs.values())
    last = max(stages.values())
    if last > _MOST_STAGES.get(dialect, last):
        raise WoeflowError(
            f"The model's formulas build on each other too deeply for {dialect}. Merge some of them into one."
        )
    last_use = {used: stages[each] for each in sorted(stages, key=stages.__getitem__) for used in each.args[0].steps()}
    last_use |= {used: last + 1 for each in outputs.values() for used in each.steps()}

    def own_name(name: str) -> exp.Identifier:
        return exp.to_identifier(getattr(name, case)() if case else name, quoted=True)

    def column(name: str) -> Sql:  # With its table, or SQLite takes the name of a missing one for text.
        return exp.Column(this=own_name(name), table=exp.to_identifier("applicant"))

    aliases, kept = _aliases(stages), {f"kept_{at}": name for at, name in enumerate(keep)}
    spelt = SqlSpelling(dialect, aliases, column)
    columns = [exp.alias_(exp.column(alias), own_name(name)) for alias, name in kept.items()]
    columns += [exp.alias_(spelt(value), name, copy=False) for name, value in outputs.items()]
    query = exp.select(*columns, copy=False).from_(_stage_name(last), copy=False)

    for stage in range(1, last + 1):
        columns = [exp.alias_(column(name), alias) if stage == 1 else exp.column(alias) for alias, name in kept.items()]
        columns += [spelt(each) for each, own in stages.items() if own < stage < last_use[each]]
        made = (each for each, own in stages.items() if own == stage)
        columns += [exp.alias_(spelt(each.args[0]), aliases[each], copy=False) for each in made]
        source = exp.alias_(table, "applicant", table=True) if stage == 1 else exp.table_(_stage_name(stage - 1))
        own_query = _kept_apart(exp.select(*columns, copy=False).from_(source, copy=False), stage, dialect)
        query = query.with_(_stage_name(stage), own_query, copy=False)
    return query.sql(dialect, pretty=True, copy=False)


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
    results = Results(model, types_in(dialect))
    outputs = {"score": results.score, **results.outputs(results.score), "flags": results.flags}
    return query_for(outputs, dialect, source, keep, case)
