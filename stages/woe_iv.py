"""Tabulate each bin's WOE and IV, and keep the features whose IV is high enough."""

from woeflow._utils.files import load, save, write_csv
from woeflow.binning.public import public_bins
from woeflow.binning.settings import IvSettings
from woeflow.binning.table import Binning
from woeflow.binning.woe import TABLE_COLUMNS, woe_and_iv
from woeflow.dataset.columns import match_column
from woeflow.io.samples import ParquetSample
from woeflow.pipeline import paths
from woeflow.pipeline.params import load_params
from woeflow.pipeline.stage import run
from woeflow.selection.by_iv import judge_by_iv
from woeflow.selection.settings import MergeSettings
from woeflow.selection.verdict import Verdicts, kept_line


def main() -> None:
    params = load_params()
    settings, binning = params.section("woe_iv", IvSettings), load(paths.BINS, Binning)
    train = ParquetSample(paths.TRAIN)
    verdicts = judge_by_iv(train, binning, settings)
    excluded = {match_column(name, binning.bins) for name in params.section("merge_features", MergeSettings).exclude}
    shown = public_bins(
        {name: bins for name, bins in binning.bins.items() if name not in excluded}, train, for_git=True
    )
    rows = (
        row for name, each in shown.items() for row in each.table(woe_and_iv(binning.bins[name], settings.pure_bins))
    )
    columns = TABLE_COLUMNS if train.outcome.weight is None else (*TABLE_COLUMNS, "rows")
    write_csv(paths.REPORTS / "bins.csv", columns, rows)
    save(paths.IV_VERDICTS, verdicts, Verdicts)
    print(kept_line("IV", verdicts))


if __name__ == "__main__":
    run(main)
