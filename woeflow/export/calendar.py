"""The arithmetic of `dataset.calendar`, on dates as the numbers yyyymmdd. No engine's own date functions are alike."""

from typing import NamedTuple

from woeflow.export.steps import Expr, all_of, apply, case, step

DAYS_BEFORE_ORDINALS = 305
"""Days are counted from 1 March of the year 0, so that a leap day ends its year."""


class Date(NamedTuple):
    year: Expr
    month: Expr
    day: Expr

    @property
    def month_length(self) -> Expr:
        february = _leap_days(self.year) - _leap_days(self.year - 1) + 28
        return step("month length", case([(self.month.eq(2), february), (self.month.is_in((4, 6, 9, 11)), 30)], 31))


def _leap_days(year: Expr) -> Expr:
    return year // 4 - year // 100 + year // 400


def _days_before(months_since_march: Expr) -> Expr:
    return (months_since_march * 153 + 2) // 5


def _unpacked(date: Expr) -> Date:
    return Date(step("year", date // 10_000), step("month", date // 100 % 100), step("day", date % 100))


def date_of_count(days: Expr) -> Date:
    centuries = step("centuries", (days * 4 + 3) // 146_097)
    julian = days + centuries - centuries // 4  # With a leap day in every fourth year.
    year = step("march year", (julian * 4 + 3) // 1461)
    day = step("day of year", julian - year * 1461 // 4)
    month = (day * 5 + 2) // 153
    next_year = month // 10
    return Date(year + next_year, month + 3 - next_year * 12, day - _days_before(month) + 1)


def _count_of(date: Expr) -> Expr:
    year, month, day = _unpacked(date)
    last_year = case([(month <= 2, 1)], 0)
    year = step("march year", year - last_year)
    return step("days", year * 365 + _leap_days(year) + _days_before(month - 3 + last_year * 12) + day - 1)


def days_between(later: Expr, earlier: Expr) -> Expr:
    return _count_of(later) - _count_of(earlier)


def _whole_months(last: Date, first: Date) -> Expr:
    falls_short = all_of(last.day < first.day, last.day < last.month_length)
    return (last.year - first.year) * 12 + last.month - first.month - case([(falls_short, 1)], 0)


def months_between(later: Expr, earlier: Expr) -> Expr:
    one, other = _unpacked(later), _unpacked(earlier)
    backwards = apply("-", 0, _whole_months(other, one))
    return case([(later >= earlier, _whole_months(one, other)), (later < earlier, backwards)])
