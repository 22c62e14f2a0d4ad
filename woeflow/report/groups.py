"""A column's values as a few named groups of rows, none so small that it points to a borrower."""

import re
from collections.abc import Iterator
from math import floor, log10

import numpy as np

from woeflow._utils.files import PLAIN_NUMBER
from woeflow._utils.messages import Text, say
from woeflow.binning.bins import MISSING
from woeflow.dataset.columns import Column, Floats, Ints, Labels, Mask, is_blank, key_of, number_text, special_number
from woeflow.dataset.schema import Feature
from woeflow.report.periods import periods_of
from woeflow.report.privacy import is_group
from woeflow.report.ranges import figure, range_labels
from woeflow.validation.segments import band_edges

Group = tuple[Text, Mask]

FEWEST_ROWS_PER_GROUP = 30
_MOST_NUMBERS = 12
_MOST_GROUPS = 20


def special_codes(feature: Feature) -> dict[str, float]:
    """A numeric column's special values by name, as the column holds them."""
    codes = (*feature.special_values, *feature.words)
    return {code if isinstance(code, str) else number_text(float(code)): special_number(code) for code in codes}


def without_codes(column: Column, feature: Feature) -> Column:
    """With its special values blank."""
    if not isinstance(column, Labels):
        return np.where(np.isin(column, list(special_codes(feature).values())), np.nan, column)
    codes = set(map(key_of, feature.special_values))
    kept = (-1 if name.lower() in codes else at for at, name in enumerate(column.names))
    return Labels(column.spread(kept, -1, np.int32), column.names, column.ordered)


def as_numbers_if_many(training: Labels, column: Labels) -> tuple[Column, Column]:
    """Protected columns are stored as text, even ages."""
    if len(training.names) <= _MOST_NUMBERS or not all(re.match(PLAIN_NUMBER, name) for name in training.names):
        return training, column

    def numbers(labels: Labels) -> Floats:
        values = (float(name) if re.match(PLAIN_NUMBER, name) else np.nan for name in labels.names)
        return labels.spread(values, np.nan, np.float64)

    return numbers(training), numbers(column)


def _by_name(column: Labels) -> Iterator[Group]:
    def naturally(at: int) -> list[str]:
        return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", column.names[at].lower())]

    largest = np.argsort(-column.counts()[:-1], kind="stable")[:_MOST_GROUPS].tolist()
    return ((column.names[at], column.codes == at) for at in sorted(largest, key=None if column.ordered else naturally))


def _without_noise(training: Floats, column: Floats) -> tuple[Floats, Floats]:
    """A formula's values to ten digits of their usual size, so that 0.6 + 0.7 is in the same group as 1.3."""
    sizes = np.abs(training[np.abs(training) > 0])
    places = 9 - floor(log10(np.quantile(sizes, 0.9))) if len(sizes) else 0
    return training.round(max(places, 0)), column.round(max(places, 0))


def _by_size(training: Floats, column: Floats, codes: dict[str, float]) -> Iterator[Group]:
    known = training[~np.isnan(training) & ~np.isin(training, list(codes.values()))]
    if len(values := np.unique(known)) <= _MOST_NUMBERS:
        yield from ((figure(value), column == value) for value in values.tolist())
    else:
        edges, ordinary = band_edges(known), ~np.isnan(column) & ~np.isin(column, list(codes.values()))
        names, band = range_labels(edges, bool((values == values.round()).all()))[0], np.searchsorted(edges, column)
        yield from ((name, ordinary & (band == at)) for at, name in enumerate(names))
    yield from ((say("Special {code}", code=name), column == code) for name, code in codes.items())


def _by_period(column: Floats) -> Iterator[Group]:
    """From dates as the number yyyymmdd."""
    months = (12 * (column // 10_000 - 1970) + column // 100 % 100 - 1).astype("timedelta64[M]")
    if periods := periods_of({"": np.datetime64("1970-01") + months}):
        yield from ((name, periods.of_row[""] == at) for at, name in enumerate(periods.names))


def groups_of(feature: Feature, training: Column, column: Column, borrowers: Ints | None) -> list[Group]:
    """Each group that is large enough to name, then the rest together. Bands of numbers are cut on `training`."""

    def is_large(members: Mask) -> bool:
        return int(members.sum()) >= FEWEST_ROWS_PER_GROUP and is_group(members, borrowers)

    if isinstance(column, Labels):
        found = _by_name(column)
    elif feature.kind == "date":
        found = _by_period(column)
    elif feature.formula:
        found = _by_size(*_without_noise(np.asarray(training), column), {})
    else:
        found = _by_size(np.asarray(training), column, special_codes(feature))
    groups = [(name, members) for name, members in (*found, (MISSING, is_blank(column))) if is_large(members)]
    rest = ~np.any([np.zeros(len(column), bool), *(members for _, members in groups)], axis=0)
    if is_large(rest):
        return [*groups, (say("Smaller groups"), rest)]
    if groups and not is_group(rest, borrowers):  # Were these few only left out, the totals would give them away.
        _, largest = max(groups, key=lambda group: np.count_nonzero(group[1]))
        largest |= rest
    return groups
