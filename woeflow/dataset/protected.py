"""Columns that a lender may not decide by, found by their names or by their values."""

import re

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
    "catholic/protestant"
)
_TELLING = [set(pair.split("/")) for pair in _PAIRS.split(", ")]
# These say it only with hardly any other value beside them: a car, too, is black or white, and a plan M or F.
_ALONE = ({"m", "f"}, {"м", "ж"}, {"black", "white"})
_PLACEHOLDER = re.compile(
    r"[uxon?-]?|xna|n/?a|others?|unknown|joint|divers|non.?binary|missing|unspecified|undisclosed|refused|declined"
    r"|(not|no|prefer not) (to say|disclosed|given|stated|provided|specified|known|available|applicable|answer)"
)
_LEADING_CODE = re.compile(r"^\w{1,2} ?[-=:.)] ?(?=\w{3})")
# Beside these, M and F are monthly and fortnightly, or the like.
_NOT_OF_PEOPLE = re.compile(r"freq|period|cycle|schedule|interval|\b(plan|rate|size|grade)\b")
_MOST_VALUES = 15


def says_protected(name: str) -> bool:
    words = re.sub(r"\d+", " ", words_of(name)).strip()  # Such as race1.
    return bool(_WORDS.search(words) or _STEMS.search(words))


def is_protected(name: str, cells: Cells) -> bool:
    if says_protected(name):
        return True
    if not is_text(cells) or len(distinct := pc.unique(cells)) > 3 * _MOST_VALUES:
        return False
    texts = (_LEADING_CODE.sub("", value.strip().rstrip(".").lower()) for value in distinct.drop_null().to_pylist())
    values = {text for text in texts if not _PLACEHOLDER.fullmatch(text)}
    if values in _ALONE:
        return not _NOT_OF_PEOPLE.search(words_of(name))
    return len(values) <= _MOST_VALUES and any(pair <= values for pair in _TELLING)
