"""What is decided after a model is fitted, and so can change without training: its cutoff and its reasons."""

from collections.abc import Sequence
from dataclasses import replace

from woeflow.dataset.columns import find_column
from woeflow.models.model import Model
from woeflow.training.settings import Cutoff, Wording


def chosen_cutoff(setting: Cutoff, at_best_ks: float) -> float:
    return at_best_ks if setting == "ks" else setting


def with_policy(fitted: Model, cutoff: Cutoff, reasons: Sequence[Wording], columns: Sequence[str]) -> Model:
    wording = {find_column(each.feature, columns, "train.reasons"): each.text for each in reasons}
    return replace(fitted, cutoff=chosen_cutoff(cutoff, fitted.cutoff), wording=wording)
