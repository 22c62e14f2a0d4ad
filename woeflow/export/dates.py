"""Reading a date from a cell's text: in the layout of training, or as ISO, which is how DATE columns print."""

from collections.abc import Iterator
from itertools import accumulate, product

from woeflow._utils.errors import WoeflowError
from woeflow.dataset.date_spellings import (
    FIRST_SHORT_YEAR,
    FIRST_YEAR,
    ISO,
    MONTH_NAMES,
    SERIALS,
    is_plain,
    packed_width,
    widths_of,
)
from woeflow.dataset.schema import Feature
from woeflow.export.calendar import DAYS_BEFORE_ORDINALS, Date, date_of_count
from woeflow.export.steps import Expr, Pattern, all_of, apply, as_expr, case, fits, step

Reading = tuple[Expr, Date]
"""Whether a cell has one shape, and its date if so."""

_TIME = "([ t,:]+[0-9]{1,2}:[0-9]{2}.*)?"
_TIME_GLOBS = ["", *(f"{'[ t,:]' * gap}{'[0-9]' * hour}:[0-9][0-9]*" for gap in (1, 2) for hour in (1, 2))]
_NOT_IN_PATTERNS = set("[]^\\&<")


def _date_of(numbers: dict[str, Expr]) -> Date:
    """From the number that each directive of a layout holds."""
    year = numbers.get("%Y")
    if year is None:
        century, turn = divmod(FIRST_SHORT_YEAR, 100)
        year = numbers["%y"] + case([(numbers["%y"] < turn, 100 * century + 100)], 100 * century)
    return Date(year, numbers.get("%m", as_expr(1)), numbers.get("%d", as_expr(1)))


def _shape_of(piece: str, width: int) -> str:
    """The same as a regular expression and for GLOB."""
    return "[a-z]" * width if piece in MONTH_NAMES else "[0-9]" * width if piece[0] == "%" else f"[{piece.lower()}]"


def _as_text(lower: Expr, layout: str) -> Iterator[Reading]:
    """One reading for each choice of the pieces' widths, so that every piece has a fixed place."""
    pieces, choices = zip(*widths_of(layout), strict=True)
    for widths in product(*choices):
        shape, numbers = "".join(map(_shape_of, pieces, widths)), {}
        for piece, width, start in zip(pieces, widths, accumulate(widths, initial=1), strict=False):
            part = apply("substring", lower, value=(start, width))
            if piece in MONTH_NAMES:
                names = enumerate(MONTH_NAMES[piece], 1)
                numbers["%m"] = case((part.eq(name), month) for month, name in names if len(name) == width)
            elif piece[0] == "%":
                numbers[piece] = apply("to_number", part)
        yield fits(lower, Pattern(shape + _TIME, [shape + time for time in _TIME_GLOBS])), _date_of(numbers)


def _as_number(text: Expr, layout: str, name: str) -> Iterator[Reading]:
    number = step("number", apply("to_number", text), name)

    def between(low: float, high: float) -> Expr:
        return step("count", case([(all_of(number >= low, number < high), number)]), name)

    if layout in SERIALS:
        epoch, per_day, low, high = SERIALS[layout]
        count = between(low, high)
        yield apply("not_null", count), date_of_count(count // per_day + (epoch.toordinal() + DAYS_BEFORE_ORDINALS))
    elif places := packed_width(layout):  # As a number, it may have lost a zero or gained decimals.
        digits, numbers = between(0, 10**places), {}
        for piece, (width, *_) in widths_of(layout):
            places -= width
            numbers[piece] = digits // 10**places % 10**width
        yield digits.eq(digits // 1), _date_of(numbers)


def date_of(text: Expr, lower: Expr, feature: Feature) -> Expr:
    """As yyyymmdd. Blank where the text is no date."""
    name, layout = feature.name, feature.date_layout or ISO
    if layout not in SERIALS and (not is_plain(layout) or _NOT_IN_PATTERNS & set(layout)):
        raise WoeflowError(
            f"An export cannot read the dates of '{name}', which are written as '{layout}'. Train on dates of just a "
            "year, month and day, such as 2024-01-31."
        )
    readings = list(_as_number(text, layout, name))
    for each in dict.fromkeys([layout, ISO]):
        readings += _as_text(lower, each) if each not in SERIALS else ()
    shape = step("shape", case((holds, at) for at, (holds, _) in enumerate(readings)), name)
    date = Date(
        *(
            step(part, case((shape.eq(at), getattr(date, part)) for at, (_, date) in enumerate(readings)), name)
            for part in Date._fields
        )
    )
    year, month, day = date
    exists = all_of(year >= FIRST_YEAR, month >= 1, month <= 12, day >= 1, day <= date.month_length)
    return step("date", case([(exists, year * 10_000.0 + month * 100 + day)]), name)
