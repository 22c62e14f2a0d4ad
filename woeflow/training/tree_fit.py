"""What all tree models share: their inputs, the search for settings, and one member for each fold."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from woeflow.bins.bins import Bins
from woeflow.bins.woe import weigh
from woeflow.core import cluster
from woeflow.core.columns import Column, Floats, Labels
from woeflow.core.console import progress
from woeflow.core.errors import WoeflowError
from woeflow.core.outcome import Outcome
from woeflow.core.parallel import core_count, in_threads
from woeflow.core.settings import Many
from woeflow.models.additive import Effects
from woeflow.models.nodes import Matrix, Nodes
from woeflow.models.scaling import logit
from woeflow.models.trees import (
    LARGEST_INPUT,
    SMALLEST_LEAF_RATE,
    Member,
    TreeInput,
    Trees,
    input_matrix,
    put_level_risk,
)
from woeflow.training.folds import Fold
from woeflow.training.job import Fitted, Job, library_errors
from woeflow.training.level_risk import FEWEST_ROWS_PER_LEVEL, level_risk
from woeflow.training.newton import log_loss
from woeflow.training.settings import ModelSettings, check_keys

_SEARCH_HELD_OUT_ROWS = 10_000
_ROWS_FOR_AVERAGES = 5_000


class Options(ModelSettings):
    search: dict[str, Many[Any]] | None = None
    monotone: bool = False


class BoosterOptions(Options):
    patience: int | None = Field(40, ge=1)


class Rows(NamedTuple):
    matrix: Matrix
    outcome: Outcome


@dataclass(frozen=True)
class Plot:
    """One fold's rows, and how to grow trees on them."""

    fitted: Rows
    held_out: Rows
    directions: list[int] | None
    threads: int
    seed: int
    patience: int | None
    on_cluster: bool = False


class Grown(NamedTuple):
    nodes: Nodes
    losses: Floats | None = None
    """A booster's held-out loss after each tree."""


@dataclass(frozen=True)
class Family:
    grow: Callable[[Plot, dict[str, Any]], Grown]
    gives: Literal["log_odds", "probability"]
    known: Collection[str]
    defaults: dict[str, Any]
    search: dict[str, tuple[Any, ...]]
    quicker: Callable[[dict[str, Any]], dict[str, Any]] = dict
    """Cheaper settings that rank the candidates alike."""
    rounds_key: str | None = None
    """Set where the library can train on a cluster."""
    errors: tuple[type[Exception], ...] = ()
    rate_for: Callable[[dict[str, Any]], float] | None = None
    """A booster's learning rate, given its other settings."""


def _direction(bins: Bins) -> int:
    if bins.kind == "category":
        return 1
    steps = np.diff(weigh(bins).woe[: bins.ordinary])
    return int((steps >= 0).all()) - int((steps <= 0).all())


def _stand_in(risk: Floats, usable: Any, bins: Bins) -> int:
    """The riskiest position, or the one nearest to the average that is no safer than it."""
    candidates = np.flatnonzero(usable)
    risky = candidates[risk[candidates] >= 0]
    if bins.unseen == "riskiest" or not len(risky):
        return int(candidates[risk[candidates].argmax()]) if len(candidates) else 0
    return int(risky[risk[risky].argmin()])


def _tree_input(bins: Bins, column: Column, outcome: Outcome, monotone: bool) -> TreeInput:
    if isinstance(column, Labels):
        common = column.counts()[:-1] >= min(FEWEST_ROWS_PER_LEVEL, len(column) / 20)
        levels = tuple(sorted(name.lower() for name, kept in zip(column.names, common, strict=True) if kept))
        positions = TreeInput(bins, len(levels), levels).encode(column).astype(np.int32)
        risk = level_risk(positions, len(levels) + 2, outcome)
        return TreeInput(bins, _stand_in(risk, np.arange(len(risk)) < len(levels), bins), levels)
    slots = bins.locate(column)
    slot = _stand_in(weigh(bins).woe, ~bins.untrusted & (np.arange(bins.size) < bins.ordinary), bins)
    values = np.clip(column[(slots == slot) & ~np.isnan(column)], -LARGEST_INPUT, LARGEST_INPUT)
    return TreeInput(
        bins, float(np.median(values)) if len(values) else 0.0, specials_as_blank=monotone and bool(bins.specials)
    )


def _candidates(job: Job, family: Family, options: Options) -> list[dict[str, Any]]:
    """The settings to try. One that the user has fixed is not searched."""
    given = options.for_library(job.name, family.known)
    search = (
        {key: values for key, values in family.search.items() if key not in given}
        if options.search is None
        else options.search
    )
    check_keys(f"models.{job.name}.search", search, family.known)
    if not all(search.values()):
        raise WoeflowError(f"params.yaml: models.{job.name}.search has an empty list. Give each key a value or more.")
    candidates = [
        family.defaults | given | dict(zip(search, values, strict=True)) for values in product(*search.values())
    ]
    return [{"learning_rate": family.rate_for(each)} | each if family.rate_for else each for each in candidates]


def _common_length(grown: list[Grown]) -> int:
    """The number of trees that does best over the folds together, which no one fold's noise decides."""
    curves = [each.losses for each in grown if each.losses is not None]
    if not curves:
        return max(len(each.nodes.roots) for each in grown)
    longest = max(map(len, curves))
    total = np.sum([np.pad(curve, (0, longest - len(curve)), "edge") for curve in curves], axis=0)
    return int(np.round(total, 7).argmin()) + 1


class _Grower:
    def __init__(self, job: Job, family: Family, options: Options) -> None:
        self._job, self._family = job, family
        self.patience = options.patience if isinstance(options, BoosterOptions) else None
        bins = job.binning.bins
        self.inputs = tuple(
            _tree_input(bins[name], column, job.outcome, options.monotone) for name, column in job.columns.items()
        )
        self._directions = [_direction(each.bins) for each in self.inputs] if options.monotone else None
        self._matrix, self._positions = input_matrix(self.inputs, job.columns)
        self.level_risks = [
            {
                at: tuple(
                    level_risk(
                        positions[fold.fitted], len(self.inputs[at].levels) + 2, job.outcome[fold.fitted]
                    ).tolist()
                )
                for at, positions in self._positions.items()
            }
            for fold in job.folds
        ]

    def _rows(self, number: int, rows: Any) -> Rows:
        matrix = self._matrix[rows]
        put_level_risk(
            matrix, {at: positions[rows] for at, positions in self._positions.items()}, self.level_risks[number]
        )
        return Rows(matrix, self._job.outcome[rows])

    def grow(
        self, tasks: list[tuple[int, dict[str, Any]]], doing: str, patience: int | None, *, on_cluster: bool = False
    ) -> list[Grown]:
        """Fits run side by side on one core each, which beats sharing every fit among the cores."""
        side_by_side = 1 if on_cluster else min(core_count(), len(tasks))

        def run(task: tuple[int, dict[str, Any]]) -> Grown:
            number, settings = task
            fold: Fold = self._job.folds[number]
            rows = self._rows(number, fold.fitted), self._rows(number, fold.held_out)
            plot = Plot(
                *rows,
                self._directions,
                core_count() // side_by_side,
                (self._job.seed + number) % 2**31,
                patience,
                on_cluster,
            )
            return self._family.grow(plot, settings)

        with library_errors(self._job.name, *self._family.errors):
            return list(progress(in_threads(run, tasks, side_by_side), f"{doing} {self._job.name}", len(tasks)))

    def held_out(self, grown: list[Grown]) -> tuple[list[Nodes], Floats]:
        """The trees of the first folds at their common length, and what they predict for the rows held out."""
        length = _common_length(grown)
        nodes = [each.nodes.first(length) for each in grown]
        log_odds = np.full(len(self._matrix), np.nan)

        def predict(number: int) -> None:
            rows = self._job.folds[number].held_out
            raw = nodes[number].predict(self._rows(number, rows).matrix)
            log_odds[rows] = raw if self._family.gives == "log_odds" else logit(raw, SMALLEST_LEAF_RATE)

        list(in_threads(predict, range(len(nodes))))
        return nodes, log_odds

    def search(self, candidates: list[dict[str, Any]], folds: int) -> tuple[dict[str, Any], int]:
        """The candidate with the least held-out log loss, and the trees that its quicker form took."""
        folds = min(folds, -(-_SEARCH_HELD_OUT_ROWS // len(self._job.folds[0].held_out)))
        grown = self.grow(
            [(number, self._family.quicker(each)) for each in candidates for number in range(folds)],
            "Tuning",
            self.patience and -(-self.patience // 2),
        )
        results = []
        for at in range(len(candidates)):
            nodes, log_odds = self.held_out(grown[at * folds : (at + 1) * folds])
            rows = ~np.isnan(log_odds)
            results.append(
                (
                    round(log_loss(log_odds[rows], self._job.outcome[rows]), 3),
                    at,
                    max(len(each.roots) for each in nodes),
                )
            )
        _, best, trees = min(results)
        return candidates[best], trees


def fit_trees(job: Job, family: Family, options: Options, *, one_member: bool = False) -> Fitted:
    """The model averages the folds' trees or, with `one_member`, is grown again on all rows."""
    candidates, folds = _candidates(job, family, options), len(job.folds)
    every_row = [Fold(np.arange(len(job.outcome)), job.folds[0].held_out)] if one_member else []
    grower = _Grower(replace(job, folds=job.folds + every_row), family, options)
    on_cluster = bool(family.rounds_key and cluster.address())
    settings = candidates[0]
    if len(candidates) > 1 or on_cluster:
        settings, trees = grower.search(candidates, folds)
        if on_cluster and family.rounds_key and grower.patience:
            # There is no early stopping across workers, so the search's length is scaled to the slower rate.
            slower = family.quicker(settings)["learning_rate"] / settings["learning_rate"]
            settings = settings | {family.rounds_key: min(settings[family.rounds_key], round(trees * slower))}
    grown = grower.grow(
        [(number, settings) for number in range(folds + one_member)],
        "Training",
        None if on_cluster else grower.patience,
        on_cluster=on_cluster,
    )
    nodes, held_out = grower.held_out(grown[:folds])
    members = (
        [Member(grown[-1].nodes, grower.level_risks[-1])]
        if one_member
        else list(map(Member, nodes, grower.level_risks))
    )
    trees_model = Trees(grower.inputs, tuple(members), family.gives)

    rows = np.arange(0, len(job.outcome), max(1, len(job.outcome) // _ROWS_FOR_AVERAGES))
    effects: Effects = {}
    trees_model.log_odds(job.on(rows).columns, effects)
    averages = tuple(
        round(float(np.average(effect, weights=job.outcome.weights[rows])), 6) for effect in effects.values()
    )
    used = settings | {"trees": sum(len(member.nodes.roots) for member in members), "monotone": options.monotone}
    return Fitted(replace(trees_model, average_credit=averages), used, held_out=held_out)
