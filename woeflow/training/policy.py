"""What is decided after a model is fitted, and so can change without training: its cutoff, rules and reasons."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil, floor

import numpy as np

from woeflow._utils.errors import SettingError
from woeflow._utils.messages import Message
from woeflow.dataset.columns import Floats, Ints, find_column, key_of, label_of
from woeflow.dataset.formulas.tree import Formula
from woeflow.dataset.never_true import note_if_idle, refuse_own_codes
from woeflow.dataset.outcome import Outcome
from woeflow.dataset.sample import Sample
from woeflow.dataset.scope import Scope
from woeflow.models.model import Model
from woeflow.models.policy import Policy, Rule, Threshold
from woeflow.models.scaling import logit
from woeflow.models.wording import BinWording
from woeflow.scoring.decisions import NO_RULE, rules_in, typed_for_rules
from woeflow.training.predictions import Predictions
from woeflow.training.settings import Cutoff, PolicySettings, TrainSettings, Wording


def policy_of(settings: PolicySettings, scope: Scope, barred: Mapping[str, str]) -> Policy:
    rules = (
        Rule(scope.condition(each.when, f"policy.rules[{at}].when", barred), each.decision, each.reason)
        for at, each in enumerate(settings.rules)
    )
    return Policy(settings.refer_within, tuple(sorted(rules, key=lambda rule: rule.decision != "decline")))


def with_rules(model: Model, policy: Policy, scope: Scope) -> Model:
    """The model with the policy, and with all that its formulas and the rules need to be worked out from a raw row."""
    needed = scope.needed_for([*model.bins, *(name for rule in policy.rules for name in rule.when.columns)])
    codes = {name: bins.specials for name, bins in model.bins.items()}
    refuse_own_codes(needed, (rule.when for rule in policy.rules), codes)
    sources = scope.with_experience([each for each in needed if each.name not in model.bins])
    return replace(model, policy=policy, sources=tuple(sources))


def idle_rules(model: Model, samples: Collection[Sample], left_out: Collection[Formula]) -> tuple[Message, ...]:
    """A note on each rule that holds for no row, unless it repeats one by which such rows were `left_out`."""
    notes = []
    for rule in model.policy.rules:
        if rule.when.tree not in [each.tree for each in left_out]:
            tables = (typed_for_rules(model, sample, [rule]) for sample in samples)
            notes += note_if_idle("policy.rules", rule.when, tables, model.needed)
    return tuple(notes)


@dataclass(frozen=True)
class TrainingRows:
    """What an approval rate is set on."""

    outcome: Outcome
    rule: Ints
    validated: tuple[Ints | None, Outcome]
    """The rows that models are fitted on, and their outcome."""
    population_shift: float

    def scores(self, threshold: Threshold, predictions: Predictions) -> tuple[Floats, Floats, float]:
        """The scores and weights of the rows that no rule stops, and the weight of all.

        Trees spread the rows that they were grown on too widely, so all but cards go by held-out scores.
        """
        rows, outcome = (None, self.outcome) if threshold.is_card else self.validated
        log_odds = predictions.by_sample["train"] if threshold.is_card else predictions.held_out
        weights = outcome.shifted(self.population_shift).weights * ~np.isnan(log_odds)
        free = ((self.rule if rows is None else self.rule[rows]) == NO_RULE) & (weights > 0)
        return threshold.scaling.score(log_odds[free]), weights[free], float(weights.sum())


def _approving(rate: float, threshold: Threshold, scores: Floats, weights: Floats, total: float, key: str) -> Threshold:
    """The cutoff whose share of approvals, after the rules and the refer band, is nearest to `rate`."""
    if weights.sum() < rate * total:
        raise SettingError(
            f"{key} is to approve {rate:.1%}, but policy.rules leave only {weights.sum() / total:.1%}. "
            "Lower it, or loosen them."
        )
    steps, step_of_row = np.unique(-np.round(scores * threshold.steps_per_point), return_inverse=True)
    approved = np.cumsum(np.bincount(step_of_row, weights)) / total
    lowest_approved = -steps[np.abs(approved - rate).argmin()]
    return threshold.at_score((lowest_approved - threshold.steps_above_cutoff) / threshold.steps_per_point)


def _at_score(score: float, threshold: Threshold, key: str) -> Threshold:
    lowest, highest = threshold.scaling.score(logit(np.array([1.0, 0.0]))).tolist()
    lowest, highest = ceil(lowest) + 1, floor(highest)
    if not lowest <= score <= highest:
        raise SettingError(
            f"{key} is the score {score:g}, which stands for no PD: with this scaling, PDs from all but 1 to all but 0 "
            f"score from {lowest} to {highest}. Correct it."
        )
    return threshold.at_score(score)


def chosen_cutoff(
    setting: Cutoff, at_best_ks: Threshold, rows: TrainingRows, predictions: Predictions, key: str
) -> float:
    """As a PD."""
    if setting == "ks":  # On a score that can be written down, which a card's always is.
        return at_best_ks.pd if at_best_ks.is_card else at_best_ks.at_score(at_best_ks.score).pd
    if isinstance(setting, float):
        return setting
    if setting.score is not None:
        return _at_score(setting.score, at_best_ks, key).pd
    return _approving(setting.approve or 0, at_best_ks, *rows.scores(at_best_ks, predictions), key).pd


def _bin_wording(model: Model, feature: str, wording: Wording) -> BinWording:
    bins, value = model.bins[feature], wording.value
    if value is None:
        return BinWording(feature, None, wording.text)
    if bins.kind == "category":
        is_held = bins.vocabulary.get(label_of(value), -1) >= 0
    else:
        is_held = not isinstance(value, str) or key_of(value) in map(key_of, bins.specials)
    if not is_held:
        raise SettingError(
            f"train.reasons words the bin of {value!r}, but no bin of '{feature}' holds that. Correct it."
        )
    return BinWording(
        feature, label_of(value) if bins.kind == "category" or isinstance(value, str) else float(value), wording.text
    )


def with_reasons(model: Model, reasons: Sequence[Wording], columns: Collection[str]) -> Model:
    named = [(find_column(each.feature, columns, "train.reasons"), each) for each in reasons]
    by_bin = [(name, each) for name, each in named if each.blank or each.value is not None]
    return replace(
        model,
        wording={name: each.text for name, each in named if (name, each) not in by_bin},
        bin_wording=(
            *model.bin_wording,
            *(_bin_wording(model, name, each) for name, each in by_bin if name in model.bins),
        ),
    )


def with_policy(
    fitted: Model, train: TrainSettings, sample: Sample, predictions: Predictions, columns: Collection[str]
) -> Model:
    """For a card without rules."""
    rows = TrainingRows(
        sample.outcome, rules_in(fitted, sample), (None, sample.outcome), fitted.training.population_shift
    )
    cutoff = chosen_cutoff(train.cutoff, fitted.threshold, rows, predictions, "cutoff")
    return with_reasons(replace(fitted, cutoff=cutoff), train.reasons, columns)
