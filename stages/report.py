"""Write the model report, as one HTML page and as an Excel workbook."""

from pathlib import Path

from stages import run
from woeflow.bins.binning import Binning
from woeflow.core import paths
from woeflow.core.files import load, replacing, write_text
from woeflow.core.params import load_params
from woeflow.core.samples import scored_samples
from woeflow.core.schema import Schema, Summary
from woeflow.evaluation.predictions import Predictions
from woeflow.evaluation.results import Results
from woeflow.models.storage import read_model
from woeflow.report.build import build_report
from woeflow.report.facts import Facts
from woeflow.report.page import render_html
from woeflow.report.settings import ReportSettings
from woeflow.report.workbook import write_workbook
from woeflow.selection.verdict import Decision


def main() -> None:
    params = load_params()
    results = load(paths.EVALUATION / "results.json", Results)
    shown = params.model_dump()
    shown["data"]["path"] = Path(shown["data"]["path"]).name  # A folder's name can say who the analyst is.
    facts = Facts(
        params.section("report", ReportSettings),
        shown,
        load(paths.SCHEMA, Schema),
        load(paths.SUMMARY, Summary),
        load(paths.BINS, Binning),
        load(paths.DECISIONS, list[Decision]),
        results,
        {name: read_model(paths.MODELS / name) for name in results.models},
        {
            name: Predictions.load((paths.PREDICTIONS if name in params.models else paths.EVALUATION) / f"{name}.npz")
            for name in results.models
        },
        scored_samples(paths.SAMPLES),
    )
    document = build_report(facts)
    write_text(paths.REPORTS / "report.html", render_html(document))
    with replacing(paths.REPORTS / "report.xlsx") as scratch:
        write_workbook(document, scratch)
    print("Wrote reports/report.html and reports/report.xlsx")


if __name__ == "__main__":
    run(main)
