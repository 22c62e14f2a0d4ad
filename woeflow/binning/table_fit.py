"""Binning every feature of a prepared sample, a few columns to a task."""

from functools import partial

from woeflow.binning.binning import Binning
from woeflow.binning.bins import Bins
from woeflow.binning.fit import fit_bins
from woeflow.binning.settings import BinSettings, FeatureSettings, PureBins
from woeflow.core.columns import match_column
from woeflow.core.parallel import share_out
from woeflow.core.samples import Sample
from woeflow.core.schema import Schema


def _fit_batch(sample: Sample, pure_bins: PureBins, batch: list[FeatureSettings]) -> list[Bins]:
    columns = sample.columns([settings.feature for settings in batch])
    return [fit_bins(columns[settings.feature], sample.outcome, settings, pure_bins) for settings in batch]


def bin_sample(sample: Sample, schema: Schema, settings: BinSettings, pure_bins: PureBins) -> Binning:
    by_feature = settings.by_feature({feature.name: feature.special_values for feature in schema.features})
    batches = [[by_feature[name] for name in names] for names in sample.batches(schema.feature_names)]
    fitted = share_out(partial(_fit_batch, sample, pure_bins), batches, "Binning")
    own_trend = [
        str(match_column(each.feature, by_feature)) for each in settings.overrides if "trend" in each.model_fields_set
    ]
    return Binning({bins.feature: bins for batch in fitted for bins in batch}, by_feature, pure_bins, tuple(own_trend))
