"""Read and type the table, split its rows, and set aside the columns that cannot be features."""

from stages import run
from woeflow.core import paths
from woeflow.core.files import replacing, save
from woeflow.core.params import load_params
from woeflow.data.prepare import describe, prepare
from woeflow.data.settings import DataSettings
from woeflow.data.split import SplitSettings


def main() -> None:
    params = load_params()
    data, split = params.section("data", DataSettings), params.section("split", SplitSettings)
    declined = sorted(file for file in paths.DECLINED_FILES.glob("[!.~]*") if file.suffix not in (".md", ".dvc"))
    with replacing(paths.SAMPLES, folder=True) as folder:
        schema, summary = prepare(data, split, params.seed, declined, folder)
    save(paths.SCHEMA, schema)
    save(paths.SUMMARY, summary)
    print(describe(schema, summary))


if __name__ == "__main__":
    run(main, without=())
