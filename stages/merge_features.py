"""Merge the two selections, and give each model its features and their bins."""

from woeflow._utils.errors import listing
from woeflow._utils.files import load, save, write_csv
from woeflow.binning.table import Binning
from woeflow.dataset.schema import Schema
from woeflow.io.samples import ParquetSample
from woeflow.pipeline import paths
from woeflow.pipeline.fitted import save_inputs
from woeflow.pipeline.params import load_params
from woeflow.pipeline.stage import run
from woeflow.selection.merge import decide
from woeflow.selection.settings import MergeSettings
from woeflow.selection.verdict import FEATURE_COLUMNS, Decision, Verdicts
from woeflow.training.discovery.settings import SearchInputs
from woeflow.training.inputs import automatic_bins, inputs_by_model
from woeflow.training.steering.barred import barred_after_selection


def main() -> None:
    params = load_params()
    settings = params.section("merge_features", MergeSettings)
    schema, binning, train = load(paths.SCHEMA, Schema), load(paths.BINS, Binning), ParquetSample(paths.TRAIN)
    by_iv, by_forest = load(paths.IV_VERDICTS, Verdicts), load(paths.FOREST_VERDICTS, Verdicts)
    by_name = decide(train, binning, by_iv, by_forest, settings, schema.set_aside)
    decisions = [by_name[name] for name in schema.columns]
    selected = [decision.feature for decision in decisions if decision.selected]
    barred = barred_after_selection(schema, decisions, settings)
    automatic = automatic_bins(binning, train)
    save_inputs(inputs_by_model(params.models, selected, barred, schema, binning, automatic), params.models)
    unfit = {*barred, *(each.feature for each in decisions if each.filtered_out)}
    save(paths.SEARCH_INPUTS, SearchInputs.of(schema, automatic, selected, unfit, settings.leak_auc))
    save(paths.SELECTED, selected, list[str])
    save(paths.DECISIONS, decisions, list[Decision])
    write_csv(paths.REPORTS / "features.csv", FEATURE_COLUMNS, [decision.row() for decision in decisions])
    print(f"Selected {len(selected):,} of {len(by_iv):,} features: {listing(selected)}")
    for leak in (decision for decision in decisions if decision.likely_leak):
        fate = "Forced in" if leak.selected else "Left out, unless you name it in merge_features.include"
        print(f"  {fate}: '{leak.feature}', {leak.reasons[0]}")


if __name__ == "__main__":
    run(main)
