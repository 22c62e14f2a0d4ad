"""Comparing a new batch with the development sample, from the model alone."""

from collections import Counter
from dataclasses import dataclass
from functools import partial, reduce
from math import hypot
from operator import add
from pathlib import Path

import numpy as np
import pyarrow as pa

from woeflow._utils.errors import WoeflowError
from woeflow.binning.bins import Bins
from woeflow.dataset.cells import read_labels
from woeflow.dataset.columns import Floats, Labels, is_blank, sums_by
from woeflow.dataset.outcome import Outcome
from woeflow.dataset.schema import Target
from woeflow.io import target as outcomes
from woeflow.io.applicants import Applicants
from woeflow.io.settings import ReadSettings
from woeflow.io.weights import read_weights
from woeflow.metrics.calibration import Groups
from woeflow.metrics.ranking import Ranking, upper_p
from woeflow.models.model import Model
from woeflow.models.predictor import Effects
from woeflow.models.scaling import probability
from woeflow.scoring.batches import over_batches
from woeflow.scoring.flags import Typed, flags_of
from woeflow.scoring.scores import plain_columns
from woeflow.validation.lights import Light, Limits, psi_and_light, worst

# How often, at most, all the checks of one kind together raise an alarm on a batch that has not changed.
_FALSE_ALARMS = 0.002
_FEWEST_ROWS_TO_NAME = 20
_FEWEST_PER_CLASS = 10
_UNKNOWN_SHARE = (0.05, 0.2)
_EXCESS_OF_BADS = (1.1, 1.25)


@dataclass(frozen=True, kw_only=True)
class FeatureDrift:
    feature: str
    psi: float
    points: float
    """The change in the mean score that this feature accounts for."""
    blanks: int
    unreadable: int
    unseen: int
    new_categories: dict[str, int]
    """Those with enough rows to name."""
    status: Light


@dataclass(frozen=True)
class Grade:
    band: str
    rows: float
    bads: float
    mean_pd: float
    bad_rate: float
    jeffreys_p: float


@dataclass(frozen=True, kw_only=True)
class Performance:
    rows: int
    auc: float | None
    development_auc: float
    auc_p: float | None
    auc_status: Light
    overall: Grade
    bands: list[Grade]
    calibration_status: Light


@dataclass(frozen=True, kw_only=True)
class Monitoring:
    model: str
    file: str
    rows: int
    status: Light
    score_psi: float
    score_status: Light
    mean_pd: float
    decline_rate: float
    bands: list[str]
    """Score bands, safest first."""
    development_shares: list[float]
    batch_shares: list[float]
    features: list[FeatureDrift]
    performance: Performance | None
    target: Target
    """How outcomes were read."""
    other_outcomes: int
    """Rows whose outcome is neither a bad nor a good of training."""
    outcome_status: Light


@dataclass(frozen=True)
class _Counts:
    """What is kept of some rows: sums, and three numbers a row."""

    slots: dict[str, Floats]
    sums: Counter[tuple[str, ...]]
    rows: list[tuple[Floats, Floats, np.ndarray]]

    def __add__(self, other: "_Counts") -> "_Counts":
        self.sums.update(other.sums)
        return _Counts(
            {name: each + other.slots[name] for name, each in self.slots.items()}, self.sums, self.rows + other.rows
        )


def _count(model: Model, table: pa.Table, typed: Typed) -> _Counts:
    origin, columns, every_row = model.origin, plain_columns(typed), np.ones(len(table), bool)
    effects: Effects = {}
    log_odds = model.predictor.log_odds(columns, effects)
    weights = (
        read_weights(str(origin.weight), table[origin.weight], every_row)
        if origin.weight in table.column_names
        else np.ones(len(table))
    )
    has_target = origin.target.name in table.column_names
    meaning = (
        outcomes.classify(origin.target, read_labels(table[origin.target.name]))
        if has_target
        else np.full(len(table), outcomes.BLANK, np.int8)
    )
    slots, sums = {}, Counter[tuple[str, ...]]({flag: int(rows.sum()) for flag, rows in flags_of(model, typed).items()})
    for name, column in columns.items():
        bins = model.bins[name]
        located = bins.locate(column)
        slots[name] = sums_by(located, weights, bins.size)
        sums[name, "effect"] = float(effects[name] @ weights)  # type: ignore[assignment]
        sums[name, "blank"] = int(is_blank(column.distinct() if isinstance(column, Labels) else column).sum())
        if isinstance(column, Labels):
            rows = column[located == bins.unseen_slot].counts()[:-1]
            for at in np.flatnonzero(rows):
                sums[name, "new", column.names[at]] += int(rows[at])
    return _Counts(slots, sums, [(log_odds, weights, meaning)])


def _step(value: float, limits: tuple[float, float]) -> Light:
    return "red" if value > limits[1] else "amber" if value > limits[0] else "green"


def _drift(model: Model, bins: Bins, counts: _Counts, batch: Outcome, limits: Limits) -> FeatureDrift:
    name, sums = bins.feature, counts.sums
    training_rows = sum(bins.good) * bins.scales[0] + sum(bins.bad) * bins.scales[1]
    shift, light = psi_and_light(
        bins.counts, counts.slots[name], training_rows, batch.effective_rows, limits, _FALSE_ALARMS / len(model.bins)
    )
    unreadable = sums[name, "unreadable value"]
    unseen = sum(sums[name, f"unseen {what}"] for what in ("category", "value", "blank"))
    # Training's own rarest categories show how many new ones any fresh sample brings.
    expected = len(bins.rare) / training_rows + bins.counts[bins.untrusted].sum() / bins.counts.sum()
    surprising = unreadable + unseen - expected * len(batch) - 4 * (expected * len(batch)) ** 0.5 - 2
    new = {
        key[2]: rows for key, rows in sums.most_common() if key[:2] == (name, "new") and rows >= _FEWEST_ROWS_TO_NAME
    }
    points = -model.scaling.factor * sums[name, "effect"] / float(batch.weights.sum())
    return FeatureDrift(
        feature=name,
        psi=shift,
        points=points,
        blanks=sums[name, "blank"] - unreadable,
        unreadable=unreadable,
        unseen=unseen,
        new_categories=dict(list(new.items())[:10]),
        status=worst(light, _step(surprising / len(batch), _UNKNOWN_SHARE)),
    )


def _grades(names: list[str], groups: Groups) -> list[Grade]:
    figures = zip(groups.weight, groups.bad, groups.mean_pd, groups.bad_rate, groups.jeffreys(), strict=True)
    return [Grade(name, *map(float, each)) for name, each in zip(names, figures, strict=True) if each[0]]


def _performance(model: Model, bands: list[str], log_odds: Floats, outcome: Outcome, limits: Limits) -> Performance:
    """An alarm needs a change that is both large, and beyond the noise of this batch and of the development sample."""
    baseline, chance = model.baseline, probability(log_odds)
    auc = auc_p = None
    auc_light: Light = "green"
    if min(outcome.bad.sum(), (~outcome.bad).sum()) >= _FEWEST_PER_CLASS:
        ranking = Ranking.of(log_odds, outcome)
        auc, error = ranking.auc, max(hypot(ranking.auc_error, baseline.auc_error), 1e-12)
        auc_p = upper_p((baseline.auc - auc) / error)
        auc_light = limits.light("auc_gap", baseline.auc - auc) if auc_p < _FALSE_ALARMS else "green"
    (overall,) = _grades(["all"], Groups.whole(chance, outcome))
    noise = (
        overall.mean_pd * (1 - overall.mean_pd) * (1 / baseline.effective_rows + 1 / outcome.effective_rows)
    ) ** 0.5
    beyond_noise = max(upper_p((overall.bad_rate - overall.mean_pd) / noise), overall.jeffreys_p) < _FALSE_ALARMS
    calibration = _step(overall.bad_rate / overall.mean_pd, _EXCESS_OF_BADS) if beyond_noise else "green"
    by_band = _grades(bands, Groups.of(baseline.band_of(log_odds), len(bands), chance, outcome))
    return Performance(
        rows=len(outcome),
        auc=auc,
        development_auc=baseline.auc,
        auc_p=auc_p,
        auc_status=auc_light,
        overall=overall,
        bands=by_band,
        calibration_status=calibration,
    )


def _band_names(model: Model) -> list[str]:
    edges = [f"{score:.1f}" for score in model.scaling.score(np.array(model.baseline.band_edges))]
    return [
        f"{low} – {high}" if low and high else f"≥ {low}" if low else f"< {high}" if high else "all"
        for high, low in zip(["", *edges], [*edges, ""], strict=True)
    ]


def monitor(model: Model, path: Path, settings: ReadSettings, limits: Limits) -> Monitoring:
    applicants = Applicants(path, settings, model.features, model.origin)
    counts = reduce(add, over_batches(partial(_count, model), applicants, "Comparing"))
    log_odds, weights, meaning = map(np.concatenate, zip(*counts.rows, strict=True))
    if not weights.any():
        raise WoeflowError(f"Every weight in {path} is 0. Give the rows weights, or leave the column out.")
    batch, known = Outcome(meaning == outcomes.BAD, weights), (meaning <= outcomes.BAD) & (weights > 0)
    other_outcomes = int((meaning == outcomes.OTHER).sum())
    # With one class missing, the unknown outcomes may well be that class under another name.
    untestable = other_outcomes > 0 and not (batch.bad.any() and (meaning == outcomes.GOOD).any())
    outcome_status: Light = "amber" if untestable else "green"
    baseline, bands = model.baseline, _band_names(model)
    shares = sums_by(baseline.band_of(log_odds), weights, len(bands)) / weights.sum()
    shift, score_light = psi_and_light(
        np.array(baseline.band_shares), shares, baseline.effective_rows, batch.effective_rows, limits, _FALSE_ALARMS
    )
    features = sorted(
        (_drift(model, bins, counts, batch, limits) for bins in model.bins.values()), key=lambda each: -each.psi
    )
    performance = (
        _performance(model, bands, log_odds[known], batch[known], limits) if known.any() and not untestable else None
    )
    lights = [score_light, outcome_status, *(each.status for each in features)]
    lights += [performance.auc_status, performance.calibration_status] if performance else []
    chance = probability(log_odds)
    mean_pd, declined = (float(np.average(each, weights=weights)) for each in (chance, chance >= model.cutoff))
    return Monitoring(
        model=model.name,
        file=path.name,
        rows=len(batch),
        status=worst(*lights),
        score_psi=shift,
        score_status=score_light,
        mean_pd=mean_pd,
        decline_rate=declined,
        bands=bands,
        development_shares=list(baseline.band_shares),
        batch_shares=shares.tolist(),
        features=features,
        performance=performance,
        target=model.origin.target,
        other_outcomes=other_outcomes,
        outcome_status=outcome_status,
    )
