"""A card as plain rules, first match wins, which SQL and PMML both spell out."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf, isfinite, nan, nextafter
from typing import Literal, NamedTuple
from unicodedata import normalize

import numpy as np

from woeflow._utils.errors import WoeflowError
from woeflow.binning.bins import Bins
from woeflow.dataset.categories import SPREADSHEET_ERRORS, TRUTH_VALUES
from woeflow.dataset.cells import BLANK_WORDS, BLANKS, TypedColumn, word_values
from woeflow.dataset.columns import Labels
from woeflow.dataset.schema import Feature
from woeflow.models.additive import Card, Term
from woeflow.models.model import Model
from woeflow.models.scaling import logit, probability
from woeflow.scoring.flags import Fault, fault_of

_INFINITIES = {
    sign + word: value for sign, value in (("", inf), ("+", inf), ("-", -inf)) for word in ("inf", "infinity")
}


class State(NamedTuple):
    """All that scoring needs to know of a cell."""

    slot: int
    fault: Fault | None


@dataclass(frozen=True)
class Rule:
    """A cell is read as text, trimmed, and as the number that it holds or spells.

    `blank` is for null or one of the `texts`, and `among` for one of them in any letter case.
    """

    test: Literal["blank", "among", "no_number", "equals", "below", "at_most", "otherwise"]
    state: State
    numbers: tuple[float, ...] = ()
    texts: tuple[str, ...] = ()


@dataclass(frozen=True)
class FeatureRules:
    feature: Feature
    term: Term
    rules: list[Rule]

    @property
    def needs_number(self) -> bool:
        return any(rule.numbers for rule in self.rules) or self.feature.kind == "number"

    def points(self, state: State) -> float:
        return self.term.values[state.slot]

    def at_stake(self, state: State) -> float:
        """The points that are lost if the value is at its riskiest."""
        return self.points(state) - min(self.term.values)

    def is_blank(self, state: State) -> bool:
        return state.slot == self.term.bins.missing_slot


def card_of(model: Model) -> Card:
    if not isinstance(model.predictor, Card):
        raise WoeflowError(
            f"The model '{model.name}' is no points card, so it has no points to list or export. Use "
            "models/scorecard or models/logistic."
        )
    return model.predictor


def highest_declined_score(card: Card, cutoff: float) -> int:
    near = round(float(card.scaling.score(logit(np.array(cutoff)))))
    scores = np.arange(near - 2.0, near + 3)
    return int(scores[probability(card.scaling.log_odds(scores)) >= cutoff].max())


def _state(feature: Feature, bins: Bins, value: float | str, *, unreadable: bool = False) -> State:
    """Asked of the code that scores, so that no export can decide otherwise."""
    column = Labels(np.zeros(1, int), [value]) if isinstance(value, str) else np.array([value])
    return State(int(bins.locate(column)[0]), fault_of(feature, bins, TypedColumn(column, np.array([unreadable]))))


def _among(states: dict[str, State]) -> Iterator[Rule]:
    for state in dict.fromkeys(states.values()):
        texts = [text for text, own in states.items() if own == state]
        yield Rule("among", state, texts=tuple(dict.fromkeys([*texts, *(normalize("NFD", text) for text in texts)])))


def _number_rules(feature: Feature, bins: Bins) -> Iterator[Rule]:
    yield Rule("blank", _state(feature, bins, nan), texts=BLANKS)
    words = dict.fromkeys(BLANK_WORDS, nan) | _INFINITIES | word_values(feature)
    yield from _among({word: _state(feature, bins, value) for word, value in words.items()})
    yield Rule("no_number", _state(feature, bins, nan, unreadable=True))
    specials = [code for code in bins.specials if not isinstance(code, str)]
    yield from (Rule("equals", _state(feature, bins, code), (code,)) for code in specials)

    low, high = feature.limits
    tops = sorted(top for top in {nextafter(low, -inf), *bins.cuts, high} if isfinite(top))
    states = [_state(feature, bins, nextafter(top, -inf) if top in specials else top) for top in (*tops, inf)]
    for top, state, above in zip(tops, states, states[1:], strict=False):
        if state != above:
            yield Rule("below", state, (low,)) if top == nextafter(low, -inf) else Rule("at_most", state, (top,))
    yield Rule("otherwise", states[-1])


def _category_rules(feature: Feature, bins: Bins) -> Iterator[Rule]:
    yield Rule("blank", _state(feature, bins, ""), texts=BLANKS)
    by_number = bins.vocabulary.by_number
    others = [*(TRUTH_VALUES if by_number else ()), *(SPREADSHEET_ERRORS if bins.new_are_rare else ())]
    yield from _among({key: _state(feature, bins, key) for key in (*bins.vocabulary.by_key, *others) if key})
    states = {number: _state(feature, bins, repr(number)) for number in by_number}
    for state in dict.fromkeys(states.values()):
        yield Rule("equals", state, tuple(number for number, own in states.items() if own == state))
    yield Rule("otherwise", _state(feature, bins, " "))  # No category has this name, since names are trimmed.


def rules_of(model: Model) -> list[FeatureRules]:
    """In the order of the card's terms."""
    features, found = {feature.name: feature for feature in model.features}, []
    for term in card_of(model).terms:
        feature = features[term.bins.feature]
        rules = _number_rules if feature.kind == "number" else _category_rules
        found.append(FeatureRules(feature, term, list(rules(feature, term.bins))))
    return found
