"""The rules of data.leave_out, ready to be tried on a table's cells."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from woeflow.dataset.formulas.tree import Formula
from woeflow.dataset.inference import rows_to_infer_from
from woeflow.dataset.schema import Feature, TableFacts
from woeflow.dataset.scope import IS_PROTECTED, Derived, Scope
from woeflow.dataset.typed import inputs_among
from woeflow.io.roles import Roles
from woeflow.io.settings import LeaveOut
from woeflow.io.table import Table


@dataclass(frozen=True)
class LeaveOutRule:
    when: Formula
    reason: str
    needed: dict[str, Feature]
    """All that it follows from, in order of use."""
    tests_outcome: bool

    @property
    def inputs(self) -> list[str]:
        return inputs_among(self.needed.values())


def _barred_from_leave_out(roles: Roles) -> dict[str, str]:
    return dict.fromkeys(roles.protected, IS_PROTECTED)


def barred_from_features(roles: Roles) -> dict[str, str]:
    """The columns that no derived feature may use, and what each is."""
    others = {roles.id: "the id column", roles.weight: "the weight column", roles.split: "the split column"}
    barred = {name: what for name, what in others.items() if name}
    barred |= dict.fromkeys(roles.benchmarks, "a benchmark score") | {roles.target: "the target"}
    return barred | _barred_from_leave_out(roles)


def read_rules(
    table: Table, roles: Roles, facts: TableFacts, settings: Sequence[LeaveOut], derive: Sequence[Derived]
) -> list[LeaveOutRule]:
    """The rules come before the split, so they type their columns by a sample of all rows."""
    if not settings:
        return []
    sampled = rows_to_infer_from(np.ones(facts.rows, bool), 1)
    scope = Scope(table.source.columns, (), lambda name: table.read([name], sampled)[name], facts)
    scope.declare(derive, barred_from_features(roles))  # Only those that a rule uses are parsed here.
    rules = []
    for at, setting in enumerate(settings):
        when = scope.condition(setting.when, f"data.leave_out[{at}].when", _barred_from_leave_out(roles))
        needed = {each.name: each for each in scope.needed_for(when.columns)}
        rules.append(LeaveOutRule(when, setting.reason, needed, roles.target in needed))
    return rules
