"""What a column measures, so that only like is subtracted from like, and a ratio means something."""

import re
from dataclasses import dataclass
from math import inf
from typing import Literal

import numpy as np

from woeflow.dataset.columns import Floats, are_whole
from woeflow.dataset.names import words_of

Unit = Literal["amount", "count", "days", "months", "years", "share", "score", "other"]

_BY_NAME: dict[Unit, str] = {
    "share": r"ratio|rate|pct|perc(ent)?(age)?|share|util\w*|usage|dti|ltv|pti|apr|per|to|率|比|占比",
    "score": r"score|fico|rating|grade|rank|level|index|idx|分",
    "count": r"num|n|no|nr|number|count|cnt|times|inq\w*|calls|accounts|lines|次数|笔数|个数",
    "days": r"days?|dpd|天数?",
    "months": r"months?|mths?|mos?|term|tenor|月数|期数|期限",
    "years": r"years?|yrs?|年限|年数",
    "amount": r"amt|amnt|amount|bal|balance|income|inc|salary|wage|limit|price|cost|value|debt|assets|expenses?|rent"
    r"|payments?|pymnt|instal+ments?|annuity|revenue|sales|turnover|savings|deposits?|charges?|额度?|收入|余额|负债",
}
_CODE = r"code|cd|id|type|zip|postcode|branch|region|代码|编码"
_LARGEST: dict[Unit, float] = {"share": 300, "score": 2000, "count": 2000, "months": 1500, "years": 120, "days": 40_000}
_MANY_VALUES = 50


@dataclass(frozen=True)
class Quantity:
    name: str
    values: Floats
    """With blanks for special values."""
    unit: Unit
    size: float
    """Of a large but ordinary value."""
    positive: float
    """The share of its numbers that are above 0."""
    distinct: int

    @property
    def stem(self) -> str:
        """What BILL_AMT1 shares with BILL_AMT2."""
        return re.sub(r"[\d\s]+", " ", words_of(self.name)).strip()


def _place_in(name: str, pattern: str) -> int | None:
    found = re.search(rf"(?<![a-z])({pattern})(?![a-z])", re.sub(r"\d+", " ", words_of(name)))
    return found.start() if found else None


def _unit(name: str, distinct: Floats, size: float) -> Unit:
    """By the first word of the name that the values bear out, or else by the values."""
    places = {unit: _place_in(name, pattern) for unit, pattern in _BY_NAME.items() if size <= _LARGEST.get(unit, inf)}
    named = {unit: place for unit, place in places.items() if place is not None}
    if named:  # In debt_to_income, the middle word decides.
        return "share" if "share" in named and named.get("count") != 0 else min(named, key=named.__getitem__)
    whole = are_whole(distinct)
    if len(distinct) > _MANY_VALUES and size >= 1000:
        return "amount"
    if whole and len(distinct) <= _MANY_VALUES and size <= 30:
        return "count"
    return "share" if not whole and size <= 5 else "other"


def quantity_of(name: str, values: Floats) -> Quantity | None:
    """None for a flag, a code, a calendar year, or a column that is mostly blank."""
    filled = values[np.isfinite(values)]
    distinct = np.unique(filled)
    if len(distinct) < 4 or len(filled) < 0.3 * len(values):
        return None
    if are_whole(distinct) and (_place_in(name, _CODE) is not None or 1900 <= distinct[0] < distinct[-1] <= 2100):
        return None
    size = float(np.quantile(np.abs(filled[filled != 0]), 0.9))
    return Quantity(name, values, _unit(name, distinct, size), size, float((filled > 0).mean()), len(distinct))


def are_alike(one: Quantity, other: Quantity) -> bool:
    """Of one unit and about one size. Counts, shares and scores are of many things, so their names must agree too."""
    apart = max(one.size / other.size, other.size / one.size)
    if one.unit != other.unit:
        return False
    if one.unit in ("amount", "days", "months", "years"):
        return apart <= 10
    own, others = one.stem.split(), other.stem.split()
    shared = len(set(own) & set(others))
    return apart <= 5 and (own == others or 2 * shared > min(len(own), len(others)) > 1)


def can_divide(top: Quantity, bottom: Quantity) -> bool:
    """Like by like, or an amount by a count or a time, as in a balance for each account."""
    if bottom.positive < (0.5 if are_alike(top, bottom) else 0.8) or "score" in (top.unit, bottom.unit):
        return False
    if top.unit == "amount":
        return bottom.unit not in ("share", "other")
    if top.unit == bottom.unit:
        return are_alike(top, bottom) or top.unit in ("days", "months", "years") or top.stem == bottom.stem
    return top.unit == "count" and bottom.unit in ("days", "months", "years")
