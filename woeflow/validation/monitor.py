"""Comparing a new batch with the development sample, from the model alone."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial, reduce
from math import exp, sqrt
from operator import add
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa

from woeflow._utils.errors import WoeflowError
from woeflow.binning.bins import Bins
from woeflow.dataset.cells import read_labels
from woeflow.dataset.columns import Floats, Labels, is_blank, sums_by
from woeflow.dataset.outcome import Outcome
from woeflow.dataset.schema import Target
from woeflow.dataset.typed import Typed
from woeflow.io import target as outcomes
from woeflow.io.applicants import Applicants
from woeflow.io.settings import ReadSettings
from woeflow.io.weights import as_counts, read_weights
from woeflow.models.model import Model
from woeflow.models.predictor import Effects
from woeflow.models.scaling import probability
from woeflow.scoring.batches import over_batches
from woeflow.scoring.decisions import DECLINE, decide, standing
from woeflow.scoring.flags import flags_of
from woeflow.scoring.scores import plain_columns
from woeflow.validation.lights import FALSE_ALARMS, Light, Limits, Status, psi_and_light, severity, step, worst
from woeflow.validation.performance import Performance, performance_of

_FEWEST_ROWS_TO_NAME = 20
_UNKNOWN_SHARE = (0.05, 0.2)
_NEW_OUTCOMES_PER_BAD = (0.05, 0.25)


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
    status: Status


@dataclass(frozen=True, kw_only=True)
class Monitoring:
    verdict: str
    """The status in words, after what was not tested."""
    model: str
    file: str
    rows: int
    status: Status
    score_psi: float
    score_status: Status
    is_weighted: bool
    mean_pd: float
    decline_rate: float
    drawn_like: Literal["development", "population"] | None
    """For a model with train.population_bad_rate: which share of bads the batch is taken to be drawn with."""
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
    new_outcomes: int
    """Those of them whose outcome training did not have at all."""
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
    loans = as_counts(str(origin.weight), weights) if origin.weight_kind == "count" else np.ones(len(table), int)
    has_target = origin.target.name in table.column_names
    labels = read_labels(table[origin.target.name]) if has_target else Labels(np.full(len(table), -1), [])
    meaning = outcomes.classify(origin.target, labels)
    slots, sums, flags = {}, Counter[tuple[str, ...]](), flags_of(model, typed)
    known_to_training = replace(origin.target, good=origin.target.good + origin.target.others)
    sums["new outcomes",] = int(loans @ (outcomes.classify(known_to_training, labels) == outcomes.OTHER))
    declined = decide(model, standing(model, typed, probability(log_odds), {})) == DECLINE
    sums["declined",] = float(weights @ declined)  # type: ignore[assignment]
    for name, bins in model.bins.items():
        column = columns[name]
        slots[name] = sums_by(bins.locate(column), weights, bins.size)
        unreadable, unseen = np.zeros((2, len(table)), bool)
        for flag, flagged in flags.items():
            if flag.feature == name:
                (unreadable if flag.fault == "unreadable value" else unseen)[flagged] = True
        sums[name, "effect"] = float(effects[name] @ weights)  # type: ignore[assignment]
        sums[name, "blank"] = int(loans @ is_blank(column))
        if isinstance(column, Labels):
            are_new = bins.are_new(column)
            unseen |= are_new
            rows = column[are_new].counts(loans[are_new].astype(np.float64))[:-1]
            for at in np.flatnonzero(rows):
                sums[name, "new", column.names[at]] += int(rows[at])
        sums[name, "unreadable"], sums[name, "unseen"] = int(loans @ unreadable), int(loans @ (unseen & ~unreadable))
    if origin.weight_kind == "count":
        log_odds, weights, meaning = log_odds.repeat(loans), np.ones(loans.sum()), meaning.repeat(loans)
    return _Counts(slots, sums, [(log_odds, weights, meaning)])


def _beyond(expected: float, found: float) -> float:
    """How far a count is above any that chance would give."""
    return found - expected - 4 * sqrt(expected) - 2


def _drift(
    model: Model, bins: Bins, counts: _Counts, batch: Outcome, limits: Limits, shift: float, judge_psi: bool
) -> FeatureDrift:
    """`shift` is the log of the weight that the development sample's bads get."""
    name, sums, development = bins.feature, counts.sums, np.add(bins.good, np.multiply(bins.bad, exp(shift)))
    training_rows = sum(bins.good) * bins.scales[0] + sum(bins.bad) * bins.scales[1]
    psi, status = psi_and_light(
        development, counts.slots[name], training_rows, batch.effective_rows, limits, FALSE_ALARMS / len(model.bins)
    )
    expected, unreadable, unseen = development / development.sum(), sums[name, "unreadable"], sums[name, "unseen"]
    # Training counted its own unreadable values as blanks, so they are news only as far as blanks have grown.
    more_blanks = float(np.clip(_beyond(expected[bins.routes[-1]] * len(batch), sums[name, "blank"]), 0, unreadable))
    # Training's own rarest categories show how many new ones any fresh sample brings.
    expected_unseen = (len(bins.rare) / training_rows + expected[bins.untrusted].sum()) * len(batch)
    new = {
        key[2]: rows for key, rows in sums.most_common() if key[:2] == (name, "new") and rows >= _FEWEST_ROWS_TO_NAME
    }
    unknown = step((more_blanks + max(_beyond(expected_unseen, unseen), 0)) / len(batch), _UNKNOWN_SHARE)
    return FeatureDrift(
        feature=name,
        psi=psi,
        points=-model.scaling.factor * sums[name, "effect"] / float(batch.weights.sum()),
        blanks=sums[name, "blank"] - unreadable,
        unreadable=unreadable,
        unseen=unseen,
        new_categories=dict(list(new.items())[:10]),
        status=worst(status if judge_psi else "green", unknown),
    )


def _band_names(model: Model) -> list[str]:
    edges = [f"{score:.1f}" for score in model.scaling.score(np.array(model.baseline.band_edges))]
    return [
        f"{low} – {high}" if low and high else f"≥ {low}" if low else f"< {high}" if high else "all"
        for high, low in zip(["", *edges], [*edges, ""], strict=True)
    ]


def _verdict(status: Status, is_tested: bool) -> str:
    words = "too few rows to tell" if status == "grey" else status
    return words if is_tested else f"performance was not tested; otherwise {words}"


def _compared(model: Model, file: str, counts: _Counts, limits: Limits, *, as_sampled: bool) -> Monitoring:
    """With `as_sampled`, the batch is taken to hold bads as the development sample did, and not as the population."""
    log_odds, weights, meaning = map(np.concatenate, zip(*counts.rows, strict=True))
    batch, known = Outcome(meaning == outcomes.BAD, weights), (meaning <= outcomes.BAD) & (weights > 0)
    other_outcomes = int((meaning == outcomes.OTHER).sum())
    # With one class missing, the unknown outcomes may well be that class under another name.
    untestable = other_outcomes > 0 and not (batch.bad.any() and (meaning == outcomes.GOOD).any())
    # Were the outcomes that training never had all bad, they would raise the bad rate by this share.
    new_outcomes = counts.sums["new outcomes",]
    at_stake = step(new_outcomes / max(int(batch.bad.sum()), 1), _NEW_OUTCOMES_PER_BAD)
    outcome_status: Light = "amber" if untestable else at_stake
    baseline, bands, to_population = model.baseline, _band_names(model), model.training.population_shift
    # Scores are compared at the batch's share of bads, and outcomes at the population's, which the PDs are for.
    development_shift, batch_shift = (0.0, to_population) if as_sampled else (to_population, 0.0)
    expected = baseline.shares_at(development_shift)
    shares = sums_by(baseline.band_of(log_odds), weights, len(bands)) / weights.sum()
    psi, score_status = psi_and_light(
        expected, shares, baseline.effective_rows, batch.effective_rows, limits, FALSE_ALARMS
    )
    # Under reject inference the bins also count the declined, so the accepted loans themselves differ from them.
    judge_psi = not model.training.inferred_rows or score_status != "green"
    features = [
        _drift(model, bins, counts, batch, limits, development_shift, judge_psi) for bins in model.bins.values()
    ]
    statuses: list[Status] = [score_status, outcome_status, *(each.status for each in features)]
    performance = None
    if known.any() and not untestable:
        outcome = Outcome(batch.bad, weights * np.where(batch.bad, exp(batch_shift), 1))[known]
        performance = performance_of(model, bands, log_odds[known], outcome, limits)
        statuses += [performance.auc_status, performance.calibration_status]
    return Monitoring(
        verdict=_verdict(worst(*statuses), performance is not None),
        model=model.name,
        file=file,
        rows=len(batch),
        status=worst(*statuses),
        score_psi=psi,
        score_status=score_status,
        is_weighted=bool((weights != 1).any()),
        mean_pd=float(np.average(probability(log_odds), weights=weights)),
        decline_rate=counts.sums["declined",] / float(weights.sum()),
        drawn_like=None if not to_population else "development" if as_sampled else "population",
        bands=bands,
        development_shares=expected.tolist(),
        batch_shares=shares.tolist(),
        features=sorted(features, key=lambda each: -each.psi),
        performance=performance,
        target=model.origin.target,
        other_outcomes=other_outcomes,
        new_outcomes=new_outcomes,
        outcome_status=outcome_status,
    )


def monitor(model: Model, path: Path, settings: ReadSettings, limits: Limits) -> Monitoring:
    applicants = Applicants(path, settings, list(model.needed.values()), model.origin)
    counts = reduce(add, over_batches(partial(_count, model), applicants, "Comparing"))
    if not any(weights.any() for _, weights, _ in counts.rows):
        raise WoeflowError(f"Every weight in {path} is 0. Give the rows weights, or leave the column out.")
    found = _compared(model, path.name, counts, limits, as_sampled=False)
    if not model.training.population_shift:
        return found
    # Only the scores can show that a batch was sampled like the development rows. Its bad rate cannot, or a
    # population that has gone bad would pass for such a sample.
    sampled = _compared(model, path.name, counts, limits, as_sampled=True)
    fits_better = sampled.score_psi < found.score_psi and severity(sampled.status) <= severity(found.status)
    return sampled if fits_better else found
