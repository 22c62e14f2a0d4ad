"""A feature that the search could propose, its formula and name, and how far it stands out from chance."""

import re
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr

from woeflow.dataset.columns import Floats

_RESERVED = re.compile("and|or|not|is|null|in|between|case|when|then|else|end|true|false|date", re.IGNORECASE)


class Proposal(NamedTuple):
    surprise: float
    """Minus the log of its p-value, less what chance reaches among the candidates of its kind: above 0 it is real."""
    name: str
    formula: str
    kin: tuple[str, ...]
    """Its columns, and any operation. Proposals that differ only in a cut share them."""
    outside: str = ""


def quoted(column: str) -> str:
    is_plain = re.fullmatch(r"[^\W\d]\w*", column) and not _RESERVED.fullmatch(column)
    return column if is_plain else '"' + column.replace('"', '""') + '"'


def surprise_of(chi2: Floats, freedom: Floats | int) -> Floats:
    """Minus the log of a chi-square's tail, by Wilson and Hilferty's cube root, which never underflows."""
    freedom = np.maximum(freedom, 1)
    spread = 2 / (9 * freedom)
    return np.asarray(-log_ndtr((1 - spread - np.cbrt(np.maximum(chi2, 0) / freedom)) / np.sqrt(spread)))
