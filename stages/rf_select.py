"""Keep the features that a random forest finds most important."""

from stages import run
from woeflow.core import paths
from woeflow.core.files import load, save
from woeflow.core.params import load_params
from woeflow.core.samples import Sample
from woeflow.core.schema import Schema
from woeflow.selection.by_forest import ForestSettings, judge_by_forest
from woeflow.selection.verdict import Verdicts, kept_line


def main() -> None:
    params = load_params()
    settings, train = params.section("rf_select", ForestSettings), Sample(paths.TRAIN)
    rows, outcome = train.outcome.at_most(settings.max_rows, params.seed)
    columns = train.each_column(load(paths.SCHEMA, Schema).feature_names, rows)
    verdicts = judge_by_forest(columns, outcome, train.draws(rows), settings, params.seed)
    save(paths.FOREST_VERDICTS, verdicts, Verdicts)
    print(kept_line("The forest", verdicts))


if __name__ == "__main__":
    run(main, without=("pandas", "sklearn"))
