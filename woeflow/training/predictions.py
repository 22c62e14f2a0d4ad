"""What a trained model predicts for the prepared samples, kept for `evaluate` and `report`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from woeflow._utils.files import replacing
from woeflow.dataset.columns import Floats
from woeflow.dataset.sample import Sample
from woeflow.models.predictor import Predictor


@dataclass(frozen=True)
class _OnDisk(Mapping[str, Floats]):
    """Read at each use, so that all models' predictions for a large table are never held at once."""

    path: Path

    def __getitem__(self, sample: str) -> Floats:
        with np.load(self.path) as arrays:
            return np.asarray(arrays[sample])

    def __iter__(self) -> Iterator[str]:
        with np.load(self.path) as arrays:
            return iter([name for name in arrays if name not in ("held_out", "aucs_by_length")])

    def __len__(self) -> int:
        return len(list(iter(self)))


@dataclass(frozen=True)
class Predictions:
    """Calibrated log-odds of default."""

    by_sample: Mapping[str, Floats]
    held_out: Floats
    """For each row that models are fitted on, from a fit that never saw it; NaN where no fold held it out."""
    aucs_by_length: tuple[float, ...] = ()
    """A card's validation AUC with 1 feature, with 2, and so on."""

    def save(self, path: Path) -> None:
        with replacing(path) as scratch, scratch.open("wb") as file:
            np.savez(file, held_out=self.held_out, aucs_by_length=self.aucs_by_length, **self.by_sample)  # type: ignore[arg-type]

    @classmethod
    def load(cls, path: Path) -> "Predictions":
        arrays = _OnDisk(path)
        return cls(arrays, arrays["held_out"], tuple(arrays["aucs_by_length"].tolist()))


def predict(predictor: Predictor, sample: Sample) -> Floats:
    return sample.map_rows(predictor.log_odds, list(predictor.bins), "Predicting")
