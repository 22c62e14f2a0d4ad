"""From a raw row to points, doubts, the decision, reasons and flags, as steps that give what `scoring` does."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from woeflow.export.cells import Cell
from woeflow.export.formulas import Formulas
from woeflow.export.numbers import Types
from woeflow.export.rules import Rule, State, card_of, highest_score_from, rules_for
from woeflow.export.steps import NEVER, NO_TEXT, Expr, all_of, any_of, apply, case, step
from woeflow.models.additive import Term
from woeflow.models.model import MOST_REASONS, Model
from woeflow.scoring.flags import Fault, Flag


@dataclass(frozen=True)
class Judged:
    """A cell, with the rules that give its state."""

    cell: Cell
    rules: list[Rule]
    has_unreadable_input: Expr = NEVER

    def meets(self, rule: Rule) -> Expr:
        return all_of(self.has_unreadable_input, self.cell.is_blank) if rule.test == "lost" else self.cell.meets(rule)

    @cached_property
    def states(self) -> list[State]:
        return list(dict.fromkeys(rule.state for rule in self.rules))

    @cached_property
    def _state(self) -> Expr:
        *rules, otherwise = self.rules
        branches = [(self.meets(rule), self.states.index(rule.state)) for rule in rules]
        return step("state", case(branches, self.states.index(otherwise.state)), self.cell.feature.name)

    def has_fault(self, fault: Fault) -> Expr:
        return self._state.is_in(at for at, state in enumerate(self.states) if state.fault == fault)

    @property
    def is_blank(self) -> Expr:
        return self._state.is_in(at for at, state in enumerate(self.states) if state.is_blank)

    def by_state(self, name: str, value_of: Callable[[State], int]) -> Expr:
        values = list(map(value_of, self.states))
        branches = [(self._state.eq(at), value) for at, value in enumerate(values) if value != values[-1]]
        return step(name, case(branches, values[-1]), self.cell.feature.name)


def _sum(start: int, terms: Iterable[Expr]) -> Expr:
    return apply("+", start, *terms)


class Results:
    def __init__(self, model: Model, types: Types) -> None:
        self._model, self.card = model, card_of(model)
        self._formulas = Formulas(model.needed.values(), types)
        flagged = (*model.features, *(each for each in model.sources if not each.formula))
        self.judged = {each.name: Judged(self._formulas.cells[each.name], rules_for(model, each)) for each in flagged}
        for name in (each.name for each in model.features if each.formula):
            unreadable = any_of(self.judged[each].has_fault("unreadable value") for each in model.inputs_of(name))
            self.judged[name] = replace(self.judged[name], has_unreadable_input=unreadable)

    def _points(self, term: Term) -> Expr:
        return self.judged[term.bins.feature].by_state("points", lambda state: int(term.values[state.slot]))

    @property
    def score(self) -> Expr:
        return step("total", _sum(self.card.base, map(self._points, self.card.terms)))

    @cached_property
    def _too_many_blanks(self) -> Expr:
        if self._model.most_blanks is None:
            return NEVER
        counted = (*self._model.blanks_counted, *self._model.sources_counted)
        blanks = (case([(self.judged[name].is_blank, 1)], 0) for name in counted)
        return step("blanks", _sum(0, blanks)) > self._model.most_blanks

    def _flags_of(self, name: str) -> list[tuple[Expr, Flag]]:
        """The first that holds is the cell's flag."""
        own = self.judged[name]
        faults = dict.fromkeys(state.fault for state in own.states if state.fault)
        flags = [(own.has_fault(fault), Flag(name, fault)) for fault in faults]
        among_many = all_of(own.is_blank, self._too_many_blanks) if name in self._model.bins else NEVER
        return [*flags, (among_many, Flag(name, "too many blanks"))]

    @property
    def flags(self) -> Expr:
        texts = (case([(holds, f"; {flag}") for holds, flag in self._flags_of(name)], "") for name in self.judged)
        return apply("blank_if", apply("substring", step("flags", apply("concat", *texts)), value=(3,)), value="")

    @cached_property
    def _in_doubt(self) -> dict[str, Expr]:
        """Whatever follows from a flagged value is in doubt too."""
        doubts: dict[str, Expr] = {}
        for name, feature in self._model.needed.items():
            own = [holds for holds, _ in self._flags_of(name)] if name in self.judged else []
            passed_on = [doubts[each] for each in feature.formula.columns] if feature.formula else []
            doubts[name] = step("doubt", any_of([*own, *passed_on]), name)
        return doubts

    @cached_property
    def _rule(self) -> Expr:
        """The first of the policy's rules that holds, from 1."""
        holding = (self._formulas.holds(rule.when.tree) for rule in self._model.policy.rules)
        return step("rule", case([(holds, at) for at, holds in enumerate(holding, 1)], 0))

    def _a_rule_says(self, decision: str) -> Expr:
        return self._rule.is_in(at for at, rule in enumerate(self._model.policy.rules, 1) if rule.decision == decision)

    def decision(self, score: Expr) -> Expr:
        not_approved, declined = (highest_score_from(self.card, limit) for limit in self._model.threshold.limits)
        losses = (
            case([(self._in_doubt[term.bins.feature], self._points(term) - int(min(term.values)))], 0)
            for term in self.card.terms
        )
        in_rules = dict.fromkeys(name for rule in self._model.policy.rules for name in rule.when.columns)
        reasons_to_refer = [
            score - step("at stake", _sum(0, losses)) <= not_approved,
            self._a_rule_says("refer"),
            *(self._in_doubt[name] for name in in_rules),
        ]
        is_declined = any_of([score <= declined, self._a_rule_says("decline")])
        return case([(is_declined, "decline"), (any_of(reasons_to_refer), "refer")], "approve")

    def _shortfalls(self) -> list[tuple[str, State]]:
        """Each state that falls short of the average, worst first. Ranks compare alike everywhere, being whole."""
        costs: dict[tuple[str, State], float] = {}
        for term in self.card.terms:
            effects = term.effects(-1 / self.card.scaling.factor)
            costs |= {(term.bins.feature, each): effects[each.slot] for each in self.judged[term.bins.feature].states}
        return sorted((each for each, cost in costs.items() if cost > 0), key=lambda each: -costs[each])

    def _reasons_of_card(self) -> list[Expr]:
        rank_of = {each: rank for rank, each in enumerate(self._shortfalls(), 1)}
        no_reason, ranks_by_text = len(rank_of) + 1, dict[str, list[int]]()
        for (_, state), rank in rank_of.items():
            ranks_by_text.setdefault(state.reason, []).append(rank)

        def rank_in(name: str) -> Expr:
            return self.judged[name].by_state("rank", lambda state: rank_of.get((name, state), no_reason))

        later = ranks = list(map(rank_in, self.card.bins))
        reasons = []
        for _ in range(MOST_REASONS):  # Each takes only the ranks after that of the last reason.
            worst = step("worst", apply("least", *later))
            reasons.append(case([(worst.is_in(own), text) for text, own in ranks_by_text.items()], NO_TEXT))
            later = [case([(rank > worst, rank)], no_reason) for rank in ranks]
        return reasons

    def reasons(self, score: Expr) -> dict[str, Expr]:
        """A rule's reason comes first where the decision is the rule's."""
        reasons = self._reasons_of_card()
        if rules := self._model.policy.rules:
            declined = highest_score_from(self.card, self._model.threshold.limits[1])
            by_rule = any_of([self._a_rule_says("decline"), all_of(self._a_rule_says("refer"), score > declined)])
            own = case((self._rule.eq(at), rule.reason) for at, rule in enumerate(rules, 1))
            reasons = [step("wording", each) for each in reasons]
            reasons = [case([(by_rule, moved)], each) for moved, each in zip([own, *reasons], reasons, strict=False)]
        return {f"reason_{place}": reason for place, reason in enumerate(reasons, 1)}

    def outputs(self, score: Expr) -> dict[str, Expr]:
        """All that follows from the score, but for the flags."""
        safety = apply("/", score - float(self.card.scaling.offset), float(self.card.scaling.factor))
        chance = apply("/", 1.0, apply("exp", safety) + 1.0)
        return {"pd": chance, "decision": self.decision(score), **self.reasons(score)}
