"""The most that the reader takes. Real loan files are far below these."""

from woeflow._utils.errors import WoeflowError

MAX_COLUMNS = 20_000
MAX_CELL_BYTES = 100_000
MAX_WORKBOOK_BYTES = 2 * 2**30
MAX_SHEET_CELLS = 100_000_000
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
