"""Giving every model the policy and its cutoff, and measuring how many it then approves."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from woeflow.dataset.sample import Sample
from woeflow.dataset.schema import Schema
from woeflow.io.inputs import barred_from_rules, scope_of
from woeflow.models.model import Model
from woeflow.models.scaling import probability
from woeflow.pipeline.params import Params
from woeflow.scoring.decisions import APPROVE, Standing, decided_by, riskiest_in, rules_in
from woeflow.training.experience import with_blanks_of_sources
from woeflow.training.policy import TrainingRows, chosen_cutoff, policy_of, with_reasons, with_rules
from woeflow.training.predictions import Predictions
from woeflow.training.settings import ModelSettings, PolicySettings, TrainSettings
from woeflow.validation.comparison import Entrant


def with_decisions(
    params: Params,
    schema: Schema,
    samples: Mapping[str, Sample],
    entrants: Mapping[str, Entrant],
    fitted: Mapping[str, Model],
    predictions: Mapping[str, Predictions],
) -> tuple[dict[str, Entrant], dict[str, Model]]:
    """An entrant that is only measured has no model among the `fitted`."""
    train, scope = params.section("train", TrainSettings), scope_of(schema, samples["train"])
    policy = policy_of(params.section("policy", PolicySettings), scope, barred_from_rules(schema))
    models = {
        name: with_reasons(
            with_blanks_of_sources(with_rules(model, policy, scope), samples["train"]), train.reasons, schema.columns
        )
        for name, model in fitted.items()
    }
    any_model, outcome = next(iter(models.values())), samples["train"].outcome
    rules = {name: rules_in(any_model, sample) for name, sample in samples.items()}
    rows = TrainingRows(
        outcome, rules["train"], outcome.at_most(train.max_rows, params.seed), any_model.training.population_shift
    )
    decided = {}
    for name, entrant in entrants.items():
        own = ModelSettings.parse(params.models.get(name), f"models.{name}").cutoff
        threshold = replace(any_model.threshold, pd=entrant.cutoff, is_card=entrant.is_card)
        key = f"models.{name}.cutoff" if own else "train.cutoff"
        threshold = replace(threshold, pd=chosen_cutoff(own or train.cutoff, threshold, rows, predictions[name], key))
        rates, shift = {}, models.get(name, any_model).training.population_shift
        for part, sample in samples.items():
            chance = probability(predictions[name].by_sample[part])
            # Training's own rows are hardly ever in doubt.
            riskiest = riskiest_in(models[name], sample, chance) if name in models and part != "train" else chance
            approved = decided_by(threshold, policy, Standing(chance, riskiest, rules[part])) == APPROVE
            rates[part] = round(float(np.average(approved, weights=sample.outcome.shifted(shift).weights)), 6)
        decided[name] = replace(entrant, cutoff=threshold.pd, approval_rates=rates)
    return decided, {name: replace(model, cutoff=decided[name].cutoff) for name, model in models.items()}
