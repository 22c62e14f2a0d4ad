"""What the page shows of a whole card: each feature at a glance, the Gini, and what each cutoff would do."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from woeflow.binning.bins import Bins
from woeflow.binning.public import FEWEST_BORROWERS
from woeflow.binning.woe import woe_and_iv
from woeflow.editor.alerts import alerts_of
from woeflow.editor.draft import Draft
from woeflow.editor.refitting import Fitted
from woeflow.editor.rows import Rows
from woeflow.metrics.stability import psi_between_halves
from woeflow.models.model import Model
from woeflow.report.counted_bins import CountedBins, count_bins
from woeflow.scoring.decisions import NO_RULE
from woeflow.training.policy import chosen_cutoff

_MOST_BARS = 24


def figures(values: Iterable[float]) -> list[float | None]:
    """As JSON takes them, which has no NaN."""
    return [None if value != value else round(float(value), 5) for value in values]


def gini_of(model: Model) -> float:
    return 2 * model.baseline.auc - 1


def follows_strictly(model: Model) -> bool:
    return model.training.settings.get("follow_bad_rates") != "within_chance"


def why_off_the_card(fitted: Fitted, name: str) -> str:
    if name in fitted.barred:
        return f"It {fitted.barred[name].partition('. Take it out')[0].partition('. Keep it')[0]}."
    if fitted.draft.features:
        return "It is not among the features that you chose."
    if name in fitted.model.training.left_out:
        return f"The fit left it out: {fitted.model.training.left_out[name]}."
    return f"It was not selected: {fitted.decisions[name].reason}." if name in fitted.decisions else ""


def _has_few_values(counted: CountedBins) -> bool:
    rows = counted.tallies["train"].rows
    return bool(0 < rows.sum() - rows.max() < FEWEST_BORROWERS)


def glance(rows: Rows, counted: CountedBins) -> dict[str, Any]:
    """A feature's IV, its stability between the earlier and later training rows, and its small chart."""
    bins, tally = counted.bins, counted.tallies["train"]
    slots = bins.locate(rows.sample.column(bins.feature))
    shown = counted.public.bins.shown if counted.labels and len(bins.shown) <= _MOST_BARS else []
    return {
        "name": bins.feature,
        "kind": bins.kind,
        "formula": counted.feature.formula and counted.feature.formula.text,
        # That of a feature which only a few rows have would tell their outcomes.
        "iv": None if _has_few_values(counted) else woe_and_iv(counted.observed, rows.pure_bins).total_iv,
        "psi": psi_between_halves(slots, bins.size, rows.sample.outcome.weights, rows.stored.is_late),
        "ordinary": bins.ordinary,
        "shares": figures(tally.shares[shown]),
        "rates": figures(tally.bad_rates[shown]),
    }


class Wall:
    """Every feature at a glance. Only those whose bins have changed are counted again."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[Bins, CountedBins, dict[str, Any]]] = {}

    def _update(self, rows: Rows, all_bins: Mapping[str, Bins]) -> None:
        changed = {
            name: bins
            for name, bins in all_bins.items()
            if name not in self._known or self._known[name][0] != bins or rows.features[name].formula
        }
        for name, counted in count_bins(changed, rows.features, {"train": rows.sample}).items():
            self._known[name] = (changed[name], counted, glance(rows, counted))

    def of(self, fitted: Fitted) -> list[dict[str, Any]]:
        terms, all_bins = (
            {term.bins.feature: term for term in fitted.card.terms},
            fitted.binning.bins | fitted.card.bins,
        )
        self._update(fitted.rows, all_bins)
        tiles = []
        for name in all_bins:
            _, counted, tile = self._known[name]
            if term := terms.get(name):
                points = term.by_slot[term.bins.shown]
                alerts = alerts_of(counted, term.by_slot, strictly=follows_strictly(fitted.model))
                tile = tile | {"points": [int(points.min()), int(points.max())], "alerts": alerts}
            tiles.append(tile | {"barred": name in fitted.barred})
        return tiles


def _strategy(fitted: Fitted) -> dict[str, Any]:
    """On the training rows, after the rules and the refer band: for each cutoff, from the highest down."""
    rows, threshold = fitted.training_rows, fitted.model.threshold
    outcome, is_free = rows.outcome.shifted(rows.population_shift), rows.rule == NO_RULE
    scores = fitted.model.scaling.score(fitted.predictions.by_sample["train"][is_free]).round()
    steps, step_of_row = np.unique(-scores, return_inverse=True)
    good, bad = map(np.cumsum, outcome[is_free].tally(step_of_row, len(steps)))
    is_group = np.cumsum(np.bincount(step_of_row)) >= FEWEST_BORROWERS
    return {
        "cutoffs": (-steps - threshold.steps_above_cutoff).astype(int).tolist(),
        "approved": figures((good + bad) / outcome.weights.sum()),
        "bad_rates": figures(np.where(is_group, bad / (good + bad), np.nan)),
        "bad_rate_of_all": outcome.bad_rate,
    }


def card_view(fitted: Fitted, draft: Draft, wall: Wall) -> dict[str, Any]:
    """`draft` differs from the fitted one in its cutoff and notes at most."""
    model = fitted.model
    cutoff = chosen_cutoff(draft.cutoff, model.threshold, fitted.training_rows, fitted.predictions, "The cutoff")
    return {
        "gini": gini_of(model),
        "base": fitted.card.base,
        "cutoff": replace(model, cutoff=cutoff).cutoff_score,
        "has_policy": bool(model.policy.rules or model.policy.refer_within),
        "strategy": _strategy(fitted),
        "features": wall.of(fitted),
    }
