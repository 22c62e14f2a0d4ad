"""32-bit floats as the decimals that they stand for, as `type_cells` takes them.

A database prints such a float as that decimal by itself. PMML engines are handed a double, with all its digits.
"""

from woeflow.export.steps import Expr, Pattern, all_of, any_of, apply, case, fits, step

_TEN_DECIMALS = Pattern("-?[0-9]+[.][0-9]{1,10}", ())  # What pypmml leaves of a DataFrame's numbers.
_DROPS_29_BITS = 2.0**29 + 1


def _in_seven_digits(number: Expr, column: str) -> Expr:
    """Blank for 0, and wherever the power of ten would not be exact."""
    size = apply("abs", number)
    size = step("size", case([(all_of(size >= 1e-16, size < 1e29), size)]), column)
    places = step("places", apply("-", 6.0, apply("floor", apply("log10", size))), column)
    up = step("scale", apply("pow", 10.0, apply("greatest", places, 0.0)), column)
    down = step("scale", apply("pow", 10.0, apply("greatest", places * -1.0, 0.0)), column)
    digits = apply("floor", apply("/", number * up, down) + 0.5)
    return step("decimal", apply("/", digits, up) * down, column)


def widened(number: Expr, text: Expr, column: str) -> Expr:
    decimal = _in_seven_digits(number, column)
    spread = decimal * _DROPS_29_BITS  # Veltkamp's splitting, which rounds to a 32-bit float's 24 bits.
    gap = step("gap", apply("abs", number - (spread - (spread - decimal))), column)
    is_cut_short = all_of(fits(text, _TEN_DECIMALS), gap < 5.1e-11, gap < apply("abs", number - decimal))
    return step("number", case([(any_of([gap.eq(0.0), is_cut_short]), decimal)], number), column)
