"""The most that the reader takes. Real loan files are far below these."""

from woeflow._utils.errors import WoeflowError

MAX_COLUMNS = 20_000
MAX_CELL_BYTES = 100_000
MAX_WORKBOOK_BYTES = 2 * 2**30
MAX_SHEET_CELLS = 100_000_000
ALWAYS_READ_SHEET_CELLS = 1_000_000
MAX_CELLS_PER_FILLED_CELL = 50
ALWAYS_READ_TEXT_BYTES = 256 * 2**20
ALWAYS_UNPACKED_BYTES = 64 * 2**20
MAX_UNPACK_RATIO = 200


def check_width(file: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise WoeflowError(f"{file} has {columns:,} columns, over the limit of {MAX_COLUMNS:,}. Export fewer columns.")


def cell_too_long(where: str) -> WoeflowError:
    return WoeflowError(
        f"{where} has a cell longer than the limit of {MAX_CELL_BYTES:,} bytes. "
        "Look for a quote that is never closed, or leave that column out of the export."
    )


def check_unpacked(file: str, packed: int, unpacked: int) -> None:
    if unpacked > max(ALWAYS_UNPACKED_BYTES, MAX_UNPACK_RATIO * packed):
        raise WoeflowError(
            f"{file} unpacks to over {MAX_UNPACK_RATIO} times its size, which is the limit. "
            "If you trust it, unpack it yourself and use the plain file."
        )


def check_sheet(where: str, rows: int, columns: int, filled: int) -> None:
    """A sheet is held as a full grid up to its last cell, so one stray cell far away can take gigabytes."""
    if rows * columns > max(ALWAYS_READ_SHEET_CELLS, MAX_CELLS_PER_FILLED_CELL * filled):
        raise WoeflowError(
            f"{where} reaches to row {rows:,} and column {columns:,}, but under 1 in {MAX_CELLS_PER_FILLED_CELL} "
            "of those cells is filled, the limit. Delete the stray cells far from the table (Ctrl+End finds them)."
        )
    if rows * columns > MAX_SHEET_CELLS:
        raise WoeflowError(f"{where} has over {MAX_SHEET_CELLS:,} cells, the limit. Save it as CSV.")
