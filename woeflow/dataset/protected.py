"""Columns that a lender may not decide by, found by their names or by their values."""

import re
from collections import Counter

import numpy as np
import pyarrow.compute as pc

from woeflow._utils.messages import code
from woeflow.dataset.cells import Cells, is_text
from woeflow.dataset.names import words_of

PROTECTED = code("protected: never a model input")

_WHOSE = "app|appl|applicant|cust|customer|client|borr|borrower|cob|coborr|coapp"
# Words that say it only when they stand alone: `sex` is also in Essex, and `race` in grace.
_WORDS = re.compile(
    r"\b(sex|sexo|sexe|sesso|race|racial|raza|raça|male|female|married|caste|tribe|пол|раса|płeć|plec|kön|ethnie"
    r"|hispan(ic)?|latino|latina|asian|caucasian|african american|native american|lgbtq?|muslim|jewish|christian|hindu"
    r"|foreign worker|afam|minority|nonwhite|divorced|widowed|(non ?)?citizen|immigrant|marstat)\b"
    rf"|^((is|{_WHOSE}) ?)?(black|white|woman|man|male|female|married|disabled)( ?(flag|ind))?$"
    rf"|^({_WHOSE})?(sex|race)(code|cd|id|flag|type)?$"
)
_STEMS = re.compile(
    r"(?<!en)gender|ethnic|religi|marital|marriage|nationalit|nacionalidad|citizenship|disabilit|handicap|pregnan"
    r"|national ?origin|country ?of ?(birth|origin)|birth ?country|skin ?colou?r|sexual|(civil|family|personal) ?status"
    r"|geschlecht|geslacht|familienstand|staatsangeh|behinderung|estado ?civil|[ée]tat ?civil|g[ée]nero\b|discapacidad"
    r"|национальн|гражданств|инвалид|семейное|религи|性别|性別|民族|种族|種族|宗教|婚|国籍|國籍|残疾|성별"
)
_PAIRS = (
    "male/female, man/woman, men/women, mr/mrs, mr/ms, mr/miss, herr/frau, männlich/weiblich, homme/femme, "
    "masculino/femenino, masculino/feminino, hombre/mujer, 男/女, 男性/女性, муж/жен, мужской/женский, married/single, "
    "married/divorced, married/unmarried, 已婚/未婚, white/asian, white/hispanic, caucasian/asian, "
    "caucasian/african american, black/asian, white/coloured, black/indian, black/hispanic, "
    "hispanic or latino/not hispanic or latino, white/black or african american, christian/muslim, hindu/muslim, "
    "catholic/protestant, m/f/male, m/f/female, white/mixed race, white/multiracial, white/biracial"
)
_TELLING = [set(pair.split("/")) for pair in _PAIRS.split(", ")]
# These say it only with hardly any other value beside them: a car, too, is black or white, and a plan M or F.
_ALONE = ({"m", "f"}, {"м", "ж"}, {"black", "white"}, {"black", "white", "mixed"})
_PLACEHOLDER = re.compile(
    r"[uxon?-]?|xna|n/?a|others?|unknown|joint|divers|non.?binary|missing|unspecified|undisclosed|refused|declined"
    r"|(not|no|prefer not) (to say|disclosed|given|stated|provided|specified|known|available|applicable|answer)"
)
_LEADING_CODE = re.compile(r"^\w{1,2} ?[-=:.)] ?(?=\w{3})")
# Beside these, M and F are monthly and fortnightly, or the like.
_NOT_OF_PEOPLE = re.compile(r"freq|period|cycle|schedule|interval|\b(plan|rate|size|grade)\b")
_MOST_VALUES = 15
_MOST_STRAY = 0.05


def says_protected(name: str) -> bool:
    words = re.sub(r"\d+", " ", words_of(name)).strip()  # Such as race1.
    return bool(_WORDS.search(words) or _STEMS.search(words))


def _rows_by_value(cells: Cells) -> Counter[str]:
    """Without placeholders. Empty, unless a few spellings fill the column."""
    counted = pc.value_counts(cells.drop_null())
    rows, found = counted.field("counts").to_numpy(), Counter[str]()
    commonest = np.argsort(-rows, kind="stable")[: 3 * _MOST_VALUES]
    if rows[commonest].sum() < (1 - _MOST_STRAY) * rows.sum():
        return found
    for value, count in zip(counted.field("values").take(commonest).to_pylist(), rows[commonest], strict=True):
        if not _PLACEHOLDER.fullmatch(text := _LEADING_CODE.sub("", value.strip().rstrip(".").lower())):
            found[text] += int(count)
    return found


def _without_strays(rows: Counter[str]) -> set[str]:
    common = {value for value, count in rows.items() if count > max(3, rows.total() / 100)}
    return common if sum(rows[value] for value in common) >= (1 - _MOST_STRAY) * rows.total() else set(rows)


def _values_say_protected(name: str, values: set[str]) -> bool:
    if values in _ALONE:
        return not _NOT_OF_PEOPLE.search(words_of(name))
    return len(values) <= _MOST_VALUES and any(pair <= values for pair in _TELLING)


def is_protected(name: str, cells: Cells) -> bool:
    if says_protected(name):
        return True
    rows = _rows_by_value(cells) if is_text(cells) else Counter()
    return any(_values_say_protected(name, values) for values in (set(rows), _without_strays(rows)))
