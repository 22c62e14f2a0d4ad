"""Tests that cannot hold, and rules that hold for no row: either is most likely a slip."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from woeflow._utils.errors import SettingError, nearest
from woeflow._utils.messages import Message, joined, say
from woeflow.dataset.columns import Labels, key_of, label_of
from woeflow.dataset.formulas.matching import plainest
from woeflow.dataset.formulas.tree import Formula, Node
from woeflow.dataset.schema import Feature
from woeflow.dataset.typed import Typed, holds, special_numbers, vocabulary_of

_FEWEST_TO_OFFER = 5
"""A rarer category could be somebody's name."""


def _equalities(formula: Formula) -> Iterator[tuple[str, Node]]:
    """Each column that is tested for being equal to a constant, with that constant."""
    for node in formula.tree.walk():
        if node.op in ("in", "among", "=", "same"):
            columns = [str(each.value) for each in node.args if each.op == "column"]
            yield from ((name, each) for name in columns for each in node.args if each.op in ("number", "text"))


def refuse_tests_of_codes(formula: Formula, key: str, feature_of: Callable[[str], Feature]) -> None:
    for name, constant in _equalities(formula):
        feature, value = feature_of(name), label_of(constant.value)
        is_special_category = constant.op == "text" and vocabulary_of(feature.special_values).get(value, False)
        if is_special_category or constant.value in special_numbers(feature):
            raise SettingError(
                f"{key} compares '{name}' with {value}, which is one of its special values. A formula takes those "
                "for blanks, so they equal nothing. Test with IS NULL or IS NOT NULL."
            )


def _likely_meant(text: str, column: Labels) -> str | None:
    """For a category that no row has: one spelt nearly so, or one that holds it, as `60 months` holds 60."""
    if plainest(text) in map(plainest, column.names):
        return None
    common = [name for name, rows in zip(column.names, column.counts(), strict=False) if rows >= _FEWEST_TO_OFFER]
    return nearest(text, common) or next((name for name in common if text.lower() in name.lower()), None)


def _hints(formula: Formula, typed: Typed) -> Iterator[Message]:
    for name, constant in _equalities(formula):
        column, text = typed[name].values, str(constant.value)
        if isinstance(column, Labels) and (meant := _likely_meant(text, column.distinct())):
            yield say("For '{text}', did you mean '{meant}'?", text=text, meant=meant)


def note_if_idle(key: str, rule: Formula, tables: Iterable[Typed], features: Mapping[str, Feature]) -> list[Message]:
    """A note if the rule holds in none of the tables. It is no error: a policy may name what no past loan had."""
    hints: list[Message] = []
    for typed in tables:
        if holds(rule, typed, features).any():
            return []
        hints = hints or list(_hints(rule, typed))
    return [joined([say("In {key}, the rule “{rule}” holds for no row.", key=key, rule=rule.text), *hints])]


def refuse_own_codes(
    features: Sequence[Feature], rules: Iterable[Formula], codes: Mapping[str, Sequence[float | str]]
) -> None:
    """Formulas know only data.special_values, and would take a code that an override adds for an amount."""
    formulas = (*(each.formula for each in features if each.formula), *rules)
    used = {name for formula in formulas for name in formula.columns}
    for each in (each for each in features if each.name in used):
        if set(map(key_of, codes.get(each.name, ()))) - set(map(key_of, (*each.special_values, *each.words))):
            raise SettingError(
                f"bin.overrides gives '{each.name}' special values, which the formula that uses it would take for "
                "ordinary ones. List them in data.special_values instead."
            )
