"""Write the model report, as one HTML page and as an Excel workbook."""

from pathlib import Path

from woeflow._utils.files import load, replacing, write_csv, write_text
from woeflow.binning.table import Binning
from woeflow.dataset.schema import Schema, Summary
from woeflow.models.folder.storage import read_model
from woeflow.pipeline import paths
from woeflow.pipeline.fitted import load_discovered, load_samples
from woeflow.pipeline.params import load_params
from woeflow.pipeline.stage import run
from woeflow.report.build import build_report
from woeflow.report.facts import Facts
from woeflow.report.notes import read_notes
from woeflow.report.page import render_html
from woeflow.report.sections import benchmark
from woeflow.report.settings import ReportSettings
from woeflow.report.workbook import write_workbook
from woeflow.selection.verdict import Decision
from woeflow.training.predictions import Predictions
from woeflow.validation.comparison import Results


def main() -> None:
    params, results, discovered = load_params(), load(paths.RESULTS, Results), load_discovered()
    settings, shown = params.section("report", ReportSettings), params.model_dump()
    shown["data"]["path"] = Path(shown["data"]["path"]).name  # A folder's name can say who the analyst is.
    if "notes" in (shown.get("report") or {}):
        shown["report"]["notes"] = Path(settings.notes).name
    saved = [name for name, result in results.models.items() if result.is_saved]
    folders = {name: paths.PREDICTIONS if name in params.models else paths.EVALUATION for name in saved}
    facts = Facts(
        settings=settings,
        params=shown,
        schema=discovered.in_schema(load(paths.SCHEMA, Schema)),
        summary=load(paths.SUMMARY, Summary),
        binning=load(paths.BINS, Binning),
        decisions=load(paths.DECISIONS, list[Decision]),
        discovered=discovered,
        results=results,
        models={name: read_model(paths.MODELS / name) for name in saved},
        predictions={name: Predictions.load(folder / f"{name}.npz") for name, folder in folders.items()},
        samples=load_samples(discovered),
        notes=read_notes(settings),
    )
    document = build_report(facts)
    write_text(paths.REPORTS / "report.html", render_html(document, settings.language))
    with replacing(paths.REPORTS / "report.xlsx") as scratch:
        write_workbook(document, settings.language, scratch)
    write_csv(paths.REPORTS / "benchmark.csv", benchmark.CSV_COLUMNS, benchmark.csv_rows(facts))
    print("Wrote reports/report.html and reports/report.xlsx")


if __name__ == "__main__":
    run(main)
