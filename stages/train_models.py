"""Train the entry of `models` that the first argument names."""

import sys

from stages import do_without, run
from woeflow.bins.binning import Binning
from woeflow.core import paths
from woeflow.core.files import load
from woeflow.core.params import load_params
from woeflow.core.schema import Schema
from woeflow.models.scaling import Scaling
from woeflow.models.storage import save_model
from woeflow.training.settings import TrainSettings, family_of
from woeflow.training.train import Inputs, train_model


def main(name: str) -> None:
    params = load_params()
    settings, scaling = params.section("train", TrainSettings), params.section("scaling", Scaling)
    inputs = Inputs(
        paths.SAMPLES, load(paths.SCHEMA, Schema), load(paths.BINS, Binning), load(paths.SELECTED, list[str])
    )
    model, predictions = train_model(name, params.models.get(name), inputs, settings, scaling, params.seed)
    predictions.save(paths.PREDICTIONS / f"{name}.npz", save_model(model, paths.MODELS / name))
    print(
        f"{name}: validation AUC {model.baseline.auc:.4f} on {len(model.features):,} features, cutoff "
        f"{model.cutoff:.4f}"
    )


def from_command_line() -> None:
    name = sys.argv[1]
    if family_of(name, load_params().models.get(name)) in ("xgboost", "lightgbm"):
        do_without("sklearn")
    main(name)


if __name__ == "__main__":
    run(from_command_line)
