"""Which of the table's rows are loans to learn from, and why the others are not."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from woeflow._utils.errors import SettingError
from woeflow.dataset.columns import Mask
from woeflow.dataset.inference import rows_to_infer_from
from woeflow.dataset.schema import TableFacts
from woeflow.dataset.scope import IS_PROTECTED, Derived, Scope
from woeflow.dataset.typed import inputs_among, type_table, value_of
from woeflow.io.roles import Roles
from woeflow.io.settings import LeaveOut
from woeflow.io.table import Table


def barred_from_leave_out(roles: Roles) -> dict[str, str]:
    return dict.fromkeys(roles.protected, IS_PROTECTED)


def barred_from_features(roles: Roles) -> dict[str, str]:
    """The columns that no derived feature may use, and what each is."""
    others = {roles.id: "the id column", roles.weight: "the weight column", roles.split: "the split column"}
    barred = {name: what for name, what in others.items() if name}
    barred |= dict.fromkeys(roles.benchmarks, "a benchmark score") | {roles.target: "the target"}
    return barred | barred_from_leave_out(roles)


@dataclass
class Waterfall:
    """A row counts under the first reason that leaves it out."""

    kept: Mask
    rows: dict[str, Mask] = field(default_factory=dict)

    def leave_out(self, reason: str, rows: Mask | bool) -> None:
        if (own := self.kept & rows).any():
            self.rows[reason] = own | self.rows.get(reason, False)
            self.kept = self.kept & ~own

    def counts(self) -> Counter[str]:
        return Counter({reason: int(rows.sum()) for reason, rows in self.rows.items()})

    def by_month(self, dates: NDArray[np.datetime64] | None) -> dict[str, dict[str, int]]:
        found = {}
        for reason, rows in self.rows.items() if dates is not None else ():
            months, counts = np.unique(np.asarray(dates)[rows].astype("datetime64[M]"), return_counts=True)
            found[reason] = {
                str(month): int(count) for month, count in zip(months, counts, strict=True) if month == month
            }
        return found


def by_rules(
    table: Table, roles: Roles, facts: TableFacts, rules: Sequence[LeaveOut], derive: Sequence[Derived]
) -> Waterfall:
    """The rules come before the split, so they read their columns by a sample of all rows."""
    waterfall = Waterfall(np.ones(facts.rows, bool))
    if not rules:
        return waterfall
    sampled = rows_to_infer_from(waterfall.kept, 1)
    scope = Scope(table.source.columns, (), lambda name: table.read([name], sampled)[name], facts)
    scope.derive(derive, barred_from_features(roles))
    for at, rule in enumerate(rules):
        formula = scope.condition(rule.when, f"data.leave_out[{at}].when", barred_from_leave_out(roles))
        needed = scope.needed_for(formula.columns)
        typed = type_table(table.read(inputs_among(needed), None), needed)
        waterfall.leave_out(
            rule.reason, np.asarray(value_of(formula, typed, {each.name: each for each in needed})) == 1
        )
        if not waterfall.kept.any():
            raise SettingError(
                f"data.leave_out[{at}] leaves out every row that is left. Correct it: `when` says which rows go."
            )
    return waterfall
