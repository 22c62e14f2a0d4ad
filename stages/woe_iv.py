"""Tabulate each bin's WOE and IV, and keep the features whose IV is high enough."""

from woeflow._utils.files import load, save, write_csv
from woeflow.binning.settings import IvSettings
from woeflow.binning.table import Binning
from woeflow.binning.woe import TABLE_COLUMNS, public_rows, woe_and_iv
from woeflow.io.samples import ParquetSample
from woeflow.pipeline import paths
from woeflow.pipeline.params import load_params
from woeflow.pipeline.stage import run
from woeflow.selection.by_iv import judge_by_iv
from woeflow.selection.verdict import Verdicts, kept_line


def main() -> None:
    params = load_params()
    settings, binning = params.section("woe_iv", IvSettings), load(paths.BINS, Binning)
    verdicts = judge_by_iv(ParquetSample(paths.TRAIN), binning, settings, params.seed)
    rows = (row for bins in binning.bins.values() for row in public_rows(bins, woe_and_iv(bins, settings.pure_bins)))
    write_csv(paths.REPORTS / "bins.csv", TABLE_COLUMNS, rows)
    save(paths.IV_VERDICTS, verdicts, Verdicts)
    print(kept_line("IV", verdicts))


if __name__ == "__main__":
    run(main)
