"""Reading a number from a cell's text as `type_cells` does. What these steps cannot read is flagged, never misread."""

from functools import reduce
from math import isfinite
from typing import Literal

from woeflow.dataset.schema import Feature
from woeflow.export.narrow_floats import widened
from woeflow.export.steps import NO_NUMBER, NO_TEXT, Expr, Pattern, all_of, any_of, apply, case, fits, replaced, step

Types = Literal["known", "hashed", "hidden", "text"]
"""Whether an engine can tell a column of numbers from one of text: surely, mostly, not at all, or it has only text.

It matters for `9.180`, which is 9180 in some features' text, and always 9.18 in a column of numbers.
"""

_AROUND = " \xa0\u202f€£¥₹₽₩元円"
_GAPS = " \xa0\u202f'’"
_DIGIT = "[0-9]"
_LEAD = "[+-]?[1-9][0-9]{0,2}"
_LEAD_GLOBS = [f"{sign}[1-9]{_DIGIT * more}" for sign in ("", "[+-]") for more in range(3)]
_INNER_PERCENT = Pattern(".*%.+", ["*%?*"])
_PERCENT = Pattern(".*%", ["*%"])
_PADDED = Pattern(f"{_LEAD}[.]([0-9]|[0-9]{{3,}})0", ())
_SHORT_FRACTION = Pattern(f"{_LEAD}[.]([0-9]|[0-9]{{3}})?[1-9]", ())


def _three_places(marks: str) -> Pattern:
    return Pattern(f"{_LEAD}[{marks}][0-9]{{3}}", [f"{lead}[{marks}]{_DIGIT * 3}" for lead in _LEAD_GLOBS])


def _like_thousands(mark: str) -> Pattern:
    return Pattern(f"{_LEAD}[{mark}][0-9]*", [f"{lead}{mark}*" for lead in _LEAD_GLOBS], [f"*{mark}*[^0-9]*"])


def _ungrouped(mark: str, separator: str) -> Pattern:
    return Pattern(f"[^.,]*[{mark}]?[^.,]*", ["*"], [f"*{separator}*", f"*{mark}*{mark}*"])


def _grouped(separators: str, marks: str) -> Pattern:
    """In threes; with commas also in India's twos, as in 12,34,567."""
    gap, in_twos = f"[{separators}]", separators == ","
    groups = f"({gap}[0-9]{{{'2,3' if in_twos else '3'}}})*{gap}[0-9]{{3}}"
    too_short = [f"*{gap}", f"*{gap}?", f"*{gap}??", f"*{gap}[^0-9]*", f"*{gap}?[^0-9]*"]
    too_short.append(f"*{gap}??[^0-9{',' * in_twos}]*")
    return Pattern(
        f"{_LEAD}{groups}([{marks}eE][^{separators}]*)?",
        [f"{lead}{gap}*" for lead in _LEAD_GLOBS],
        [*too_short, f"*{gap}{_DIGIT * 4}*", f"*[{marks}eE]*{gap}*"],
    )


def _without(text: Expr, characters: str) -> Expr:
    return reduce(replaced, characters, text)


def _by_marks(bare: Expr, feature: Feature) -> list[tuple[Expr, Expr]]:
    """The text as a plain number: by the feature's own decimal mark, or else by the other."""
    mark, other = feature.decimal, "," if feature.decimal == "." else "."
    with_point = replaced(bare, ",", ".")
    slips = [(fits(bare, _like_thousands(other)), NO_TEXT)] if feature.reaches_thousands else []
    return [
        (fits(bare, _grouped(_GAPS, ".,")), _without(with_point, _GAPS)),
        (fits(bare, _ungrouped(mark, other)), with_point),
        (fits(bare, _grouped(other, mark)), replaced(replaced(bare, other), mark, ".")),
        (fits(bare, _grouped(mark, other)), replaced(replaced(bare, mark), other, ".")),
        *slips,
        (apply("not_null", bare), with_point),
    ]


def _within_limits(number: Expr, feature: Feature) -> Expr:
    low, high = map(float, feature.limits)
    bounds = [test for test, limit in ((number >= low, low), (number <= high, high)) if isfinite(limit)]
    return all_of(*bounds) if bounds else apply("not_null", number)


def _may_be_written(text: Expr, feature: Feature, types: Types) -> Expr:
    """Whether the likes of 45.00 and 45.5, among amounts such as 45.000, are text rather than a stored number."""
    if types == "hashed":  # Its decimals are printed padded.
        holds_text = step("holds text", apply("holds_text", value=feature.name), feature.name)
        return all_of(fits(text, _like_thousands(".")), holds_text)
    # No number is printed as 45.00, and none like 45.5 is to be expected where training's were all whole.
    return any_of(fits(text, each) for each in [_PADDED, *[_SHORT_FRACTION] * feature.whole])


def number_of(text: Expr, feature: Feature, types: Types) -> Expr:
    """Blank where the text is no number."""
    name, counts_thousands = feature.name, feature.whole and feature.reaches_thousands
    point_may_group = counts_thousands or feature.decimal == ","
    is_plain, may_be_grouped = apply("is_number", text), fits(text, _three_places("."))

    # `bare` is blank for a cell that is a number as it stands.
    stripped = apply("strip", replaced(text, "$"), value=_AROUND + "%" * (feature.percent != "unclear"))
    if point_may_group and types == "known":
        as_it_stands = [(step("holds numbers", apply("holds_numbers", value=name), name), NO_TEXT)]
    elif point_may_group and feature.reaches_thousands:
        slips = [(step("written", _may_be_written(text, feature, types), name), text)] if feature.decimal == "," else []
        as_it_stands = [(may_be_grouped, text), *slips, (is_plain, NO_TEXT)]
    else:
        as_it_stands = [(is_plain, NO_TEXT)]
    bare = step("bare", case([*as_it_stands, (fits(text, _INNER_PERCENT), text)], stripped), name)
    figures = step("figures", case([(apply("is_null", bare), text), *_by_marks(bare, feature)]), name)

    readings = []
    if feature.percent == "fraction":
        readings.append((fits(text, _PERCENT), apply("to_number", apply("concat", figures, "e-2"))))
    if counts_thousands:
        digits = apply("to_number", _without(bare, ".,"))
        thousands = step("in thousands", case([(fits(bare, _three_places(feature.decimal)), digits)]), name)
        units_fit = all_of((thousands % 1000).eq(0), _within_limits(apply("/", thousands, 1000.0), feature))
        readings.append((_within_limits(thousands, feature), case([(units_fit, NO_NUMBER)], thousands)))
    number = step("number", case(readings, apply("to_number", figures)), name)
    if point_may_group and types in ("hashed", "hidden"):
        return step("number", case([(all_of(may_be_grouped, apply("abs", number) >= 1000), NO_NUMBER)], number), name)
    return widened(number, text, name) if types == "text" else number
