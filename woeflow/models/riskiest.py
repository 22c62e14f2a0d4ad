"""The highest log-odds that a row could get, whatever its doubtful values really are."""

from collections.abc import Iterator, Mapping
from functools import reduce
from itertools import pairwise

import numpy as np

from woeflow.dataset.columns import Columns, Floats, Ints, Mask
from woeflow.models.additive import Additive, Card, Term
from woeflow.models.blend import Blend
from woeflow.models.nodes import Matrix
from woeflow.models.predictor import Predictor
from woeflow.models.trees import Trees, input_matrix, put_category_risk

Doubtful = Mapping[str, Mask]
"""For some of the features, the rows whose value is in doubt."""

_PIECES = 24
_MOST_IN_DOUBT = 2


def _summed(start: float, terms: tuple[Term, ...], columns: Columns, doubtful: Doubtful, *, points: bool) -> Floats:
    total = np.full(len(next(iter(columns.values()))), float(start))
    for term in terms:
        own = term.by_slot.take(term.bins.locate(columns[term.bins.feature]))
        riskiest = term.by_slot.min() if points else term.by_slot.max()
        total += np.where(doubtful.get(term.bins.feature, False), riskiest, own)
    return total


def _highest(trees: Trees, matrix: Matrix, positions: dict[int, Ints], is_open: Mask, spans: Floats) -> Floats:
    raw = np.zeros(len(matrix))
    for member in trees.members:
        put_category_risk(matrix, positions, member.category_risk)
        raw += member.nodes.highest(matrix, is_open, spans)
    return raw / len(trees.members)


def _piece_by_piece(
    trees: Trees, at: int, matrix: Matrix, positions: dict[int, Ints], is_open: Mask
) -> Iterator[Floats]:
    """The bound with one input held to each category, or each stretch of its values, in turn."""
    spans, closed, own = _everything(trees), is_open & (np.arange(is_open.shape[1]) != at), trees.inputs[at]
    if at in positions:
        for position in range(len(own.categories) + 2):
            yield _highest(trees, matrix, positions | {at: np.full(len(matrix), position)}, closed, spans)
        return
    thresholds = np.concatenate([member.nodes.thresholds_of(at) for member in trees.members] + [[0.0]])
    edges = np.unique(np.quantile(thresholds, np.linspace(0, 1, _PIECES - 1), method="lower"))
    for span in pairwise([-np.inf, *edges, np.inf]):
        spans[at] = span
        yield _highest(trees, matrix, positions, is_open, spans)
    if own.specials_as_blank or not own.bins.untrusted[own.bins.missing_slot]:
        matrix[:, at] = np.nan
        yield _highest(trees, matrix, positions, closed, spans)


def _everything(trees: Trees) -> Floats:
    return np.tile([-np.inf, np.inf], (len(trees.inputs), 1))


def _of_trees(trees: Trees, columns: Columns, doubtful: Doubtful) -> Floats:
    """Each tree takes the riskiest leaf that a row can reach. That is a bound, since no one value need reach them all.

    Going through a doubtful feature's values piece by piece brings it close to the truth.
    """
    matrix, positions = input_matrix(trees.inputs, columns)
    is_open = np.column_stack([doubtful.get(name, np.zeros(len(matrix), bool)) for name in trees.bins])
    highest = _highest(trees, matrix, positions, is_open, _everything(trees))
    is_worth_it = is_open & (is_open.sum(axis=1, keepdims=True) <= _MOST_IN_DOUBT)
    for at in np.flatnonzero(is_worth_it.any(axis=0)).tolist():
        rows = is_worth_it[:, at]
        pieces = _piece_by_piece(
            trees, at, matrix[rows], {each: own[rows] for each, own in positions.items()}, is_open[rows]
        )
        highest[rows] = np.minimum(highest[rows], reduce(np.maximum, pieces))
    return trees.log_odds_of(highest)


def riskiest_log_odds(predictor: Predictor, columns: Columns, doubtful: Doubtful) -> Floats:
    if isinstance(predictor, Card):
        return predictor.scaling.log_odds(_summed(predictor.base, predictor.terms, columns, doubtful, points=True))
    if isinstance(predictor, Additive):
        return _summed(predictor.intercept, predictor.terms, columns, doubtful, points=False)
    if isinstance(predictor, Blend):  # No weight is negative.
        return predictor.combine(riskiest_log_odds(each, columns, doubtful) for each in predictor.members.values())
    assert isinstance(predictor, Trees), "Only a model that can be saved makes decisions."
    return _of_trees(predictor, columns, doubtful)
