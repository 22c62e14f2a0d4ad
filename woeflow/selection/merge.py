"""Merging the two selections, and the optional filters after that."""

from collections.abc import Mapping, Sequence

import numpy as np

from woeflow._utils.errors import WoeflowError
from woeflow._utils.messages import Message, say
from woeflow.binning.table import Binning
from woeflow.binning.woe import woe_and_iv
from woeflow.dataset.columns import Floats, find_column, is_blank, match_column
from woeflow.dataset.sample import Sample
from woeflow.metrics.collinearity import correlations, inflation_factors, woe_covariance
from woeflow.metrics.stability import later_half, psi_between_halves
from woeflow.selection.leaks import LEAST_IV_OF_A_LEAK, likely_leaks
from woeflow.selection.settings import MergeSettings
from woeflow.selection.verdict import Decision, Verdicts


def _redundant(names: list[str], covariance: Floats, forced: set[str], settings: MergeSettings) -> dict[str, Message]:
    """`names` are in order of merit; of two that overlap, the later one goes."""
    dropped, kept, correlation = {}, list[int](), np.round(correlations(covariance), 9)
    limit = settings.max_correlation
    for at, name in enumerate(names):
        closest = max(kept, key=lambda other: abs(correlation[at, other]), default=None)
        if limit and closest is not None and name not in forced and abs(correlation[at, closest]) > limit:
            values = {"value": correlation[at, closest], "name": names[closest], "limit": limit}
            dropped[name] = say("correlation {value:.2f} with {name} is above {limit:g}", **values)
        else:
            kept.append(at)
    while (limit := settings.max_vif) and len(kept) > 1:
        vifs = dict(zip(kept, np.round(inflation_factors(covariance[np.ix_(kept, kept)]), 9), strict=True))
        over = [at for at in kept if vifs[at] > limit and names[at] not in forced]
        if not over:
            break
        dropped[names[over[-1]]] = say("VIF {vif:.1f} is above {limit:g}", vif=min(vifs[over[-1]], 9999), limit=limit)
        kept.remove(over[-1])
    return dropped


def _filtered(
    names: list[str], forced: set[str], sample: Sample, binning: Binning, settings: MergeSettings
) -> dict[str, Message]:
    """Why each feature that a filter drops is dropped. No row is read unless a filter is on."""
    limits = (settings.max_missing, settings.max_psi, settings.max_correlation, settings.max_vif)
    if not names or all(limit is None for limit in limits):
        return {}
    outcome, bins, dropped, slots = sample.outcome, binning.bins, {}, {}
    late = later_half(len(outcome), sample.dates())
    for name, column in sample.each_column(names):
        located = bins[name].locate(column)
        blank = float(np.average(is_blank(column), weights=outcome.weights))
        shift = psi_between_halves(located, bins[name].size, outcome.weights, late)
        if name not in forced and settings.max_missing is not None and blank > settings.max_missing + 1e-12:
            dropped[name] = say(
                "share of blanks {share:.1%} is above {limit:.1%}", share=blank, limit=settings.max_missing
            )
        elif name not in forced and settings.max_psi is not None and shift > settings.max_psi:
            dropped[name] = say(
                "unstable: PSI {psi:.3f} between the earlier and later training rows is above {limit:g}",
                psi=shift,
                limit=settings.max_psi,
            )
        else:
            slots[name] = located
    if slots and (settings.max_correlation or settings.max_vif):
        woe = [woe_and_iv(bins[name], binning.pure_bins).woe for name in slots]
        dropped |= _redundant(list(slots), woe_covariance(list(slots.values()), woe, outcome), forced, settings)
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
    sample: Sample,
    binning: Binning,
    by_iv: Verdicts,
    by_forest: Verdicts,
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

    # Bins that are fitted to noise, one for each value for example, have a high AUC too.
    sound_bins = {name: bins for name, bins in binning.bins.items() if by_iv[name].kept}
    strong = [name for name in features if passes(name) or by_iv[name].figure > LEAST_IV_OF_A_LEAK]
    leaks = likely_leaks(sample, strong, sound_bins, settings.leak_auc)
    chosen = [name for name in features if name in forced or (passes(name) and name not in barred | leaks.keys())]
    by_merit = sorted(chosen, key=lambda name: (name not in forced, -round(by_iv[name].figure, 9)))
    dropped = _filtered(by_merit, forced, sample, binning, settings)
    selected = set(chosen) - set(dropped)
    if not selected:
        best = max(features, key=lambda name: by_iv[name].figure)
        raise WoeflowError(
            f"No feature survives selection. The strongest is '{best}': "
            f"{leaks.get(best) or dropped.get(best) or by_iv[best].reason}. Lower woe_iv.threshold, "
            "loosen merge_features (`how: all` keeps every feature), or name features in merge_features.include."
        )
    decisions = {
        name: Decision(name, None, None, False, (say("set aside: {why}", why=Message(why)),))
        for name, why in set_aside.items()
    }
    overruled = (
        dropped
        | dict.fromkeys(barred, say("forced out by merge_features.exclude"))
        | dict.fromkeys(forced, say("forced in by merge_features.include"))
    )
    rule = None if settings.how == "union" else say("merge_features.how is {how}", how=settings.how)
    for name in features:
        iv, forest, leak = by_iv[name], by_forest[name], leaks.get(name)
        reasons = tuple(filter(None, [leak, overruled.get(name, None if leak else rule), iv.reason, forest.reason]))
        decisions[name] = Decision(
            name, iv.figure, forest.figure, name in selected, reasons, bool(leak), name in dropped
        )
    return decisions
