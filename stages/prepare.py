"""Read and type the table, split its rows, and set aside the columns that cannot be features."""

from pathlib import Path

from woeflow._utils.files import replacing, save
from woeflow.dataset.scope import Derived
from woeflow.io.prepare import describe, prepare
from woeflow.io.settings import DataSettings
from woeflow.io.split import SplitSettings
from woeflow.pipeline import paths
from woeflow.pipeline.params import load_params
from woeflow.pipeline.stage import run
from woeflow.pipeline.tracked import refuse_tracked


def main() -> None:
    params = load_params()
    data, split = params.section("data", DataSettings), params.section("split", SplitSettings)
    declined = sorted(file for file in paths.DECLINED_FILES.glob("[!.~]*") if file.suffix not in (".md", ".dvc"))
    refuse_tracked([Path(data.path), *declined])
    with replacing(paths.SAMPLES, folder=True) as folder:
        schema, summary = prepare(data, params.entries("derive", Derived), split, params.seed, declined, folder)
    save(paths.SCHEMA, schema)
    save(paths.SUMMARY, summary)
    print(describe(schema, summary))


if __name__ == "__main__":
    run(main)
