"""Train the entry of `models` that the first argument names."""

import sys
from dataclasses import replace

from woeflow._utils import cluster
from woeflow.models.scaling import Scaling
from woeflow.pipeline.fitted import load_declined, load_discovered, load_inputs, load_samples, save_fitted
from woeflow.pipeline.params import load_params
from woeflow.pipeline.stage import run
from woeflow.training.families import takes_discovered
from woeflow.training.fit import FitSettings, fit_model, refuse_card_without_points
from woeflow.training.predictions import predict
from woeflow.training.settings import TrainSettings


def main(name: str) -> None:
    params, inputs, discovered = load_params(), load_inputs(name), load_discovered()
    samples = load_samples(discovered)
    if takes_discovered(name, params.models[name]):
        inputs = discovered.in_inputs(inputs, params.models[name])
    settings = FitSettings(
        name=name,
        options=params.models[name],
        train=params.section("train", TrainSettings),
        scaling=params.section("scaling", Scaling),
        seed=params.seed,
        on_cluster=bool(cluster.address()),
        by_length=True,
    )
    declined = load_declined(discovered, inputs.names, settings.train, params.seed)
    model, trained = fit_model(samples.pop("train"), inputs, settings, declined)
    refuse_card_without_points(model)
    held_back = {sample: predict(model.predictor, rows) for sample, rows in samples.items()}
    save_fitted(model, replace(trained, by_sample={**trained.by_sample, **held_back}))
    print(f"{name}: validation AUC {model.baseline.auc:.4f} on {len(model.features):,} features")


if __name__ == "__main__":
    run(lambda: main(sys.argv[1]))
