"""Columns whose values label a row, a person or a day, and so say nothing of the next applicant."""

import re

import numpy as np

from woeflow._utils.messages import code
from woeflow.dataset.columns import Floats, Labels
from woeflow.dataset.names import UNNAMED, perhaps_id, says_borrower, says_date, says_id, says_personal, says_quantity

IDENTIFIER = code("an identifier")
PERSONAL = code("a name or address")
CONTACT = code("e-mail addresses, phone numbers or account numbers")
FREE_TEXT = code("an identifier, a name or free text: its values hardly repeat")
RAW_DATE = code("a raw date")
FEW_VALUES = 20

_FEW_NAMES = 3
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w{2,}>?")
_IBAN = re.compile(r"[A-Z]{2}\d\d( ?[A-Z\d]{4}){2,7}( ?[A-Z\d]{1,3})?")
_DIGITS_IN_GROUPS = re.compile(r"[A-Za-z]{0,5}[-+(#_ ]{0,2}\d[-\d ()./*]*[\dXx]( ?(x|ext\.?) ?\d+)?")
_A_BAND = re.compile(r"\(?(0|\d+(00|99|01))(\.\d+)? ?- ?\d+(00|99)(\.\d+)?\)?|\d{4} ?[-/] ?(19|20)\d\d")
# The years 1998 to 2035, as SAS and Stata count days, and as Excel does.
_DAY_NUMBERS = ((13_880, 27_760), (35_796, 49_675))


def _is_contact(text: str) -> bool:
    if _EMAIL.search(text) or _IBAN.fullmatch(text):
        return True
    return sum(map(str.isdigit, text)) >= 7 and bool(_DIGITS_IN_GROUPS.fullmatch(text)) and not _A_BAND.fullmatch(text)


def are_contacts(texts: list[str]) -> bool:
    """By the values, whatever the column's name. They may stand beside placeholders, such as `none given`."""
    found = sum(map(_is_contact, texts[:500]))
    return found > _FEW_NAMES and found > 0.3 * len(texts[:500])


def _named_as_id(name: str, distinct: int, rows: int) -> bool:
    """A branch's id, with few values, is a category; a borrower's never is."""
    least_share = (0 if says_borrower(name) else 0.1) if says_id(name) else 0.9 if perhaps_id(name) else 1
    return distinct > max(FEW_VALUES, least_share * rows)


def why_labels_identify(name: str, labels: Labels) -> str | None:
    rows = labels.counts()[:-1]
    if says_personal(name) and len(labels.names) > _FEW_NAMES:
        return PERSONAL
    if len(labels.names) > FEW_VALUES and _named_as_id(name, len(labels.names), rows.sum()):
        return IDENTIFIER
    if are_contacts(labels.names):
        return CONTACT
    if len(labels.names) <= FEW_VALUES:
        return None
    others = np.sort(rows)[:-1]  # The commonest value may be a mere placeholder, such as "unknown".
    words = np.mean([label.count(" ") + 1 for label in labels.names[:1000]])
    return FREE_TEXT if others[others >= 10].sum() < 0.2 * others.sum() or words > 6 else None


def _are_day_numbers(name: str, values: Floats, distinct: Floats) -> bool:
    """Amounts hardly ever keep to so narrow a band, and are more often round."""
    low, high = np.quantile(values, [0.01, 0.99]) if says_date(name) else (distinct[0], distinct[-1])
    if says_date(name):
        return bool(len(distinct) > _FEW_NAMES and high > 10_000 and high < 60_000 and low > high - 30_000)
    within = any(first <= low and high <= last for first, last in _DAY_NUMBERS)
    return within and len(distinct) > 10 and np.mean(distinct % 10 == 0) < 0.4


def look_like_serials(distinct: Floats) -> bool:
    """Whole numbers of about one length, that are not round as amounts are."""
    return bool(distinct[0] >= 1000 and distinct[-1] < 10 * distinct[0] and np.mean(distinct % 10 == 0) < 0.3)


def why_numbers_identify(name: str, values: Floats, distinct: Floats, table_rows: int) -> str | None:
    """`values` are in the rows' order, and `distinct` ascending. Being unique is not enough: amounts often are."""
    if len(values) < FEW_VALUES or not np.isfinite(distinct[[0, -1]]).all():
        return None
    may_be_label = not says_quantity(name)
    are_whole = not (distinct % 1).any()
    if may_be_label and (are_whole or says_date(name)) and _are_day_numbers(name, values, distinct):
        return RAW_DATE
    if not are_whole:
        return None
    span, nearly_unique = distinct[-1] - distinct[0], len(distinct) > 0.9 * len(values)
    if nearly_unique and not says_id(name):
        rising = np.mean(np.diff(values) > 0)
        in_order = max(rising, np.mean(np.diff(values) < 0)) > 0.9 and (may_be_label or bool(UNNAMED.fullmatch(name)))
        if in_order or (len(distinct) == len(values) and span < 1.1 * table_rows):
            return code("a row number")
    if _named_as_id(name, len(distinct), len(values)):
        return IDENTIFIER
    if may_be_label and len(distinct) > FEW_VALUES and look_like_serials(distinct):
        if distinct[0] >= 1e9:
            return CONTACT
        if distinct[0] >= 1e5 and span < distinct[0] / 5:
            return IDENTIFIER
    return None
