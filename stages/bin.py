"""Find each feature's bins on the training rows."""

from stages import run
from woeflow.binning.fit import bin_sample
from woeflow.bins.settings import BinSettings, IvSettings
from woeflow.core import paths
from woeflow.core.files import load, save
from woeflow.core.params import load_params
from woeflow.core.samples import Sample
from woeflow.core.schema import Schema


def main() -> None:
    params = load_params()
    settings, pure_bins = params.section("bin", BinSettings), params.section("woe_iv", IvSettings).pure_bins
    binning = bin_sample(Sample(paths.TRAIN), load(paths.SCHEMA, Schema), settings, pure_bins)
    save(paths.BINS, binning)
    print(f"{len(binning.bins):,} features in {sum(len(bins.shown) for bins in binning.bins.values()):,} bins")
    for name, bins in binning.bins.items():
        for remark in bins.remarks:
            print(f"  Note on '{name}': {remark}")


if __name__ == "__main__":
    run(main)
