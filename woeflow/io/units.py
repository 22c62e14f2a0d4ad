"""A row of units, or a second header, where the first loan should be."""

import re
from collections.abc import Sequence

from woeflow._utils.errors import WoeflowError
from woeflow.dataset.cells import BLANKS
from woeflow.dataset.columns import loose_name
from woeflow.io.header import HEADER_HELP, Below, Header, Row, filled
from woeflow.io.known import Known
from woeflow.io.labelled_rows import is_figure, says_note, says_total

_UNIT = re.compile(
    r"[(\[（].*[)\]）]|(in |k|t|m|000s? ?)?"
    r"([$€£¥₹%#]|usd|eur|euros?|gbp|chf|cny|rmb|jpy|inr|pln|sek|cad|aud|dm|dollars?|pounds?|currency|thousands?"
    r"|years?|yrs?|months?|mths?|weeks?|days?|per ?cent(age)?|pct|ratio|share|rate|points?|score|count|amount|units?"
    r"|id|key|code|text|string|str|char|varchar|category|categorical|label|flag|bool(ean)?|binary"
    r"|number|num(eric)?|int(eger)?\d*|float\d*|double|decimal|date|[ymd]{2,4}[-/.]?[ymd]{2}[-/.]?[ymd]{2,4}"
    r"|0 ?[/-] ?1|1/0|y/n|yes/no|true/false|jahre|monate|tage|anzahl|ans|mois|años|meses|лет|руб\.?"
    r"|[万千]?元|岁|年|个?月|天|次|笔|个|人)( ?(/|per |a )\w+| p\.a\.)?",
    re.IGNORECASE,
)
_FLAG_UNIT = re.compile(r"0 ?[/-] ?1|1/0")


def _is_units(header: Row, row: Row, below: Below, columns: Sequence[str], known: Known) -> bool:
    cells = {at: cell for at, cell in filled(row[: len(columns)]).items() if cell not in BLANKS}
    if not cells:  # A dash says "no unit". Where there is an id, an applicant would have one.
        has_dashes = set(filled(row).values()) <= {"-", "–", "—"}
        return has_dashes and known.id is not None
    if row == header or says_total(first := next(iter(cells.values()))) or says_note(first):
        return False
    if any(is_figure(cell) and not _FLAG_UNIT.fullmatch(cell) for cell in cells.values()):
        return False
    own = {columns[at]: (at, cell) for at, cell in cells.items()}
    if known.outcome in own and below.fits(*own[known.outcome]):
        return False
    if known.id in own and (re.search(r"\d", own[known.id][1]) or below.fits(*own[known.id])):
        return False
    numeric = below.numeric | {
        at for at, name in enumerate(columns) if name in known.features and known.features[name].kind == "number"
    }
    words = {at: cell for at, cell in cells.items() if at in numeric}
    units = [at for at, cell in words.items() if _UNIT.fullmatch(cell) or loose_name(columns[at]) in loose_name(cell)]
    if 2 * len(units) >= max(len(words), 1):
        return True
    # An applicant's cells can all be unreadable, so in scoring other words count only beside a word for an id.
    has_category = any(
        name in known.features and at not in numeric and below.fits(at, cell) for name, (at, cell) in own.items()
    )
    return len(set(words.values())) > 1 and not has_category and (not known.scoring or known.id in own)


def refuse_units(file: str, rows: Sequence[Row], header: Header, columns: Sequence[str], known: Known) -> None:
    at = next((at for at in range(header.at + 1, len(rows)) if filled(rows[at])), None)
    if header.at < 0 or at is None:
        return
    if _is_units(header.cells, rows[at], Below(header.cells, rows[at + 1 :]), columns, known):
        raise WoeflowError(
            f"{file} seems to have a second header row, or a row of units, in row {at + 1}. "
            f"Delete that row. Or: {HEADER_HELP}"
        )
