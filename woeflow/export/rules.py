"""What a model makes of each cell, as plain rules of which the first match wins."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from math import inf, isfinite, nan, nextafter
from typing import Literal, NamedTuple

import numpy as np

from woeflow._utils.errors import WoeflowError
from woeflow.dataset.categories import ERROR_SIGN, TRUTH_VALUES
from woeflow.dataset.cells import BLANK_WORDS, TypedColumn, word_values
from woeflow.dataset.columns import Labels, is_blank, key_of
from woeflow.dataset.date_cells import BLANK_DATES
from woeflow.dataset.schema import Feature
from woeflow.dataset.typed import vocabulary_of
from woeflow.models.additive import Card
from woeflow.models.model import Model
from woeflow.models.scaling import logit, probability
from woeflow.scoring.flags import Fault, fault_of

_INFINITIES = {
    sign + word: value for sign, value in (("", inf), ("+", inf), ("-", -inf)) for word in ("inf", "infinity")
}


class State(NamedTuple):
    """All that scoring needs to know of a cell."""

    fault: Fault | None
    slot: int = 0
    is_blank: bool = False
    """Whether it counts among the row's blanks."""
    reason: str = ""


@dataclass(frozen=True)
class Rule:
    """A cell is read as text, trimmed, and as the number that it holds or spells.

    `among` is for one of the `texts` in any letter case, `spoilt` for what `is_spoilt`, and `lost` for a formula
    that is blank where one of its inputs is unreadable.
    """

    test: Literal[
        "lost", "blank", "among", "spoilt", "no_letter", "no_number", "equals", "below", "at_most", "otherwise"
    ]
    state: State
    numbers: tuple[float, ...] = ()
    texts: tuple[str, ...] = ()


def card_of(model: Model) -> Card:
    if not isinstance(model.predictor, Card):
        raise WoeflowError(
            f"The model '{model.name}' is no points card, so it has no points to list or export. Use "
            "models/scorecard or models/logistic."
        )
    return model.predictor


def highest_score_from(card: Card, cutoff: float) -> int:
    """The highest whose PD is the `cutoff` or more."""
    near = round(float(card.scaling.score(logit(np.array(cutoff)))))
    scores = np.arange(near - 2.0, near + 3)
    return int(scores[probability(card.scaling.log_odds(scores)) >= cutoff].max())


def _state(model: Model, feature: Feature, value: float | str, *, unreadable: bool = False) -> State:
    """Asked of the code that scores, so that no export can decide otherwise."""
    column = Labels(np.zeros(1, int), [value]) if isinstance(value, str) else np.array([value])
    bins = model.bins.get(feature.name)
    fault = fault_of(feature, bins, TypedColumn(column, np.array([unreadable])))
    if bins is None:
        return State(fault, is_blank=feature.name in model.sources_counted and bool(is_blank(column)[0]))
    slot, reason = int(bins.locate(column)[0]), model.reason_of(feature.name, column, np.array([unreadable]))
    return State(fault, slot, slot == bins.missing_slot, reason.names[reason.codes[0]])


def _among(states: dict[str, State]) -> Iterator[Rule]:
    for state in dict.fromkeys(states.values()):
        yield Rule("among", state, texts=tuple(text for text, own in states.items() if own == state))


def _number_rules(model: Model, feature: Feature) -> Iterator[Rule]:
    """For dates too."""
    state_of, bins = partial(_state, model, feature), model.bins.get(feature.name)
    yield Rule("blank", state_of(nan))
    if not feature.formula:
        words = dict.fromkeys(BLANK_WORDS, nan) | _INFINITIES | word_values(feature)
        words = dict.fromkeys(BLANK_DATES, nan) if feature.kind == "date" else words
        yield from _among({word: state_of(value) for word, value in words.items()})
        yield Rule("no_number", state_of(nan, unreadable=True))
    specials = [code for code in (bins.specials if bins else feature.special_values) if not isinstance(code, str)]
    yield from (Rule("equals", state_of(code), (code,)) for code in specials)

    low, high = feature.limits
    tops = sorted(top for top in {nextafter(low, -inf), *(bins.cuts if bins else ()), high} if isfinite(top))
    states = [state_of(nextafter(top, -inf) if top in specials else top) for top in (*tops, inf)]
    for top, state, above in zip(tops, states, states[1:], strict=False):
        if state != above:
            yield Rule("below", state, (low,)) if top == nextafter(low, -inf) else Rule("at_most", state, (top,))
    yield Rule("otherwise", states[-1])


def _category_rules(model: Model, feature: Feature) -> Iterator[Rule]:
    state_of = partial(_state, model, feature)
    yield Rule("blank", state_of(""))
    bins = model.bins.get(feature.name)
    known = bins.vocabulary if bins else vocabulary_of(feature.words)
    yield from _among(
        {key: state_of(key) for key in (*known.by_spelling, *(TRUTH_VALUES if known.by_number else ())) if key}
    )
    states = {number: state_of(key_of(number)) for number in known.by_number}
    for state in dict.fromkeys(states.values()):
        yield Rule("equals", state, tuple(number for number, own in states.items() if own == state))
    # No category has these names: names are trimmed, and codes are shorter.
    spoilt, signs, word, number = map(state_of, (f"{ERROR_SIGN} ", "? ", "x ", "9e99"))
    if spoilt != word:
        yield Rule("spoilt", spoilt)
    if signs != word:
        yield Rule("no_letter", signs)
    if word != number:
        yield Rule("no_number", word)
    yield Rule("otherwise", number)


def rules_for(model: Model, feature: Feature) -> list[Rule]:
    """Of a feature of the model, or of a column that only its formulas use."""
    blank, *others = (_category_rules if feature.kind == "category" else _number_rules)(model, feature)
    general = model.reason_for(feature.name)
    if feature.formula and blank.state.reason != general:
        return [Rule("lost", blank.state._replace(reason=general)), blank, *others]
    return [blank, *others]
