"""Tabulate each bin's WOE and IV, and keep the features whose IV is high enough."""

from stages import run
from woeflow.bins.binning import Binning
from woeflow.bins.settings import IvSettings
from woeflow.bins.woe import TABLE_COLUMNS, public_rows, weigh
from woeflow.core import paths
from woeflow.core.files import load, save, write_csv
from woeflow.core.params import load_params
from woeflow.core.samples import Sample
from woeflow.selection.by_iv import judge_by_iv
from woeflow.selection.verdict import Verdicts, kept_line


def main() -> None:
    params = load_params()
    settings, binning = params.section("woe_iv", IvSettings), load(paths.BINS, Binning)
    verdicts = judge_by_iv(Sample(paths.TRAIN), binning, settings, params.seed)
    rows = (row for bins in binning.bins.values() for row in public_rows(bins, weigh(bins, settings.pure_bins)))
    write_csv(paths.REPORTS / "bins.csv", TABLE_COLUMNS, rows)
    save(paths.IV_VERDICTS, verdicts, Verdicts)
    print(kept_line("IV", verdicts))


if __name__ == "__main__":
    run(main)
