"""Each model's figures on each sample. The metrics files, the plots and the report all show these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from woeflow._utils.errors import SettingError
from woeflow._utils.messages import Message
from woeflow._utils.parallel import in_threads
from woeflow.dataset.columns import Floats
from woeflow.dataset.outcome import Outcome
from woeflow.dataset.sample import Sample
from woeflow.metrics.ranking import Ranking, delong_error, two_sided_p
from woeflow.models.additive import Card
from woeflow.models.folder.schema import can_be_saved
from woeflow.models.model import Model
from woeflow.models.scaling import probability
from woeflow.training.predictions import Predictions
from woeflow.training.settings import BEST
from woeflow.validation.too_good import TOO_GOOD_AUC, suspects_of, too_good

GRID = np.linspace(0, 1, 101)
"""Curves lie on this grid, so that they describe no single borrower."""


@dataclass(frozen=True)
class SampleResult:
    metrics: dict[str, float]
    auc_error: float
    roc: tuple[float, ...]
    """The share of bads declined when each share of goods on the grid is."""
    goods_declined: tuple[float, ...]
    """Among each share on the grid of the riskiest rows."""
    bads_declined: tuple[float, ...]
    gap_error: float | None
    """The standard error of the AUC's difference from the champion's, on the same rows."""
    p_value: float | None


@dataclass(frozen=True, kw_only=True)
class Entrant:
    """What the comparison needs to know of a model, which need not have been saved."""

    validation_auc: float
    cutoff: float
    features: int
    settings: dict[str, Any]
    is_card: bool
    is_saved: bool
    approval_rates: dict[str, float] = field(default_factory=dict)
    """By sample, once the model has its policy."""

    @classmethod
    def of(cls, model: Model) -> "Entrant":
        return cls(
            validation_auc=round(model.baseline.auc, 6),
            cutoff=model.cutoff,
            features=len(model.features),
            settings=model.training.settings,
            is_card=isinstance(model.predictor, Card),
            is_saved=can_be_saved(model),
        )


@dataclass(frozen=True, kw_only=True)
class ModelResult(Entrant):
    samples: dict[str, SampleResult]


@dataclass(frozen=True)
class Results:
    models: dict[str, ModelResult]
    """Best validation AUC first."""
    champion: str
    suspects: Sequence[str] = ()
    """The features to check, if the best model is too good to be true."""
    idle_rules: tuple[Message, ...] = ()
    """A note on each rule of the policy that holds for no row."""

    @property
    def too_good(self) -> Message | None:
        name, best = next(iter(self.models.items()))
        return too_good(name, best.validation_auc, self.suspects) if self.suspects else None

    @property
    def cards(self) -> list[str]:
        return [name for name, result in self.models.items() if result.is_card]


def metrics_of(ranking: Ranking, cutoff: float) -> dict[str, float]:
    declined, outcome = probability(ranking.scores) >= cutoff, ranking.outcome
    caught, wronged = float(ranking.bad[declined].sum()), float(ranking.good[declined].sum())
    figures = {
        "accuracy": (caught + outcome.goods - wronged) / (outcome.goods + outcome.bads),
        "precision": caught / (caught + wronged) if caught else 0.0,
        "recall": caught / outcome.bads,
        "f1": 2 * caught / (caught + wronged + outcome.bads),
        "auc": ranking.auc,
        "gini": 2 * ranking.auc - 1,
        "ks": ranking.ks,
    }
    return {name: round(value, 6) for name, value in figures.items()}


def _sample_result(
    log_odds: Floats, outcome: Outcome, cutoff: float, champion: tuple[float, Floats] | None
) -> SampleResult:
    ranking = Ranking.of(log_odds, outcome)
    placements = ranking.placements()
    gap_error = p_value = None
    if champion is not None:
        gap_error = round(delong_error(placements - champion[1], outcome), 9)
        p_value = float(f"{two_sided_p((ranking.auc - champion[0]) / gap_error):.4g}") if gap_error else 1.0
    roc, goods, bads = (
        tuple(curve.round(6).tolist()) for curve in (ranking.roc(GRID), *ranking.at_decline_rates(GRID))
    )
    return SampleResult(
        metrics_of(ranking, cutoff), round(delong_error(placements, outcome), 9), roc, goods, bads, gap_error, p_value
    )


def _champion(chosen: str, ranked: Mapping[str, Entrant]) -> str:
    saved = [name for name, entrant in ranked.items() if entrant.is_saved]
    if chosen == BEST and BEST not in saved:
        return saved[0]
    if chosen not in saved:
        fault = "which is only measured, and cannot be shipped" if chosen in ranked else "which is not among the models"
        raise SettingError(
            f"evaluate.champion is '{chosen}', {fault}. Set it to {BEST}, or to one of: {', '.join(saved)}."
        )
    return chosen


def compare(
    entrants: Mapping[str, Entrant],
    predictions: Mapping[str, Predictions],
    outcomes: Mapping[str, Outcome],
    chosen: str,
) -> Results:
    """A sample with one class has no figures."""
    ranked = sorted(entrants, key=lambda name: -entrants[name].validation_auc)
    champion = _champion(chosen, {name: entrants[name] for name in ranked})
    usable = {sample: outcome for sample, outcome in outcomes.items() if outcome.bads and outcome.goods}
    best = {
        sample: Ranking.of(predictions[champion].by_sample[sample], usable[sample])
        for sample in usable.keys() - {"train"}
    }
    to_beat = {sample: (ranking.auc, ranking.placements()) for sample, ranking in best.items()}

    def result(name: str) -> ModelResult:
        entrant, rival = entrants[name], {} if name == champion else to_beat
        samples = {
            sample: _sample_result(predictions[name].by_sample[sample], outcome, entrant.cutoff, rival.get(sample))
            for sample, outcome in usable.items()
        }
        for sample, measured in samples.items():
            measured.metrics["approval_rate"] = entrant.approval_rates[sample]
        return ModelResult(**vars(entrant), samples=samples)

    return Results(dict(zip(ranked, in_threads(result, ranked), strict=True)), champion)


def with_suspects(results: Results, saved: Mapping[str, Model], training: Sample) -> Results:
    """By the best model, champion or not: trees find leaks that a card cannot use."""
    if max(each.validation_auc for each in results.models.values()) < TOO_GOOD_AUC:
        return results
    # A model that was only measured cannot be asked, so the next best speaks for it.
    best = next(saved[name] for name in results.models if name in saved)
    return replace(results, suspects=suspects_of(best, training))


def leaderboard(results: Results) -> str:
    width = max(map(len, ["model", *results.models]))
    samples = [sample for sample in results.models[results.champion].samples if sample != "train"]
    columns = [(sample, metric) for sample in samples for metric in ("auc", "ks")]
    lines = [
        f"{'model':<{width}}  validation AUC"
        + "".join(f"{sample + ' ' + metric.upper():>10}" for sample, metric in columns)
    ]
    for name, result in results.models.items():
        figures = "".join(f"{result.samples[sample].metrics[metric]:>10.4f}" for sample, metric in columns)
        note = "  champion" if name == results.champion else "" if result.is_saved else "  measured only"
        lines.append(f"{name:<{width}}  {result.validation_auc:>14.4f}{figures}{note}")
    if results.too_good:
        lines.append(f"red: {results.too_good}")
    return "\n".join([*lines, *(f"Note: {note}" for note in results.idle_rules)])
