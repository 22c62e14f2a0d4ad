"""The compiled loops of the search for cuts.

They allocate nothing and call no numpy function, which keeps their first compilation short.
"""

from math import log

from woeflow._utils.compiled import compiled
from woeflow.dataset.columns import Floats, Ints

IMPOSSIBLE = -1e300
_TIE = 1e-11

Problem = tuple[Floats, Floats, Floats, float, tuple[float, float, float, float, float, float, float, float]]
"""The cumulative goods, bads and seen bads, the leeway, and the rules."""
Workspace = tuple[Floats, Ints, Floats, Ints]


@compiled
def best_partition(
    at: Ints,
    problem: Problem,
    direction: int,
    may_turn: bool,
    workspace: Workspace,
) -> tuple[float, int]:
    """The highest IV over all ways to cut the pre-bins at some of the positions `at`, and how many cuts it takes.

    `best[j, i, turned, k]` is the highest IV of k + 1 bins of which the last runs from at[i] to at[j];
    `origin` remembers the bin before. Bad rates first move in `direction` (0 for any), and then the
    other way if `may_turn`. Unless `seen_bad` is empty, its rates must move the same way at each cut, or against it
    by a chi-square below `leeway`. The cuts are left in `chosen`, last first.
    """
    (good, bad, seen_bad, leeway, rules), (best, origin, segment, chosen) = problem, workspace
    goods, bads, good_scale, bad_scale, min_rows, min_bads, min_chi2, smoothing = rules
    last, max_bins = len(at) - 1, best.shape[3]
    for j in range(1, last + 1):
        for i in range(j):
            g, b = good[at[j]] - good[at[i]], bad[at[j]] - bad[at[i]]
            rest = good[at[last]] + bad[at[last]] - good[at[j]] - bad[at[j]]
            segment[j, i, 0] = 0  # How many bins can end with this one.
            if g + b < min_rows or b * bad_scale < min_bads or (j < last and rest < min_rows):
                continue
            rate = b / (g + b)
            seen = (seen_bad[at[j]] - seen_bad[at[i]]) / (g + b) if len(seen_bad) else 0.0
            g, b = g * good_scale, b * bad_scale
            variance = seen * (1 - seen) / (g + b) if leeway else 0.0
            pure = 0.5 if g < _TIE or b < _TIE else 0.0
            good_share, bad_share = (g + pure) / (goods * good_scale), (b + pure) / (bads * bad_scale)
            woe = log(bad_share / good_share)
            gain = (bad_share - good_share) * woe * (smoothing if pure else 1.0)
            for k in range(max_bins):
                best[j, i, 0, k] = best[j, i, 1, k] = IMPOSSIBLE
            reach = 0
            if i == 0:
                best[j, 0, 0, 0], reach = 0.0, 1
            for h in range(i):
                bins = int(segment[i, h, 0])
                if bins == 0:
                    continue
                rise, woe_rise = rate - segment[i, h, 1], (woe - segment[i, h, 2]) * smoothing
                if direction == 0:
                    turned, allowed = 0, abs(rise) > _TIE
                else:  # Smoothing can set a pure bin's WOE against its bad rate: both must follow the trend.
                    turned = int(rise * direction < 0)
                    allowed = abs(rise) > _TIE and rise * woe_rise >= 0 and (may_turn or turned == 0)
                if allowed and len(seen_bad):
                    against = segment[i, h, 5] - seen if rise > 0 else seen - segment[i, h, 5]
                    allowed = against < -_TIE or against * against < leeway * (variance + segment[i, h, 6])
                if allowed and min_chi2 > 0:
                    g0, b0 = segment[i, h, 3], segment[i, h, 4]
                    cross = g * b0 - b * g0
                    allowed = (g + b + g0 + b0) * cross * cross >= min_chi2 * (g + b) * (g0 + b0) * (g + g0) * (b + b0)
                if not allowed:
                    continue
                bins = bins if bins < max_bins else max_bins - 1
                reach = bins + 1 if bins + 1 > reach else reach
                for before in range(turned + 1):
                    for k in range(bins):
                        if best[i, h, before, k] > best[j, i, turned, k + 1] + _TIE:
                            best[j, i, turned, k + 1] = best[i, h, before, k]
                            origin[j, i, turned, k + 1] = 2 * h + before
            for k in range(reach):
                best[j, i, 0, k] += gain
                best[j, i, 1, k] += gain
            segment[j, i, 0], segment[j, i, 1], segment[j, i, 2] = reach, rate, woe
            segment[j, i, 3], segment[j, i, 4], segment[j, i, 5], segment[j, i, 6] = g, b, seen, variance

    top, start, phase, cuts = -1.0, 0, 0, 0
    for k in range(max_bins):
        for i in range(last):
            for turned in range(2):
                if k < segment[last, i, 0] and best[last, i, turned, k] > top + _TIE:
                    top, start, phase, cuts = best[last, i, turned, k], i, turned, k
    end = last
    for k in range(cuts):
        chosen[k] = at[start]
        came_from = origin[end, start, phase, cuts - k]
        end, start, phase = start, came_from >> 1, came_from & 1
    return top, cuts


@compiled
def grow_tree(good: Floats, bad: Floats, min_rows: float, min_bads: float, leaves: Ints, gains: Floats) -> int:
    """Split the pre-bins by Gini, best split first, and return the number of leaves.

    Each row of `leaves` holds a leaf's start, end and best split.
    """
    leaves[0, 0], leaves[0, 1] = 0, len(good) - 1
    count, split = 1, 0
    while count < len(gains):
        for fresh in range(2 if count > 1 else 1):
            leaf = count - 1 if fresh else split
            start, end = leaves[leaf, 0], leaves[leaf, 1]
            bads = bad[end] - bad[start]
            rows = good[end] - good[start] + bads
            top = _TIE * rows
            gains[leaf] = 0.0
            for position in range(start + 1, end):
                left_bads = bad[position] - bad[start]
                left = good[position] - good[start] + left_bads
                if (
                    left >= min_rows
                    and rows - left >= min_rows
                    and left_bads >= min_bads
                    and bads - left_bads >= min_bads
                ):
                    excess = left_bads * rows - bads * left
                    if excess * excess > top * left * (rows - left) * rows:
                        gains[leaf] = excess * excess / (left * (rows - left) * rows)
                        top, leaves[leaf, 2] = gains[leaf] * (1 + _TIE), position
        split = 0
        for leaf in range(count):
            if gains[leaf] > gains[split] * (1 + _TIE):
                split = leaf
        if gains[split] == 0:
            break
        leaves[count, 0], leaves[count, 1] = leaves[split, 2], leaves[split, 1]
        leaves[split, 1] = leaves[split, 2]
        count += 1
    return count
