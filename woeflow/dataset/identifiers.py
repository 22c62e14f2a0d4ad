"""Columns whose values label a row, a person or a day, and so say nothing of the next applicant."""

import re

import numpy as np

from woeflow._utils.messages import code
from woeflow.dataset.columns import Floats, Labels, are_whole
from woeflow.dataset.names import (
    UNNAMED,
    is_word_for_borrower,
    perhaps_id,
    says_borrower,
    says_date,
    says_id,
    says_personal,
    says_quantity,
)

IDENTIFIER = code("an identifier")
PERSONAL = code("a name or address")
CONTACT = code("e-mail addresses, phone numbers or account numbers")
FREE_TEXT = code("an identifier, a name or free text: its values hardly repeat")
RAW_DATE = code("a raw date")
FEW_VALUES = 20

_FEW_NAMES = 3
_FEW_KINDS = 8
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w{2,}>?")
_IBAN = re.compile(r"[A-Z]{2}\d\d( ?[A-Z\d]{4}){2,7}( ?[A-Z\d]{1,3})?")
_DIGITS_IN_GROUPS = re.compile(r"[A-Za-z]{0,5}[-+(#_ ]{0,2}\d[-\d ()./*]*[\dXx]( ?(x|ext\.?) ?\d+)?")
_A_BAND = re.compile(
    r"([A-Za-z]{1,3} )?\(?(0|\d+(0|99|01|51))(\.\d+)? ?- ?\d+(0|99|49)(\.\d+)?\)?|\d{4} ?[-/] ?(19|20)\d\d"
)
_THOUSANDS_MARK = re.compile(r"(?<=\d)[. ](?=\d{3}(?!\d))")
_PERSONS_NAME = re.compile(r"[^\W\d_][\w'’.-]*(,? [^\W\d_][\w'’.-]*){1,3}")
_CHINESE_NAME = re.compile(r"[\u4e00-\u9fff] ?[\u4e00-\u9fff]{1,2}")
# About a hundred, which most people in China have; then the traditional forms that differ.
_CHINESE_SURNAMES = frozenset(
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁谢宋唐许韩邓冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任卢"
    "姚沈钟姜崔谭陆范汪廖石金韦贾夏付傅方邹熊白孟秦邱侯江尹薛闫段雷龙黎史陶贺毛郝顾龚邵万钱严戴莫孔向汤洪"
    "張劉陳楊黃趙吳孫馬羅鄭謝許韓鄧馮蕭蔣葉蘇呂盧鍾譚陸賈鄒龍賀顧萬錢嚴湯賴莊"
)
# The years 1998 to 2035, as SAS and Stata count days, and as Excel does.
_DAY_NUMBERS = ((13_880, 27_760), (35_796, 49_675))


def _is_contact(text: str) -> bool:
    if _EMAIL.search(text) or _IBAN.fullmatch(text):
        return True
    if sum(map(str.isdigit, text)) < 7 or not _DIGITS_IN_GROUPS.fullmatch(text):
        return False
    return not _A_BAND.fullmatch(_THOUSANDS_MARK.sub("", text))


def are_contacts(texts: list[str]) -> bool:
    """By the values, whatever the column's name. They may stand beside placeholders, such as `none given`."""
    found = sum(map(_is_contact, texts[:500]))
    return found > _FEW_NAMES and found > 0.3 * len(texts[:500])


def may_be_names(texts: list[str]) -> bool:
    """Whether nearly all are two to four words with capitals, or two or three characters that start with a surname."""
    found = sum(
        bool(_PERSONS_NAME.fullmatch(text)) and text[0].isupper() and text.split()[-1][0].isupper() for text in texts
    )
    chinese = list(filter(_CHINESE_NAME.fullmatch, texts))
    if 2 * sum(text[0] in _CHINESE_SURNAMES for text in chinese) > len(chinese):  # The others have rarer surnames.
        found += len(chinese)
    return found > _FEW_NAMES and found > 0.8 * len(texts)


def _named_as_id(name: str, distinct: int, rows: int) -> bool:
    """A branch's id, with few values, is a category; a borrower's never is."""
    least_share = (0 if says_borrower(name) else 0.1) if says_id(name) else 0.9 if perhaps_id(name) else 1
    return distinct > max(FEW_VALUES, least_share * rows)


def why_labels_identify(name: str, labels: Labels) -> str | None:
    rows = labels.counts()[:-1]
    if says_personal(name) and len(labels.names) > _FEW_NAMES:
        return PERSONAL
    if is_word_for_borrower(name) and (len(labels.names) > _FEW_KINDS or may_be_names(labels.names)):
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


def _are_day_numbers(name: str, distinct: Floats) -> bool:
    """Amounts hardly ever keep to so narrow a band, are more often round, and have two decimals at most."""
    if says_date(name):
        low, high = np.quantile(distinct, [0.01, 0.99])
        return bool(len(distinct) > _FEW_NAMES and high > 10_000 and high < 60_000 and low > high - 30_000)
    if len(distinct) <= 10 or not any(first <= distinct[0] and distinct[-1] <= last for first, last in _DAY_NUMBERS):
        return False
    in_cents = np.allclose(distinct * 100, np.round(distinct * 100), rtol=0, atol=1e-4)
    has_times = not are_whole(distinct)
    return not (has_times and in_cents) and np.mean(distinct % 10 == 0) < 0.4


def look_like_serials(distinct: Floats) -> bool:
    """Whole numbers of about one length, that are not round as amounts are."""
    return bool(distinct[0] >= 1000 and distinct[-1] < 10 * distinct[0] and np.mean(distinct % 10 == 0) < 0.3)


def _thin_out(distinct: Floats) -> bool:
    """Whether the highest lie far apart, as amounts do. A counter's steps are about even, but for a few leaps."""
    steps = np.diff(distinct)
    return bool(np.median(steps[-max(10, len(steps) // 20) :]) > 3 * np.median(steps))


def why_numbers_identify(name: str, values: Floats, distinct: Floats, table_rows: int) -> str | None:
    """`values` are in the rows' order, and `distinct` ascending. Being unique is not enough: amounts often are."""
    if len(values) < FEW_VALUES or not np.isfinite(distinct[[0, -1]]).all():
        return None
    may_be_label = not says_quantity(name)
    filled = distinct[distinct > 0] if len(distinct[distinct <= 0]) == 1 else distinct  # 0 or -1 may stand for none.
    if may_be_label and len(filled) and _are_day_numbers(name, filled):
        return RAW_DATE
    if not are_whole(distinct):
        return None
    span, nearly_unique = distinct[-1] - distinct[0], len(distinct) > 0.9 * len(values)
    if nearly_unique and not says_id(name):
        rising = np.mean(np.diff(values) > 0)
        in_order = max(rising, np.mean(np.diff(values) < 0)) > 0.9
        is_counter = in_order and (bool(UNNAMED.fullmatch(name)) or (may_be_label and not _thin_out(distinct)))
        if is_counter or (len(distinct) == len(values) and span < 1.1 * table_rows):
            return code("a row number")
    if _named_as_id(name, len(distinct), len(values)):
        return IDENTIFIER
    if may_be_label and len(filled) > FEW_VALUES and look_like_serials(filled):
        # Amounts of one length, even in a small currency, are round, or thin out towards the top.
        if filled[0] >= 1e9 or (filled[0] >= 1e7 and np.median(filled) > filled[0] + 0.35 * np.ptp(filled)):
            return CONTACT
        if filled[0] >= 1e5 and np.ptp(filled) < filled[0] / 5:
            return IDENTIFIER
    return None
