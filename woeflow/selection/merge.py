"""Merging the two selections, and the optional filters after that."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from woeflow.bins.bins import Bins
from woeflow.bins.settings import PureBins
from woeflow.bins.woe import weigh
from woeflow.core.columns import Column, Flags, Floats, find_column, is_blank, match_column, sums_by
from woeflow.core.errors import WoeflowError
from woeflow.core.outcome import Outcome
from woeflow.core.settings import Many, Settings
from woeflow.evaluation.collinearity import correlations, inflation_factors, woe_covariance
from woeflow.evaluation.ranking import Ranking
from woeflow.evaluation.stability import psi
from woeflow.selection.verdict import Decision, Verdicts


class MergeSettings(Settings):
    how: Literal["union", "intersection", "iv", "rf", "all"] = "union"
    include: Many[str] = ()
    exclude: Many[str] = ()
    max_missing: float | None = Field(None, ge=0, le=1)
    max_psi: float | None = Field(None, ge=0)
    max_correlation: float | None = Field(None, gt=0, le=1)
    max_vif: float | None = Field(None, ge=1)
    leak_auc: float = Field(0.9, gt=0.5, le=1)


@dataclass(frozen=True)
class TrainingRows:
    """What the filters look at. Nothing is read unless a filter is on."""

    columns: Callable[[Sequence[str]], Iterator[tuple[str, Column]]]
    outcome: Callable[[], Outcome]
    dates: Callable[[], NDArray[np.datetime64] | None]


def _later_half(rows: int, dates: NDArray[np.datetime64] | None) -> Flags:
    """By date, or else by place in the file."""
    late = np.zeros(rows, bool)
    late[(np.arange(rows) if dates is None else np.argsort(dates, kind="stable"))[rows // 2 :]] = True
    return late


def solo_auc(bins: Bins) -> float:
    """The training AUC of the feature's bins alone."""
    outcome = Outcome(np.repeat([False, True], bins.size), np.array(bins.good + bins.bad))
    return Ranking.of(np.tile(weigh(bins).woe, 2), outcome).auc


def _redundant(names: list[str], covariance: Floats, forced: set[str], settings: MergeSettings) -> dict[str, str]:
    """`names` are in order of merit; of two that overlap, the later one goes."""
    dropped, kept, correlation = {}, list[int](), np.round(correlations(covariance), 9)
    for at, name in enumerate(names):
        closest = max(kept, key=lambda other: abs(correlation[at, other]), default=None)
        if (
            settings.max_correlation
            and closest is not None
            and name not in forced
            and abs(correlation[at, closest]) > settings.max_correlation
        ):
            dropped[name] = (
                f"correlation {correlation[at, closest]:.2f} with {names[closest]} is above "
                f"{settings.max_correlation:g}"
            )
        else:
            kept.append(at)
    while settings.max_vif and len(kept) > 1:
        vifs = dict(zip(kept, np.round(inflation_factors(covariance[np.ix_(kept, kept)]), 9), strict=True))
        over = [at for at in kept if vifs[at] > settings.max_vif and names[at] not in forced]
        if not over:
            break
        dropped[names[over[-1]]] = f"VIF {min(vifs[over[-1]], 9999):.1f} is above {settings.max_vif:g}"
        kept.remove(over[-1])
    return dropped


def _filtered(
    names: list[str],
    forced: set[str],
    bins: Mapping[str, Bins],
    pure_bins: PureBins,
    rows: TrainingRows,
    settings: MergeSettings,
) -> dict[str, str]:
    """Why each feature that a filter drops is dropped."""
    limits = (settings.max_missing, settings.max_psi, settings.max_correlation, settings.max_vif)
    if not names or all(limit is None for limit in limits):
        return {}
    outcome, dropped, slots = rows.outcome(), {}, {}
    late = _later_half(len(outcome), rows.dates())
    for name, column in rows.columns(names):
        located = bins[name].locate(column)
        blank = float(np.average(is_blank(column), weights=outcome.weights))
        earlier, later = [sums_by(located[half], outcome.weights[half], bins[name].size) for half in (~late, late)]
        shift = psi(earlier, later, len(late) / 2, len(late) / 2)
        if name not in forced and settings.max_missing is not None and blank > settings.max_missing + 1e-12:
            dropped[name] = f"share of blanks {blank:.1%} is above {settings.max_missing:.1%}"
        elif name not in forced and settings.max_psi is not None and shift > settings.max_psi:
            dropped[name] = (
                f"unstable: PSI {shift:.3f} between the earlier and later training rows is above {settings.max_psi:g}"
            )
        else:
            slots[name] = located
    if slots and (settings.max_correlation or settings.max_vif):
        covariance = woe_covariance(list(slots.values()), [weigh(bins[name], pure_bins).woe for name in slots], outcome)
        dropped |= _redundant(list(slots), covariance, forced, settings)
    return dropped


def _named(names: Sequence[str], key: str, features: Sequence[str], set_aside: Mapping[str, str]) -> set[str]:
    for name in names:
        if key == "include" and (column := match_column(name, set_aside)):
            raise WoeflowError(
                f"merge_features.include names '{column}', which was set aside ({set_aside[column]}). "
                "Take it off that list or, if it is a feature, list it in data.numeric or data.categorical and "
                "in no other role."
            )
    return {find_column(name, [*features, *set_aside], f"merge_features.{key}") for name in names}


def decide(
    by_iv: Verdicts,
    by_forest: Verdicts,
    bins: Mapping[str, Bins],
    pure_bins: PureBins,
    rows: TrainingRows,
    settings: MergeSettings,
    set_aside: Mapping[str, str],
) -> dict[str, Decision]:
    features = list(by_iv)
    forced, barred = (_named(getattr(settings, key), key, features, set_aside) for key in ("include", "exclude"))
    if both := forced & barred:
        raise WoeflowError(
            f"'{min(both)}' is in both merge_features.include and merge_features.exclude. Keep it in one."
        )

    def passes(name: str) -> bool:
        iv, forest = by_iv[name].kept, by_forest[name].kept
        return {"union": iv or forest, "intersection": iv and forest, "iv": iv, "rf": forest, "all": True}[settings.how]

    chosen = [name for name in features if name in forced or (passes(name) and name not in barred)]
    by_merit = sorted(chosen, key=lambda name: (name not in forced, -round(by_iv[name].figure, 9)))
    dropped = _filtered(by_merit, forced, bins, pure_bins, rows, settings)
    selected = set(chosen) - set(dropped)
    if not selected:
        best = max(features, key=lambda name: by_iv[name].figure)
        raise WoeflowError(
            f"No feature survives selection. The strongest is '{best}': "
            f"{dropped.get(best) or by_iv[best].reason}. Lower woe_iv.threshold, "
            "loosen merge_features (`how: all` keeps every feature), or name features in merge_features.include."
        )
    decisions = {name: Decision(name, None, None, False, f"set aside: {reason}") for name, reason in set_aside.items()}
    for name in features:
        auc = solo_auc(bins[name])
        leak = auc >= settings.leak_auc and by_iv[name].kept
        first = (
            "forced in by merge_features.include"
            if name in forced
            else "forced out by merge_features.exclude"
            if name in barred
            else dropped.get(name)
        )
        reasons = [
            first or (f"merge_features.how is {settings.how}" if settings.how != "union" else None),
            by_iv[name].reason,
            by_forest[name].reason,
            f"likely leak: alone it has AUC {auc:.2f}, too good to be true unless it is known when the loan is decided"
            if leak
            else None,
        ]
        decisions[name] = Decision(
            name, by_iv[name].figure, by_forest[name].figure, name in selected, "; ".join(filter(None, reasons)), leak
        )
    return decisions
