"""Keeping a random forest's most important features, less those that do no better than chance."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import lightgbm as lgb
import numpy as np
import treelite
from numpy.typing import NDArray

from woeflow._utils.console import progress
from woeflow._utils.messages import say
from woeflow._utils.parallel import in_threads
from woeflow.binning.category_risk import category_risk, common_categories
from woeflow.dataset.columns import Column, Floats, Labels
from woeflow.dataset.folds import Fold, make_folds
from woeflow.dataset.outcome import Outcome
from woeflow.dataset.sample import Sample
from woeflow.metrics.discoveries import discoveries
from woeflow.metrics.ranking import upper_p
from woeflow.models.convert import from_treelite
from woeflow.selection.leaks import why_a_leak
from woeflow.selection.settings import FOREST_FOLDS, ForestSettings
from woeflow.selection.verdict import Verdict, Verdicts

_STEPS = 12  # Few places to cut leave a continuous column little more room to fit noise than a flag has.
_CHANCE_Z = 2.1  # Shuffled columns pass it about 2 times in 100.
_Z_SPREAD = 1.15  # The folds share rows, so on shuffled columns z spreads this much more than a standard normal.
_BLANK = 255
_MOST_LEVELS = 250
_CELLS_PER_STEP = 2_000_000


@dataclass(frozen=True)
class _Coded:
    """Each column as small integers: a number's rank in coarse steps, or a category's position."""

    names: Sequence[str]
    codes: NDArray[np.uint8]
    categorical: list[int]


def _code(column: Column) -> NDArray[np.uint8]:
    if isinstance(column, Labels):
        rows = column.counts()[:-1]
        common = sorted(
            np.flatnonzero(common_categories(column)).tolist(),
            key=lambda at: (-rows[at], column.names[at].lower()),
        )
        position = np.full(len(rows), _MOST_LEVELS)
        position[common[:_MOST_LEVELS]] = np.arange(len(common[:_MOST_LEVELS]))
        return column.spread(position, _BLANK, np.uint8)
    values = np.sort(column)
    values = values[: values.searchsorted(np.nan)]
    if not len(values):
        return np.full(len(column), _BLANK, np.uint8)
    shares = np.concatenate([[0, 0.01, 0.03], np.arange(1, _STEPS) / _STEPS, [0.97, 0.99]])
    edges = np.unique(values[(shares * (len(values) - 1)).astype(int)])
    top = values[: values.searchsorted(values[-1])][-1:]  # So that a common highest value can stand alone too.
    edges = np.union1d(edges, top) if edges[-1] == values[-1] else edges
    return np.where(np.isnan(column), _BLANK, edges.searchsorted(column)).astype(np.uint8)


def _matrix(coded: _Coded, rows: NDArray[np.integer], risks: dict[int, Floats]) -> NDArray[np.float32]:
    codes = coded.codes[rows]
    matrix = np.where(codes == _BLANK, np.float32(np.nan), codes)
    for at, risk in risks.items():
        matrix[:, at] = risk[codes[:, at]]
    return matrix


def _fold_evidence(coded: _Coded, outcome: Outcome, trees: int, seed: int, numbered: tuple[int, Fold]) -> Floats:
    """For each feature: its Gini gain in one forest, and the sums that test its contributions on the rows held out."""
    number, fold = numbered
    fitted = outcome[fold.fitted]
    risks = {at: category_risk(coded.codes[fold.fitted, at], _BLANK + 1, fitted) for at in coded.categorical}
    rarer_class = min(fitted.bad.sum(), (~fitted.bad).sum())
    params = {
        "boosting": "rf",
        "objective": "l2",  # On a 0/1 outcome, the drop in squared error is the drop in Gini impurity.
        "bagging_freq": 1,
        "bagging_fraction": 0.632,
        "feature_fraction": min(1.0, max(0.3, 2 / len(coded.names))),
        "num_leaves": int(np.clip(rarer_class / 30, 4, 32)),
        "min_data_in_leaf": max(5, len(fitted) // 200),
        "deterministic": True,
        "force_row_wise": True,
        "num_threads": 1,
        "seed": (seed + number) % 2**31,
        "verbosity": -1,
    }
    weights = None if fitted.weight is None else fitted.effective_weights
    forest = lgb.train(params, lgb.Dataset(_matrix(coded, fold.fitted, risks), fitted.bad, weight=weights), trees)
    nodes = from_treelite(treelite.frontend.from_lightgbm(forest))
    surprise = outcome.effective_weights * (outcome.bad - outcome[fold.held_out].bad_rate)
    agreement, spread = np.zeros((2, len(coded.names)))
    for rows in np.array_split(fold.held_out, 1 + len(fold.held_out) * len(coded.names) // _CELLS_PER_STEP):
        credit = np.zeros((len(rows), len(coded.names)))
        nodes.predict(_matrix(coded, rows, risks), credit)
        credit *= surprise[rows, None]
        agreement += credit.sum(axis=0)
        spread += np.square(credit).sum(axis=0)
    return np.array([forest.feature_importance("gain"), agreement, spread])


def _judged(coded: _Coded, outcome: Outcome, draws: Floats, settings: ForestSettings, seed: int) -> Verdicts:
    names = coded.names
    folds = make_folds(draws, outcome.bad, FOREST_FOLDS, len(draws))
    task = partial(_fold_evidence, coded, outcome, settings.trees // FOREST_FOLDS, seed)
    gain, agreement, spread = np.sum(
        list(progress(in_threads(task, enumerate(folds)), "Growing forests", len(folds))), axis=0
    )
    z = np.divide(agreement, np.sqrt(spread), out=np.zeros(len(names)), where=spread > 0)
    beats_chance = (z >= _CHANCE_Z) & discoveries(
        np.array([upper_p(each / _Z_SPREAD) for each in z]), outcome.effective_rows
    )
    merit = np.maximum(agreement, 0) if settings.beat_chance else gain
    importance = np.round(merit / max(merit.sum(), 1e-300), 6)
    rank = np.argsort(np.argsort(-importance, kind="stable")) + 1
    verdicts = {}
    for at, name in enumerate(names):
        place, top = int(rank[at]), settings.top_k
        if place > top:
            kept, reason = False, say("forest rank {rank} is outside the top {top}", rank=place, top=top)
        elif settings.beat_chance and not beats_chance[at]:
            kept, reason = (
                False,
                say("forest rank {rank}, but on held-out rows it does no better than chance", rank=place),
            )
        else:
            kept, reason = True, say("forest rank {rank} is in the top {top}", rank=place, top=top)
        verdicts[name] = Verdict(float(importance[at]), kept, reason)
    return verdicts


def judge_by_forest(sample: Sample, names: Sequence[str], settings: ForestSettings, seed: int) -> Verdicts:
    rows, outcome, draws = sample.at_most(settings.max_rows, seed)
    codes, categorical, verdicts = dict[str, NDArray[np.uint8]](), [], {}
    for name, column in sample.each_column(names, rows):
        if why_a_leak(column, outcome):  # Beside it, nothing else would matter.
            verdicts[name] = Verdict(0.0, False, say("kept out of the forest as a likely leak"))
            continue
        categorical += [len(codes)] * isinstance(column, Labels)
        codes[name] = _code(column)
    if codes:
        coded = _Coded(list(codes), np.ascontiguousarray(np.array(list(codes.values())).T), categorical)
        verdicts |= _judged(coded, outcome, draws, settings, seed)
    return {name: verdicts[name] for name in names}
