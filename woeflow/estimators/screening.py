"""What `Scorecard` does in place of the pipeline's stages between binning and training."""

from collections.abc import Sequence

import numpy as np

from woeflow.binning.table import Binning
from woeflow.binning.woe import woe_and_iv
from woeflow.dataset.columns import Column, Labels
from woeflow.dataset.sample import Sample
from woeflow.dataset.schema import Schema
from woeflow.io.survey import MIN_TRAINING_ROWS_PER_CLASS
from woeflow.selection.leaks import LEAST_IV_OF_A_LEAK, likely_leaks
from woeflow.selection.settings import LEAK_AUC
from woeflow.training.discovery.found import Discovered
from woeflow.training.discovery.settings import DiscoverSettings, SearchInputs
from woeflow.training.inputs import ModelInputs, automatic_bins

_FEWEST_ROWS_FOR_LEAKS = 500


def _repeats(column: Column) -> bool:
    return isinstance(column, Labels) or len(np.unique(column)) <= len(column) / 2


def leaks_among(sample: Sample, binning: Binning, included: Sequence[str]) -> dict[str, str]:
    """Never all of a table's features, nor any of a table so small that a sound feature can look like one."""
    iv = {name: woe_and_iv(bins).total_iv for name, bins in binning.bins.items() if name not in included}
    strong = [name for name in iv if iv[name] > LEAST_IV_OF_A_LEAK]
    rows, bads = len(sample.outcome), int(sample.outcome.bad.sum())
    if min(bads, rows - bads) < MIN_TRAINING_ROWS_PER_CLASS:
        return {}
    if rows < _FEWEST_ROWS_FOR_LEAKS:  # scikit-learn's checks ask a classifier to learn from two distant blobs.
        strong = [name for name, column in sample.each_column(strong) if _repeats(column)]
    leaks = likely_leaks(sample, strong, binning.bins)
    return {name: str(why) for name, why in leaks.items()} if len(leaks) < len(binning.bins) else {}


def discovered_in(sample: Sample, inputs: ModelInputs, columns: list[str], most: int, seed: int) -> Discovered:
    if not most:
        return Discovered.nothing(inputs.binning)
    from woeflow.training.discovery.search import discover  # Only now, since it imports sqlglot.

    schema = Schema(inputs.origin, tuple(columns), inputs.features, {})
    search = SearchInputs.of(schema, automatic_bins(inputs.binning, sample), inputs.names, (), LEAK_AUC)
    return discover(sample, search, DiscoverSettings(max_features=most), seed)
