"""Find each feature's bins on the training rows."""

from woeflow._utils.files import load, save
from woeflow.binning.search.fit import bin_sample
from woeflow.binning.settings import BinSettings, IvSettings
from woeflow.dataset.schema import Schema
from woeflow.io.samples import ParquetSample
from woeflow.pipeline import paths
from woeflow.pipeline.params import load_params
from woeflow.pipeline.stage import run


def main() -> None:
    params = load_params()
    settings, pure_bins = params.section("bin", BinSettings), params.section("woe_iv", IvSettings).pure_bins
    binning = bin_sample(ParquetSample(paths.TRAIN), load(paths.SCHEMA, Schema).features, settings, pure_bins)
    save(paths.BINS, binning)
    print(f"{len(binning.bins):,} features in {sum(len(bins.shown) for bins in binning.bins.values()):,} bins")
    for name, bins in binning.bins.items():
        for remark in bins.remarks:
            print(f"  Note on '{name}': {remark}")


if __name__ == "__main__":
    run(main)
