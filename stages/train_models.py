"""Train the entry of `models` that the first argument names."""

import sys

from stages import do_without_scikit_learn
from woeflow.bins.binning import Binning
from woeflow.core import cluster, paths
from woeflow.core.console import plain_errors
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
        f"{name}: validation AUC {model.baseline.auc:.4f} on {len(model.features):,} features, cutoff {model.cutoff:.4f}"
    )


if __name__ == "__main__":
    with plain_errors():
        family = family_of(sys.argv[1], load_params().models.get(sys.argv[1]))
        if family in ("xgboost", "lightgbm") and not cluster.address():
            do_without_scikit_learn()
        main(sys.argv[1])
