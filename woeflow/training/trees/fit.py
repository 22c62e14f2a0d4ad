"""What all tree models share: the search for settings, and one member for each fold."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from woeflow._utils.console import progress
from woeflow._utils.errors import SettingError
from woeflow._utils.parallel import core_count, in_threads
from woeflow._utils.settings import Many
from woeflow.dataset.columns import Floats, Ints
from woeflow.dataset.folds import Fold
from woeflow.dataset.outcome import Outcome
from woeflow.models.nodes import Matrix, Nodes
from woeflow.models.predictor import Effects
from woeflow.models.scaling import logit
from woeflow.models.trees import (
    SMALLEST_LEAF_RATE,
    Member,
    Trees,
    input_matrix,
    put_category_risk,
)
from woeflow.training.library import Library
from woeflow.training.newton import log_loss
from woeflow.training.settings import ModelSettings, library_errors
from woeflow.training.training_set import FamilyFit, TrainingSet
from woeflow.training.trees.inputs import category_risks, direction, scoring_inputs, tree_inputs

_SEARCH_HELD_OUT_ROWS = 10_000
_ROWS_FOR_AVERAGES = 5_000
_OWN_DIRECTIONS = ("monotone_constraints", "monotonic_cst")


class Options(ModelSettings):
    search: dict[str, Many[Any]] | None = None
    monotone: bool = False


class BoosterOptions(Options):
    patience: int | None = Field(40, ge=1)


class Rows(NamedTuple):
    matrix: Matrix
    outcome: Outcome


@dataclass(frozen=True, kw_only=True)
class TreeTask:
    """One fold's rows, and how to grow trees on them."""

    fitted: Rows
    held_out: Rows
    directions: list[int] | None
    threads: int
    seed: int
    patience: int | None
    on_cluster: bool = False


class FittedTrees(NamedTuple):
    nodes: Nodes
    losses: Floats | None = None
    """A booster's held-out loss after each tree."""


@dataclass(frozen=True, kw_only=True)
class TreeFamily:
    fit_fold: Callable[[TreeTask, dict[str, Any]], FittedTrees]
    gives: Literal["log_odds", "probability"]
    library: Library
    defaults: dict[str, Any]
    search: dict[str, tuple[Any, ...]]
    quicker: Callable[[dict[str, Any]], dict[str, Any]] = dict
    """Cheaper settings that rank the candidates alike."""
    rounds_key: str | None = None
    """Set where the library can train on a cluster."""
    errors: tuple[type[Exception], ...] = ()
    rate_for: Callable[[dict[str, Any]], float] | None = None
    """A booster's learning rate, given its other settings."""
    unused_with: Callable[[dict[str, Any]], Collection[str]] = lambda chosen: ()
    """The defaults that the chosen settings leave no room for."""
    check: Callable[[dict[str, Any]], None] = lambda chosen: None
    """Refuses chosen settings that cannot work."""


def _candidates(loans: TrainingSet, family: TreeFamily, options: Options) -> list[dict[str, Any]]:
    """The settings to try. One that the user has fixed is not searched."""
    given, section = options.for_library(loans.name, family.library), f"models.{loans.name}.search"
    search = {key: values for key, values in family.search.items() if key not in given}
    if options.search is not None:
        search = {
            key: tuple(family.library.value(section, key, value) for value in values)
            for key, values in family.library.by_name(section, options.search).items()
        }
    if not all(search.values()):
        raise SettingError(f"{section} has an empty list. Give each key a value or more.")
    for key in _OWN_DIRECTIONS:
        if options.monotone and key in given | search:
            raise SettingError(f"models.{loans.name} has both monotone and {key}. Keep one.")
    candidates = []
    for values in product(*search.values()):
        chosen = given | dict(zip(search, values, strict=True))
        family.check(chosen)
        unused = family.unused_with(chosen)
        candidates.append({key: value for key, value in family.defaults.items() if key not in unused} | chosen)
    return [{"learning_rate": family.rate_for(each)} | each if family.rate_for else each for each in candidates]


def _common_length(fits: list[FittedTrees]) -> int:
    """The number of trees that does best over the folds together, which no one fold's noise decides."""
    curves = [each.losses for each in fits if each.losses is not None]
    if not curves:
        return max(len(each.nodes.roots) for each in fits)
    longest = max(map(len, curves))
    total = np.sum([np.pad(curve, (0, longest - len(curve)), "edge") for curve in curves], axis=0)
    return int(np.round(total, 7).argmin()) + 1


class _FoldFitter:
    def __init__(self, loans: TrainingSet, family: TreeFamily, options: Options) -> None:
        self._loans, self._family = loans, family
        self.patience = options.patience if isinstance(options, BoosterOptions) else None
        fitted = tree_inputs(loans.before_joining(), options.monotone)
        self.inputs = scoring_inputs(loans, fitted, options.monotone)
        self._directions = [direction(each.bins) for each in fitted] if options.monotone else None
        self._as_fitted = input_matrix(fitted, loans.columns)
        self._as_scored = input_matrix(self.inputs, loans.columns) if loans.plan.joiners else self._as_fitted
        self.category_risks = [
            category_risks(fitted, self._as_fitted[1], loans.outcome_in(number), fold.fitted)
            for number, fold in enumerate(loans.folds)
        ]

    def _rows(self, encoded: tuple[Matrix, dict[int, Ints]], number: int, rows: Any, outcome: Outcome) -> Rows:
        matrix, positions = encoded[0][rows], {at: own[rows] for at, own in encoded[1].items()}
        put_category_risk(matrix, positions, self.category_risks[number])
        return Rows(matrix, outcome[rows])

    def fit(
        self, tasks: list[tuple[int, dict[str, Any]]], doing: str, patience: int | None, *, on_cluster: bool = False
    ) -> list[FittedTrees]:
        """Fits run side by side on one core each, which beats sharing every fit among the cores."""
        side_by_side = 1 if on_cluster else min(core_count(), len(tasks))

        def run(numbered: tuple[int, dict[str, Any]]) -> FittedTrees:
            number, settings = numbered
            fold = self._loans.folds[number]
            task = TreeTask(
                fitted=self._rows(self._as_fitted, number, fold.fitted, self._loans.outcome_in(number)),
                held_out=self._rows(self._as_fitted, number, fold.held_out, self._loans.outcome),
                directions=self._directions,
                threads=core_count() // side_by_side,
                seed=(self._loans.seed + number) % 2**31,
                patience=patience,
                on_cluster=on_cluster,
            )
            return self._family.fit_fold(task, settings)

        with library_errors(self._loans.name, *self._family.errors):
            return list(progress(in_threads(run, tasks, side_by_side), f"{doing} {self._loans.name}", len(tasks)))

    def held_out(self, fits: list[FittedTrees]) -> tuple[list[Nodes], Floats]:
        """The trees of the first folds at their common length, and what they predict for the rows held out."""
        length = _common_length(fits)
        nodes = [each.nodes.first(length) for each in fits]
        log_odds = np.full(len(self._loans.outcome), np.nan)

        def predict(number: int) -> None:
            rows = self._loans.folds[number].held_out
            raw = nodes[number].predict(self._rows(self._as_scored, number, rows, self._loans.outcome).matrix)
            log_odds[rows] = raw if self._family.gives == "log_odds" else logit(raw, SMALLEST_LEAF_RATE)

        list(in_threads(predict, range(len(nodes))))
        return nodes, log_odds

    def search(self, candidates: list[dict[str, Any]], folds: int) -> tuple[dict[str, Any], int]:
        """The candidate with the least held-out log loss, and the trees that its quicker form took."""
        folds = min(folds, -(-_SEARCH_HELD_OUT_ROWS // len(self._loans.folds[0].held_out)))
        fits = self.fit(
            [(number, self._family.quicker(each)) for each in candidates for number in range(folds)],
            "Tuning",
            self.patience and -(-self.patience // 2),
        )
        results = []
        for at in range(len(candidates)):
            nodes, log_odds = self.held_out(fits[at * folds : (at + 1) * folds])
            rows = ~np.isnan(log_odds)
            loss = round(log_loss(log_odds[rows], self._loans.outcome[rows]), 3)
            results.append((loss, at, max(len(each.roots) for each in nodes)))
        _, best, trees = min(results)
        return candidates[best], trees


def fit_trees(loans: TrainingSet, family: TreeFamily, options: Options, *, one_member: bool = False) -> FamilyFit:
    """The model averages the folds' trees or, with `one_member`, is grown again on all rows."""
    candidates, folds = _candidates(loans, family, options), len(loans.folds)
    every_row = [Fold(np.arange(len(loans.outcome)), loans.folds[0].held_out)] if one_member else []
    fitter = _FoldFitter(replace(loans, folds=loans.folds + every_row), family, options)
    on_cluster = bool(family.rounds_key and loans.on_cluster)
    settings = candidates[0]
    if len(candidates) > 1 or on_cluster:
        settings, trees = fitter.search(candidates, folds)
        if on_cluster and family.rounds_key and fitter.patience:
            # There is no early stopping across workers, so the search's length is scaled to the slower rate.
            slower = family.quicker(settings)["learning_rate"] / settings["learning_rate"]
            settings = settings | {family.rounds_key: min(settings[family.rounds_key], round(trees * slower))}
    fits = fitter.fit(
        [(number, settings) for number in range(folds + one_member)],
        "Training",
        None if on_cluster else fitter.patience,
        on_cluster=on_cluster,
    )
    nodes, held_out = fitter.held_out(fits[:folds])
    members = (
        [Member(fits[-1].nodes, fitter.category_risks[-1])]
        if one_member
        else list(map(Member, nodes, fitter.category_risks))
    )
    trees_model = Trees(fitter.inputs, tuple(members), family.gives)

    rows = np.arange(0, len(loans.outcome), max(1, len(loans.outcome) // _ROWS_FOR_AVERAGES))
    effects: Effects = {}
    trees_model.log_odds(loans.on(rows).columns, effects)
    averages = tuple(
        round(float(np.average(effect, weights=loans.outcome.weights[rows])), 6) for effect in effects.values()
    )
    used = settings | {"trees": sum(len(member.nodes.roots) for member in members), "monotone": options.monotone}
    return FamilyFit(replace(trees_model, average_credit=averages), used, held_out=held_out)
