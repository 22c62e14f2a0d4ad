"""Adding, one at a time, the feature that best explains what a card still gets wrong."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from heapq import merge
from itertools import count, islice, takewhile
from math import log

import numpy as np
from threadpoolctl import threadpool_limits

from woeflow._utils.messages import Message, say
from woeflow.binning.search.fit import bin_sample
from woeflow.binning.settings import BinSettings
from woeflow.binning.table import Binning
from woeflow.binning.woe import woe_and_iv
from woeflow.dataset.columns import Column, Ints, Labels, are_whole, find_column, match_column
from woeflow.dataset.formulas.parse import parse_formula
from woeflow.dataset.outcome import Outcome
from woeflow.dataset.sample import MemorySample, Sample
from woeflow.dataset.schema import Feature
from woeflow.dataset.typed import without_codes
from woeflow.metrics.ranking import Ranking
from woeflow.selection.leaks import why_a_leak
from woeflow.training.discovery.arithmetic import Arithmetic
from woeflow.training.discovery.found import Discovered, Discovery, column_of
from woeflow.training.discovery.proposals import Proposal
from woeflow.training.discovery.quantities import quantity_of
from woeflow.training.discovery.segments import Segments
from woeflow.training.discovery.settings import DiscoverSettings, SearchInputs
from woeflow.training.families import scorecard
from woeflow.training.joint.fine_bins import fine_bins, least_share
from woeflow.training.newton import gradients_and_hessians
from woeflow.training.training_set import TrainingSet

_LEAST_GAIN = 0.0002
_MOST_FAILURES = 8
"""Of proposals that are beyond chance, and yet do not raise the card's AUC."""
_FEWEST_OF_A_CLASS = 30
_MOST_FOR_SEGMENTS = 32
"""Their tests are many more for each pair of features than those of arithmetic."""
_CARD = scorecard.Options(max_features=20, follow_bad_rates="within_chance")


class _Card:
    """A joint card on the rows of the search."""

    def __init__(self, loans: TrainingSet) -> None:
        model = scorecard.fit_once(_CARD, loans).predictor
        self.loans = replace(loans, columns={name: loans.columns[name] for name in model.bins})
        self.log_odds = model.log_odds(loans.columns).round(9)
        self.auc = Ranking.of(self.log_odds, loans.outcome).auc

    def offered(self, name: str, column: Column, binning: Binning) -> "_Card":
        loans = self.loans
        return _Card(replace(loans, columns=loans.columns | {name: column}, binning=loans.binning.beside(binning)))


class _Candidates:
    def __init__(self, loans: TrainingSet, features: Sequence[Feature], most_columns: int) -> None:
        """`features` come strongest first."""
        for_segments = features[: min(most_columns, _MOST_FOR_SEGMENTS)]
        fine = [fine_bins(loans, each.name, least_share(len(loans.outcome), _CARD.min_share)) for each in for_segments]
        numbers = ((each.name, without_codes(loans.columns[each.name], each)) for each in features)
        quantities = (quantity_of(name, values) for name, values in numbers if not isinstance(values, Labels))
        self._kinds = (
            Arithmetic(list(islice(filter(None, quantities), most_columns)), len(loans.outcome)),
            Segments(fine, [bins.locate(loans.columns[bins.feature]) for bins in fine]),
        )

    def beyond_chance(self, card: _Card, found: int) -> Iterator[Proposal]:
        """Best first. As in Benjamini and Hochberg's test, the bar falls with each that has been `found`."""
        gradients, hessians = gradients_and_hessians(card.log_odds, card.loans.outcome)
        bar = -log(found + 1)
        proposals = merge(*(each.proposals(gradients, hessians) for each in self._kinds), key=lambda p: -p.surprise)
        return takewhile(lambda each: each.surprise > bar, proposals)


def _plain(name: str) -> str:
    return re.sub(r"(?:[^\w.]|_)+", "_", re.sub(r"(?<=_)-(?=\d)", "minus_", name)).strip("_")


def _free_name(proposed: str, taken: Collection[str]) -> str:
    name = _plain(proposed)
    numbered = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(each for each in numbered if not match_column(each, taken))


def _worked_out(
    proposal: Proposal, loans: TrainingSet, features: Mapping[str, Feature], taken: Collection[str]
) -> tuple[Feature, Column]:
    """From its text, so that it is exactly what `derive` would make of that."""
    formula = parse_formula(proposal.formula, "discover", features, lambda name: features[name].kind)
    column, name = column_of(formula, loans.columns, features), _free_name(proposal.name, taken)
    if isinstance(column, Labels):
        return Feature(name, "category", formula=formula), column
    return Feature(name, "number", formula=formula, whole=are_whole(column)), column


def _columns_of(feature: Feature) -> list[str]:
    return feature.formula.columns if feature.formula else []


def _leak_together(formula: str, why: Message) -> Message:
    return say(
        "{formula} gives the outcome away ({why}). Exclude whichever of its columns is not known when a loan is "
        "decided.",
        formula=formula,
        why=why,
    )


def _binned(sample: Sample, features: list[Feature], like: Binning) -> Binning:
    return bin_sample(sample, features, BinSettings(**like.shared.model_dump()), like.pure_bins)


def _search(
    loans: TrainingSet, inputs: SearchInputs, settings: DiscoverSettings
) -> tuple[list[Discovery], Message | None]:
    features = {each.name: each for each in inputs.features}
    card = _Card(replace(loans, columns={name: loans.columns[name] for name in features if name in inputs.selected}))
    usable = [features[name] for name in dict.fromkeys([*card.loans.columns, *features]) if name in inputs.usable]
    if len(usable) < 2:
        return [], None
    candidates, found, tried = _Candidates(loans, usable, settings.max_columns), list[Discovery](), set[object]()
    proposals, leak, leaking = candidates.beyond_chance(card, 0), None, set[str]()
    while len(found) < settings.max_features and len(tried) - len(found) < _MOST_FAILURES:
        proposal = next((each for each in proposals if each.kin not in tried and leaking.isdisjoint(each.kin)), None)
        if proposal is None:
            break
        tried.add(proposal.kin)
        taken = [*inputs.names_taken, *(each.feature.name for each in found)]
        feature, column = _worked_out(proposal, loans, features, taken)
        alone = MemorySample({feature.name: column}.__getitem__, loans.outcome, loans.seed)
        binning = _binned(alone, [feature], loans.binning)
        if why := why_a_leak(column, loans.outcome, binning.bins[feature.name], inputs.leak_auc):
            # A column that looks like a leak by itself is here only because the analyst vouches for it.
            if not any(why_a_leak(loans.columns[name], loans.outcome) for name in _columns_of(feature)):
                leak, leaking = leak or _leak_together(proposal.formula, why), leaking | {*_columns_of(feature)}
            continue
        better = card.offered(feature.name, column, binning)
        if feature.name in better.loans.columns and better.auc - card.auc >= _LEAST_GAIN:
            found.append(Discovery(feature, round(better.auc - card.auc, 5), _plain(proposal.outside)))
            card, proposals = better, candidates.beyond_chance(better, len(found))
    return found, leak


def _rows_to_search(sample: Sample, most: int, seed: int) -> tuple[Ints, Outcome]:
    """One row for each borrower, and no weights: the tests take rows for independent and alike."""
    borrowers = sample.borrowers()
    rows = np.arange(len(sample.outcome)) if borrowers is None else np.sort(np.unique(borrowers, return_index=True)[1])
    some, outcome = sample.outcome[rows].at_most(most, seed)
    return rows if some is None else rows[some], Outcome(outcome.bad)


def discover(sample: Sample, inputs: SearchInputs, settings: DiscoverSettings, seed: int) -> Discovered:
    """From the training `sample`."""
    rows, outcome = _rows_to_search(sample, settings.max_rows, seed)
    if not settings.max_features or min(outcome.bad.sum(), (~outcome.bad).sum()) < _FEWEST_OF_A_CLASS:
        return Discovered.nothing(inputs.binning)
    iv = {name: round(woe_and_iv(bins).total_iv, 9) for name, bins in inputs.binning.bins.items()}
    by_merit = sorted(inputs.features, key=lambda each: (each.name not in inputs.selected, -iv[each.name]))
    excluded = {find_column(name, inputs.names_taken, "discover.exclude") for name in settings.exclude}
    usable = tuple(name for name in inputs.usable if name not in excluded)
    inputs = replace(inputs, features=tuple(by_merit[: 2 * settings.max_columns]), usable=usable)
    columns = sample.columns([each.name for each in inputs.features], rows)
    loans = TrainingSet(name="discover", columns=columns, outcome=outcome, binning=inputs.binning, seed=seed)
    with threadpool_limits(1, "blas"):  # So that sums come out the same on any number of cores.
        found, leak = _search(loans, inputs, settings)
    used = {name for each in found for name in _columns_of(each.feature)}
    sources = tuple(each for each in inputs.features if each.name in used)
    discovered = replace(Discovered.nothing(inputs.binning), found=tuple(found), sources=sources, leak=leak)
    return replace(discovered, binning=_binned(discovered.added_to(sample), discovered.features, inputs.binning))
