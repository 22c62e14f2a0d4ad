"""The `discover` stage's time as the table grows past its caps: `make bench-discovery`."""

from collections.abc import Iterator

from benchmarks.projects import init, scratch, stage, write_table
from benchmarks.timing import show

# With 70% of the rows for training, the first size is just at the caps.
SIZES = ((72_000, 128), (360_000, 128), (72_000, 640))


def figures() -> Iterator[list[str]]:
    for rows, columns in SIZES:
        with scratch() as folder:
            init(folder / "project", write_table(folder / "loans", rows, columns))
            for name in ("prepare", "bin", "woe_iv", "rf_select", "merge_features"):
                stage(folder / "project", name)
            cost = stage(folder / "project", "discover")
        yield [f"{rows:,} x {columns}", f"{cost.seconds:.1f} s", f"{cost.peak_gib:.1f} GiB"]


if __name__ == "__main__":
    show(["Table", "`discover`", "Peak memory"], figures())
