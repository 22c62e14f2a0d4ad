"""Search the training rows for ratios, differences and two-feature terms that add to a card."""

from woeflow._utils.files import load, save, write_csv
from woeflow.io.samples import ParquetSample
from woeflow.pipeline import paths
from woeflow.pipeline.params import load_params
from woeflow.pipeline.stage import run
from woeflow.training.discovery.found import DISCOVERED_COLUMNS
from woeflow.training.discovery.search import discover
from woeflow.training.discovery.settings import DiscoverSettings, SearchInputs


def main() -> None:
    params, inputs = load_params(), load(paths.SEARCH_INPUTS, SearchInputs)
    settings = params.section("discover", DiscoverSettings)
    discovered = discover(ParquetSample(paths.TRAIN), inputs, settings, params.seed)
    rows = [each.row() for each in discovered.found]
    save(paths.DISCOVERED, discovered)
    write_csv(paths.REPORTS / "discovered.csv", DISCOVERED_COLUMNS, rows)
    print(f"Discovered {len(rows)} of at most {settings.max_features} features")
    for row in rows:
        print(f"  {row['name']} = {row['formula']}, AUC {row['gain']:+.4f}")
    if discovered.leak:
        print(f"red: {discovered.leak}")


if __name__ == "__main__":
    run(main)
