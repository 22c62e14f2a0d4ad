"""Keep the features that a random forest finds most important."""

from woeflow._utils.files import load, save
from woeflow.dataset.schema import Schema
from woeflow.io.samples import ParquetSample
from woeflow.pipeline import paths
from woeflow.pipeline.params import load_params
from woeflow.pipeline.stage import run
from woeflow.selection.by_forest import judge_by_forest
from woeflow.selection.settings import ForestSettings
from woeflow.selection.verdict import Verdicts, kept_line


def main() -> None:
    params = load_params()
    settings, names = params.section("rf_select", ForestSettings), load(paths.SCHEMA, Schema).feature_names
    verdicts = judge_by_forest(ParquetSample(paths.TRAIN), names, settings, params.seed)
    save(paths.FOREST_VERDICTS, verdicts, Verdicts)
    print(kept_line("The forest", verdicts))


if __name__ == "__main__":
    run(main)
