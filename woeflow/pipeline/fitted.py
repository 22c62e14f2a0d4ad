"""What `merge_features` hands to each model, and what `train_models` hands to `evaluate`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow.parquet as pq

from woeflow._utils.errors import SettingError, WoeflowError
from woeflow._utils.files import load, remove, replacing, save
from woeflow.dataset.columns import require_columns
from woeflow.dataset.sample import Sample
from woeflow.io.arrow_file import arrow_file
from woeflow.io.samples import ParquetSample, scored_samples
from woeflow.models.folder.storage import read_model, save_model
from woeflow.models.model import Model
from woeflow.pipeline import paths
from woeflow.training.discovery.found import Discovered
from woeflow.training.families import family_of, is_import_path
from woeflow.training.inputs import Declined, ModelInputs
from woeflow.training.predictions import Predictions
from woeflow.training.settings import TrainSettings
from woeflow.validation.comparison import Entrant


@dataclass(frozen=True)
class _InputsFile:
    """DVC trains a model again when this changes. So it has the model's options too, all but its cutoff."""

    options: str
    inputs: ModelInputs


def save_inputs(inputs: Mapping[str, ModelInputs], models: Mapping[str, Mapping[str, Any]]) -> None:
    if all(is_import_path(family_of(name, options)) for name, options in models.items()):
        raise SettingError("`models` has no model that can be saved. Add one of woeflow's, such as `logistic: {}`.")
    with replacing(paths.MODEL_INPUTS, folder=True) as folder:
        for name, options in models.items():
            trained_with = {key: options[key] for key in sorted(options) if key != "cutoff"}
            save(folder / f"{name}.json", _InputsFile(repr(trained_with), inputs[name]))


def load_inputs(name: str) -> ModelInputs:
    return load(paths.MODEL_INPUTS / f"{name}.json", _InputsFile).inputs


def load_discovered() -> Discovered:
    return load(paths.DISCOVERED, Discovered)


def load_samples(discovered: Discovered) -> dict[str, Sample]:
    return {name: discovered.added_to(sample) for name, sample in scored_samples(paths.SAMPLES).items()}


def load_declined(discovered: Discovered, names: Sequence[str], settings: TrainSettings, seed: int) -> Declined | None:
    if settings.reject_inference == "none":
        return None
    train, test, declined = (ParquetSample(paths.SAMPLES / name) for name in ("train", "test", "declined"))
    if not len(declined):
        raise WoeflowError(
            "train.reject_inference needs declined applicants. Put their file in data/declined/, or set it to none."
        )
    for part in declined.parts:
        require_columns(
            discovered.stored_for(names), pq.read_schema(arrow_file(part)).names, "A file in data/declined/"
        )
    rows = np.sort(np.random.default_rng(seed).permutation(len(declined))[: settings.max_rows // 2])
    # Only part of the accepted loans are training rows; the declined are scaled to keep their true proportion.
    training_share = len(train) / (len(train) + len(test))
    weight = float(train.outcome.weights.mean()) * training_share * len(declined) / len(rows)
    return Declined(discovered.worked_out(names, declined.columns(discovered.stored_for(names), rows)), weight)


def save_fitted(model: Model, predictions: Predictions) -> None:
    entrant = Entrant.of(model)
    with replacing(paths.FITTED / model.name, folder=True) as folder:
        save(folder / "entrant.json", entrant)
        if entrant.is_saved:
            save_model(model, folder / "model")
    predictions.save(paths.PREDICTIONS / f"{model.name}.npz")


def load_fitted(names: Sequence[str]) -> tuple[dict[str, Entrant], dict[str, Model], dict[str, Predictions]]:
    """Each model's entrant, those models that were saved, and each model's predictions."""
    for path in (*paths.FITTED.iterdir(), *paths.PREDICTIONS.glob("*.npz")):
        if path.name.removesuffix(".npz") not in names:  # A removed model would make these folders differ in a clone.
            remove(path)
    entrants = {name: load(paths.FITTED / name / "entrant.json", Entrant) for name in names}
    models = {name: read_model(paths.FITTED / name / "model") for name in names if entrants[name].is_saved}
    return entrants, models, {name: Predictions.load(paths.PREDICTIONS / f"{name}.npz") for name in names}
