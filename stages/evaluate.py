"""Blend the models, give them the policy and their cutoffs, measure each on every sample, and name the champion."""

from dataclasses import replace

from woeflow._utils.files import load, save
from woeflow.dataset.schema import Schema
from woeflow.pipeline import paths
from woeflow.pipeline.deciding import with_decisions
from woeflow.pipeline.fitted import load_discovered, load_fitted, load_samples
from woeflow.pipeline.params import load_params
from woeflow.pipeline.results import write_models, write_reports
from woeflow.pipeline.stage import run
from woeflow.selection.verdict import Decision
from woeflow.training.blend import blend_models
from woeflow.training.families import in_fixed_order
from woeflow.training.policy import idle_rules
from woeflow.training.settings import BLEND, EvaluateSettings, TrainSettings
from woeflow.validation.comparison import Entrant, compare, leaderboard, with_suspects


def main() -> None:
    params, discovered = load_params(), load_discovered()
    samples, schema = load_samples(discovered), discovered.in_schema(load(paths.SCHEMA, Schema))
    train = params.section("train", TrainSettings)
    entrants, models, predictions = load_fitted(in_fixed_order(params.models))
    settings = params.section("evaluate", EvaluateSettings)
    if settings.blend and len(models) > 1:
        models[BLEND], predictions[BLEND] = blend_models(models, predictions, samples["train"], train, params.seed)
        entrants[BLEND] = Entrant.of(models[BLEND])
        predictions[BLEND].save(paths.EVALUATION / f"{BLEND}.npz")
    models = {name: discovered.worded(model) for name, model in models.items()}
    entrants, models = with_decisions(params, schema, samples, entrants, models, predictions)
    results = compare(
        entrants, predictions, {name: sample.outcome for name, sample in samples.items()}, settings.champion
    )
    results = with_suspects(results, models, samples["train"])
    results = replace(results, idle_rules=idle_rules(models[results.champion], samples.values(), schema.leave_out))
    write_models(models)
    save(paths.RESULTS, results)
    write_reports(results, models, load(paths.DECISIONS, list[Decision]), samples["train"])
    print(leaderboard(results))


if __name__ == "__main__":
    run(main)
