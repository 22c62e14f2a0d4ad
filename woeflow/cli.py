"""The `woeflow` command. Each subcommand imports what it needs when it runs, so that the others start fast."""

import atexit
import gc
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from woeflow import __version__
from woeflow._utils.console import plain_errors
from woeflow._utils.errors import WoeflowError

if TYPE_CHECKING:
    from woeflow.io.settings import ReadSettings
    from woeflow.models.model import Model

ALARM_STATUS = 3

app = typer.Typer(
    help="Credit-default modelling with DVC.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
export = typer.Typer(help="Print a points card as SQL or PMML.", no_args_is_help=True)
app.add_typer(export, name="export")

_READING = "Reading the file (worked out if not given)"
Table = Annotated[
    Path,
    Argument(
        help="CSV or TSV (also .gz or .zip), Excel, SAS, SPSS, Stata, Parquet, or a folder of Parquet files.",
        show_default=False,
    ),
]
ModelFolder = Annotated[
    Path | None, Option("--model", help="A model's folder, such as models/scorecard. By default the champion.")
]
CardFolder = Annotated[Path | None, Option("--model", help="The folder of a points card. By default the champion.")]
Encoding = Annotated[str | None, Option(help="Such as utf-8 or gbk.", rich_help_panel=_READING)]
Separator = Annotated[str | None, Option(help="Such as ';' or '\\t'.", rich_help_panel=_READING)]
HeaderRow = Annotated[
    int | None, Option(help="The row with the column names, from 1; 0 for none.", rich_help_panel=_READING)
]
Sheet = Annotated[str | None, Option(help="The sheet of a workbook.", rich_help_panel=_READING)]
Decimal = Annotated[str | None, Option(help="The decimal mark, '.' or ','.", rich_help_panel=_READING)]


def _reading(
    encoding: str | None, separator: str | None, header_row: int | None, sheet: str | None, decimal: str | None
) -> "ReadSettings":
    from woeflow.io.settings import ReadSettings

    separator = "\t" if separator == "\\t" else separator
    return ReadSettings.parse(
        {"encoding": encoding, "separator": separator, "header_row": header_row, "sheet": sheet, "decimal": decimal}
    )


def _model(folder: Path | None) -> "Model":
    from woeflow.pipeline.in_use import model_in_use

    return model_in_use(folder)


def _card(folder: Path | None) -> "Model":
    from woeflow.pipeline.in_use import card_in_use

    return card_in_use(folder)


def _print_document(text: str) -> None:
    """As UTF-8 whatever the terminal's encoding, since it is meant for a file."""
    sys.stdout.buffer.write(text.encode() + b"\n")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"woeflow {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", help="Print the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    pass


@app.command()
def init(
    folder: Annotated[Path, Argument(help="Where to make the project.", show_default=False)],
    data: Annotated[
        Path | None, Option(help="The table of past loans. Without it, the project gets the sample.")
    ] = None,
    target: Annotated[str | None, Option(help="The outcome column.")] = None,
    bad_label: Annotated[list[str] | None, Option(help="A value that means default; repeat it for several.")] = None,
    good_label: Annotated[
        list[str] | None, Option(help="With more than two outcomes, a value that means good; repeat it for several.")
    ] = None,
    id: Annotated[str | None, Option(help="The id column. By default one whose name says so.")] = None,
    date: Annotated[str | None, Option(help="The column that says when each loan was made.")] = None,
    oot_from: Annotated[
        str | None, Option(help="Hold out the loans from this day on, such as 2024-01-01. Needs --date.")
    ] = None,
    weight: Annotated[str | None, Option(help="A column of weights.")] = None,
    weight_kind: Annotated[
        Literal["sampling", "count"], Option(help="With count, a row stands for that many loans.")
    ] = "sampling",
    exclude: Annotated[
        list[str] | None,
        Option(help="A column that must not be a feature, or a pattern such as 'last_*'; repeat it for several."),
    ] = None,
    protected: Annotated[
        list[str] | None, Option(help="A protected column, beside those that are found; repeat it for several.")
    ] = None,
    benchmark: Annotated[
        list[str] | None, Option(help="A score in use today, to compare with; repeat it for several.")
    ] = None,
    encoding: Encoding = None,
    separator: Separator = None,
    header_row: HeaderRow = None,
    sheet: Sheet = None,
    decimal: Decimal = None,
    date_format: Annotated[str | None, Option(help="Such as '%d/%m/%Y'.", rich_help_panel=_READING)] = None,
) -> None:
    """Make a git and DVC project, ready for `dvc repro`."""
    from woeflow.io.settings import DataSettings
    from woeflow.io.split import SplitSettings
    from woeflow.pipeline.create import create_project

    if (data is None) != (target is None):
        raise WoeflowError("--data and --target go together. Give both, or neither for the sample.")
    roles = {
        "bad_label": bad_label,
        "good_label": good_label,
        "id": id,
        "date": date,
        "date_format": date_format,
        "weight": weight,
        "exclude": exclude,
        "protected": protected,
        "benchmark": benchmark,
    }
    if data is None and (given := [key for key, value in (roles | {"oot_from": oot_from}).items() if value]):
        raise WoeflowError(f"--{given[0].replace('_', '-')} is for your own table. Give --data and --target too.")
    table = {"path": str(data), "target": target, "weight_kind": weight_kind}
    reading = _reading(encoding, separator, header_row, sheet, decimal).model_dump()
    settings = None if data is None else DataSettings.parse(reading | table | roles)
    print(create_project(folder, settings, SplitSettings.parse({"oot_from": oot_from})))


@app.command()
def upgrade(folder: Annotated[Path, Argument(help="The project.")] = Path()) -> None:
    """Pin this woeflow in a project. Its settings, data, and your own stages and modules stay."""
    from woeflow.pipeline.upgrade import upgrade_project

    print(upgrade_project(folder))


@app.command()
def edit(
    model: Annotated[
        str | None, Option(help="The card to edit, by its name in params.yaml. By default the champion.")
    ] = None,
    port: Annotated[int | None, Option(min=0, max=65535, help="By default a free one.")] = None,
    browser: Annotated[bool, Option(help="Open the page in your browser.")] = True,
) -> None:
    """Shape the card in a browser. Saving changes only params.yaml."""
    from woeflow.editor.server import serve

    serve(model, port, open_browser=browser)


@app.command()
def score(
    file: Table,
    output: Annotated[Path, Option("--output", "-o", help="A .csv, .xlsx or .parquet file.", show_default=False)],
    model: ModelFolder = None,
    allow_blank: Annotated[
        list[str] | None,
        Option(help="Score the file although this column is mostly blank, 0 or fractions.", metavar="COLUMN"),
    ] = None,
    encoding: Encoding = None,
    separator: Separator = None,
    header_row: HeaderRow = None,
    sheet: Sheet = None,
    decimal: Decimal = None,
) -> None:
    """Give each applicant a PD, a score, a decision and reasons."""
    from woeflow.scoring.score_file import score_file

    reading = _reading(encoding, separator, header_row, sheet, decimal)
    print(score_file(_model(model), file, output, reading, allow_blank or ()))


@app.command()
def monitor(
    file: Table,
    model: ModelFolder = None,
    output: Annotated[Path, Option("--output", "-o", help="Writes OUTPUT.html and OUTPUT.json.")] = Path("monitor"),
    fail_on: Annotated[
        Literal["amber", "red", "never"], Option(help=f"Exit with status {ALARM_STATUS} from this light on.")
    ] = "red",
    psi: Annotated[
        tuple[float, float] | None, Option(help="Where PSI turns amber, and red. By default 0.1 0.25.")
    ] = None,
    auc_gap: Annotated[
        tuple[float, float] | None, Option(help="Where a fall in AUC turns amber, and red. By default 0.05 0.1.")
    ] = None,
    language: Annotated[Literal["en", "zh"], Option(help="The page's language.")] = "en",
    encoding: Encoding = None,
    separator: Separator = None,
    header_row: HeaderRow = None,
    sheet: Sheet = None,
    decimal: Decimal = None,
) -> None:
    """Compare a new batch with the development sample, and test the model if the batch has outcomes."""
    from woeflow._utils.files import write_json, write_text
    from woeflow.report.monitor_page import console_lines, monitoring_report
    from woeflow.report.page import render_html
    from woeflow.scoring.score_file import refuse_overwriting
    from woeflow.validation.lights import Limits
    from woeflow.validation.monitor import monitor as compare

    if output.is_dir():
        output /= "monitor"
    stem = output.with_suffix("") if output.suffix in (".html", ".json") else output
    page, figures = Path(f"{stem}.html"), Path(f"{stem}.json")
    for path in (page, figures):
        refuse_overwriting(file, path)
    limits = Limits.parse({name: pair for name, pair in (("psi", psi), ("auc_gap", auc_gap)) if pair})
    found = compare(_model(model), file, _reading(encoding, separator, header_row, sheet, decimal), limits)
    write_text(page, render_html(monitoring_report(found), language))
    write_json(figures, asdict(found))
    print(*console_lines(found), f"Wrote {page} and {figures}", sep="\n")
    if fail_on != "never" and found.status in (fail_on, "red"):
        raise typer.Exit(ALARM_STATUS)


@export.command()
def sql(
    dialect: Annotated[
        str, Option(help="sqlite, duckdb, postgresql, mysql, hive, spark or oracle.", show_default=False)
    ],
    table: Annotated[str, Option(help="The table of applicants, such as loans or risk.loans.", show_default=False)],
    model: CardFolder = None,
    keep: Annotated[
        list[str] | None, Option(help="A column to pass through, such as the id; repeat it for several.")
    ] = None,
    case: Annotated[
        Literal["lower", "upper"] | None,
        Option(help="Spell the columns' names in this case, as a database has them that were made without quotes."),
    ] = None,
) -> None:
    """Print one SELECT that gives score, pd, decision, the reasons and the flags."""
    from woeflow.export.sql import to_sql

    _print_document(to_sql(_card(model), dialect, table, keep or (), case))


@export.command()
def pmml(model: CardFolder = None) -> None:
    """Print a PMML 4.4 Scorecard with the decision and reason codes."""
    from woeflow.export.pmml import to_pmml

    _print_document(to_pmml(_card(model)))


def main() -> None:
    # The libraries' objects all stay until the end, so looking for garbage among them is wasted time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    with plain_errors():
        app()
