"""Ratios, differences and sums of two columns, each judged by how the card's errors run across its bands."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from woeflow._utils.parallel import core_count, on_all_cores
from woeflow.dataset.columns import Floats, Ints
from woeflow.training.discovery.kernels import sum_by_band
from woeflow.training.discovery.proposals import Proposal, quoted, surprise_of
from woeflow.training.discovery.quantities import Quantity, are_alike, can_divide

_EDGES = np.array([0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.97])
_BLANK = len(_EDGES) + 3
_ROWS_FOR_EDGES = 2_000
_MOST_CELLS = 50_000_000
"""Candidates times rows. So a small table has time for its weaker columns, which may be strong together."""
_RIDGE = 1.0
_BEYOND_EACH_COLUMN = 3.0
_ANY_BY_CHANCE = 0.05
"""A loose bound: the card has already absorbed much of each candidate's noise, through its two columns."""


class _Operation(NamedTuple):
    apply: Callable[[Floats, Floats], Floats]
    formula: str
    name: str
    even: float | None = None
    """Its value where both columns are equal, which often has a risk of its own."""


_RATIO = _Operation(np.divide, "{} / {}", "{}_to_{}", 1)
_DIFFERENCE = _Operation(np.subtract, "{} - {}", "{}_less_{}", 0)
_SUM = _Operation(np.add, "{} + {}", "{}_plus_{}")
_GREATER = _Operation(np.maximum, "GREATEST({}, {})", "greater_of_{}_and_{}")
_ALONE = _Operation(np.maximum, "", "", 0)
_Candidate = tuple[_Operation, Quantity, Quantity]


def _candidates(quantities: Sequence[Quantity]) -> Iterator[_Candidate]:
    """Those of the strongest `quantities` first."""
    for pair in ((stronger, weaker) for at, weaker in enumerate(quantities) for stronger in quantities[:at]):
        # A ratio and its inverse rank alike, so the divisor is the column that is less often 0, or else the larger.
        small, large = sorted(pair, key=lambda each: (round(each.positive, 2), each.size))
        for top, bottom in ((small, large), (large, small)):
            if can_divide(top, bottom):
                yield _RATIO, top, bottom
                break
        if are_alike(small, large):
            smaller, larger = sorted(pair, key=lambda each: each.size)
            yield _DIFFERENCE, larger, smaller
            yield (_SUM if small.unit not in ("count", "days", "months") else _GREATER), *pair


def _bands(candidate: _Candidate) -> Ints:
    operation, left, right = candidate
    with np.errstate(all="ignore"):
        values = operation.apply(left.values, right.values)
    blank = ~np.isfinite(values)
    some = values[:: 1 + len(values) // _ROWS_FOR_EDGES]
    some = np.sort(some[np.isfinite(some)])
    edges = some[(_EDGES * len(some)).astype(int)] if len(some) else some
    if operation.even is not None and (some == operation.even).mean() > 0.01:
        edges = np.append(edges, [np.nextafter(operation.even, -1), operation.even])
    bands = np.add.reduce((values > np.unique(edges)[:, None]).view(np.uint8), axis=0, dtype=np.uint8)
    bands[blank] = _BLANK
    return np.asarray(bands)


def _surprises(errors: Floats, weights: Floats) -> Floats:
    """For each candidate, by two score tests on its bands' sums G and H: for any unevenness, and for a trend."""
    chi2, freedom = (errors**2 / (weights + _RIDGE)).sum(axis=1), (weights / (weights + _RIDGE)).sum(axis=1) - 1
    errors, weights, places = errors[:, :_BLANK], weights[:, :_BLANK], np.arange(_BLANK)
    from_middle = places - (weights @ places / (weights.sum(axis=1) + 1e-12))[:, None]
    trend = (errors * from_middle).sum(axis=1) ** 2 / ((weights + _RIDGE) * from_middle**2).sum(axis=1)
    return np.asarray(np.logaddexp(surprise_of(chi2, freedom), surprise_of(trend, 1)) - np.log(2))


class Arithmetic:
    def __init__(self, quantities: Sequence[Quantity], rows: int) -> None:
        self._candidates = list(islice(_candidates(quantities), _MOST_CELLS // rows))
        alone = [(_ALONE, each, each) for each in quantities]
        self._bands = np.array(on_all_cores(_bands, [*self._candidates, *alone]), np.uint8)
        place = {each.name: at for at, each in enumerate(quantities, len(self._candidates))}
        self._own_columns = np.array([[place[each.name] for each in pair] for _, *pair in self._candidates])

    def proposals(self, gradients: Floats, hessians: Floats) -> Iterator[Proposal]:
        """Best first."""
        if not self._candidates:
            return
        sums = np.zeros((len(self._bands), _BLANK + 1, 2))
        parts = [slice(part[0], part[-1] + 1) for part in np.array_split(range(len(sums)), core_count()) if len(part)]
        on_all_cores(lambda part: sum_by_band(self._bands[part], gradients, hessians, sums[part]), parts)
        every, count = _surprises(sums[..., 0], sums[..., 1]), len(self._candidates)
        # A ratio to mere noise also shows what the card misses of the other column, but less clearly than that alone.
        needs_both = every[:count] > every[self._own_columns].max(axis=1) + _BEYOND_EACH_COLUMN
        surprise = np.where(needs_both, every[:count] - np.log(count / _ANY_BY_CHANCE), -np.inf).round(6)
        for at in np.argsort(-surprise, kind="stable").tolist():
            operation, *pair = self._candidates[at]
            names = [each.name for each in pair]
            formula = operation.formula.format(*map(quoted, names))
            yield Proposal(surprise[at], operation.name.format(*names), formula, (operation.formula, *names))
