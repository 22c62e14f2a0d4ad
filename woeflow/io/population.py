"""Which of the table's rows are loans to learn from, and why the others are not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from woeflow._utils.errors import SettingError
from woeflow._utils.messages import Message, code
from woeflow.dataset.cells import Cells, read_labels
from woeflow.dataset.columns import Labels, Mask
from woeflow.dataset.dates import read_dates
from woeflow.dataset.never_true import note_if_idle
from woeflow.dataset.outcome import Outcome
from woeflow.dataset.schema import Target
from woeflow.dataset.typed import holds, type_table
from woeflow.io import target as outcomes
from woeflow.io.leave_out import LeaveOutRule
from woeflow.io.roles import Roles
from woeflow.io.settings import DataSettings
from woeflow.io.split import SplitSettings
from woeflow.io.table import Table
from woeflow.io.weights import read_weights


@dataclass
class Waterfall:
    """A row counts under the first reason that leaves it out."""

    kept: Mask
    rows: dict[str, Mask] = field(default_factory=dict)

    def leave_out(self, reason: str, rows: Mask | bool, *, list_if_none: bool = False) -> None:
        if (own := self.kept & rows).any() or list_if_none:
            self.rows[reason] = own | self.rows.get(reason, False)
            self.kept = self.kept & ~own

    def counts(self) -> dict[str, int]:
        return {reason: int(rows.sum()) for reason, rows in self.rows.items()}


@dataclass(frozen=True)
class Population:
    """Each array is of all the table's rows."""

    target: Target
    labels: Labels
    outcome: Outcome
    dates: NDArray[np.datetime64] | None
    waterfall: Waterfall
    still_open: Mask
    """The loans that are left out only for having no outcome yet."""
    rules: Sequence[LeaveOutRule]
    idle_rules: list[Message]

    def by_month(self, rows: Mask) -> dict[str, int]:
        if self.dates is None:
            return {}
        months, counts = np.unique(self.dates[rows].astype("datetime64[M]"), return_counts=True)
        return {str(month): int(count) for month, count in zip(months, counts, strict=True) if not np.isnat(month)}


def _apply_rules(table: Table, rules: Sequence[LeaveOutRule], waterfall: Waterfall) -> tuple[Mask, list[Message]]:
    """Gives the rows that go whatever their outcome, and a note on each rule that holds for no row."""
    outside, idle = np.zeros(len(waterfall.kept), bool), []
    for at, rule in enumerate(rules):
        typed = type_table(table.read(rule.inputs, None), list(rule.needed.values()))
        rows = holds(rule.when, typed, rule.needed)
        waterfall.leave_out(rule.reason, rows, list_if_none=True)
        if not waterfall.kept.any():
            raise SettingError(
                f"data.leave_out[{at}] leaves out every row that is left. Correct it: `when` says which rows go."
            )
        if not rows.any():
            idle += note_if_idle("data.leave_out", rule.when, [typed], rule.needed)
        if not rule.tests_outcome:
            outside |= rows
    return outside, idle


def find_population(
    table: Table,
    keys: Mapping[str, Cells],
    roles: Roles,
    rules: Sequence[LeaveOutRule],
    data: DataSettings,
    split: SplitSettings,
) -> Population:
    labels = read_labels(keys[roles.target]).distinct()
    waterfall = Waterfall(np.ones(len(labels), bool))
    outside, idle_rules = _apply_rules(table, rules, waterfall)

    after_rules = read_labels(keys[roles.target].filter(waterfall.kept)).distinct() if rules else labels
    target = outcomes.with_others(outcomes.choose_target(roles.target, after_rules, data), labels)
    meaning = outcomes.classify(target, labels)
    is_blank, is_other = meaning == outcomes.BLANK, meaning == outcomes.OTHER
    waterfall.leave_out(code("no outcome"), is_blank)
    waterfall.leave_out(code("outcome neither bad nor good"), is_other)

    weight = None if data.weight_kind == "count" else roles.weight
    weights = None if weight is None else read_weights(weight, keys[weight], waterfall.kept, data.decimal)
    dates = None if roles.date is None else read_dates(roles.date, keys[roles.date], data.date_format)
    waterfall.leave_out(code("weight of 0"), weights is not None and weights == 0)
    waterfall.leave_out(code("no date"), dates is not None and split.oot_from is not None and np.isnat(dates))
    outcome, still_open = Outcome(meaning == outcomes.BAD, weights), (is_blank | is_other) & ~outside
    return Population(target, labels, outcome, dates, waterfall, still_open, rules, idle_rules)
