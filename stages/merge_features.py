"""Merge the two selections into the list of features that the models get."""

from dataclasses import asdict

from stages import run
from woeflow.bins.binning import Binning
from woeflow.core import paths
from woeflow.core.errors import listing
from woeflow.core.files import load, save, write_csv
from woeflow.core.params import load_params
from woeflow.core.samples import Sample
from woeflow.core.schema import Schema
from woeflow.selection.merge import MergeSettings, TrainingRows, decide
from woeflow.selection.verdict import FEATURE_COLUMNS, Decision, Verdicts


def main() -> None:
    settings = load_params().section("merge_features", MergeSettings)
    schema, binning, train = load(paths.SCHEMA, Schema), load(paths.BINS, Binning), Sample(paths.TRAIN)
    by_iv, by_forest = load(paths.IV_VERDICTS, Verdicts), load(paths.FOREST_VERDICTS, Verdicts)
    rows = TrainingRows(train.each_column, lambda: train.outcome, train.dates)
    by_name = decide(by_iv, by_forest, binning.bins, binning.pure_bins, rows, settings, schema.set_aside)
    decisions = [by_name[name] for name in schema.columns]
    # The models depend on the names alone, so a new threshold that keeps the same features retrains nothing.
    selected = [decision.feature for decision in decisions if decision.selected]
    save(paths.SELECTED, selected, list[str])
    save(paths.DECISIONS, decisions, list[Decision])
    write_csv(paths.REPORTS / "features.csv", FEATURE_COLUMNS, map(asdict, decisions))
    print(f"Selected {len(selected):,} of {len(by_iv):,} features: {listing(selected)}")
    for decision in decisions:
        if decision.likely_leak:
            print(
                f"  Warning: '{decision.feature}' is a likely leak. If it is not known when a loan is decided, "
                "put it in data.exclude."
            )


if __name__ == "__main__":
    run(main)
