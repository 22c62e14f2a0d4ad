"""Two-feature terms: a feature that counts differently within a segment, which another feature marks out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from woeflow.binning.bins import Bins
from woeflow.binning.public import may_be_named_in_git
from woeflow.binning.woe import woe_and_iv
from woeflow.dataset.columns import Floats, Ints, Mask, number_text
from woeflow.training.discovery.proposals import Proposal, quoted, surprise_of
from woeflow.training.joint.kernels import FEATURES_AT_ONCE, sum_by_pair

_LEAST_SHARE = 0.04
_MOST_NAMED = 4
_STEPS = 6
_RIDGE = 1.0
_ANY_BY_CHANCE = 0.01


class _Side(NamedTuple):
    condition: str
    name: str


class _Segment(NamedTuple):
    slots: Mask
    inside: _Side
    outside: _Side


def _ranges(bins: Bins) -> Iterator[_Segment]:
    """Up to each cut, and the blanks. A formula takes special values for blanks."""
    slots, name, column = np.arange(bins.size), bins.feature, quoted(bins.feature)
    for at, cut in enumerate(map(number_text, bins.cuts)):
        yield _Segment(
            slots <= at,
            _Side(f"{column} <= {cut}", f"{name}_up_to_{cut}"),
            _Side(f"{column} > {cut}", f"{name}_over_{cut}"),
        )
    yield _Segment(
        slots >= bins.ordinary, _Side(f"{column} IS NULL", f"no_{name}"), _Side(f"{column} IS NOT NULL", f"has_{name}")
    )


def _among(bins: Bins, slots: Sequence[int], *, negated: bool = False) -> _Side:
    values = sorted(bins.groups[slot][0] for slot in slots)
    texts = ", ".join("'" + value.replace("'", "''") + "'" for value in values)
    test = f"{'NOT ' * negated}IN ({texts})" if len(values) > 1 else f"{'<>' if negated else '='} {texts}"
    return _Side(f"{quoted(bins.feature)} {test}", f"{bins.feature}_is_{'not_' * negated}{'_or_'.join(values)}")


def _categories(bins: Bins) -> Iterator[_Segment]:
    """Each category, and the few safest or riskiest together."""
    named = [
        slot for slot, group in enumerate(bins.groups) if len(group) == 1 and not (bins.rare and slot == bins.rare_bin)
    ]
    by_risk = sorted(named, key=lambda slot: bins.bad[slot] / bins.counts[slot])
    ends = (
        end for count in range(2, min(_MOST_NAMED, len(named) - 2) + 1) for end in (by_risk[:count], by_risk[-count:])
    )
    for slots in [*([slot] for slot in named), *ends] if may_be_named_in_git(bins) else ():
        others = [slot for slot in named if slot not in slots]
        is_one_of_two = len(others) == 1 and len(named) == bins.ordinary and not bins.rare
        outside = _among(bins, others) if is_one_of_two else _among(bins, slots, negated=True)
        yield _Segment(np.isin(np.arange(bins.size), slots), _among(bins, slots), outside)


def _segments(bins: Bins) -> list[_Segment]:
    found = _ranges(bins) if bins.kind == "number" else _categories(bins)
    shares = ((each, bins.counts[each.slots].sum() / bins.counts.sum()) for each in found)
    kept = [each for each, share in shares if _LEAST_SHARE <= share <= 1 - _LEAST_SHARE]
    return kept[:1] if len(bins.shown) == 2 else kept


def _steps(bins: Bins) -> Mask:
    """For each slot, which of a few wide steps it is in. Categories stay apart, and blanks and codes are the last."""
    if bins.kind == "category":
        step = np.arange(bins.size)
    else:
        counts = bins.counts[: bins.ordinary]
        middles = (np.cumsum(counts) - counts / 2) / max(counts.sum(), 1e-300)
        step = np.append((middles * _STEPS).astype(int), np.full(bins.size - bins.ordinary, _STEPS))
    return np.asarray(step[:, None] == np.unique(step))


def _contrasts(within: Floats, overall: Floats) -> tuple[Floats, Floats]:
    """How far the errors within a segment differ from those outside it, and the variance of that.

    Both arguments hold the sums of the gradients, and then those of the hessians.
    """
    share = within[1] / np.maximum(overall[1], 1e-12)
    return within[0] - share * overall[0], within[1] * (1 - share)


class Segments:
    def __init__(self, fine: Sequence[Bins], slots: Sequence[Ints]) -> None:
        self._fine, ends = fine, np.cumsum([0, *(bins.size for bins in fine)])
        self._spans = list(map(slice, ends[:-1], ends[1:]))
        spare = np.full((-len(fine) % FEATURES_AT_ONCE, len(slots[0])), ends[-1])
        self._slots = np.vstack([*(own + start for own, start in zip(slots, ends, strict=False)), spare]).astype(
            np.uint32
        )
        self._segments = [(at, each) for at, bins in enumerate(fine) for each in _segments(bins)]
        self._owner = np.array([at for at, _ in self._segments], int)
        self._members = np.zeros((len(self._segments), ends[-1]))
        for members, (at, each) in zip(self._members, self._segments, strict=True):
            members[self._spans[at]] = each.slots
        self._steps = list(map(_steps, fine))

    def _by_pair(self, by_row: Floats) -> Floats:
        size = self._members.shape[1]
        sums = np.zeros((size + 1, size + 1))
        sum_by_pair(self._slots, by_row, sums)
        return np.where(np.tri(size, dtype=bool), sums[:-1, :-1], sums[:-1, :-1].T)

    def _surprises(self, at: int, within: Floats, overall: Floats) -> Floats:
        """For each segment, that this feature counts otherwise there: in any of its steps, or beyond any one cut."""
        span, steps, own = self._spans[at], self._steps[at], self._members[self._owner == at, self._spans[at]].T
        gaps, variances = _contrasts(within[..., span] @ steps, overall[:, None, span] @ steps)
        level = gaps.sum(axis=1, keepdims=True) / np.maximum(variances.sum(axis=1, keepdims=True), 1e-12)
        chi2 = ((gaps - level * variances) ** 2 / (variances + _RIDGE)).sum(axis=1)
        by_steps = surprise_of(chi2, (variances / (variances + _RIDGE)).sum(axis=1) - 1)
        if not own.size:
            return by_steps
        (gap, variance), (other_gap, other_variance) = (
            _contrasts(within[..., span] @ side, overall[:, None, span] @ side) for side in (own, 1 - own)
        )
        both = np.maximum(variance + other_variance, 1e-12)
        chi2 = ((gap * other_variance - other_gap * variance) / both) ** 2 / (variance * other_variance / both + _RIDGE)
        by_cut = surprise_of(chi2.max(axis=1), 1) - np.log(own.shape[1])
        return np.asarray(np.logaddexp(by_steps, by_cut) - np.log(2))

    def _counts_more(self, at: int, within: Floats, overall: Floats) -> bool:
        """Whether the feature parts goods from bads more sharply inside the segment than outside it."""
        bins, span = self._fine[at], self._spans[at]
        gaps, variances = _contrasts(within[:, span], overall[:, span])
        risk = woe_and_iv(bins).woe
        return bool(gaps @ (risk - np.average(risk, weights=variances + 1e-12)) >= 0)

    def proposals(self, gradients: Floats, hessians: Floats) -> Iterator[Proposal]:
        """Best first, by the score test of the interaction, given both features' own effects."""
        if not self._segments or len(self._fine) < 2:
            return
        by_pair = np.array([self._by_pair(gradients), self._by_pair(hessians)])
        within, overall = self._members @ by_pair, by_pair.diagonal(axis1=1, axis2=2)
        surprise = np.column_stack([self._surprises(at, within, overall) for at in range(len(self._fine))])
        surprise[np.arange(len(surprise)), self._owner] = -np.inf
        surprise = (surprise - np.log(surprise.size / _ANY_BY_CHANCE)).round(6)
        for place in np.argsort(-surprise, axis=None, kind="stable").tolist():
            row, at = divmod(place, len(self._fine))
            segment, name = self._segments[row][1], self._fine[at].feature
            # On that side, the term's points run the same way as its bad rates.
            is_inside = self._counts_more(at, within[:, row], overall)
            side, other = (segment.inside, segment.outside) if is_inside else (segment.outside, segment.inside)
            formula, owner = f"CASE WHEN {side.condition} THEN {quoted(name)} END", self._fine[self._owner[row]]
            has_blanks = self._fine[at].counts[self._fine[at].ordinary :].any()
            outside = f"{other.name}_or_no_{name}" if has_blanks else other.name
            yield Proposal(surprise[row, at], f"{name}_if_{side.name}", formula, (owner.feature, name), outside)
