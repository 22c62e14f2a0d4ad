"""The ordinary bins of a categorical feature."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from woeflow._utils.errors import WoeflowError
from woeflow._utils.messages import Message, listed, say
from woeflow.binning.bins import Bins
from woeflow.binning.search.methods import cut_positions
from woeflow.binning.search.prebins import Prebins
from woeflow.binning.settings import BinLimits, FeatureSettings, PureBins
from woeflow.dataset.columns import Floats, Ints, Labels, Mask, key_of, label_of
from woeflow.dataset.outcome import Outcome

_NEVER_SCARCE_SHARE = 0.05
_ENOUGH_EXPECTED_BADS = 50
_POOL = -1


def are_scarce(weight: Floats | float, outcome: Outcome, fewest_rows: float) -> Mask:
    """Whether groups of these weights have too few rows to trust. The groups' own labels play no part."""
    share = weight / (outcome.goods + outcome.bads) * (1 + 1e-9)
    effective_rows = outcome.goods * outcome.scales[0] + outcome.bads * outcome.scales[1]
    return np.less(share, min(_NEVER_SCARCE_SHARE, fewest_rows / effective_rows))


def are_rare(weight: Floats, outcome: Outcome, limits: BinLimits) -> Mask:
    """Scarce, or too small a share to expect enough bads in: grouping these by their bad rate would fit noise."""
    share = weight / (outcome.goods + outcome.bads) * (1 + 1e-9)
    rarer_class = min(outcome.goods * outcome.scales[0], outcome.bads * outcome.scales[1])
    return are_scarce(weight, outcome, 2 * limits.min_count) | (
        share < min(limits.rare_share, _ENOUGH_EXPECTED_BADS / rarer_class)
    )


@dataclass(frozen=True)
class _Levels:
    """The categories that have rows. Position -1 stands for the pool of the rare ones."""

    names: list[str]
    good: Floats
    bad: Floats
    rows: Ints

    def with_pool(self, rare: Mask) -> tuple[list[int], Floats, Floats]:
        kept = sorted(np.flatnonzero(~rare).tolist(), key=self.names.__getitem__) + [_POOL] * bool(rare.any())
        return kept, np.append(self.good, self.good[rare].sum()), np.append(self.bad, self.bad[rare].sum())


def _largest_levels(levels: _Levels, rare: Mask, outcome: Outcome, settings: FeatureSettings) -> Mask:
    """Methods that ignore the label keep the largest categories, and pool the rest."""
    weight = levels.good + levels.bad
    least = 0 if settings.method == "width" else settings.min_share * (outcome.goods + outcome.bads) * (1 - 1e-9)
    rare = rare | (weight < least)
    for level in sorted(np.flatnonzero(~rare).tolist(), key=lambda level: (weight[level], levels.names[level])):
        if np.count_nonzero(~rare) + rare.any() <= settings.max_bins and (
            not rare.any() or weight[rare].sum() >= least
        ):
            break
        rare[level] = True
    return rare


def _risky_small_categories(
    levels: _Levels, groups: list[list[int]], good: Floats, bad: Floats, outcome: Outcome, settings: FeatureSettings
) -> list[Message]:
    """Remarks on categories, too small for a bin, whose risk is far from that of the bin they went into."""
    total, remarks = outcome.goods + outcome.bads, []
    weight, scale = good + bad, min(outcome.scales)
    for group in groups:
        rate = float(bad[group].sum() / weight[group].sum())
        own = bad[group] / weight[group]
        far = (own - rate) ** 2 * weight[group] * scale > 16 * rate * (1 - rate)
        far &= (weight[group] < settings.min_share * total) & (np.maximum(own, rate) > 1.5 * np.minimum(own, rate))
        remarks += [
            say(
                "Category '{name}' ({share:.1%} of rows, {own:.0%} bad) is below min_share, and went into a bin that "
                "is {rate:.0%} bad. To give it a bin, lower this feature's min_share or make it a special value.",
                name=levels.names[level],
                share=weight[level] / total,
                own=bad[level] / weight[level],
                rate=rate,
            )
            for level in np.array(group)[far].tolist()
            if level != _POOL
        ]
    return remarks


def _in_given_order(levels: _Levels, order: list[str], feature: str) -> list[int]:
    rank = {key_of(name): at for at, name in enumerate(order)}
    if absent := [name for name in levels.names if name.lower() not in rank]:
        raise WoeflowError(f"The order given for '{feature}' lacks {len(absent):,} of its categories. List them all.")
    return sorted(range(len(levels.names)), key=lambda level: rank[levels.names[level].lower()])


def _search(
    levels: _Levels, order: list[str], outcome: Outcome, settings: FeatureSettings, pure_bins: PureBins
) -> tuple[list[list[int]], Mask, list[Message]]:
    """The levels in each bin, which of them were pooled as rare, and remarks."""
    rare = np.zeros(len(levels.names), bool)
    if not order and settings.method != "distinct":
        rare = are_rare(levels.good + levels.bad, outcome, settings)
        # A few heavy rows are still a few borrowers.
        rare |= levels.rows < min(2 * settings.min_count, _NEVER_SCARCE_SHARE * len(outcome)) * (1 - 1e-9)
    unsupervised = not order and settings.method in ("quantile", "width")
    if unsupervised:
        rare = _largest_levels(levels, rare, outcome, settings)
    kept, good, bad = levels.with_pool(rare)
    if unsupervised:
        return [[level] for level in kept], rare, []
    if order:
        kept = _in_given_order(levels, order, settings.feature)
    elif settings.method != "distinct":
        kept = [kept[at] for at in np.argsort(np.round(bad[kept] / (good + bad)[kept], 12), kind="stable").tolist()]
    prebins = Prebins.from_counts(good[kept], bad[kept], outcome)
    positions = cut_positions(prebins, settings, settings.trend if order else "ascending", pure_bins)
    groups = [kept[start:end] for start, end in pairwise([0, *positions, len(kept)]) if end > start]
    return groups, rare, _risky_small_categories(levels, groups, good, bad, outcome, settings)


def _as_written(levels: _Levels, settings: FeatureSettings) -> tuple[list[list[int]], Mask, list[Message]]:
    """The user's groups, and one more for the categories that they do not list."""
    level_of = {name.lower(): level for level, name in enumerate(levels.names)}
    written = settings.groups or ()
    groups = [[level_of[key_of(name)] for name in group if key_of(name) in level_of] for group in written]
    unlisted = np.ones(len(levels.names), bool)
    unlisted[[level for group in groups for level in group]] = False
    absent = [f"'{label_of(name)}'" for group in written for name in group if key_of(name) not in level_of]
    remarks = [say("Its groups name {names}, which no training row has.", names=listed(absent, 8))] if absent else []
    return groups + [[_POOL]] * bool(unlisted.any()), unlisted, remarks


def categorical_bins(column: Labels, outcome: Outcome, settings: FeatureSettings, pure_bins: PureBins) -> Bins:
    if settings.cuts is not None:
        raise WoeflowError(
            f"'{settings.feature}' is categorical, so its override takes groups, not cuts. To cut it, list it "
            "in data.numeric."
        )
    good, bad = outcome.tally(column.codes + 1, len(column.names) + 1)
    specials = tuple({key_of(code): label_of(code) for code in settings.special_values}.values())
    at_key = {name.lower(): at for at, name in enumerate(column.names, 1)} if specials else {}
    extras = [at_key.get(code.lower()) for code in specials] + [0]
    ordinary = good + bad > 0
    ordinary[[at for at in extras if at is not None]] = False
    rows = (good + bad).astype(int) if outcome.weight is None else np.roll(column.counts(), 1)
    held = [column.names[at - 1] for at in np.flatnonzero(ordinary).tolist()]
    levels = _Levels(held, good[ordinary], bad[ordinary], rows[ordinary])

    order = [label_of(name) for name in settings.order] or (column.names if column.ordered else [])
    if settings.groups is None:
        groups, rare, remarks = _search(levels, order, outcome, settings, pure_bins)
        named = [[levels.names[level] for level in group if level != _POOL] for group in groups]
        names = [tuple(group if order else sorted(group)) for group in named]
    else:
        groups, rare, remarks = _as_written(levels, settings)
        names = [tuple(map(label_of, group)) for group in settings.groups] + [()] * bool(rare.any())
    _, level_good, level_bad = levels.with_pool(rare)
    pooled = level_good[_POOL] + level_bad[_POOL]

    def by_slot(by_level: Floats, by_name: Floats) -> tuple[float, ...]:
        in_bins = (float(by_level[group].sum()) for group in groups)
        return (*in_bins, *(0.0 if at is None else float(by_name[at]) for at in extras), 0.0)

    return Bins(
        settings.feature,
        "category",
        by_slot(level_good, good),
        by_slot(level_bad, bad),
        groups=tuple(names),
        rare=tuple(sorted(levels.names[level] for level in np.flatnonzero(rare).tolist())),
        rare_bin=next((slot for slot, group in enumerate(groups) if _POOL in group), 0),
        new_are_rare=bool(rare.any())
        and settings.unseen == "average"
        and not are_scarce(pooled, outcome, settings.min_count),
        are_unlisted=settings.groups is not None,
        ordered=bool(order),
        specials=specials,
        remarks=tuple(remarks),
    )
