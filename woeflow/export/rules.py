"""A card as plain rules, first match wins, which SQL and PMML both spell out."""

from dataclasses import dataclass
from typing import Literal
from unicodedata import normalize

from woeflow._utils.errors import WoeflowError
from woeflow.binning.bins import Bins
from woeflow.dataset.cells import BLANKS
from woeflow.models.additive import Card, Term
from woeflow.models.model import Model


@dataclass(frozen=True)
class Rule:
    test: Literal["null", "equals", "at_most", "blank_text", "among", "otherwise"]
    slot: int
    number: float = 0.0
    texts: tuple[str, ...] = ()
    """Compared with the trimmed cell: as it is for `blank_text`, in lower case for `among`."""


def card_of(model: Model) -> Card:
    if not isinstance(model.predictor, Card):
        raise WoeflowError(
            f"The model '{model.name}' is no points card, so it has no points to list or export. Use "
            "models/scorecard or models/logistic."
        )
    return model.predictor


def _spellings(bins: Bins) -> dict[int, list[str]]:
    """For each slot, the lower-case texts that fall in it."""
    texts = dict(bins.slot_of_key)
    for name in (*(name for group in bins.groups for name in group), *bins.rare, *map(str, bins.specials)):
        slot = bins.slot_of_key[name.lower()]
        texts.setdefault(name.encode().lower().decode(), slot)  # Some databases lower only A to Z.
        texts.setdefault(normalize("NFD", name).lower(), slot)
        if name.removeprefix("-").isdecimal():  # A code in a column of floats.
            texts.update({f"{name}.0": slot, f"{name}.00": slot})
    by_slot: dict[int, list[str]] = {}
    for text, slot in texts.items():
        if text:
            by_slot.setdefault(slot, []).append(text)
    return by_slot


def rules_of(term: Term) -> list[Rule]:
    bins = term.bins
    rules = [Rule("null", bins.routes[-1])]
    if bins.kind == "number":
        rules += [Rule("equals", slot, float(code)) for code, slot in zip(bins.specials, bins.routes, strict=False)]
        rules += [Rule("at_most", slot, cut) for slot, cut in enumerate(bins.cuts)]
        return [*rules, Rule("otherwise", len(bins.cuts))]
    rules.append(Rule("blank_text", bins.routes[-1], texts=BLANKS))
    rules += [Rule("among", slot, texts=tuple(texts)) for slot, texts in _spellings(bins).items()]
    return [*rules, Rule("otherwise", bins.unseen_slot)]
